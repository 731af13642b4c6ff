//! Staying connected, and catching up.

use super::{stage, start};
use crate::harness::{discord::Hangup, *};

const IDENTIFY: u64 = 2;
const RESUME: u64 = 6;

fn greetings(stage: &Stage) -> Vec<u64> {
    stage.discord.gateway().read(discord::Gateway::ops)
}

#[test]
fn a_message_during_a_break_is_answered_once_however_the_link_ended() {
    for (hangup, next) in [
        (Hangup::Drop, RESUME),
        (Hangup::Reconnect, RESUME),
        (Hangup::Close(4000), RESUME),
        (Hangup::Close(4007), IDENTIFY),
        (Hangup::Close(4009), IDENTIFY),
        (Hangup::Invalid, IDENTIFY),
    ] {
        let (stage, _daemon) = start();
        let chat = stage.discord.direct(7);
        chat.ask("/t high");
        stage.discord.gateway().change(|gateway| gateway.hang_up(hangup));
        stage.discord.say_at_once(&chat, "hi");
        assert_eq!(chat.next().text, "ok");
        assert_has(chat.ask("/stop"), "no reply to stop");
        assert_eq!(greetings(&stage), [IDENTIFY, next], "{hangup:?}");
        let path = stage.discord.gateway().read(|gateway| gateway.greetings[1]["path"].clone());
        assert_eq!(path == "/resume", next == RESUME);
    }
}

#[test]
fn a_session_that_cannot_be_resumed_is_given_up() {
    let (stage, _daemon) = start();
    stage.discord.direct(7).ask("before");
    stage.discord.gateway().change(|gateway| {
        gateway.on_resume = Some(Hangup::Drop);
        gateway.hang_up(Hangup::Drop);
    });
    assert_eq!(stage.discord.direct(7).ask("hi"), "ok");
    assert_eq!(greetings(&stage), [IDENTIFY, RESUME, RESUME, RESUME, IDENTIFY]);
}

#[test]
fn unanswered_heartbeats_lead_to_a_resume() {
    let stage = stage();
    stage
        .discord
        .gateway()
        .change(|it| (it.heartbeat_milliseconds, it.answers_heartbeats) = (500, false));
    let daemon = stage.start();
    daemon.logged("heartbeats go unanswered");
    stage.discord.gateway().change(|gateway| gateway.answers_heartbeats = true);
    assert_eq!(stage.discord.direct(7).ask("hi"), "ok");
    assert_eq!(greetings(&stage)[..2], [IDENTIFY, RESUME]);
}

#[test]
fn messages_to_known_chats_during_downtime_are_answered_once_and_in_order() {
    let (stage, mut daemon) = start();
    let (direct, channel) = (stage.discord.direct(7), stage.discord.group(100, 7));
    direct.ask("before");
    channel.ask_bot("before");
    for round in 0..2 {
        daemon.terminate();
        stage.discord.disconnected();
        for text in ["/t high", "during"] {
            stage.discord.say_at_once(&direct, text);
        }
        stage.discord.say_at_once(&channel, "small talk");
        stage.discord.say_at_once(&channel, "/t low");
        daemon.restart();
        assert_eq!([direct.next().text, direct.next().text], ["Thinking level set to high.", "ok"]);
        assert_has(channel.next().text, "everyone in this chat");
        assert_eq!(stage.model.count(), 3 + round);
    }
}

#[test]
fn without_the_content_intent_mentions_work_and_the_log_says_what_to_switch_on() {
    let stage = stage();
    stage.discord.gateway().change(|gateway| gateway.grants_content = false);
    let daemon = stage.start();
    let channel = stage.discord.group(100, 7);
    channel.say("/t high");
    assert_eq!(channel.ask_bot("hi"), "ok");
    assert_eq!(stage.discord.direct(7).ask("hi"), "ok");
    daemon.logged("switch on Message Content Intent");
}

#[test]
fn every_shard_is_connected() {
    let stage = stage();
    stage.discord.gateway().change(|gateway| gateway.shards = 2);
    let _daemon = stage.start();
    assert_eq!(stage.discord.group(100, 7).ask_bot("hi"), "ok");
    assert_eq!(stage.discord.direct(7).ask("hi"), "ok");
}

#[test]
fn a_demand_for_more_shards_is_met() {
    let (stage, _daemon) = start();
    stage.discord.connected();
    stage.discord.gateway().change(|gateway| {
        gateway.shards = 2;
        gateway.hang_up(Hangup::Close(4011));
    });
    assert_eq!(stage.discord.group(100, 7).ask_bot("hi"), "ok");
}

#[test]
fn a_wrong_token_is_one_clear_error_and_the_other_platform_goes_on() {
    let stage = Stage::new(json!({"channels": {"discord": {"token": "a.canary.wrong"}}}));
    let daemon = stage.start();
    daemon.health("does not accept the bot token");
    assert_eq!(stage.telegram.direct(7).ask("hi"), "ok");
    assert_eq!(daemon.log().matches("does not accept the bot token").count(), 1);
}

#[test]
fn a_close_code_that_forbids_reconnecting_is_obeyed() {
    for code in [4004, 4012, 4013] {
        let (stage, daemon) = start();
        stage.discord.connected();
        stage.discord.gateway().change(|gateway| gateway.hang_up(Hangup::Close(code)));
        daemon.logged("stopped: ");
        assert_eq!(greetings(&stage), [IDENTIFY]);
    }
}

#[test]
fn a_chat_is_known_after_a_kill_straight_after_its_first_reply() {
    let (stage, mut daemon) = start();
    for user in 10..16 {
        let chat = stage.discord.direct(user);
        chat.ask("/t low");
        daemon.kill();
        stage.discord.disconnected();
        stage.discord.say_at_once(&chat, "hi");
        daemon.restart();
        assert_eq!(chat.next().text, "ok");
    }
}
