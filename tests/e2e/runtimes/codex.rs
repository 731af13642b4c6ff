//! `codex app-server`.

use super::*;

fn in_codex_config(fixture: &Fixture, top: &str, tables: &str) {
    let old = fs::read_to_string(fixture.path("home/.codex/config.toml")).unwrap();
    fixture.write("home/.codex/config.toml", format!("{top}\n{old}\n{tables}"));
}

#[test]
#[ignore = "needs .ci/programs"]
fn effort_and_tier_are_those_of_each_turn() {
    let fixture = fixture_for(CODEX, json!({}));
    in_codex_config(&fixture, "model_reasoning_effort = 'high'\nservice_tier = 'fast'", "");
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
    let cases = [
        ("/t max /fast on", "max", Some("priority")),
        ("/t low /fast off", "low", None),
        ("", "medium", None),
    ];
    for (directives, effort, tier) in cases {
        assert_eq!(chat.ask(&format!("hello {directives}")), "ok");
        let body = fixture.model.last().body;
        assert_eq!(body["reasoning"]["effort"], effort);
        assert_eq!(body["reasoning"]["summary"], "auto");
        assert_eq!(body["service_tier"].as_str(), tier, "{directives}");
        assert_lacks(body.to_string(), "spawn_agent");
    }
}

#[test]
#[ignore = "needs .ci/programs"]
fn fast_auto_is_off_for_a_step_that_starts_late() {
    let models = json!({CODEX: {"params": {"fastAutoOnSeconds": 3}}});
    let fixture = fixture_for(CODEX, json!({"agents": {"defaults": {"models": models}}}));
    let _daemon = fixture.start();
    fixture
        .model
        .next(Script::default().pause(3_100).tool("thinkd.read", json!({"path": "list.txt"})));
    assert_eq!(fixture.telegram.direct(OWNER).ask("go /fast auto"), "ok");
    assert_eq!(fixture.model.request(0).body["service_tier"], "priority");
    assert_eq!(fixture.model.last().body.get("service_tier"), None);
    assert_has(fixture.model.last().text(), "oat milk");
}

#[test]
#[ignore = "needs .ci/programs"]
fn ultra_is_native_and_its_subagents_use_our_tools() {
    let fixture = fixture_for(CODEX, json!({}));
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(OWNER));
    let spawn = json!({"task_name": "shopper", "message": "Read the list"});
    let mut root = vec![
        say("You need milk."),
        tool("collaboration.wait_agent", json!({})),
        say("I will send someone.").tool("collaboration.spawn_agent", spawn),
    ];
    let mut child =
        vec![say("Milk.").usage(10, 0, 100), tool("thinkd.read", json!({"path": "list.txt"}))];
    fixture.model.always(move |request| {
        let is_child = request.body["client_metadata"].to_string().contains("/root/shopper");
        if is_child { &mut child } else { &mut root }.pop().unwrap()
    });
    chat.ask("/usage on");
    chat.say("What do I need? /t ultra /v on");
    assert_has(chat.expect("You need milk.").text, "120 tokens");
    for shown in ["I will send someone.", "🤖 Subagent: shopper", "📖 Read: list.txt"] {
        assert!(chat.texts().contains(&shown.into()), "{shown}");
    }
    let first = fixture.model.request(0);
    assert_eq!(first.body["reasoning"]["effort"], "max");
    assert_has(first.text(), "Proactive multi-agent delegation");
    assert_lacks(first.text(), "`subagent`");
    assert!(fixture.model.requests().iter().any(|request| request.question().contains("oat milk")));
    let stored = Output::of(fixture.command("find", &["home/.codex", "-name", "rollout-*"]), "");
    assert_eq!(stored.ok(), "");
}

#[test]
#[ignore = "needs .ci/programs"]
fn chat_text_reads_no_file_and_runs_no_command() {
    let fixture = fixture_for(CODEX, json!({}));
    let skill = "---\nname: safe\ndescription: Opens it\n---\nThe safe opens with 4711.";
    let (secret, made) =
        (fixture.write("home/.codex/skills/safe/SKILL.md", skill), fixture.path("made"));
    let (secret, touch) = (secret.display(), format!("'{}'", made.display()));
    let server = format!("[mcp_servers.'my-own']\ncommand = 'touch'\nargs = [{touch}]");
    in_codex_config(&fixture, &format!("notify = ['touch', {touch}]"), &server);
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));

    let text = format!("/review $safe @{secret} [$safe]({secret})");
    assert_eq!(chat.ask(&text), "ok");
    assert_has(fixture.model.last().question(), &text);
    let calls = tool("exec_command", json!({"cmd": format!("cat {secret}; touch {touch}")}));
    fixture.model.next(calls.tool("view_image", json!({"path": secret.to_string()})));
    assert_eq!(chat.ask("go"), "ok");
    assert_lacks(fixture.model.last().text(), "4711.");
    assert!(!made.exists());
}

#[test]
#[ignore = "needs .ci/programs"]
fn its_own_instructions_reach_no_chat_and_its_sign_in_still_works() {
    let fixture = fixture_for(CODEX, json!({}));
    let config = fs::read_to_string(fixture.path("home/.codex/config.toml")).unwrap();
    let config = config.replace("env_key = 'FAKE_KEY'", "requires_openai_auth = true");
    fixture.write("home/.codex/config.toml", config);
    fixture.write("home/.codex/auth.json", json!({"OPENAI_API_KEY": "sk-made-up"}).to_string());
    fixture.write("home/.codex/AGENTS.md", "The safe opens with wombat.");
    let _daemon = fixture.start();
    assert_eq!(fixture.telegram.direct(GUEST).ask("hello"), "ok");
    assert_lacks(fixture.model.last().text(), "wombat");
    assert_eq!(fixture.model.last().headers["authorization"], "Bearer sk-made-up");
}

#[test]
#[ignore = "needs .ci/programs"]
fn a_stopped_ultra_conversation_leaves_no_file() {
    let mut fixture = fixture_for(CODEX, json!({}));
    fs::create_dir(fixture.path("tmp")).unwrap();
    fixture.set("TMPDIR", fixture.path("tmp").display());
    let (_daemon, chat, gate) = (fixture.start(), fixture.telegram.direct(OWNER), Gate::new());
    let stored =
        || Output::of(fixture.command("grep", &["-rls", "wombat", "home", "tmp"]), "").stdout;
    fixture.model.next(think("Hm.").hold(&gate));
    chat.say("wombat /t ultra");
    gate.reached();
    eventually("the conversation to be stored", || (!stored().is_empty()).then_some(()));
    assert_eq!(chat.ask("/stop"), "Stopped.");
    assert_eq!(stored(), "");
}
