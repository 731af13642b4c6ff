//! Cron jobs that people ask the model for.

use super::*;

/// Has the model call the `cron` tool in `chat`, and gives the tool's result.
#[track_caller]
fn cron(bot: &ClockedDaemon, chat: Chat<'_>, arguments: Value) -> String {
    bot.model.next(tool("cron", arguments)).next(say("Done."));
    chat.say("Remind me");
    chat.expect("Done.");
    bot.model.last().question()
}

fn reminder() -> Value {
    json!({"action": "add", "message": "Water the fern", "at": "2027-06-11T09:00", "tz": "Europe/Lisbon"})
}

/// Lets the reminder fire, and says whether its turn could run commands.
#[track_caller]
fn fires_with_exec(bot: &ClockedDaemon, chat: Chat<'_>) -> bool {
    bot.model.next(say("Time for the fern."));
    bot.go_to("2027-06-11T08:00Z");
    assert_eq!(chat.next().text, "Time for the fern.");
    bot.model.last().tools().contains(&"exec")
}

#[test]
fn a_reminder_survives_a_restart_and_comes_to_the_chat_that_asked() {
    let mut bot = ClockedDaemon::new(json!({}));
    assert_has(cron(&bot, bot.owner(), reminder()), "Fri 2027-06-11 09:00");
    assert!(bot.daemon.terminate().success());
    bot.daemon.restart();
    assert!(fires_with_exec(&bot, bot.owner()));
}

#[test]
fn a_retry_does_not_double_a_reminder_unnoticed() {
    let bot = ClockedDaemon::new(json!({}));
    let retry = |arguments| {
        bot.model.next(tool("cron", arguments)).next(say("Again."));
        bot.owner().say("/retry");
        bot.owner().expect("Again.");
        bot.model.last().question()
    };
    assert_lacks(cron(&bot, bot.owner(), reminder()), "earlier job");
    assert_has(retry(reminder()), "exists already");
    let id = bot.jobs()[0]["id"].clone();
    let mut reworded = reminder();
    reworded["message"] = "The fern needs water".into();
    let result = retry(reworded);
    assert_has(result.split_once("earlier job").unwrap().1, id.as_str().unwrap());
    assert_eq!(bot.jobs().len(), 2);
}

#[test]
fn a_guests_job_has_a_guests_rights_and_is_theirs_alone() {
    let bot = ClockedDaemon::new(json!({"tools": {"allow": ["cron"]}}));
    let (guest, other) = (bot.telegram.direct(7), bot.telegram.direct(8));
    cron(&bot, guest, reminder());
    assert_has(cron(&bot, guest, json!({"action": "list"})), "Water the fern");
    assert_has(cron(&bot, other, json!({"action": "list"})), "No jobs.");
    assert_has(cron(&bot, other, json!({"action": "remove", "id": bot.jobs()[0]["id"]})), "no job");
    assert!(!fires_with_exec(&bot, guest));
}

#[test]
fn a_job_loses_its_rights_with_its_creator() {
    let bot = ClockedDaemon::new(json!({}));
    cron(&bot, bot.owner(), reminder());
    bot.daemon.reloaded(|| bot.configure(json!({"commands": {"ownerAllowFrom": [2]}})));
    assert!(!fires_with_exec(&bot, bot.owner()));
}

#[test]
fn a_guests_job_keeps_to_the_cap_of_its_chat() {
    let bot = ClockedDaemon::new(json!({"tools": {"allow": ["cron"]}}));
    let guest = bot.telegram.direct(7);
    let job = json!({"action": "add", "message": "/t high Water the fern", "at": "104h"});
    cron(&bot, guest, job.clone());
    let capped = json!({"channels": {"telegram": {"thinkingMax": "low"}}});
    bot.daemon.reloaded(|| bot.configure(capped));
    assert_has(cron(&bot, guest, job), "capped at low");
    assert_eq!(bot.jobs()[0]["name"], "Water the fern");
    fires_with_exec(&bot, guest);
    assert_eq!(bot.model.last().effort(), "low");
}

#[test]
fn the_job_of_somebody_who_was_shut_out_reaches_no_model() {
    let bot = ClockedDaemon::new(json!({"tools": {"allow": ["cron"]}}));
    cron(&bot, bot.telegram.direct(7), reminder());
    let shut = json!({"telegram": {"dmPolicy": "allowlist", "allowFrom": [8]}});
    bot.daemon.reloaded(|| bot.configure(json!({"channels": shut})));
    bot.go_to("2027-06-11T08:00Z");
    bot.await_runs(&["skipped"]);
    assert_eq!(bot.model.count(), 2);
}

#[test]
fn a_reminder_arrives_although_the_model_says_nothing_after_a_tool() {
    let bot = ClockedDaemon::new(json!({}));
    bot.call("cron.add", json!({"message": "Water the fern", "at": "1h"}));
    bot.model.next(tool("read", json!({"path": "."}))).next(say(""));
    bot.pass("1h");
    assert_has(bot.owner().next().text, "Water the fern");
}

#[test]
fn cron_lists_a_persons_own_jobs_and_a_button_removes_one() {
    let bot = ClockedDaemon::new(json!({"tools": {"allow": ["cron"]}}));
    let (guest, other) = (bot.telegram.direct(7), bot.telegram.direct(8));
    guest.ask("/tz Tokyo");
    let added = cron(&bot, guest, json!({"action": "add", "message": "Call Ana", "at": "1h"}));
    assert_has(&added, "once, Mon 2027-06-07 10:00 JST");
    assert_has(&added, "Asia/Tokyo");
    cron(&bot, guest, json!({"action": "add", "message": "Stretch", "every": "2h"}));
    guest.say("/cron");
    let list = guest.next();
    assert_has(&list.text, "1. Call Ana: Mon 2027-06-07 10:00 JST");
    assert_has(&list.text, "2. Stretch: repeats");

    let removal = format!("/cron remove {}", bot.jobs()[1]["id"].as_str().unwrap());
    for chat in [other, bot.telegram.group(50, 7), bot.owner()] {
        assert_has(chat.ask("/cron"), "no reminders");
        assert_has(chat.ask(&removal), "no job of yours");
    }
    for reply in ["\"Call Ana\" is removed", "no job of yours"] {
        guest.tap(&list, "Remove 1");
        guest.expect(reply);
    }
    assert_has(guest.ask(&removal), "\"Stretch\" is removed");
    assert_eq!(bot.jobs().len(), 0);
}

#[test]
fn a_groups_small_talk_is_dropped_after_a_day() {
    let mut bot = ClockedDaemon::new(json!({}));
    for (text, wait) in [("the mill", "2h"), ("the pier", "23h")] {
        bot.telegram.group(50, 8).say(text);
        bot.telegram.confirmed();
        bot.pass(wait);
    }
    bot.telegram.group(50, 7).ask_bot("where?");
    assert_eq!(
        ["the mill", "the pier"].map(|it| bot.model.last().text().contains(it)),
        [false, true]
    );
    assert!(bot.daemon.terminate().success());
    bot.daemon.restart();
    bot.daemon.socket();
    let is_stored = |text| bot.run(&["sessions", "export"]).ok().contains(text);
    eventually("the old message to be removed", || (!is_stored("the mill")).then_some(()));
    assert!(is_stored("background/"));
}
