//! Updates that Telegram posts to the gateway.

use crate::harness::{telegram::WEBHOOK_SECRET, *};

fn start_with_webhook() -> (Fixture, Daemon) {
    let (fixture, daemon) = start(json!({"channels": {"telegram": Telegram::webhook_config()}}));
    fixture.telegram.called(&|call| call.method == "setwebhook");
    (fixture, daemon)
}

#[test]
fn an_update_is_taken_once_and_nothing_is_polled() {
    let (fixture, daemon) = start_with_webhook();
    let chat = fixture.telegram.direct(7);
    chat.say("/t high");
    chat.say("hi");
    chat.say("/stop");
    let updates = fixture.telegram.take_updates();
    for update in [0, 1, 1, 0].map(|index| &updates[index]) {
        assert_eq!(telegram::post(&daemon, WEBHOOK_SECRET, update), Some(200));
    }
    chat.expect("ok");
    telegram::post(&daemon, WEBHOOK_SECRET, &updates[2]);
    assert_has(chat.next().text, "no reply to stop");
    assert_eq!(fixture.model.efforts(), ["high"]);
    assert_eq!(fixture.telegram.calls("setWebhook")[0].body["secret_token"], WEBHOOK_SECRET);
    assert_eq!(fixture.telegram.calls("getUpdates").len(), 0);
}

#[test]
fn an_update_without_the_secret_is_refused() {
    let (fixture, daemon) = start_with_webhook();
    let chat = fixture.telegram.direct(7);
    chat.say("/t high");
    chat.say("/status");
    let updates = fixture.telegram.take_updates();
    for secret in ["", "wrong", GATEWAY_TOKEN] {
        assert_eq!(telegram::post(&daemon, secret, &updates[0]), Some(401));
    }
    telegram::post(&daemon, WEBHOOK_SECRET, &updates[1]);
    assert_has(chat.next().text, "Thinking level: medium");
}

#[test]
fn a_garbled_update_is_taken_so_that_telegram_does_not_repeat_it() {
    let (_stage, daemon) = start_with_webhook();
    for garbled in [json!("text"), json!({"update_id": 1, "message": []})] {
        assert_eq!(telegram::post(&daemon, WEBHOOK_SECRET, &garbled), Some(200));
    }
}

#[test]
fn a_bot_that_polls_has_no_webhook() {
    let (_stage, daemon) = start(json!({}));
    assert_eq!(telegram::post(&daemon, WEBHOOK_SECRET, &json!({})), Some(404));
}
