//! `thinkd heartbeat` and `thinkd cron`.

use super::*;

#[test]
fn a_heartbeat_reads_the_scratch_text_and_last_reports_its_result_and_cost() {
    let (fixture, _daemon) = up(json!({"agents": {"defaults": {"heartbeat": {"every": "1h"}}}}));
    assert_has(thinkd(&fixture, "heartbeat last").ok(), "not run yet");
    assert_has(thinkd(&fixture, "heartbeat run").ok(), "skipped");
    piped(&fixture, "heartbeat scratch -", "Look at the sky.\n").ok();
    assert_eq!(thinkd(&fixture, "heartbeat scratch").ok(), "Look at the sky.\n");
    thinkd(&fixture, "heartbeat scratch '- Look at the disk.'").ok();
    assert_has(thinkd(&fixture, "heartbeat scratch --cleer").failed(), "no such flag");
    assert_eq!(thinkd(&fixture, "heartbeat scratch").ok(), "- Look at the disk.\n");

    fixture.model.next(say("The disk is full.").usage(100, 0, 20));
    assert_eq!(thinkd(&fixture, "heartbeat run --json").json()["status"], "sent");
    assert_has(fixture.model.last().text(), "Look at the disk.");
    fixture.telegram.direct(OWNER).expect("The disk is full.");
    let last = thinkd(&fixture, "heartbeat last").ok();
    for part in ["every 1h, next 20", "sent (fake/m1 at medium, 120 tokens)", "The disk is full."] {
        assert_has(&last, part);
    }
    assert_eq!(thinkd(&fixture, "heartbeat scratch --clear --json").json()["text"], "");
    assert_has(thinkd(&fixture, "heartbeat last --agent mian").failed(), "did you mean main?");
}

#[test]
fn a_job_is_added_listed_run_and_removed() {
    let (fixture, _daemon) = up(json!({}));
    let add = "cron add -m 'Any news?' --cron '15 7 * * 1' --tz lisbon -t low --name News \
               --target telegram --to -1000000000050 --json";
    let job = thinkd(&fixture, add).json();
    let id = job["id"].as_str().unwrap();
    assert_has(thinkd(&fixture, "cron list").ok(), &format!("{id}  15 7 * * 1 (Europe/Lisbon)"));

    fixture.model.next(say("None at all.")).next(refuse(401, json!({})));
    assert_has(thinkd(&fixture, &format!("cron run {id}")).ok(), "sent (fake/m1 at low");
    let sent = fixture.telegram.called(&|call| call.text.contains("None at all."));
    assert_eq!(sent.chat, "-1000000000050");
    assert_has(thinkd(&fixture, &format!("cron run {id}")).failed(), "the run failed");

    assert_eq!(thinkd(&fixture, &format!("cron rm {id}")).ok(), format!("Removed {id}: News\n"));
    assert_has(thinkd(&fixture, &format!("cron rm {id}")).failed(), "job");
    assert_eq!(thinkd(&fixture, "cron list --json").json()["total"], 0);
}

#[test]
fn a_bad_job_is_refused_with_the_cause() {
    let (fixture, _daemon) = up(json!({}));
    for (flags, cause) in [
        ("", "--at"),
        ("--at 20m --every 1h", "cannot be used with"),
        ("--at 2020-01-01T09:00", "has passed"),
        ("--every soon", "every"),
        ("--cron '* * *'", "five fields"),
        ("--at 20m --tz Mars/Olympus", "zone"),
        ("--at 20m --thinking xhigh", "medium, high"),
        ("--at 20m --target discord", "target"),
    ] {
        assert_has(thinkd(&fixture, &format!("cron add -m hi {flags}")).failed(), cause);
    }
    assert_has(thinkd(&fixture, "cron list").ok(), "no jobs");
}
