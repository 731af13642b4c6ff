//! Cron jobs and heartbeats, as an admin handles them.

use super::*;

#[test]
fn a_job_is_added_run_listed_and_removed() {
    let (fixture, daemon) = start(json!({}));
    let mut admin = daemon.socket();
    let new = json!({"message": "Water the ferns", "cron": "0 9 29 2 *", "tz": "Asia/Tokyo", "thinking": "low"});
    let job = admin.call("cron.add", new);
    assert_eq!([&job["schedule"], &job["target"]], ["0 9 29 2 * (Asia/Tokyo)", "owner"]);
    admin.event("schedules.changed", |_| true);

    fixture.model.next(say("Ferns!").usage(7, 0, 2));
    let run = admin.call("cron.run", json!({"id": job["id"]}));
    assert_eq!([&run["status"], &run["detail"], &run["level"]], ["sent", "Ferns!", "low"]);
    assert_eq!(run["tokens"], 9);
    fixture.telegram.direct(OWNER).expect("Ferns!");
    let listed = admin.call("cron.list", json!({}))["jobs"][0].take();
    assert_eq!((&listed["runs"], &listed["next"]), (&json!([run]), &job["next"]));

    admin.call("cron.remove", json!({"id": job["id"]}));
    assert_has(refusal(&mut admin, "cron.run", json!({"id": job["id"]})), "no job");
    assert_eq!(admin.call("cron.list", json!({})), json!({"total": 0, "jobs": []}));
}

#[test]
fn a_bad_job_is_refused_and_the_invalid_field_is_named() {
    let (_stage, daemon) = start(json!({}));
    let mut admin = daemon.socket();
    for (mut job, cause) in [
        (json!({}), "exactly one of"),
        (json!({"every": "often"}), "every: must be"),
        (json!({"cron": "61 * * * *"}), "cron: must have"),
        (json!({"cron": "0 9 * * *", "tz": "Mars/Olympus"}), "tz: must be"),
        (json!({"at": "2001-01-01T00:00"}), "has passed"),
        (json!({"every": "1h", "target": "telegram", "to": "@ana"}), "to: must be"),
        (json!({"every": "1h", "thinking": "xhigh"}), "medium, high"),
        (json!({"every": "1h", "agent": "mian"}), "main"),
    ] {
        job["message"] = "hi".into();
        assert_has(refusal(&mut admin, "cron.add", job), cause);
    }
    assert_eq!(admin.call("cron.list", json!({}))["total"], 0);
}

#[test]
fn pages_give_each_job_once_the_next_first() {
    let (_stage, daemon) = start(json!({}));
    let mut admin = daemon.socket();
    for year in [2203, 2201, 2202, 2202, 2202, 2200] {
        admin.call(
            "cron.add",
            json!({"message": year.to_string(), "at": format!("{year}-01-01T00:00")}),
        );
    }
    let first = admin.call("cron.list", json!({"limit": 3}));
    admin.call("cron.remove", json!({"id": first["jobs"][2]["id"]}));
    let second = admin.call("cron.list", json!({"limit": 3, "cursor": first["cursor"]}));
    assert_eq!(each(&first["jobs"], "/name"), ["2200", "2201", "2202"]);
    assert_eq!(each(&second["jobs"], "/name"), ["2202", "2202", "2203"]);
    assert_eq!(second.get("cursor"), None);
}

#[test]
fn a_manual_heartbeat_follows_the_scratch_text_and_is_recorded() {
    let (fixture, daemon) = start(json!({"agents": {"defaults": {"heartbeat": {"every": "1h"}}}}));
    let mut admin = daemon.socket();
    assert_eq!(admin.call("heartbeat.run", json!({}))["status"], "skipped");
    admin.call("heartbeat.scratch", json!({"text": "- the kettle"}));
    assert_eq!(admin.call("heartbeat.scratch", json!({})), json!({"text": "- the kettle"}));
    fixture.model.next(say("HEARTBEAT_OK"));
    let run = admin.call("heartbeat.run", json!({"agent": "Main"}));
    assert_eq!(run["status"], "quiet");
    assert_has(fixture.model.last().text(), "the kettle");
    let heartbeat = admin.call("heartbeat.last", json!({}))["heartbeats"][0].take();
    assert_eq!(
        [&heartbeat["agent"], &heartbeat["every"], &heartbeat["last"]],
        [&json!("main"), &json!("1h"), &run]
    );
}

#[test]
fn manual_runs_block_no_other_request_and_are_limited() {
    let (fixture, daemon) = start(json!({}));
    let (mut admin, gate) = (daemon.socket(), Gate::new());
    let held = gate.clone();
    fixture.model.always(move |_| think("Hm.").hold(&held).say("done"));
    let new = json!({"message": "hi", "every": "7d", "target": "none"});
    let jobs: Vec<_> = (0..17).map(|_| admin.call("cron.add", new.clone())).collect();
    for job in &jobs[1..] {
        admin.send(json!({"type": "req", "id": "run", "method": "cron.run", "params": job}));
    }
    assert_has(refusal(&mut admin, "cron.run", jobs[0].clone()), "UNAVAILABLE");
    gate.open();
    let answers = std::iter::from_fn(|| admin.receive()).filter(|frame| frame["id"] == "run");
    let statuses: Vec<_> =
        answers.take(16).map(|mut frame| frame["payload"]["status"].take()).collect();
    assert_eq!(statuses, ["unsent"; 16]);
}
