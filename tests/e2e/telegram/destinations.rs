//! A destination that fails costs the person no other message.

use crate::harness::*;

fn with_second_bot(second: &Telegram) -> (Fixture, Daemon) {
    let account = json!({"botToken": second.token(), "apiRoot": second.url()});
    start(json!({"channels": {"telegram": {"streaming": "off", "accounts": {"second": account}}}}))
}

#[test]
fn a_bot_whose_token_is_refused_does_not_silence_the_other() {
    let second = Telegram::new(4343);
    let (fixture, mut daemon) = with_second_bot(&second);
    let refused =
        |call: &Call| (call.kind == CallKind::Send).then(|| telegram::refusal(401, "Unauthorized"));
    second.inject(Box::new(refused));
    fixture.model.next(say("Late."));
    second.direct(7).say("hi");
    second.direct(7).saw(CallKind::Send, "Late.");
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    daemon.terminate();
    daemon.restart();
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    second.clear_failures();
    assert_eq!(second.direct(7).next().text, "Late.");
}

#[test]
fn a_question_to_a_removed_bot_does_not_hold_up_the_other() {
    let (second, gate) = (Telegram::new(4343), Gate::new());
    let (fixture, mut daemon) = with_second_bot(&second);
    fixture.model.next(think("Hm.").hold(&gate)).next(say("For nobody."));
    second.direct(7).say("hi");
    gate.reached();
    daemon.kill();
    fixture.configure(json!({"channels": {"telegram": {"accounts": null}}}));
    daemon.restart();
    daemon.logged("wait for a bot");
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
}

#[test]
fn an_answer_to_a_deleted_topic_of_a_direct_chat_goes_to_the_chat() {
    let (fixture, _daemon) = start(json!({"channels": {"telegram": {"streaming": "off"}}}));
    fixture.telegram.inject(Box::new(|call| {
        let gone = || telegram::refusal(400, "Bad Request: message thread not found");
        call.body.get("message_thread_id").map(|_| gone())
    }));
    fixture.telegram.direct(7).topic(5).say("hi");
    assert_eq!(fixture.telegram.direct(7).next().text, "ok");
    fixture.telegram.group(100, 7).topic(5).say("/t low hi");
    assert_has(fixture.telegram.group(100, 7).next().text, "could not be sent");
}

#[test]
fn a_rate_limit_on_drafts_does_not_hold_back_the_answer() {
    let ((fixture, _daemon), gate) = (start(json!({})), Gate::new());
    let chat = fixture.telegram.direct(7);
    fixture.telegram.fail_next(CallKind::Draft, Failure::RateLimit(3000));
    fixture.model.next(say("Par").hold(&gate).say("is."));
    chat.say("hi");
    chat.saw(CallKind::Draft, "");
    gate.open();
    assert_eq!(chat.next().text, "Paris.");
}
