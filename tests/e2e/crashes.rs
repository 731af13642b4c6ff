//! Nothing that was accepted is lost, whenever the process dies and whatever the disk does.

use std::{
    fs,
    io::Write,
    thread::sleep,
    time::{Duration, Instant},
};

use rand::Rng;

use crate::{crowd::Crowd, harness::*};

/// Plays a scene again and again, with a crash just before and just after each of its commits.
/// `play` sets the scene going, `is_over` tells its end, and `check` judges it after the restart.
fn crash_at_each_commit(
    config: &Value,
    play: fn(&Fixture),
    is_over: fn(&str) -> bool,
    check: fn(&Fixture),
) {
    for side in ["before", "after"] {
        for commit in 1.. {
            println!("crashing {side} commit {commit}");
            let mut fixture = Fixture::new(config.clone());
            fixture.set("THINKD_CRASH_AT", format!("{side}:{commit}"));
            let chat = fixture.telegram.direct(OWNER);
            let has_ended = || chat.texts().iter().any(|text| is_over(text));
            play(&fixture);
            let mut daemon = Daemon::spawn(fixture.thinkd(&[]));
            eventually("a crash or the end", || {
                (has_ended() || !daemon.is_running()).then_some(())
            });
            if daemon.is_running() && daemon.terminate().success() {
                assert!(commit > 3, "the scene has too few commits, or none crashes");
                break;
            }
            daemon.restart();
            eventually("the end", || has_ended().then_some(()));
            chat.say("/status");
            assert_has(chat.expect("Agent:").text, "Thinking level: high");
            check(&fixture);
        }
    }
}

/// What the owner was sent before the status, less the one repeat that a crash may cause.
fn sent(fixture: &Fixture) -> Vec<String> {
    let mut texts = fixture.telegram.direct(OWNER).texts();
    texts.pop();
    let all = texts.len();
    texts.dedup();
    assert!(all - texts.len() <= 1, "more than one message was repeated");
    texts
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be told to crash")]
fn a_crash_at_any_commit_loses_neither_the_setting_nor_the_question() {
    crash_at_each_commit(
        &json!({}),
        |fixture| {
            fixture
                .model
                .always(|request| think("Hm.").say(&format!("Paris, at {}.", request.effort())));
            fixture.telegram.direct(OWNER).say("/t high");
            fixture.telegram.direct(OWNER).say("/reasoning on The capital?");
        },
        |text| text.starts_with("Paris"),
        |fixture| {
            assert_eq!(
                sent(fixture),
                ["Thinking level set to high.", "Thinking\nHm.", "Paris, at high."]
            );
            fixture.telegram.direct(OWNER).ask("Thanks");
            assert_eq!(fixture.model.last().text().matches("The capital?").count(), 1);
        },
    );
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build can be told to crash")]
fn a_crash_at_any_commit_never_runs_a_tool_twice() {
    crash_at_each_commit(
        &json!({"tools": {"exec": {"ask": "off"}}}),
        |fixture| {
            let command = format!("echo run >> {}", fixture.path("runs").display());
            fixture.model.always(move |request| match request.last_line().as_str() {
                "Run it" => tool("exec", json!({"command": command})),
                _ => say("Done."),
            });
            fixture.telegram.direct(OWNER).say("/t high");
            fixture.telegram.direct(OWNER).say("Run it");
        },
        |text| text == "Done.",
        |fixture| {
            assert_eq!(sent(fixture).last().unwrap(), "Done.");
            match fs::read_to_string(fixture.path("runs")) {
                Ok(runs) => assert_eq!(runs, "run\n"),
                Err(_) => {
                    assert_has(fixture.model.last().question(), "may or may not have taken effect")
                }
            }
        },
    );
}

/// Kills the daemon at random moments under the crowd's load, and returns the repeats in each chat.
fn kill_under_load(crowd: &mut Crowd<'_>, daemon: &mut Daemon, kills: usize) -> Vec<usize> {
    let mut deaths = Vec::new();
    for _ in 0..kills {
        // A life is counted in replies, so that a slow machine does not spend it all starting.
        let end = crowd.sends() + crowd.random.random_range(0..80usize).saturating_sub(10);
        eventually("some replies", || {
            (0..3).for_each(|_| crowd.write());
            (crowd.sends() >= end).then_some(())
        });
        sleep(Duration::from_micros(crowd.random.random_range(0..20_000)));
        deaths.push(Instant::now());
        daemon.kill();
        crowd.write();
        daemon.restart();
    }
    crowd.served();
    assert!(daemon.terminate().success());
    let tallies = crowd.served();
    assert!(
        tallies.iter().all(|it| it.late_repeats == 0 && it.repeats.len() <= kills),
        "{tallies:?}"
    );
    let repeats: Vec<_> = tallies.iter().map(|tally| tally.repeats.len()).collect();
    let (written, all) = (crowd.written, repeats.iter().sum::<usize>());
    println!("{kills} kills, {written} messages, none lost, {all} replies repeated");
    // A call that was on its way may arrive just after the kill.
    let age = |sent: &Instant| {
        let death = deaths.iter().min_by_key(|death| (**death - *sent).max(*sent - **death))?;
        Some(*death - *sent)
    };
    let mut ages: Vec<_> = tallies.iter().flat_map(|it| &it.repeats).filter_map(age).collect();
    ages.sort();
    if let Some(most) = ages.last() {
        println!("sent before their kill: {:.0?} at the median, {most:.0?} at most", ages[all / 2]);
    }
    repeats
}

/// `THINKD_TEST_KILLS` sets the length of the run, and `THINKD_TEST_SEED` its seed.
#[test]
fn random_kills_under_load_lose_nothing_on_telegram() {
    let kills = std::env::var("THINKD_TEST_KILLS").map_or(25, |kills| kills.parse().unwrap());
    let (fixture, mut daemon) = start(json!({}));
    let mut crowd = Crowd::gather(&fixture, (10..30).map(|user| fixture.telegram.direct(user)));
    kill_under_load(&mut crowd, &mut daemon, kills);
}

/// The run is short, because the adapter rations its sessions after thirty starts.
#[test]
fn random_kills_under_load_lose_and_repeat_nothing_on_discord() {
    let (fixture, mut daemon) = start(json!({"channels": {"discord": {"streaming": "off"}}}));
    let mut crowd = Crowd::gather(&fixture, (10..18).map(|user| fixture.discord.direct(user)));
    assert!(daemon.terminate().success());
    daemon.restart();
    assert_eq!(kill_under_load(&mut crowd, &mut daemon, 20), [0; 8]);
}

#[test]
fn a_second_daemon_on_the_same_store_is_refused_and_harms_nothing() {
    let (fixture, daemon) = start(json!({}));
    fixture.telegram.direct(7).ask("/t high");
    assert_has(
        Output::of(fixture.thinkd(&["--config", "thinkd.json"]), "").failed(),
        "another thinkd",
    );
    assert_has(fixture.telegram.direct(7).ask("/status"), "Thinking level: high");
    assert_eq!(daemon.get("/healthz").status, 200);
}

#[test]
fn a_damaged_store_stops_the_start_and_is_left_as_it_is() {
    let (fixture, mut daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    chat.ask("/t high");
    fixture.telegram.confirmed();
    daemon.terminate();
    chat.say("/status");

    let file = fixture.path("state/store/tree-1/db");
    let sound = fs::read(&file).unwrap();
    fs::write(&file, "no database").unwrap();
    assert_has(fixture.run(&["run"]).failed(), "state/store is damaged");
    assert_eq!(fs::read_to_string(&file).unwrap(), "no database");

    fs::write(&file, sound).unwrap();
    daemon.restart();
    assert_has(chat.next().text, "Thinking level: high");
}

#[test]
#[ignore = "needs a mount namespace"]
fn on_a_full_disk_commands_work_from_the_reserve_and_the_rest_resumes_once_there_is_room() {
    let fixture = Fixture::new(json!({}));
    let daemon = on_a_small_disk(&fixture, "16m");
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    chat.ask("/t low");
    fixture.model.next(think("Hm.").hold(&Gate::new()));
    chat.say("A long one");
    fixture.model.request(0);
    let store = format!("/proc/{}/root{}", daemon.id(), fixture.path("state/store").display());
    let fill = || {
        let filler = fs::File::options().create(true).append(true).open(format!("{store}/filler"));
        filler.unwrap().write_all(&vec![1; 16 << 20]).unwrap_err();
    };
    fill();
    assert_eq!(daemon.health("the disk is full").status, 503);
    assert_has(chat.ask("/stop"), "Stopped");
    assert_has(chat.ask("/new"), "cleared");

    fixture.model.next(think("Hm.").hold(&gate).say("Paris."));
    chat.say("The capital?");
    gate.reached();
    fixture.telegram.confirmed();
    fill();
    gate.open();
    chat.say("/t high");
    daemon.logged("the disk is full");
    assert_eq!((chat.texts().len(), fixture.telegram.unconfirmed()), (3, 1));

    fs::remove_file(format!("{store}/filler")).unwrap();
    let mut replies = [chat.next().text, chat.next().text];
    replies.sort();
    assert_eq!(replies, ["Paris.", "Thinking level set to high."]);
}

#[test]
#[ignore = "needs a mount namespace"]
fn a_photo_is_kept_on_a_disk_that_is_nearly_full_but_counts_as_healthy() {
    let fixture = Fixture::new(json!({"agents": {"defaults": {"model": "fake/wide"}}}));
    let daemon = on_a_small_disk(&fixture, "8m");
    let chat = fixture.telegram.direct(7);
    chat.post(UserMessage::new("My cat").with_file("cat.jpg", "image/jpeg", b"\xff\xd8\xffcat"));
    assert_eq!(chat.next().text, "ok");
    assert_has(fixture.model.last().question(), "data:image/jpeg");
    assert_eq!(daemon.get("/healthz").status, 200);
}

/// Starts a daemon whose store is on a file system of `size`.
fn on_a_small_disk(fixture: &Fixture, size: &str) -> Daemon {
    fs::create_dir_all(fixture.path("state/store")).unwrap();
    let script = format!("mount -t tmpfs -o size={size} small state/store && exec \"$0\" \"$1\"");
    let mut command =
        fixture.command("unshare", &["--map-root-user", "--mount", "sh", "-c", &script]);
    command.arg(binary()).arg("run");
    Daemon::spawn(command)
}

#[test]
fn after_a_failed_write_the_store_opens_again_by_itself() {
    let fixture = Fixture::new(json!({}));
    let mut command = fixture.command("sh", &["-c", "trap '' XFSZ; exec \"$0\" \"$1\""]);
    command.arg(binary()).arg("run");
    let daemon = Daemon::spawn(command);
    let limit_file_size = |limit: &str| {
        let arguments = ["--pid", &daemon.id().to_string(), &format!("--fsize={limit}:")];
        Output::of(fixture.command("prlimit", &arguments), "").ok();
    };
    let chat = fixture.telegram.direct(7);
    chat.ask("/t low");
    daemon.address();
    limit_file_size("0");
    chat.say("/status");
    assert_eq!(daemon.health("the disk is full").status, 503);
    limit_file_size("unlimited");
    chat.expect("Thinking level: low");
    assert_eq!(daemon.get("/healthz").status, 200);
}
