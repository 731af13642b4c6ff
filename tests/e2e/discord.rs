//! What only Discord has: slash commands, nonces and the gateway.

mod content;
mod gateway;
mod interactions;
mod limits;
mod permissions;
mod types;

use crate::harness::{discord::refusal, *};

fn fixture() -> Fixture {
    Fixture::new(json!({"channels": {"telegram": null, "discord": {"streaming": "off"}}}))
}

fn start() -> (Fixture, Daemon) {
    let fixture = fixture();
    let daemon = fixture.start();
    (fixture, daemon)
}

#[test]
fn slash_commands_are_registered_and_work_like_typed_ones() {
    let (fixture, _daemon) = start();
    let commands = fixture.discord.called(&|call| call.method.ends_with("/commands")).body;
    let think = items(&commands).iter().find(|command| command["name"] == "think").unwrap();
    assert_eq!(think["options"][0]["autocomplete"], true);

    let chat = fixture.discord.direct(7);
    fixture.discord.slash(&chat, "think", Some("high"));
    assert_eq!(chat.next().text, "Thinking level set to high.");
    assert_has(chat.saw(CallKind::Send, "high").method, "@original");
    fixture.discord.slash(&chat, "think", None);
    chat.tap(&chat.next(), "low");
    assert_eq!(chat.next().text, "Thinking level set to low.");
    chat.ask("hi");
    assert_eq!(fixture.model.efforts(), ["low"]);
}

#[test]
fn a_slash_command_is_answered_during_a_turn() {
    let (fixture, _daemon) = start();
    let (chat, gate) = (fixture.discord.group(100, 7), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate));
    chat.say("/t high take your time");
    gate.reached();
    assert_eq!(fixture.discord.slash(&chat, "status", None).body["type"], 5);
    assert_has(chat.next().text, "Replying now");
    fixture.discord.slash(&chat, "stop", None);
    assert_eq!(chat.next().text, "Stopped.");
}

#[test]
fn a_strangers_slash_command_is_refused_in_private() {
    let fixture = fixture();
    fixture.configure(json!({"channels": {"discord": {"groupPolicy": "disabled"}}}));
    let _daemon = fixture.start();
    let chat = fixture.discord.group(100, 7);
    fixture.discord.slash(&chat, "think", Some("high"));
    let refusal = chat.saw(CallKind::Respond, "not have access").body;
    assert_eq!(refusal.get("data").unwrap_or(&refusal)["flags"], 64);
    assert_eq!(fixture.discord.autocomplete(&chat, "model", "").len(), 0);
}

#[test]
fn autocomplete_offers_the_levels_of_the_sessions_own_model() {
    let (fixture, _daemon) = start();
    let (wide, usual) = (fixture.discord.direct(7), fixture.discord.direct(8));
    wide.ask("/model wide");
    assert_eq!(fixture.discord.autocomplete(&wide, "think", "HI"), ["high", "xhigh"]);
    assert_eq!(fixture.discord.autocomplete(&usual, "think", "HI"), ["high"]);
}

#[test]
fn an_expired_interaction_is_answered_in_the_channel() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    fixture.discord.fail_next(CallKind::Send, refusal(401, 50027, "Invalid Webhook Token"));
    fixture.discord.slash(&chat, "think", Some("high"));
    assert_eq!(chat.next().text, "Thinking level set to high.");
}

#[test]
fn a_send_that_was_in_flight_at_a_kill_is_not_shown_twice() {
    let (fixture, mut daemon) = start();
    let chat = fixture.discord.direct(7);
    fixture.discord.fail_next(CallKind::Send, Failure::Unanswered);
    assert_eq!(chat.ask("hi"), "ok");
    daemon.kill();
    fixture.discord.disconnected();
    daemon.restart();
    assert_has(chat.ask("/t low"), "set to low");
    assert_eq!(chat.calls().iter().filter(|call| call.text == "ok").count(), 2);
}

#[test]
fn without_the_right_to_read_history_an_answer_is_no_reply() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.group(100, 7);
    fixture
        .discord
        .fail_next(CallKind::Send, refusal(400, 160_002, "Cannot reply without permission"));
    chat.say("/t low");
    assert_eq!(chat.next().body["message_reference"], Value::Null);
}

#[test]
fn a_message_that_can_never_arrive_holds_up_no_other() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    for (status, code) in [
        (404, 10003),
        (403, 50001),
        (403, 50013),
        (400, 50006),
        (400, 50035),
        (400, 50083),
        (403, 160_005),
    ] {
        fixture.discord.fail_next(CallKind::Send, refusal(status, code, "No."));
        chat.say("/t low");
        chat.say("/t high");
        chat.expect("Thinking level set to high.");
    }
}

#[test]
fn a_burst_of_events_is_taken_in_order() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    let levels = ["high", "low"].repeat(10);
    for level in &levels {
        chat.say(&format!("/t {level}"));
        chat.say("hi");
    }
    fixture.model.request(levels.len() - 1);
    assert_eq!(fixture.model.efforts(), levels);
}
