//! Heartbeats and jobs while the platform, the model or the clock is wrong.

use super::*;

fn statuses(bot: &ClockedDaemon, name: &str) -> Vec<Value> {
    let job = bot.jobs().into_iter().find(|job| job["name"] == name).unwrap();
    items(&job["runs"]).iter().map(|run| run["status"].clone()).collect()
}

#[track_caller]
fn await_statuses(bot: &ClockedDaemon, name: &str, expected: &[&str]) {
    eventually(&format!("{name}: {expected:?}"), || {
        (statuses(bot, name) == expected).then_some(())
    });
}

#[test]
fn during_an_outage_a_job_keeps_its_newest_result_and_a_reminder_waits() {
    let bot = ClockedDaemon::new(json!({}));
    let down = |call: &Call| {
        (call.kind == CallKind::Send).then(|| Failure::Refuse(502, "Bad Gateway".into()))
    };
    bot.telegram.inject(Box::new(down));
    bot.call("cron.add", json!({"message": "news", "every": "1h"}));
    bot.call("cron.add", json!({"message": "fern", "at": "3h5m"}));
    let mut expected = Vec::new();
    for hour in 1..=3 {
        bot.model.next(say(&format!("Bulletin {hour}.")));
        bot.pass("1h");
        expected.fill("unsent");
        expected.push("waiting");
        await_statuses(&bot, "news", &expected);
    }
    bot.model.next(say("Water the fern."));
    bot.pass("5m");
    await_statuses(&bot, "fern", &["waiting"]);
    bot.owner().say("hello?");
    bot.telegram.confirmed();
    bot.telegram.clear_failures();
    bot.owner().expect("ok");
    assert_eq!(bot.owner().texts(), ["Bulletin 3.", "Water the fern.", "ok"]);
    await_statuses(&bot, "news", &["unsent", "unsent", "sent"]);
    await_statuses(&bot, "fern", &["sent"]);
    assert_lacks(bot.model.last().text(), "Bulletin 2.");
}

#[test]
fn a_message_that_the_platform_refuses_is_not_recorded_as_sent() {
    let bot = ClockedDaemon::new(json!({}));
    bot.telegram.fail_next(
        CallKind::Send,
        telegram::refusal(403, "Forbidden: bot was blocked by the user"),
    );
    bot.call("cron.add", json!({"message": "fern", "at": "1h"}));
    bot.pass("1h");
    bot.await_runs(&["unsent"]);
    assert_has(bot.jobs()[0]["runs"][0]["detail"].to_string(), "blocked");
}

#[test]
fn a_reminder_that_is_days_late_arrives_and_says_when_it_was_due() {
    let mut bot = ClockedDaemon::new(json!({}));
    bot.call("cron.add", json!({"message": "Water the fern", "at": "1h"}));
    bot.daemon.terminate();
    bot.pass("72h");
    bot.daemon.restart();
    assert_eq!(bot.owner().next().text, "ok\n\n(This was due on Mon 2027-06-07 01:00 UTC.)");
}

#[test]
fn a_reminder_comes_in_its_own_words_when_the_model_fails_or_the_budget_is_spent() {
    let bot = ClockedDaemon::new(
        json!({"agents": {"defaults": {"budget": {"dailyTokens": {"perSender": 10}}}}}),
    );
    for at in ["1h", "2h"] {
        bot.call("cron.add", json!({"message": "/t low Take the insulin", "at": at}));
    }
    bot.model.next(refuse(401, json!({})));
    bot.pass("1h");
    assert_eq!(bot.owner().next().text, "Reminder: Take the insulin");
    assert_eq!(bot.owner().ask("hi"), "ok");
    bot.pass("1h");
    assert_eq!(bot.owner().next().text, "Reminder: Take the insulin");
}

#[test]
fn schedules_resume_after_the_clock_has_jumped_a_year_ahead() {
    let bot = ClockedDaemon::with_heartbeat(json!({"every": "3h"}));
    bot.model.always(|request| match request.last_line().as_str() {
        job @ ("news" | "fern") => say(job),
        _ => say("HEARTBEAT_OK"),
    });
    bot.call("cron.add", json!({"message": "news", "every": "1h"}));
    bot.call("cron.add", json!({"message": "fern", "at": "90m"}));
    bot.pass("8760h");
    bot.await_heartbeat();
    await_statuses(&bot, "fern", &["sent"]);
    await_statuses(&bot, "news", &["missed", "sent"]);
    bot.go_to(START);
    eventually("the heartbeat", || (bot.due() == at("2027-06-07T03:00Z")).then_some(()));
    let due =
        ["2027-06-07T01:00Z", "2027-06-07T01:30Z"].map(|time| json!(at(time).as_millisecond()));
    eventually("the jobs", || bot.jobs().iter().map(|job| &job["next"]).eq(&due).then_some(()));
    bot.go_to("2027-06-07T01:30Z");
    await_statuses(&bot, "fern", &["sent", "sent"]);
    await_statuses(&bot, "news", &["missed", "sent", "sent"]);
    assert_eq!(bot.owner().texts().iter().filter(|text| *text == "fern").count(), 1);
}

#[test]
fn a_chat_whose_outbox_is_full_is_told_once_that_messages_were_not_accepted() {
    let bot = ClockedDaemon::new(json!({}));
    let down = |call: &Call| (call.kind == CallKind::Send).then_some(Failure::RateLimit(1));
    bot.telegram.inject(Box::new(down));
    bot.model.next(say(&format!("{}\n\n", "x".repeat(3000)).repeat(1000)));
    bot.owner().say("write a lot");
    bot.owner().saw(CallKind::Send, "xxx");
    bot.owner().say("hello?");
    bot.owner().say("anyone?");
    bot.telegram.confirmed();
    bot.telegram.clear_failures();
    bot.owner().expect("did not accept");
    assert_eq!(bot.owner().ask("/t low"), "Thinking level set to low.");
}
