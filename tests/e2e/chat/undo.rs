//! `/undo`.

use super::*;

on_each_platform! {
    undo_removes_one_exchange_at_a_time_with_its_tool_calls,
    undo_waits_for_the_running_reply,
    a_member_undoes_only_their_own_exchange,
    undo_leaves_a_summary_alone,
    after_a_failed_question_undo_removes_only_that,
}

fn undo_removes_one_exchange_at_a_time_with_its_tool_calls(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    assert_has(chat.ask("/undo"), "no exchange");
    chat.ask("maple");
    chat.ask("birch");
    bot.model().next(tool("memory", json!({"action": "list"})));
    chat.ask("cedar");
    let confirmation = chat.ask("/undo");
    assert_has(&confirmation, "cedar");
    assert_has(&confirmation, "tools");
    bot.redeliver();
    assert_has(chat.ask("/undo"), "birch");
    assert_has(chat.ask("/status"), "the next reply shows how many are used");
    chat.ask("/retry");
    assert_eq!(
        (bot.model().last().last_line(), bot.model().last().messages().len()),
        ("maple".into(), 2)
    );
}

fn undo_waits_for_the_running_reply(on: On) {
    let (bot, gate) = (on.start(), Gate::new());
    let chat = bot.direct(7);
    chat.ask("maple");
    bot.model().next(think("hm").hold(&gate).say("Late."));
    chat.say("birch");
    gate.reached();
    chat.say("/undo");
    bot.settle();
    gate.open();
    assert_eq!(chat.next().text, "Late.");
    assert_has(chat.next().text, "birch");
    chat.ask("cedar");
    assert_has(bot.model().last().text(), "maple");
    assert_lacks(bot.model().last().text(), "Late.");
}

fn a_member_undoes_only_their_own_exchange(on: On) {
    let bot = on.start();
    let (first, second) = (bot.group(100, 7), bot.group(100, 8));
    first.ask_bot("maple");
    second.ask_bot("birch");
    second.ask_bot("cedar");
    assert_has(first.ask("/undo"), "maple");
    assert_has(first.ask("/undo"), "no exchange");
    assert_has(bot.group(100, OWNER).ask("/undo"), "cedar");
    first.ask_bot("well?");
    let request = bot.model().last().text();
    assert_eq!(
        ["maple", "birch", "cedar"].map(|word| request.contains(word)),
        [false, true, false]
    );
}

fn undo_leaves_a_summary_alone(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("maple");
    chat.ask("/compact");
    assert_has(chat.ask("/undo"), "/new");
}

fn after_a_failed_question_undo_removes_only_that(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("maple");
    bot.model().next(refuse(401, json!({"error": {"message": "no"}})));
    chat.ask("birch");
    assert_has(chat.ask("/undo"), "no answer");
    chat.ask("/retry");
    assert_eq!(bot.model().last().last_line(), "maple");
}
