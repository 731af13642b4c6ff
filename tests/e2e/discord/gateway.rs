//! Staying connected, and catching up.

use super::{fixture, start};
use crate::harness::{discord::Disconnect, *};

const IDENTIFY: u64 = 2;
const RESUME: u64 = 6;

fn handshakes(fixture: &Fixture) -> Vec<u64> {
    fixture.discord.gateway().read(discord::Gateway::ops)
}

#[test]
fn a_message_during_a_disconnect_is_answered_once_however_the_connection_ended() {
    for (disconnect, next) in [
        (Disconnect::Drop, RESUME),
        (Disconnect::Reconnect, RESUME),
        (Disconnect::Close(4000), RESUME),
        (Disconnect::Close(4007), IDENTIFY),
        (Disconnect::Close(4009), IDENTIFY),
        (Disconnect::Invalid, IDENTIFY),
    ] {
        let (fixture, _daemon) = start();
        let chat = fixture.discord.direct(7);
        chat.ask("/t high");
        fixture.discord.gateway().change(|gateway| gateway.hang_up(disconnect));
        fixture.discord.say_at_once(&chat, "hi");
        assert_eq!(chat.next().text, "ok");
        assert_has(chat.ask("/stop"), "no reply to stop");
        assert_eq!(handshakes(&fixture), [IDENTIFY, next], "{disconnect:?}");
        let path = fixture.discord.gateway().read(|gateway| gateway.handshakes[1]["path"].clone());
        assert_eq!(path == "/resume", next == RESUME);
    }
}

#[test]
fn a_session_that_cannot_be_resumed_is_given_up() {
    let (fixture, _daemon) = start();
    fixture.discord.direct(7).ask("before");
    fixture.discord.gateway().change(|gateway| {
        gateway.on_resume = Some(Disconnect::Drop);
        gateway.hang_up(Disconnect::Drop);
    });
    assert_eq!(fixture.discord.direct(7).ask("hi"), "ok");
    assert_eq!(handshakes(&fixture), [IDENTIFY, RESUME, RESUME, RESUME, IDENTIFY]);
}

#[test]
fn unanswered_heartbeats_lead_to_a_resume() {
    let fixture = fixture();
    fixture
        .discord
        .gateway()
        .change(|it| (it.heartbeat_milliseconds, it.answers_heartbeats) = (500, false));
    let daemon = fixture.start();
    daemon.logged("heartbeats go unanswered");
    fixture.discord.gateway().change(|gateway| gateway.answers_heartbeats = true);
    assert_eq!(fixture.discord.direct(7).ask("hi"), "ok");
    assert_eq!(handshakes(&fixture)[..2], [IDENTIFY, RESUME]);
}

#[test]
fn messages_to_known_chats_during_downtime_are_answered_once_and_in_order() {
    let (fixture, mut daemon) = start();
    let (direct, channel) = (fixture.discord.direct(7), fixture.discord.group(100, 7));
    direct.ask("before");
    channel.ask_bot("before");
    for round in 0..2 {
        daemon.terminate();
        fixture.discord.disconnected();
        for text in ["/t high", "during"] {
            fixture.discord.say_at_once(&direct, text);
        }
        fixture.discord.say_at_once(&channel, "small talk");
        fixture.discord.say_at_once(&channel, "/t low");
        daemon.restart();
        assert_eq!([direct.next().text, direct.next().text], ["Thinking level set to high.", "ok"]);
        assert_has(channel.next().text, "Thinking level set to low.");
        assert_eq!(fixture.model.count(), 3 + round);
    }
}

#[test]
fn without_the_content_intent_mentions_work_and_the_log_says_what_to_switch_on() {
    let fixture = fixture();
    fixture.discord.gateway().change(|gateway| gateway.grants_content = false);
    let daemon = fixture.start();
    let channel = fixture.discord.group(100, 7);
    channel.say("/t high");
    assert_eq!(channel.ask_bot("hi"), "ok");
    assert_eq!(fixture.discord.direct(7).ask("hi"), "ok");
    daemon.logged("switch on Message Content Intent");
}

#[test]
fn every_shard_is_connected() {
    let fixture = fixture();
    fixture.discord.gateway().change(|gateway| gateway.shards = 2);
    let _daemon = fixture.start();
    assert_eq!(fixture.discord.group(100, 7).ask_bot("hi"), "ok");
    assert_eq!(fixture.discord.direct(7).ask("hi"), "ok");
}

#[test]
fn a_demand_for_more_shards_is_met() {
    let (fixture, _daemon) = start();
    fixture.discord.connected();
    fixture.discord.gateway().change(|gateway| {
        gateway.shards = 2;
        gateway.hang_up(Disconnect::Close(4011));
    });
    assert_eq!(fixture.discord.group(100, 7).ask_bot("hi"), "ok");
}

#[test]
fn a_wrong_token_is_one_clear_error_and_the_other_platform_goes_on() {
    let fixture = Fixture::new(json!({"channels": {"discord": {"token": "a.canary.wrong"}}}));
    let daemon = fixture.start();
    daemon.health("does not accept the bot token");
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    assert_eq!(daemon.log().matches("does not accept the bot token").count(), 1);
}

#[test]
fn a_close_code_that_forbids_reconnecting_is_obeyed() {
    for code in [4004, 4012, 4013] {
        let (fixture, daemon) = start();
        fixture.discord.connected();
        fixture.discord.gateway().change(|gateway| gateway.hang_up(Disconnect::Close(code)));
        daemon.logged("stopped: ");
        assert_eq!(handshakes(&fixture), [IDENTIFY]);
    }
}

#[test]
fn a_chat_is_known_after_a_kill_straight_after_its_first_reply() {
    let (fixture, mut daemon) = start();
    for user in 10..16 {
        let chat = fixture.discord.direct(user);
        chat.ask("/t low");
        daemon.kill();
        fixture.discord.disconnected();
        fixture.discord.say_at_once(&chat, "hi");
        daemon.restart();
        assert_eq!(chat.next().text, "ok");
    }
}

#[test]
fn a_first_message_during_an_outage_is_answered_in_the_same_session() {
    let (fixture, _daemon) = start();
    fixture.discord.direct(7).ask("before");
    let (gateway, stranger) = (fixture.discord.gateway(), fixture.discord.direct(8));
    gateway.change(|gateway| {
        gateway.refusals_left = 4;
        gateway.hang_up(Disconnect::Drop);
    });
    fixture.discord.say_at_once(&stranger, "hi");
    assert_eq!(stranger.next().text, "ok");
    assert_eq!(handshakes(&fixture), [IDENTIFY, RESUME]);
}

#[test]
fn doctor_reports_a_socket_that_does_not_open_and_starts_no_session() {
    let fixture = fixture();
    fixture.discord.gateway().change(|gateway| gateway.refusals_left = 1);
    let blocked = fixture.run(&["doctor"]);
    assert!(!blocked.status.success());
    assert_has(blocked.stdout, "Let WebSockets to 127.0.0.1 through");
    assert_has(fixture.run(&["doctor"]).stdout, "The token belongs to demo");
    assert_eq!(handshakes(&fixture), [0; 0]);
}

#[test]
fn identifies_are_five_seconds_apart() {
    let fixture = fixture();
    fixture.discord.gateway().change(|gateway| gateway.grants_content = false);
    let started = std::time::Instant::now();
    let _daemon = fixture.start();
    fixture.discord.connected();
    assert_eq!(handshakes(&fixture), [IDENTIFY, IDENTIFY]);
    assert!(started.elapsed().as_secs() >= 5);
}
