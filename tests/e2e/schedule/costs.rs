//! Spending over days and months.

use super::*;

#[test]
fn a_day_and_a_month_reset_at_midnight_utc_and_reports_keep_both() {
    let budget = json!({"dailyUsd": {"perSender": 1}, "monthlyUsd": {"perSender": 2}});
    let models = json!([{"id": "m1", "cost": {"input": 100_000, "output": 0}}]);
    let bot = ClockedDaemon::new(json!({
        "agents": {"defaults": {"budget": budget}},
        "models": {"providers": {"fake": {"models": models}}},
    }));
    let chat = bot.telegram.direct(7);
    bot.go_to("2027-06-29T22:30Z");
    assert_eq!(chat.ask("hi"), "ok");
    assert_has(
        chat.ask("hi"),
        "daily budget of $1.00 is used up. It resets at 00:00 UTC, in 1 h 30 min",
    );
    bot.go_to("2027-06-30T00:00Z");
    assert_eq!(chat.ask("hi"), "ok");
    assert_has(chat.ask("hi"), "monthly budget of $2.00");
    assert_has(chat.ask("/cost"), "today: $1.00 (15 tokens)\nYour cost this month: $2.00");
    bot.go_to("2027-07-01T00:00Z");
    assert_eq!(chat.ask("hi"), "ok");
    let report = bot.call("usage.report", json!({"days": 2}));
    let days: Vec<_> = items(&report["rows"]).iter().map(|row| &row["key"]).collect();
    assert_eq!(days, ["2027-06-30", "2027-07-01"]);
}

#[test]
fn heartbeats_and_jobs_have_their_own_purpose() {
    let bot = ClockedDaemon::with_heartbeat(json!({}));
    bot.model.next(say("HEARTBEAT_OK").usage(100, 0, 5));
    bot.run_heartbeat();
    let job = bot.call("cron.add", json!({"at": "1h", "message": "Say something"}));
    bot.call("cron.run", json!({"id": job["id"]}));
    let report = bot.call("usage.report", json!({"by": "purpose"}));
    let rows = items(&report["rows"]).iter().map(|row| json!([row["key"], row["used"]["tokens"]]));
    assert_eq!(rows.collect::<Value>(), json!([["heartbeat", 105], ["job", 15]]));
}
