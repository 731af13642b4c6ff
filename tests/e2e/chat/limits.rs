//! What bounds the cost of a turn: the automatic level, caps and budgets.

use super::*;

on_each_platform! {
    auto_grades_each_message_with_one_short_call,
    auto_keeps_the_default_when_the_grade_is_late_or_useless,
    a_cap_binds_everyone_but_owners,
    a_senders_budget_survives_a_restart_and_binds_nobody_else,
    the_total_budget_binds_everyone,
    a_stopped_reply_counts_toward_the_budget,
}

fn with_defaults(on: On, defaults: Value) -> Bot {
    on.start_with(json!({}), json!({"agents": {"defaults": defaults}}))
}

fn auto_grades_each_message_with_one_short_call(on: On) {
    let bot = with_defaults(on, json!({"autoThinking": {"model": "fake/plain"}}));
    let chat = bot.direct(7);
    assert_eq!(chat.ask("/t auto"), "Thinking level set to auto.");
    bot.model().next(say("high")).next(say("A proof.")).next(say("Low.")).next(say("Gern."));
    assert_eq!(chat.ask("Prove that there is no largest prime"), "A proof.");
    let status = chat.ask("/status");
    assert_has(&status, "Latest pick: high");
    assert_has(&status, "reasoning_effort=high");
    assert_eq!(chat.ask("Danke"), "Gern.");
    assert_eq!(bot.model().efforts(), ["", "high", "", "low"]);
    chat.ask("/t medium Noch etwas");
    assert_has(chat.ask("/status"), "Latest pick: low");
    let grading = bot.model().request(2);
    assert_eq!((grading.body["model"].as_str(), grading.tools()), (Some("plain"), vec![]));
    assert_has(grading.text(), "Danke");
    assert_eq!(grading.body["max_tokens"], 32);
}

fn auto_keeps_the_default_when_the_grade_is_late_or_useless(on: On) {
    let bot = with_defaults(on, json!({"thinkingDefault": "low"}));
    let chat = bot.direct(7);
    chat.ask("/t auto");
    for grade in [think("Hm.").hold(&Gate::new()), say("Bananas."), refuse(400, json!({}))] {
        bot.model().next(grade);
        assert_eq!(chat.ask("hi"), "ok");
    }
    assert_eq!(bot.model().efforts(), ["none", "low", "none", "low", "none", "low"]);
}

fn a_cap_binds_everyone_but_owners(on: On) {
    let bot = with_defaults(on, json!({"thinkingMax": "low", "thinkingDefault": "high"}));
    let (guest, owner) = (bot.direct(7), bot.direct(OWNER));
    assert_has(guest.ask("/t high"), "capped at low");
    assert_has(guest.ask("/t high hi"), "not run");
    guest.say("/t");
    assert_eq!(guest.next().labels(), ["off", "minimal", "low", "auto", "default"]);
    guest.say("hi");
    guest.expect("ok");
    assert_eq!(owner.ask("hi"), "ok");
    assert_eq!(bot.model().efforts(), ["low", "high"]);
}

fn a_senders_budget_survives_a_restart_and_binds_nobody_else(on: On) {
    let mut bot = with_defaults(on, json!({"budget": {"dailyTokens": {"perSender": 100}}}));
    bot.model().next(say("Long.").usage(60, 20, 20));
    bot.direct(7).ask("hi");
    bot.restart();
    let refusal = bot.direct(7).ask("more");
    assert_has(&refusal, "Your daily budget of 100 tokens");
    assert_has(refusal, "resets at");
    assert_has(bot.group(100, 7).ask_bot("more"), "Your daily budget");
    assert_eq!(bot.direct(7).ask("/t low"), "Thinking level set to low.");
    assert_eq!(bot.direct(8).ask("hi"), "ok");
    assert_eq!(bot.model().count(), 2);
}

fn the_total_budget_binds_everyone(on: On) {
    let bot = with_defaults(on, json!({"budget": {"dailyTokens": {"total": 30}}}));
    assert_eq!([7, 8].map(|user| bot.direct(user).ask("hi")), ["ok", "ok"]);
    assert_has(bot.direct(9).ask("hi"), "This bot's daily budget");
}

fn a_stopped_reply_counts_toward_the_budget(on: On) {
    let budget = json!({"agents": {"defaults": {"budget": {"dailyTokens": {"perSender": 100}}}}});
    let bot = on.start_with(json!({"streaming": "edit"}), budget);
    let chat = bot.direct(7);
    bot.model().next(say(&"word ".repeat(100)).hold(&Gate::new()));
    chat.say("hi");
    chat.expect("word");
    chat.say("/stop");
    eventually("the stop", || (chat.texts() == ["Stopped."]).then_some(()));
    chat.say("/status");
    let status = chat.expect("of 100 tokens").text;
    let spent = status.split_once("Your budget today: ").unwrap().1.split(' ').next().unwrap();
    assert!(spent.parse::<u64>().unwrap() > 125, "the prompt counts beside the output: {status}");
}
