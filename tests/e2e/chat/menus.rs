//! Directives without a value, and their buttons.

use super::*;

on_each_platform! {
    a_tap_sets_the_level_and_turns_the_menu_into_the_confirmation,
    a_tap_is_validated_against_the_model_in_force,
    a_tap_is_authorised_like_typed_text,
    a_button_that_means_nothing_changes_nothing,
}

fn menu(chat: &Chat<'_>, directive: &str) -> BotMessage {
    chat.say(directive);
    chat.expect("Options:")
}

fn a_tap_sets_the_level_and_turns_the_menu_into_the_confirmation(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let menu = menu(&chat, "/think");
    assert_has(&menu.text, "medium (the built-in default)");
    assert_eq!(menu.labels(), ["off", "minimal", "low", "medium", "high", "auto", "default"]);

    chat.tap(&menu, "high");
    let confirmation = chat.next();
    assert_eq!((confirmation.id, &*confirmation.text), (menu.id, "Thinking level set to high."));
    assert_eq!(confirmation.buttons, []);
    bot.called(&|call| call.kind == CallKind::Respond);
    chat.ask("hi");
    assert_eq!(bot.model().efforts(), ["high"]);
}

fn a_tap_is_validated_against_the_model_in_force(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.tap(&menu(&chat, "/model"), "wide");
    chat.expect("Model set to fake/wide.");
    let old = menu(&chat, "/t");
    chat.ask("/model m1");
    chat.tap(&old, "xhigh");
    assert_has(chat.next().text, "no thinking level xhigh");
    assert_has(chat.ask("/status"), "Thinking level: medium");
}

fn a_tap_is_authorised_like_typed_text(on: On) {
    let bot = on.start_with(json!({}), json!({"commands": {"allowFrom": [7]}}));
    let (steward, guest) = (bot.group(100, 7), bot.group(100, 8));
    guest.tap(&menu(&steward, "/t"), "high");
    guest.expect("applies only to messages from User8");
    assert!(!steward.messages()[0].buttons.is_empty(), "the menu stays for the others");
    assert_has(steward.ask("/status"), "Thinking level: medium");
}

fn a_button_that_means_nothing_changes_nothing(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let menu = menu(&chat, "/t");
    bot.press(chat.participant, &menu, "made:up");
    bot.called(&|call| call.kind == CallKind::Respond && call.text.contains("expired"));
    assert_eq!(chat.texts(), [menu.text]);
}
