//! What only Telegram has: polling, drafts, entities, webhooks and its refusals.

mod destinations;
mod parts;
mod polling;
mod refusals;
mod rich;
mod webhooks;

use crate::harness::*;

#[test]
fn the_command_menu_lists_every_directive_and_command() {
    let (fixture, _daemon) = start(json!({}));
    let menu = fixture.telegram.called(&|call| call.method == "setmycommands").body;
    let names: Vec<_> = items(&menu["commands"]).iter().map(|it| it["command"].clone()).collect();
    let expected = "think fast verbose trace reasoning model start help whoami status new stop compact retry usage";
    for name in expected.split(' ') {
        assert!(names.contains(&name.into()), "{name} is not in {names:?}");
    }
}

#[test]
fn a_command_for_another_bot_is_ignored() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.group(100, 7);
    assert_has(chat.ask("/think@Demo4242_bot high"), "set to high");
    chat.say("/think@else_bot off");
    assert_has(chat.ask("/status@demo4242_bot"), "Thinking level: high");
}

#[test]
fn a_directive_in_a_code_entity_is_text() {
    let (fixture, _daemon) = start(json!({}));
    let code = json!({"entities": [{"type": "code", "offset": 7, "length": 7}]});
    fixture.telegram.direct(7).post(UserMessage::new("😀 run /t high now").with(code));
    assert_eq!(fixture.model.last().last_line(), "😀 run /t high now");
    assert_eq!(fixture.model.last().effort(), "medium");
}

#[test]
fn markdown_becomes_entities_and_reasoning_a_collapsed_quote() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    fixture
        .model
        .next(think("Hm.").say("😀 **bold** for @alice\n\n| a | b |\n|---|---|\n| 1 | 2 |"));
    chat.say("/reasoning on hi");
    let kinds = |shown: &BotMessage| {
        items(&shown.body["entities"]).iter().map(|it| it["type"].clone()).collect::<Value>()
    };
    assert_eq!(kinds(&chat.next()), json!(["expandable_blockquote"]));
    let answer = chat.next();
    assert_eq!(kinds(&answer), json!(["bold", "code", "pre"]));
    assert_eq!(answer.body["entities"][0], json!({"type": "bold", "offset": 3, "length": 4}));
}

#[test]
fn the_stop_button_stops_its_own_reply_and_no_later_one() {
    let (fixture, _daemon) = start(json!({}));
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(say("one").hold(&Gate::new())).next(say("two").hold(&gate));
    chat.say("first");
    let draft = chat.saw(CallKind::Draft, "one");
    assert_eq!(draft.body["can_stop"], true);
    fixture.telegram.stop(&chat, &draft);
    assert_eq!(chat.next().text, "Stopped.");

    chat.say("second");
    gate.reached();
    fixture.telegram.stop(&chat, &draft);
    fixture.telegram.confirmed();
    gate.open();
    assert_eq!(chat.next().text, "two");
}

#[test]
fn a_reply_chain_is_no_topic() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.group(100, 7);
    chat.post(UserMessage::new("/t high").with(json!({"message_thread_id": 55})));
    chat.expect("set to high");
    assert_has(chat.ask("/status"), "Thinking level: high");
}

#[test]
fn an_anonymous_admin_is_never_the_owner() {
    let (fixture, _daemon) = start(json!({}));
    let chat = fixture.telegram.group(100, OWNER);
    chat.post(
        UserMessage::new("/whoami")
            .with(json!({"sender_chat": {"id": -100, "type": "supergroup"}})),
    );
    assert_lacks(chat.next().text, "an owner");
    assert_has(chat.ask("/whoami"), "an owner");
}
