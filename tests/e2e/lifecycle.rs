//! Starting, reloading and shutting down.

use rustix::process::Signal;

use crate::harness::*;

/// `link/update` records which functions this runs.
#[test]
fn an_ordinary_day_ends_with_a_clean_stop_and_the_next_one_goes_on_from_it() {
    let mut fixture = Fixture::new(json!({}));
    let limits = json!({"maxTokens": 32_000, "compat": {"supportsReasoningEffort": true}});
    let mut model = json!({"id": "m1", "name": "One", "reasoning": true, "contextWindow": 200_000});
    json_patch::merge(&mut model, &limits);
    fixture.configure(json!({
        "gateway": {"auth": {"mode": "token"}},
        "messages": null,
        "models": {"providers": {"fake": {"models": [model]}}},
        "agents": {"defaults": {"model": {"primary": "fake/m1"}, "workspace": fixture.path("work")}},
    }));
    fixture.env.remove("THINKD_LOG");
    let [guest, owner] = [7, OWNER].map(|user| fixture.telegram.direct(user));
    for day in 0..3 {
        let mut daemon = fixture.start();
        daemon.get("/healthz");
        for chat in [guest, owner] {
            chat.ask(["/t high", "/reasoning stream", "/t low"][day]);
            fixture.model.next(think("Hm.").pause(300).say("**Good** morning.").usage(9, 2, 3));
            chat.say("hello");
            chat.expect("morning");
            assert_eq!(chat.ask("Thank you"), "ok");
        }
        // The second day ends with a kill, so that the third replays the journal.
        assert!(day == 1 || daemon.terminate().success());
    }
    assert_eq!(fixture.model.efforts()[..8], ["high"; 8]);
    assert!(fixture.model.last().text().matches("Thank you").count() >= 3);
}

#[test]
fn a_saved_change_applies_without_disturbing_a_running_turn() {
    let (fixture, daemon) = start(json!({}));
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate).say("first"));
    chat.say("one");
    gate.reached();
    daemon.reloaded(|| {
        fixture.configure(json!({"agents": {"defaults": {"thinkingDefault": "high"}}}))
    });
    gate.open();
    assert_eq!(chat.next().text, "first");
    chat.ask("two");
    assert_eq!(fixture.model.efforts(), ["medium", "high"]);
    assert_eq!(fixture.telegram.calls("getMe").len(), 1);
}

#[test]
fn a_bad_change_is_named_and_the_old_config_stays() {
    let (fixture, daemon) = start(json!({"agents": {"defaults": {"thinkingDefault": "low"}}}));
    let chat = fixture.telegram.direct(7);
    chat.ask("one");
    fixture.configure(json!({"agents": {"defaults": {"thinkngDefault": "high"}}}));
    assert_has(daemon.logged("agents.defaults.thinkngDefault"), "thinkingDefault");
    chat.ask("two");
    assert_eq!(fixture.model.efforts(), ["low", "low"]);
}

#[test]
fn a_rejected_config_shows_in_the_status_and_reaches_the_owner_once() {
    let (fixture, mut daemon) = start(json!({}));
    let owner = fixture.telegram.direct(OWNER);
    fixture.write("thinkd.json", "{ gateway: canary");
    assert_has(owner.expect("The config was not reloaded").text, "thinkd.json");
    assert_has(fixture.run(&["status"]).ok(), "Config    rejected");
    fixture.run(&["sessions", "list"]).ok();

    daemon.signal(Signal::HUP);
    eventually("a second try", || (daemon.log().matches("not reloaded").count() > 1).then_some(()));
    daemon.reloaded(|| fixture.configure(json!({})));
    assert_lacks(fixture.run(&["status"]).ok(), "rejected");
    assert_eq!(owner.ask("hi"), "ok");
    daemon.terminate();
    assert!(!fixture.path("state/gateway-local-token").exists());
}

#[test]
fn a_reload_starts_and_stops_bots_and_changes_who_is_let_in() {
    let (fixture, daemon) = start(json!({}));
    let chat = fixture.telegram.direct(7);
    chat.ask("hi");
    let channels = json!({"discord": {}, "telegram": {"dmPolicy": "pairing"}});
    daemon.reloaded(|| fixture.configure(json!({"channels": channels})));
    assert_eq!(fixture.discord.direct(7).ask("hi"), "ok");
    assert_has(chat.ask("hi"), "pairing code");
    daemon.reloaded(|| fixture.configure(json!({"channels": {"discord": {"enabled": false}}})));
    fixture.discord.disconnected();
}

#[test]
fn a_corrected_token_takes_effect_without_a_restart() {
    let (fixture, daemon) =
        start(json!({"channels": {"telegram": {"botToken": "1:canary-wrong"}}}));
    daemon.logged("does not accept the bot token");
    fixture.configure(json!({"channels": {"telegram": {"botToken": fixture.telegram.token()}}}));
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
}

#[test]
fn sigterm_lets_a_short_turn_finish() {
    let (fixture, mut daemon) = start(json!({}));
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate).say("Done."));
    chat.say("hi");
    gate.reached();
    daemon.signal(Signal::TERM);
    daemon.logged("shutting down");
    gate.open();
    assert!(daemon.ended().success());
    assert_eq!(chat.texts(), ["Done."]);
}

#[test]
fn sigterm_saves_a_long_turn_and_its_queue_for_the_next_start() {
    let (fixture, mut daemon) = start(json!({}));
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate)).next(say("first")).next(say("second"));
    chat.say("one");
    chat.say("two");
    gate.reached();
    fixture.telegram.confirmed();
    assert!(daemon.terminate().success());
    daemon.restart();
    chat.expect("second");
    assert_eq!(chat.texts(), ["first", "second"]);
}

#[test]
fn more_turns_than_there_may_be_open_files_wait_and_are_all_answered() {
    let (fixture, gate) = (Fixture::new(json!({})), Gate::new());
    let mut limited = fixture.command("sh", &["-c", r#"ulimit -n 256; exec "$1" "$2""#, "sh"]);
    limited.arg(binary()).arg("run");
    let daemon = Daemon::spawn(limited).ready();
    let held = gate.clone();
    fixture.model.always(move |_| Script::default().hold(&held).say("ok"));
    let chats: Vec<_> = (100..400).map(|user| fixture.telegram.direct(user)).collect();
    chats.iter().for_each(|chat| _ = chat.say("hi"));
    let mut socket = daemon.socket();
    eventually("every turn to start", || {
        (socket.call("status", json!({}))["running"] == 300).then_some(())
    });
    assert_eq!(chats[299].ask("/stop"), "Stopped.");
    gate.open();
    chats[..299].iter().for_each(|chat| assert_eq!(chat.next().text, "ok"));
}

#[test]
fn a_bad_log_filter_is_refused_with_an_example() {
    let mut fixture = Fixture::new(json!({}));
    fixture.set("THINKD_LOG", "info,hyper=trace");
    let output = fixture.run(&[]);
    assert!(!output.status.success());
    assert_has(&output.stderr, "such as info,thinkd::engine=debug: `hyper` is neither");
}

#[test]
fn the_log_holds_no_message_text_or_token_even_at_trace() {
    let mut fixture = Fixture::new(json!({"channels": {"discord": {}}}));
    fixture.set("THINKD_LOG", "trace");
    let daemon = fixture.start();
    daemon.socket().call("sessions.list", json!({"search": "kestrel"}));
    fixture.model.always(|_| think("heron").say("osprey"));
    for chat in [fixture.telegram.direct(7), fixture.discord.direct(7)] {
        chat.ask("kestrel");
    }
    daemon.logged("a turn ended");
    // Every token of the harness contains "canary".
    ["kestrel", "heron", "osprey", "canary"]
        .iter()
        .for_each(|word| assert_lacks(daemon.log(), word));
}

#[test]
fn with_no_model_directives_work_and_a_message_is_told_how_to_add_one() {
    let mut fixture = Fixture::new(
        json!({"agents": null, "models": null, "channels": {"telegram": {"botToken": null}}}),
    );
    fixture.set("TELEGRAM_BOT_TOKEN", fixture.telegram.token());
    let _daemon = fixture.start();
    assert_eq!(fixture.telegram.direct(7).ask("/t high"), "Thinking level set to high.");
    assert_has(fixture.telegram.direct(7).ask("hi"), "ANTHROPIC_API_KEY");
}

#[test]
fn an_emptied_config_is_rejected_and_the_bots_go_on() {
    let (fixture, daemon) = start(json!({}));
    fixture.write("thinkd.json", "\n");
    daemon.logged("the file is empty");
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
}
