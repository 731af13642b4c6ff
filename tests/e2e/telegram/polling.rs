//! Long polling.

use crate::harness::{telegram::refusal, *};

fn trouble_next_poll(fixture: &Fixture, failure: Failure) {
    let mut failure = Some(failure);
    fixture.telegram.inject(Box::new(move |call| failure.take_if(|_| call.method == "getupdates")));
}

#[test]
fn updates_of_no_use_are_skipped_and_confirmed() {
    let fixture = Fixture::new(json!({}));
    let chat = fixture.telegram.direct(7);
    let place = json!({"id": 7, "type": "private"});
    fixture.telegram.push(json!({"confetti_added": {"chat": place}}));
    fixture.telegram.push(json!({"message": {"chat": 5, "text": ["garbled"]}}));
    fixture
        .telegram
        .push(json!({"edited_message": {"chat": place, "from": {"id": 7}, "text": "edited"}}));
    let new_entity = json!({"entities": [{"type": "date_time", "offset": 0, "length": 2}]});
    chat.post(UserMessage::new("hi").with(new_entity));
    let _daemon = fixture.start();
    assert_eq!(chat.next().text, "ok");
    fixture.telegram.confirmed();
    assert_eq!(fixture.model.request(0).last_line(), "hi");
    let asked_for = json!([
        "message",
        "edited_message",
        "callback_query",
        "my_chat_member",
        "stopped_message_generation"
    ]);
    assert!(
        fixture
            .telegram
            .calls("getUpdates")
            .iter()
            .all(|it| it.body["allowed_updates"] == asked_for)
    );
}

#[test]
fn a_dead_poll_is_made_again_with_the_same_offset() {
    let (fixture, daemon) = start(json!({"channels": {"telegram": {"pollTimeoutSeconds": 1}}}));
    let chat = fixture.telegram.direct(7);
    chat.ask("/t low");
    fixture.telegram.confirmed();
    fixture
        .telegram
        .inject(Box::new(|call| (call.method == "getupdates").then_some(Failure::Hang)));
    assert_eq!(daemon.health("no answer in time").status, 503);
    fixture.telegram.clear_failures();
    assert_eq!(chat.ask("hi"), "ok");
    let offsets = fixture
        .telegram
        .calls("getUpdates")
        .into_iter()
        .filter_map(|it| it.body["offset"].as_u64());
    assert!(offsets.is_sorted());
    eventually("health", || (daemon.get("/healthz").status == 200).then_some(()));
}

#[test]
fn update_ids_may_start_again_lower() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    fixture.telegram.count_from(5000);
    chat.ask("one");
    fixture.telegram.confirmed();
    fixture.telegram.count_from(10);
    assert_eq!(chat.ask("two"), "ok");
    fixture.telegram.confirmed();
}

#[test]
fn a_second_poller_is_reported_and_polling_continues() {
    let fixture = Fixture::new(json!({}));
    trouble_next_poll(&fixture, refusal(409, "Conflict: terminated by other getUpdates request"));
    let daemon = fixture.start();
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    daemon.logged("another program is polling");
}

#[test]
fn a_leftover_webhook_is_removed_without_losing_messages() {
    let fixture = Fixture::new(json!({}));
    fixture.telegram.set_webhook("https://bot.example/old");
    let _daemon = fixture.start();
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    assert_ne!(fixture.telegram.calls("deleteWebhook")[0].body["drop_pending_updates"], true);
}

#[test]
fn a_wrong_token_is_one_clear_error_and_the_other_platform_goes_on() {
    let channels = json!({"telegram": {"botToken": "4242:canary-wrong"}, "discord": {}});
    let (fixture, daemon) = start(json!({"channels": channels}));
    daemon.health("does not accept the bot token");
    assert_eq!(fixture.discord.direct(7).ask("hi"), "ok");
    assert_eq!(daemon.log().matches("does not accept the bot token").count(), 1);
}

#[test]
fn a_server_that_is_gone_is_logged_without_the_token() {
    let fixture = Fixture::new(json!({}));
    let hangs_up = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let root = format!("http://{}", hangs_up.local_addr().unwrap());
    fixture.configure(json!({"channels": {"telegram": {"apiRoot": root}}}));
    let daemon = fixture.start();
    drop(hangs_up.accept());
    assert_lacks(daemon.health("cannot reach Telegram").text, "canary");
}
