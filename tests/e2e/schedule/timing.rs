//! When heartbeats run.

use super::*;

#[test]
fn the_schedule_survives_a_restart_without_a_burst() {
    let mut bot = ClockedDaemon::with_heartbeat(json!({}));
    bot.pass("20m");
    bot.daemon.restart();
    assert_eq!(bot.due(), at("2027-06-07T00:30Z"));
    bot.daemon.kill();
    bot.go_to("2027-06-09T12:10Z");
    bot.daemon.restart();
    bot.await_heartbeat();
    assert_eq!((bot.due(), bot.model.count()), (at("2027-06-09T12:40Z"), 1));
}

#[test]
fn active_hours_hold_in_their_zone_and_across_midnight() {
    let cases = [
        (("09:00", "18:00", "Asia/Tokyo"), [true, false, true]),
        (("22:00", "06:00", "Europe/Lisbon"), [true, false, true]),
        (("22:00", "02:00", "Europe/Lisbon"), [false, false, true]),
    ];
    for ((start, end, timezone), runs) in cases {
        let bot = ClockedDaemon::with_heartbeat(
            json!({"activeHours": {"start": start, "end": end, "timezone": timezone}}),
        );
        let ran = ["2027-06-07T01:00Z", "2027-06-07T15:00Z", "2027-06-08T00:30Z"].map(|time| {
            let before = bot.model.count();
            bot.go_to(time);
            bot.await_heartbeat();
            bot.model.count() > before
        });
        assert_eq!(ran, runs, "{start} to {end} in {timezone}");
    }
}

#[test]
fn active_hours_without_a_zone_are_in_the_recipients() {
    for (timezone, runs) in [(Value::Null, true), (json!("user"), true), (json!("local"), false)] {
        let hours = json!({"start": "09:00", "end": "18:00", "timezone": timezone});
        let bot = ClockedDaemon::with_heartbeat(json!({"activeHours": hours}));
        bot.owner().ask("/tz Tokyo");
        bot.run_heartbeat();
        assert_eq!(bot.model.count() > 0, runs, "{timezone}");
    }
}

#[test]
fn heartbeats_pause_while_their_recipient_is_idle() {
    let bot = ClockedDaemon::with_heartbeat(json!({"every": "1d", "pauseAfterIdle": "3d"}));
    let alerts = std::sync::atomic::AtomicU32::new(0);
    bot.model.always(move |_| {
        say(&format!("Alert {}", alerts.fetch_add(1, std::sync::atomic::Ordering::Relaxed)))
    });
    bot.owner().ask("/t low");
    for day in 1..=10 {
        if bot.run_heartbeat()["status"] == "sent" {
            assert_eq!(bot.owner().next().text, format!("Alert {}", day - 1));
        }
    }
    assert_eq!(bot.model.count(), 3);
    bot.owner().ask("/t high");
    assert_eq!(bot.run_heartbeat()["status"], "sent");
}

#[test]
fn failures_back_off_with_one_notice() {
    let bot = ClockedDaemon::with_heartbeat(json!({}));
    bot.model.always(|_| refuse(401, json!({"error": {"message": "bad key"}})));
    let wait_after_heartbeat = || {
        bot.run_heartbeat();
        bot.due().duration_since(bot.now.get()).as_mins()
    };
    assert_eq!([(); 4].map(|()| wait_after_heartbeat()), [30, 60, 120, 240]);
    bot.model.always(|_| say("HEARTBEAT_OK"));
    assert_eq!(wait_after_heartbeat(), 30);
    assert_has(bot.owner().next().text, "keeps failing");
    assert_eq!(bot.owner().ask("/t low"), "Thinking level set to low.");
}

#[test]
fn a_heartbeat_delays_no_message() {
    let (bot, gate) = (ClockedDaemon::with_heartbeat(json!({})), Gate::new());
    bot.model.next(think("Slowly.").hold(&gate).say("The oven is on."));
    bot.pass("30m");
    gate.reached();
    assert_eq!(bot.owner().ask("hi"), "ok");
    gate.open();
    assert_eq!(bot.owner().next().text, "The oven is on.");
}

#[test]
fn a_heartbeat_waits_while_its_recipient_gets_a_reply() {
    let (bot, gate) = (ClockedDaemon::with_heartbeat(json!({})), Gate::new());
    bot.model.next(think("Slowly.").hold(&gate).say("Hello."));
    bot.owner().say("hi");
    gate.reached();
    for _ in 0..10 {
        bot.pass("10m");
        bot.owner().ask("/whoami");
    }
    assert_eq!(bot.model.count(), 1);
    gate.open();
    assert_eq!(bot.owner().next().text, "Hello.");
    eventually("the heartbeat", || {
        bot.pass("1s");
        (bot.model.count() == 2).then_some(())
    });
}

#[test]
fn if_any_agent_has_a_heartbeat_block_only_those_agents_run_heartbeats() {
    let entries = json!({"main": {}, "ops": {"heartbeat": {"every": "5m"}}});
    let defaults = json!({"heartbeat": {"every": "1h"}});
    let bot = ClockedDaemon::new(json!({"agents": {"defaults": defaults, "entries": entries}}));
    assert_eq!(bot.heartbeat_status()["every"], Value::Null);
    assert_eq!(bot.heartbeat_status_of("ops")["every"], "5m");
}
