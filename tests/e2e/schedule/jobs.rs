//! Cron jobs that an admin adds.

use super::*;

fn with_job(mut job: Value) -> ClockedDaemon {
    let bot = ClockedDaemon::new(json!({}));
    job["message"] = "Water the fern".into();
    bot.call("cron.add", job);
    bot
}

#[test]
fn a_job_fires_at_its_local_time_with_its_own_model_and_level() {
    let bot = with_job(
        json!({"cron": "15 7 * * 1", "tz": "Europe/Lisbon", "model": "fake/wide", "thinking": "xhigh"}),
    );
    assert_eq!(bot.jobs()[0]["next"], at("2027-06-07T06:15Z").as_millisecond());
    bot.go_to("2027-06-07T06:15Z");
    assert_eq!(bot.owner().next().text, "ok");
    bot.await_runs(&["sent"]);
    assert_eq!(bot.jobs()[0]["next"], at("2027-06-14T06:15Z").as_millisecond());
    assert_eq!(bot.model.last().last_line(), "Water the fern");
    bot.owner().ask("hi");
    assert_eq!(bot.model.efforts(), ["xhigh", "medium"]);
}

#[test]
fn a_job_without_a_zone_uses_the_agents() {
    let bot = ClockedDaemon::new(json!({"agents": {"defaults": {"userTimezone": "Asia/Tokyo"}}}));
    bot.call("cron.add", json!({"message": "Water the fern", "cron": "0 18 * * *"}));
    assert_eq!(bot.jobs()[0]["next"], at("2027-06-07T09:00Z").as_millisecond());
}

#[test]
fn a_run_that_fell_in_downtime_is_late_or_recorded_as_missed() {
    let mut bot = with_job(json!({"cron": "0 6 * * *", "tz": "UTC"}));
    for (back, runs) in
        [("2027-06-07T06:03Z", &["sent"][..]), ("2027-06-08T21:00Z", &["sent", "missed"])]
    {
        bot.daemon.terminate();
        bot.go_to(back);
        bot.daemon.restart();
        bot.await_runs(runs);
        eventually("the message", || (bot.owner().texts() == ["ok"]).then_some(()));
    }
    assert_eq!(bot.model.count(), 1);
}

#[test]
fn a_job_is_delivered_once_after_a_crash_at_any_commit() {
    for (side, commit) in
        ["before", "after"].into_iter().flat_map(|side| (1..=3).map(move |n| (side, n)))
    {
        let mut bot = with_job(json!({"at": "1h"}));
        bot.daemon.kill();
        bot.fixture.set("THINKD_CRASH_AT", format!("{side}:{commit}"));
        bot.pass("1h");
        bot.daemon = Daemon::spawn(bot.thinkd(&[]));
        assert!(!bot.daemon.ended().success());
        bot.daemon.restart();
        bot.await_runs(&["sent"]);
        bot.owner().next();
        bot.owner().ask("/t low");
        assert_eq!(bot.owner().texts(), ["ok", "Thinking level set to low."], "{side}:{commit}");
    }
}

#[test]
fn a_job_runs_by_hand_and_not_after_its_removal() {
    let bot = with_job(json!({"every": "1h"}));
    let id = json!({"id": bot.jobs()[0]["id"]});
    bot.call("cron.run", id.clone());
    bot.await_runs(&["sent"]);
    bot.call("cron.remove", id);
    bot.call("cron.add", json!({"at": "2h", "message": "Later"}));
    bot.pass("2h");
    bot.await_runs(&["sent"]);
    assert_eq!((bot.model.count(), bot.model.last().last_line().as_str()), (2, "Later"));
}

#[test]
fn a_job_that_keeps_failing_says_so_once() {
    let bot = with_job(json!({"every": "1h"}));
    bot.model.always(|_| refuse(401, json!({"error": {"message": "bad key"}})));
    for runs in 1..=3 {
        bot.pass("1h");
        bot.await_runs(&vec!["failed"; runs]);
    }
    assert_has(bot.owner().next().text, "\"Water the fern\" failed");
    assert_eq!(bot.owner().ask("/t low"), "Thinking level set to low.");
}

#[test]
fn a_bad_job_is_refused_with_its_cause() {
    let bot = ClockedDaemon::new(json!({}));
    let cases = [
        (json!({}), "exactly one of"),
        (json!({"at": "1h", "every": "1h"}), "exactly one of"),
        (json!({"at": "2020-01-01T09:00"}), "has passed"),
        (json!({"every": "0m"}), "at least"),
        (json!({"cron": "* * *"}), "five fields"),
        (json!({"cron": "0 0 30 2 *"}), "no date"),
        (json!({"cron": "0 9 * * *", "tz": "Mars/Olympus"}), "zone"),
        (json!({"at": "1h", "thinking": "xhigh"}), "high"),
        (json!({"at": "1h", "target": "slack"}), "target"),
        (json!({"at": "1h", "message": "/t high"}), "needs words"),
    ];
    for (mut job, cause) in cases {
        job.as_object_mut().unwrap().entry("message").or_insert("Water the fern".into());
        assert_has(bot.daemon.socket().request("cron.add", job).unwrap_err().to_string(), cause);
    }
    assert_eq!(bot.jobs().len(), 0);
}
