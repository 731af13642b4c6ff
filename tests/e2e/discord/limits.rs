//! Rate limits, and faults that pass.

use std::time::Duration;

use super::{fixture, start};
use crate::harness::{discord::refusal, *};

#[test]
fn a_long_reply_stays_within_the_announced_rate_limit() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    fixture.discord.limit_messages(2, Duration::from_millis(700));
    fixture.model.next(say(&"word ".repeat(2000)).say("end"));
    chat.say("go");
    chat.expect("end");
    assert_eq!(fixture.discord.calls("/messages").len(), chat.messages().len());
}

#[test]
fn a_global_rate_limit_holds_every_chat() {
    let (fixture, _daemon) = start();
    let (first, second) = (fixture.discord.direct(7), fixture.discord.direct(8));
    let body =
        json!({"message": "You are being rate limited.", "retry_after": 2.0, "global": true});
    fixture.discord.fail_next(CallKind::Send, Failure::Refuse(429, body));
    first.say("/t low");
    let refused = first.saw(CallKind::Send, "low");
    // A slash command is exempt, and its answer comes after the bot has read the 429.
    let third = fixture.discord.direct(9);
    fixture.discord.slash(&third, "think", Some("off"));
    third.next();
    second.say("/t high");
    assert!(second.saw(CallKind::Send, "high").at >= refused.at + Duration::from_secs(2));
}

#[test]
fn a_block_by_cloudflare_neither_stops_the_bot_nor_drops_a_reply() {
    let fixture = fixture();
    let mut block = Some(refusal(403, 40333, "internal network error"));
    fixture
        .discord
        .inject(Box::new(move |call| block.take_if(|_| call.method == "GET gateway/bot")));
    fixture.discord.fail_next(CallKind::Send, Failure::Refuse(403, Value::Null));
    let _daemon = fixture.start();
    assert_eq!(fixture.discord.direct(7).ask("hi"), "ok");
}
