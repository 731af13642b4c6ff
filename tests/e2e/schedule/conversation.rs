//! How scheduled turns and their messages interact with a conversation.

use super::*;

#[test]
fn retry_reaches_past_an_alert_and_keeps_it() {
    let bot = ClockedDaemon::with_heartbeat(json!({}));
    bot.model.next(say("Lyon.")).next(say("The oven is on."));
    bot.owner().ask("The capital?");
    bot.run_heartbeat();
    bot.owner().next();
    for _ in 0..2 {
        assert_eq!(bot.owner().ask("/retry high"), "ok");
        let request = bot.model.last();
        assert_eq!(request.last_line(), "The capital?");
        let counts = ["The capital?", "Lyon.", "The oven is on."];
        assert_eq!(counts.map(|text| request.text().matches(text).count()), [1, 0, 1]);
    }
}

#[test]
fn retry_asks_the_question_that_the_budget_refused() {
    let budget = json!({"dailyTokens": {"perSender": 100}});
    let bot = ClockedDaemon::new(json!({"agents": {"defaults": {"budget": budget}}}));
    bot.model.next(say("Paris.").usage(100, 0, 5));
    bot.owner().ask("The capital?");
    assert_has(bot.owner().ask("Its river?"), "budget");
    assert_has(bot.owner().ask("/retry"), "budget");
    bot.pass("24h");
    assert_eq!(bot.owner().ask("/retry"), "ok");
    assert_eq!(bot.model.last().last_line(), "Its river?");
    assert_has(bot.model.last().text(), "Paris.");
}

#[test]
fn stop_all_spares_a_reminder() {
    let (bot, gate) = (ClockedDaemon::new(json!({})), Gate::new());
    bot.call("cron.add", json!({"message": "Water the fern", "at": "1h"}));
    bot.model.next(think("Hm.").hold(&gate)).next(say("Time for the fern."));
    bot.owner().say("take your time");
    gate.reached();
    bot.owner().say("and this");
    bot.pass("1h");
    bot.await_runs(&["waiting"]);
    assert_eq!(bot.owner().ask("/stop all"), "Stopped.");
    assert_eq!(bot.owner().next().text, "Time for the fern.");
    assert_eq!(bot.owner().ask("thanks"), "ok");
    assert_lacks(bot.model.last().text(), "and this");
}
