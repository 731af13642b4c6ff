//! Slash commands, buttons and menus.

use super::start;
use crate::harness::{discord::refusal, *};

const EPHEMERAL: u64 = 64;

/// Refuses every call to a channel, as Discord does where the bot cannot see it.
fn hide_channels(fixture: &Fixture) {
    fixture.discord.inject(Box::new(|call| {
        call.method.contains(" channels/").then(|| refusal(403, 50001, "Missing Access"))
    }));
}

#[test]
fn only_the_sender_sees_the_answers_to_status_whoami_and_help() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.group(100, 7);
    for (command, flags) in
        [("status", EPHEMERAL), ("whoami", EPHEMERAL), ("help", EPHEMERAL), ("think", 0)]
    {
        let deferral = fixture.discord.slash(&chat, command, None);
        assert_eq!(deferral.body["data"]["flags"].as_u64().unwrap_or(0), flags, "{command}");
        chat.next();
    }
    assert_eq!(fixture.discord.calls("POST channels").len(), 0);
}

#[test]
fn models_are_offered_in_a_select_menu() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    chat.say("/model");
    let menu = chat.next();
    assert_eq!(menu.body["components"][0]["components"][0]["type"], 3);
    chat.tap(&menu, "wide");
    let confirmation = chat.expect("Model set to fake/wide.");
    assert_eq!((confirmation.id, confirmation.buttons), (menu.id, vec![]));
}

#[test]
fn a_menu_works_where_the_bot_cannot_see_the_channel() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.group(100, 7).topic(200);
    hide_channels(&fixture);
    fixture.discord.slash(&chat, "think", None);
    let menu = chat.next();
    chat.tap(&menu, "high");
    assert_ne!(chat.expect("set to high").id, menu.id);
    let owner = fixture.discord.group(100, OWNER).topic(200);
    owner.tap(&menu, "low");
    assert_eq!(owner.expect("set to low").id, menu.id);
}

#[test]
fn the_stop_button_obeys_the_asker_and_administrators_only() {
    let (fixture, _daemon) = crate::harness::start(json!({"channels": {"discord": {}}}));
    let [asker, member, admin] = [7, 8, 9].map(|user| fixture.discord.group(100, user));
    fixture.discord.make_admin(9);
    for (round, presser) in [asker, admin].into_iter().enumerate() {
        fixture.model.next(think(&format!("round {round}")).hold(&Gate::new()));
        asker.say("/reasoning stream go");
        let preview = asker.expect(&format!("round {round}"));
        assert_eq!(preview.body["components"][0]["components"][0]["style"], 4);
        member.tap(&preview, "Stop");
        eventually("the refusal", || {
            let refusals = member.calls().into_iter().filter(|it| it.text.contains("cannot stop"));
            (refusals.count() > round).then_some(())
        });
        presser.tap(&preview, "Stop");
        let stopped = asker.expect("Stopped.");
        assert_eq!((stopped.id, stopped.buttons), (preview.id, vec![]));
    }
}

#[test]
fn a_finished_reply_loses_its_stop_button_and_a_late_press_spares_the_next_reply() {
    let (fixture, _daemon) = crate::harness::start(json!({"channels": {"discord": {}}}));
    let (chat, first, second) = (fixture.discord.direct(7), Gate::new(), Gate::new());
    fixture.model.next(say("one").hold(&first));
    fixture.model.next(say("two ").hold(&second).say("end"));
    chat.say("count");
    let preview = chat.expect("one");
    first.open();
    chat.say("go on");
    chat.expect("two");
    assert_eq!(chat.messages()[0].buttons, []);
    chat.tap(&preview, "Stop");
    chat.saw(CallKind::Respond, "");
    chat.say("/status");
    chat.expect("Replying now");
    second.open();
    eventually("the whole reply", || chat.texts().contains(&"two end".to_owned()).then_some(()));
}

#[test]
fn a_long_streamed_answer_arrives_whole_where_the_bot_cannot_see_the_channel() {
    let (fixture, _daemon) = crate::harness::start(json!({"channels": {"discord": {}}}));
    let (chat, gate) = (fixture.discord.group(100, 7), Gate::new());
    hide_channels(&fixture);
    fixture.model.next(say("one two ").hold(&gate).say(&"three ".repeat(500)).say("end"));
    fixture.discord.slash(&chat, "think", Some("high count"));
    chat.expect("one two");
    gate.open();
    eventually("both parts", || (chat.texts().len() == 2).then_some(()));
    assert_eq!(chat.texts().join(" ").matches("three").count(), 500);
}

#[test]
fn a_message_whose_token_has_expired_is_edited_through_the_channel() {
    let (fixture, _daemon) = start();
    let chat = fixture.discord.direct(7);
    chat.say("/think");
    let menu = chat.next();
    fixture.discord.fail_next(CallKind::Edit, refusal(401, 50027, "Invalid Webhook Token"));
    chat.tap(&menu, "high");
    assert_eq!(chat.expect("set to high").id, menu.id);
}

#[test]
fn a_slash_stop_that_replaces_the_preview_stops_thinking() {
    let (fixture, _daemon) = crate::harness::start(json!({"channels": {"discord": {}}}));
    let chat = fixture.discord.direct(7);
    fixture.model.next(think("Hm.").hold(&Gate::new()));
    chat.say("/reasoning stream go");
    chat.expect("Hm.");
    fixture.discord.slash(&chat, "stop", None);
    chat.expect("Stopped.");
    assert_has(chat.saw(CallKind::Delete, "").method, "@original");
}
