//! `/retry` replaces the old exchange only when it succeeds.

use super::*;

on_each_platform! {
    retry_keeps_the_questions_inline_level_until_another_is_set,
    correcting_a_refused_message_asks_it,
    a_retry_that_fails_or_is_stopped_keeps_the_old_exchange,
    a_retry_that_is_killed_after_a_tool_replaces_the_old_exchange_once,
    an_unknown_argument_is_refused_as_a_level_and_as_a_model,
}

fn counts<const N: usize>(bot: &Bot, parts: [&str; N]) -> [usize; N] {
    let text = bot.model().last().text();
    parts.map(|part| text.matches(part).count())
}

fn a_retry_that_fails_or_is_stopped_keeps_the_old_exchange(on: On) {
    let (bot, gate) = (on.start(), Gate::new());
    let (chat, search) =
        (bot.direct(7), tool("memory", json!({"action": "search", "query": "walnut"})));
    let broken = refuse(404, json!({"error": {"message": "no such model"}}));
    bot.model().next(say("Paris.")).next(broken.clone()).next(search.clone()).next(broken);
    bot.model().next(search).next(think("Hm.").hold(&gate));
    chat.ask("The capital?");
    for _ in 0..2 {
        assert_has(chat.ask("/retry high"), "no such model");
    }
    chat.say("/retry");
    gate.reached();
    assert_eq!(chat.ask("/stop"), "Stopped.");
    chat.ask("go on");
    assert_eq!(counts(&bot, ["The capital?", "Paris.", "walnut"]), [1, 1, 0]);
}

fn a_retry_that_is_killed_after_a_tool_replaces_the_old_exchange_once(on: On) {
    let (mut bot, gate) = (on.start(), Gate::new());
    let search = tool("memory", json!({"action": "search", "query": "walnut"}));
    bot.model().next(say("Lyon.")).next(search).next(think("Hm.").hold(&gate)).next(say("Paris."));
    bot.direct(7).ask("The capital?");
    bot.direct(7).say("/retry");
    gate.reached();
    bot.daemon.restart();
    bot.direct(7).expect("Paris.");
    assert_eq!(counts(&bot, ["The capital?", "Lyon."]), [1, 0]);
    bot.direct(7).ask("go on");
    assert_eq!(counts(&bot, ["The capital?", "Lyon.", "Paris."]), [1, 0, 1]);
}

fn an_unknown_argument_is_refused_as_a_level_and_as_a_model(on: On) {
    let bot = on.start();
    let refusal = bot.direct(7).ask("/retry nosuch");
    assert_has(&refusal, "\"nosuch\" is neither a thinking level nor a model");
    assert_has(&refusal, "low, medium, high");
    assert_has(bot.direct(7).ask("/retry wide nosuch"), "is not a value of /think");
    assert_eq!(bot.model().count(), 0);
}

fn retry_keeps_the_questions_inline_level_until_another_is_set(on: On) {
    let bot = on.start();
    for message in ["/t low maple", "/retry", "/retry off", "/retry", "/t high", "/retry"] {
        bot.direct(7).ask(message);
    }
    assert_eq!(bot.model().efforts(), ["low", "low", "none", "low", "high"]);
}

fn correcting_a_refused_message_asks_it(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let id = chat.say("/t xhigh maple");
    assert_ne!(chat.next().text, "ok");
    bot.edit(&chat, id, "/t high maple");
    assert_eq!(chat.next().text, "ok");
    assert_eq!(
        (bot.model().efforts(), bot.model().last().last_line()),
        (vec!["high".into()], "maple".into())
    );
}
