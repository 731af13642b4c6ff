//! Long polling.

use crate::harness::{telegram::refusal, *};

fn trouble_next_poll(stage: &Stage, trouble: Trouble) {
    let mut trouble = Some(trouble);
    stage.telegram.trouble(Box::new(move |call| trouble.take_if(|_| call.method == "getupdates")));
}

#[test]
fn updates_of_no_use_are_skipped_and_confirmed() {
    let stage = Stage::new(json!({}));
    let chat = stage.telegram.direct(7);
    let place = json!({"id": 7, "type": "private"});
    stage.telegram.push(json!({"confetti_added": {"chat": place}}));
    stage.telegram.push(json!({"message": {"chat": 5, "text": ["garbled"]}}));
    stage
        .telegram
        .push(json!({"edited_message": {"chat": place, "from": {"id": 7}, "text": "edited"}}));
    let new_entity = json!({"entities": [{"type": "date_time", "offset": 0, "length": 2}]});
    chat.post(Post::new("hi").with(new_entity));
    let _daemon = stage.start();
    assert_eq!(chat.next().text, "ok");
    stage.telegram.confirmed();
    assert_eq!(stage.model.request(0).last_line(), "hi");
    let asked_for = json!(["message", "callback_query", "stopped_message_generation"]);
    assert!(
        stage.telegram.calls("getUpdates").iter().all(|it| it.body["allowed_updates"] == asked_for)
    );
}

#[test]
fn a_dead_poll_is_made_again_with_the_same_offset() {
    let (stage, daemon) = start(json!({"channels": {"telegram": {"pollTimeoutSeconds": 1}}}));
    let chat = stage.telegram.direct(7);
    chat.ask("/t low");
    stage.telegram.confirmed();
    stage.telegram.trouble(Box::new(|call| (call.method == "getupdates").then_some(Trouble::Hang)));
    assert_eq!(daemon.health("no answer in time").status, 503);
    stage.telegram.heal();
    assert_eq!(chat.ask("hi"), "ok");
    let offsets =
        stage.telegram.calls("getUpdates").into_iter().filter_map(|it| it.body["offset"].as_u64());
    assert!(offsets.is_sorted());
    eventually("health", || (daemon.get("/healthz").status == 200).then_some(()));
}

#[test]
fn update_ids_may_start_again_lower() {
    let (stage, _daemon) = start(json!({}));
    let chat = stage.telegram.direct(7);
    stage.telegram.count_from(5000);
    chat.ask("one");
    stage.telegram.confirmed();
    stage.telegram.count_from(10);
    assert_eq!(chat.ask("two"), "ok");
    stage.telegram.confirmed();
}

#[test]
fn a_second_poller_is_named_and_outlasted() {
    let stage = Stage::new(json!({}));
    trouble_next_poll(&stage, refusal(409, "Conflict: terminated by other getUpdates request"));
    let daemon = stage.start();
    assert_eq!(stage.telegram.direct(7).ask("hi"), "ok");
    daemon.logged("another program is polling");
}

#[test]
fn a_leftover_webhook_is_removed_without_losing_messages() {
    let stage = Stage::new(json!({}));
    stage.telegram.set_webhook("https://bot.example/old");
    let _daemon = stage.start();
    assert_eq!(stage.telegram.direct(7).ask("hi"), "ok");
    assert_ne!(stage.telegram.calls("deleteWebhook")[0].body["drop_pending_updates"], true);
}

#[test]
fn a_wrong_token_is_one_clear_error_and_the_other_platform_goes_on() {
    let channels = json!({"telegram": {"botToken": "4242:canary-wrong"}, "discord": {}});
    let (stage, daemon) = start(json!({"channels": channels}));
    daemon.health("does not accept the bot token");
    assert_eq!(stage.discord.direct(7).ask("hi"), "ok");
    assert_eq!(daemon.log().matches("does not accept the bot token").count(), 1);
}

#[test]
fn a_server_that_is_gone_is_logged_without_the_token() {
    let stage = Stage::new(json!({}));
    let hangs_up = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let root = format!("http://{}", hangs_up.local_addr().unwrap());
    stage.configure(json!({"channels": {"telegram": {"apiRoot": root}}}));
    let daemon = stage.start();
    drop(hangs_up.accept());
    assert_lacks(daemon.health("cannot reach Telegram").text, "canary");
}
