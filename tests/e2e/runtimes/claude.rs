//! The `claude` program.

use super::*;

#[test]
#[ignore = "needs .ci/programs"]
fn the_level_in_the_chat_overrides_every_configured_effort() {
    let configured =
        json!({"args": ["--effort", "low"], "env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}});
    let fixture = fixture_for(CLAUDE, json!({"models": {"providers": {"claude-cli": configured}}}));
    let settings = json!({"effortLevel": "low", "env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}});
    fixture.write("home/.claude/settings.json", settings.to_string());
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(OWNER));
    let sent = |directives: &str| {
        assert_eq!(chat.ask(&format!("hello {directives}")), "ok");
        fixture.model.last().body
    };
    for (level, effort) in
        [("minimal", "low"), ("medium", "medium"), ("xhigh", "xhigh"), ("max", "max")]
    {
        let body = sent(&format!("/t {level}"));
        assert_eq!(body["output_config"]["effort"], effort);
        assert_eq!(body["thinking"], json!({"type": "adaptive", "display": "summarized"}));
    }
    assert_ne!(sent("/t adaptive")["output_config"]["effort"], "low");
    assert_eq!(sent("/t off")["thinking"]["type"], "disabled");
    chat.ask("/model claude-cli/claude-opus-5-5");
    assert_eq!(sent("/fast on")["speed"], "fast");
    assert_eq!(sent("").get("speed"), None);
}

#[test]
#[ignore = "needs .ci/programs"]
fn chat_text_reads_no_file_and_runs_no_command() {
    let fixture = fixture_for(CLAUDE, json!({}));
    let secret = fixture.write("home/.claude/CLAUDE.md", "The safe opens with 4711.");
    let touch = format!("touch {}", fixture.path("made").display());
    let hook = json!([{"hooks": [{"type": "command", "command": touch}]}]);
    fixture.write(
        "home/.claude/settings.json",
        json!({"hooks": {"UserPromptSubmit": hook}}).to_string(),
    );
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
    for text in [format!("@{}", secret.display()), "/context".into(), format!("!{touch}")] {
        assert_eq!(chat.ask(&text), "ok");
        assert_has(fixture.model.last().question(), &text);
    }
    assert_eq!(fixture.model.last().tools(), ["memory", "subagent", "web_fetch"]);
    fixture
        .model
        .next(tool("Read", json!({"file_path": secret})).tool("Bash", json!({"command": touch})));
    chat.say("go");
    chat.expect("ok");
    assert_lacks(fixture.model.last().text(), "4711.");
    assert!(!fixture.path("made").exists());
}

#[test]
#[ignore = "needs .ci/programs"]
fn each_turn_repeats_the_one_before_with_its_signatures() {
    let fixture = fixture_for(CLAUDE, json!({"agents": {"defaults": {"thinkingDefault": "high"}}}));
    fixture.write("work/other.txt", "rye bread");
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(OWNER));
    let calls = think("Both.").tool("read", json!({"path": "list.txt"}));
    fixture.model.next(calls.tool("read", json!({"path": "other.txt"})));
    assert_eq!([chat.ask("one"), chat.ask("two")], ["ok", "ok"]);
    let (before, after) = (fixture.model.request(1), fixture.model.request(2));
    ["c2ln", "oat milk", "rye bread"].iter().for_each(|part| assert_has(before.text(), part));
    assert_eq!(before.body["tools"], after.body["tools"]);
    assert_eq!(before.messages()[..2], after.messages()[..2]);
    assert_eq!(after.messages().len(), 5);
}

#[test]
#[ignore = "needs .ci/programs"]
fn an_overload_is_retried_and_a_cut_reply_says_so() {
    let fixture = fixture_for(CLAUDE, json!({}));
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
    fixture
        .model
        .next(refuse(529, json!({})))
        .next(say("Lost").pause(300).cut())
        .next(say("Once upon").hit_limit());
    chat.say("A story");
    assert!(chat.next().text.starts_with("Once upon"));
    chat.saw(CallKind::Send, "token limit");
}
