//! `thinkd heartbeat` and `thinkd cron`.

use super::*;

#[test]
fn a_beat_reads_the_scratch_text_and_last_tells_what_it_did_and_cost() {
    let (stage, _daemon) = up(json!({"agents": {"defaults": {"heartbeat": {"every": "1h"}}}}));
    assert_has(thinkd(&stage, "heartbeat last").ok(), "not beaten yet");
    assert_has(thinkd(&stage, "heartbeat run").ok(), "skipped");
    piped(&stage, "heartbeat scratch -", "Look at the sky.\n").ok();
    assert_eq!(thinkd(&stage, "heartbeat scratch").ok(), "Look at the sky.\n");
    thinkd(&stage, "heartbeat scratch '- Look at the disk.'").ok();
    assert_has(thinkd(&stage, "heartbeat scratch --cleer").failed(), "no such flag");
    assert_eq!(thinkd(&stage, "heartbeat scratch").ok(), "- Look at the disk.\n");

    stage.model.next(say("The disk is full.").usage(100, 0, 20));
    assert_eq!(thinkd(&stage, "heartbeat run --json").json()["status"], "sent");
    assert_has(stage.model.last().text(), "Look at the disk.");
    stage.telegram.direct(OWNER).expect("The disk is full.");
    let last = thinkd(&stage, "heartbeat last").ok();
    for part in ["every 1h, next 20", "sent (fake/m1 at medium, 120 tokens)", "The disk is full."] {
        assert_has(&last, part);
    }
    assert_eq!(thinkd(&stage, "heartbeat scratch --clear --json").json()["text"], "");
    assert_has(thinkd(&stage, "heartbeat last --agent mian").failed(), "did you mean main?");
}

#[test]
fn a_job_is_added_listed_run_and_removed() {
    let (stage, _daemon) = up(json!({}));
    let add = "cron add -m 'Any news?' --cron '15 7 * * 1' --tz Europe/Lisbon -t low --name News \
               --target telegram --to -1000000000050 --json";
    let job = thinkd(&stage, add).json();
    let id = job["id"].as_str().unwrap();
    assert_has(thinkd(&stage, "cron list").ok(), &format!("{id}  15 7 * * 1 (Europe/Lisbon)"));

    stage.model.next(say("None at all.")).next(refuse(401, json!({})));
    assert_has(thinkd(&stage, &format!("cron run {id}")).ok(), "sent (fake/m1 at low");
    let sent = stage.telegram.called(&|call| call.text.contains("None at all."));
    assert_eq!(sent.chat, "-1000000000050");
    assert_has(thinkd(&stage, &format!("cron run {id}")).failed(), "the run failed");

    assert_eq!(thinkd(&stage, &format!("cron rm {id}")).ok(), format!("Removed {id}: News\n"));
    assert_has(thinkd(&stage, &format!("cron rm {id}")).failed(), "job");
    assert_eq!(thinkd(&stage, "cron list --json").json()["total"], 0);
}

#[test]
fn a_bad_job_is_refused_with_the_cause() {
    let (stage, _daemon) = up(json!({}));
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
        assert_has(thinkd(&stage, &format!("cron add -m hi {flags}")).failed(), cause);
    }
    assert_has(thinkd(&stage, "cron list").ok(), "no jobs");
}
