//! Messages that arrive during a reply.

use super::*;

on_each_platform! {
    messages_queue_in_order_and_keep_the_level_they_came_with,
    the_message_past_the_queue_limit_gets_a_busy_notice,
    stop_ends_the_reply_and_the_queue_goes_on,
    stop_all_also_drops_what_waits,
    a_slow_reply_delays_no_other_chat,
    verbose_applies_to_the_rest_of_a_running_turn,
}

/// Starts a reply that ends with "first" once the gate is opened.
fn hold_a_reply(bot: &Bot, chat: &Chat<'_>) -> Gate {
    let gate = Gate::new();
    bot.model().next(think("Hm.").hold(&gate).say("first"));
    bot.model().always(|request| say(request.last_line().trim_start_matches("say ")));
    chat.say("take your time");
    gate.reached();
    gate
}

fn messages_queue_in_order_and_keep_the_level_they_came_with(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let gate = hold_a_reply(&bot, &chat);
    chat.say("/t low say second");
    chat.say("say third");
    assert_eq!(chat.ask("/t high"), "Thinking level set to high.");
    chat.say("say fourth");
    gate.open();
    chat.expect("fourth");
    assert_eq!(chat.texts()[1..], ["first", "second", "third", "fourth"]);
    assert_eq!(bot.model().efforts(), ["medium", "low", "medium", "high"]);
}

fn the_message_past_the_queue_limit_gets_a_busy_notice(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let gate = hold_a_reply(&bot, &chat);
    let waiting: Vec<_> = (1..=20).map(|n| format!("n{n}")).collect();
    waiting.iter().for_each(|text| _ = chat.say(text));
    assert_has(chat.ask("one too many"), "busy");
    gate.open();
    chat.expect("n20");
    assert_eq!(chat.ask("say more"), "more");
    assert_eq!(chat.texts()[2..22], waiting);
}

fn stop_ends_the_reply_and_the_queue_goes_on(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    hold_a_reply(&bot, &chat);
    chat.say("say second");
    assert_has(chat.ask("/stop"), "Stopped.");
    assert_eq!(chat.next().text, "second");
}

fn stop_all_also_drops_what_waits(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    hold_a_reply(&bot, &chat);
    chat.say("say second");
    assert_eq!(chat.ask("/stop all"), "Stopped.");
    assert_eq!(chat.ask("say third"), "third");
}

fn a_slow_reply_delays_no_other_chat(on: On) {
    let bot = on.start();
    hold_a_reply(&bot, &bot.direct(7));
    assert_eq!(bot.direct(8).ask("say hello"), "hello");
}

fn verbose_applies_to_the_rest_of_a_running_turn(on: On) {
    let bot = on.start();
    let (chat, gate) = (bot.direct(OWNER), Gate::new());
    let write = |path| json!({"path": path, "content": "x"});
    bot.model().next(tool("write", write("early.txt")));
    bot.model().next(think("Hm.").hold(&gate).tool("write", write("late.txt")));
    chat.say("write two files");
    gate.reached();
    assert_eq!(chat.ask("/v on"), "Verbose logging enabled.");
    gate.open();
    assert_has(chat.next().text, "late.txt");
    assert_eq!(chat.next().text, "ok");
}
