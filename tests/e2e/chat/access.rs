//! Who may write to the bot directly.

use super::*;

on_each_platform! {
    by_default_a_stranger_gets_one_code_and_nothing_else,
    an_owners_button_lets_a_stranger_in_for_good,
    only_an_owner_can_press_approve,
    the_command_line_approves_a_code,
    an_allow_list_takes_numbers_and_strings,
    disabled_shuts_out_even_owners,
    the_owner_code_works_once_and_is_never_logged,
}

fn with_pairing(on: On) -> Bot {
    on.start_with(json!({"dmPolicy": null, "allowFrom": [9]}), json!({}))
}

fn by_default_a_stranger_gets_one_code_and_nothing_else(on: On) {
    let bot = with_pairing(on);
    let stranger = bot.direct(7);
    assert_has(stranger.ask("/t high list files"), "thinkd pairing approve");
    stranger.say("/t high");
    stranger.say("hello?");
    bot.settle();
    assert_eq!((stranger.texts().len(), bot.model().count()), (1, 0));
}

fn an_owners_button_lets_a_stranger_in_for_good(on: On) {
    let mut bot = with_pairing(on);
    bot.direct(7).ask("/t high");
    let request = bot.direct(OWNER).expect("User7");
    bot.direct(OWNER).tap(&request, "Approve");
    assert_has(bot.direct(7).next().text, "approved");
    assert_eq!(bot.direct(OWNER).expect("is approved").id, request.id);
    bot.restart();
    assert_eq!(bot.direct(7).ask("hi"), "ok");
    assert_eq!(bot.model().efforts(), ["medium"]);
}

fn only_an_owner_can_press_approve(on: On) {
    let bot = with_pairing(on);
    bot.direct(7).ask("hi");
    let request = bot.direct(OWNER).expect("User7");
    for (user, refusal) in [(7, "not have access"), (9, "Only an owner")] {
        bot.direct(user).tap(&request, "Approve");
        bot.called(&|call| call.kind == CallKind::Respond && call.text.contains(refusal));
    }
    bot.direct(7).say("hi");
    bot.settle();
    assert_eq!(bot.model().count(), 0);
}

fn the_command_line_approves_a_code(on: On) {
    let bot = with_pairing(on);
    let hint = bot.direct(7).ask("hi");
    let code = hint.split_whitespace().last().unwrap();
    bot.fixture.run(&["pairing", "approve", code]).ok();
    assert_has(bot.direct(7).next().text, "approved");
    assert_eq!(bot.direct(7).ask("hi"), "ok");
}

fn an_allow_list_takes_numbers_and_strings(on: On) {
    let bot = on.start_with(json!({"dmPolicy": "allowlist", "allowFrom": [7, "8"]}), json!({}));
    bot.direct(9).say("hi");
    assert_eq!([7, 8].map(|user| bot.direct(user).ask("hi")), ["ok", "ok"]);
    bot.settle();
    assert_eq!((bot.direct(9).texts().len(), bot.model().count()), (0, 2));
}

fn disabled_shuts_out_even_owners(on: On) {
    let bot = on.start_with(json!({"dmPolicy": "disabled"}), json!({}));
    bot.direct(OWNER).say("hi");
    bot.daemon.logged("turned away by dmPolicy");
    assert_eq!(bot.group(100, OWNER).ask_bot("hi"), "ok");
    assert_eq!((bot.direct(OWNER).texts().len(), bot.model().count()), (0, 1));
}

fn the_owner_code_works_once_and_is_never_logged(on: On) {
    let bot = on.start_with(json!({"dmPolicy": null}), json!({"commands": null}));
    let code = eventually("the owner link", || {
        let shown = bot.fixture.run(&["open"]).ok();
        Some(shown.split_once("?start=")?.1.split_whitespace().next()?.to_owned())
    });
    let claim = if on == On::Telegram { format!("/start {code}") } else { code.clone() };
    assert_has(bot.direct(7).ask(&claim), "now this bot's owner");
    assert_has(bot.direct(7).ask("/whoami"), "an owner");
    assert_has(bot.direct(8).ask(&claim), "pairing code");
    assert_lacks(bot.daemon.log(), &code);
}
