//! What holds for both programs.

use super::*;

/// Makes each of these functions a test of both programs.
macro_rules! for_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            #[ignore = "needs .ci/programs"]
            fn claude() {
                super::$name(super::CLAUDE);
            }

            #[test]
            #[ignore = "needs .ci/programs"]
            fn codex() {
                super::$name(super::CODEX);
            }
        }
    )*};
}

for_both!(
    reasoning_streams_and_a_stop_ends_the_program,
    history_follows_the_session,
    a_reply_can_be_joined_and_hurried,
    a_photo_reaches_the_model,
    our_tools_run_under_our_rights,
    a_kill_during_a_tool_does_not_repeat_it,
    a_refused_key_is_one_sentence_without_the_key,
    an_overflow_shortens_the_history,
);

fn exec(model: &str, command: &str) -> Script {
    let name = if model == CODEX { "thinkd.exec" } else { "exec" };
    think("A command will do.").tool(name, json!({"command": command}))
}

fn reasoning_streams_and_a_stop_ends_the_program(model: &str) {
    let fixture = fixture_for(model, json!({"channels": {"telegram": {"streaming": "draft"}}}));
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
    fixture.model.next(think("Weighing it up.").hold(&Gate::new()));
    chat.say("Which? /reasoning stream");
    chat.saw(CallKind::Draft, "Weighing it up.");
    chat.ask("/stop");
    ended(process_in(&fixture.path("program")));

    chat.ask("/usage on");
    fixture.model.next(think("Short.").say("This one.").usage(10, 30, 4));
    assert_has(chat.ask("Which now? /reasoning on"), "Short.");
    assert_has(chat.expect("This one.").text, "30 thinking + 4 answer tokens");
    ended(process_in(&fixture.path("program")));
}

fn history_follows_the_session(model: &str) {
    let fixture = fixture_for(model, json!({}));
    let (mut daemon, chat) = (fixture.start(), fixture.telegram.direct(OWNER));
    let turn = |question: &str, answer: &str| {
        fixture.model.next(say(answer));
        chat.say(question);
        chat.expect(answer);
        let text = fixture.model.last().text();
        let words = text.split_whitespace().filter(|word| word.starts_with("ß"));
        words.map(|word| &word[2..]).collect::<Vec<_>>().join(" ")
    };
    turn("ßq1", "ßa1");
    fixture.model.next(tool("read", json!({"path": "list.txt"})));
    assert_eq!(turn("ßq2 /model fake/m1", "ßa2"), "q1 a1 q2");
    assert_eq!(turn("ßq3", "ßa3"), "q1 a1 q2 a2 q3");
    assert_has(fixture.model.last().text(), "oat milk");
    assert_eq!(turn("/retry", "ßb3"), "q1 a1 q2 a2 q3");

    daemon.terminate();
    fs::remove_dir_all(fixture.path("home/.claude")).ok();
    fs::remove_dir_all(fixture.path("home/.codex/sessions")).ok();
    daemon.restart();
    assert_eq!(turn("ßq4", "ßa4"), "q1 a1 q2 a2 q3 b3 q4");
    fixture.model.next(say("ßsummary"));
    chat.ask("/compact");
    assert_eq!(turn("ßq5", "ßa5"), "summary q5");
    chat.ask("/new");
    assert_eq!(turn("ßq6", "ßa6"), "q6");
}

fn a_photo_reaches_the_model(model: &str) {
    use base64::{Engine, engine::general_purpose::STANDARD};
    let dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    let fixture = fixture_for(model, json!({}));
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
    chat.post(UserMessage::new("What is it?").with_file(
        "dot.png",
        "image/png",
        &STANDARD.decode(dot).unwrap(),
    ));
    chat.expect("ok");
    assert_has(fixture.model.last().text(), "iVBORw0KGgo");
}

fn our_tools_run_under_our_rights(model: &str) {
    let fixture = fixture_for(model, json!({}));
    let _daemon = fixture.start();
    let (guest, owner) = (fixture.telegram.direct(GUEST), fixture.telegram.direct(OWNER));
    fixture.model.next(exec(model, "cat list.txt"));
    guest.say("go");
    guest.expect("ok");
    assert_lacks(fixture.model.request(1).text(), "oat milk");

    fixture.model.next(exec(model, "cat list.txt")).next(exec(model, "touch made"));
    assert_eq!(owner.ask("go /v on"), "🛠️ Exec: show list.txt");
    let program = process_in(&fixture.path("program"));
    owner.tap(&owner.expect("cat list.txt"), "Allow");
    owner.tap(&owner.expect("touch made"), "Deny");
    owner.expect("ok");
    let last = fixture.model.last().text();
    ["oat milk", "an owner refused", "c2ln"].iter().for_each(|part| assert_has(&last, part));
    assert!(!fixture.path("work/made").exists());
    assert_eq!(process_in(&fixture.path("program")), program);
}

fn a_kill_during_a_tool_does_not_repeat_it(model: &str) {
    let fixture = fixture_for(model, unasked());
    let (mut daemon, chat) = (fixture.start(), fixture.telegram.direct(OWNER));
    fixture.model.next(exec(model, "echo ran >> runs; echo $$ > child; sleep 600"));
    chat.say("go");
    process_in(&fixture.path("work/child"));
    let program = process_in(&fixture.path("program"));
    daemon.kill();
    ended(program);
    daemon.restart();
    chat.expect("ok");
    assert_has(fixture.model.last().text(), "may or may not have taken effect");
    assert_eq!(fs::read_to_string(fixture.path("work/runs")).unwrap(), "ran\n");
}

fn a_refused_key_is_one_sentence_without_the_key(model: &str) {
    let fixture = fixture_for(model, json!({}));
    let _daemon = fixture.start();
    let error = json!({"type": "authentication_error", "message": format!("Wrong key {API_KEY}")});
    fixture.model.always(move |_| refuse(401, json!({"type": "error", "error": error})));
    let sentence = fixture.telegram.direct(GUEST).ask("hello");
    assert!(sentence.ends_with("program is not signed in, or its key was rejected."), "{sentence}");

    let error = json!({"type": "permission_error", "message": format!("No plan for {API_KEY}")});
    fixture.model.always(move |_| refuse(403, json!({"type": "error", "error": error})));
    assert!(fixture.telegram.direct(GUEST).ask("hello").ends_with("No plan for [hidden]."));
}

fn an_overflow_shortens_the_history(model: &str) {
    let fixture = fixture_for(model, json!({}));
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
    chat.ask("A long story");
    let message = "prompt is too long: 300000 tokens > 200000 maximum";
    let error = json!({"type": "invalid_request_error", "code": "context_length_exceeded", "message": message});
    let failed = json!({"type": "response.failed", "response": {"error": error}});
    fixture.model.next(match model {
        CODEX => Script::default().raw(format!("event: response.failed\ndata: {failed}\n\n")),
        _ => refuse(400, json!({"type": "error", "error": error})),
    });
    fixture.model.next(say("The gist.")).next(say("The end."));
    chat.say("And then?");
    chat.expect("The end.");
    assert_has(fixture.model.last().text(), "The gist.");
    assert_lacks(fixture.model.last().text(), "A long story");
}

#[test]
#[ignore = "needs .ci/programs"]
fn a_rejected_level_and_a_refused_message_are_recovered_from() {
    for model in [CLAUDE, CODEX] {
        let fixture = fixture_for(model, json!({}));
        let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
        let error = |message| {
            refuse(400, json!({"error": {"type": "invalid_request_error", "message": message}}))
        };
        fixture.model.always(move |request| {
            let effort = request.body.get("output_config").unwrap_or(&request.body["reasoning"]);
            if effort["effort"] == "xhigh" {
                error("The effort xhigh is not available")
            } else {
                say("ok")
            }
        });
        assert_has(
            chat.ask("/t xhigh I like rhubarb"),
            "rejected the thinking level xhigh, so high",
        );
        assert_eq!(chat.next().text, "ok");
        fixture.model.always(move |request| {
            if request.text().contains("rhubarb") {
                error("Blocked by the content filter")
            } else {
                say("ok")
            }
        });
        assert_has(chat.ask("And you?"), "refuses one earlier message");
        assert_eq!(chat.next().text, "ok");
    }
}

fn a_reply_can_be_joined_and_hurried(model: &str) {
    let patch = json!({"channels": {"telegram": {"streaming": "draft"}}, "messages": {"queue": {"mode": "steer"}}});
    let fixture = fixture_for(model, patch);
    let (_daemon, chat) = (fixture.start(), fixture.telegram.direct(GUEST));
    for (message, thought) in
        [("/t high /reasoning stream plan Rome", "Ruins first."), ("no, Milan", "The dome first.")]
    {
        fixture.model.next(think(thought).hold(&Gate::new()));
        chat.say(message);
        chat.saw(CallKind::Draft, thought);
    }
    chat.say("/now");
    chat.expect("Answered before the thinking was finished");
    for part in ["plan Rome", "no, Milan", "Ruins first.", "The dome first."] {
        assert_has(fixture.model.last().text(), part);
    }
}
