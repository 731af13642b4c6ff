//! What the chat shows of tools.

use super::*;

/// The messages of a turn that makes `call`, before its answer.
#[track_caller]
fn shown(fixture: &Fixture, chat: Chat<'_>, question: &str, call: Script) -> Vec<String> {
    fixture.model.next(call).next(say("Finished."));
    chat.say(question);
    std::iter::repeat_with(|| chat.next().text).take_while(|text| text != "Finished.").collect()
}

#[test]
fn each_setting_shows_more_on_every_platform() {
    let (fixture, _daemon) = open(json!({"channels": {"discord": {"streaming": "off"}}}));
    for chat in [fixture.telegram.direct(OWNER), fixture.discord.direct(OWNER)] {
        let at =
            |question| shown(&fixture, chat, question, tool("read", json!({"path": "list.txt"})));
        assert_eq!(at("go"), [""; 0]);
        assert_eq!(at("go /v on"), ["📖 Read: list.txt"]);
        assert_eq!(at("go /v full"), ["📖 Read: list.txt", "📖 Read output:\noat milk"]);
    }
}

#[test]
fn a_command_is_explained_and_raw_adds_it() {
    let (fixture, daemon) = open(unasked());
    let chat = fixture.telegram.direct(OWNER);
    let line = || shown(&fixture, chat, "go /v on", exec("node --check /tmp/app.js")).remove(0);
    assert_eq!(line(), "🛠️ Exec: check JS syntax for /tmp/app.js");
    daemon.reloaded(|| {
        fixture.configure(json!({"agents": {"defaults": {"toolProgressDetail": "raw"}}}))
    });
    assert_eq!(line(), "🛠️ Exec: check JS syntax for /tmp/app.js, node --check /tmp/app.js");
}

#[test]
fn a_failure_always_shows_and_its_detail_only_at_full() {
    let (fixture, _daemon) = open(unasked());
    let failing = exec("cat list.txt >&2; exit 3");
    let at = |question| shown(&fixture, fixture.telegram.direct(OWNER), question, failing.clone());
    assert_eq!(at("go"), ["⚠️ Exec failed: exit code 3"]);
    assert_eq!(at("go /v on")[1..], ["⚠️ Exec failed: exit code 3"]);
    assert_eq!(at("go /v full")[1..], ["⚠️ Exec failed: exit code 3\noat milk"]);
}

#[test]
fn a_change_applies_to_the_rest_of_the_same_run() {
    let (fixture, _daemon) = open(json!({}));
    let (chat, on, off) = (fixture.telegram.direct(OWNER), Gate::new(), Gate::new());
    let write = |path| tool("write", json!({"path": path, "content": ""}));
    fixture.model.next(write("a")).next(write("b").hold(&on)).next(write("c").hold(&off));
    chat.say("go");
    on.reached();
    chat.ask("/v on");
    on.open();
    chat.expect("Write");
    chat.ask("/v off");
    off.open();
    chat.expect("ok");
    let expected = ["Verbose logging enabled.", "✍️ Write: b", "Verbose logging disabled.", "ok"];
    assert_eq!(chat.texts(), expected);
}

#[test]
fn with_verbose_off_the_running_tool_shows_in_the_preview_only() {
    let fixture = workshop(unasked());
    fixture.configure(json!({"channels": {"telegram": {"streaming": "draft"}}}));
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(OWNER));
    fixture.model.next(exec("sh -c 'until test -e seen; do sleep 0.05; done'"));
    chat.say("go");
    chat.saw(CallKind::Draft, "🛠️ Exec: run sh");
    fixture.write("work/seen", "");
    chat.expect("ok");
    assert_eq!(chat.texts(), ["ok"]);
}
