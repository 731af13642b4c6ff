//! A heartbeat's prompt, which answers are delivered, and to whom.

use super::*;

#[test]
fn an_acknowledgement_reaches_no_chat() {
    let bot = ClockedDaemon::with_heartbeat_and(
        json!({}),
        json!({"channels": {"telegram": {"streaming": "draft"}}}),
    );
    let replies = [
        think("Nothing to do.").pause(500).say("HEART").pause(100).say("BEAT_OK"),
        say("**HEARTBEAT_OK**"),
        say("The oven is off. HEARTBEAT_OK"),
    ];
    for reply in replies {
        bot.model.next(reply);
        assert_eq!(bot.run_heartbeat()["status"], "quiet");
    }
    assert_eq!(bot.model.count(), 3);
    assert_eq!(bot.owner().calls().len(), 0);
}

#[test]
fn an_alert_joins_the_history_and_is_not_repeated_within_a_day() {
    let bot = ClockedDaemon::with_heartbeat(json!({"every": "13h"}));
    bot.model.always(|_| think("Warm.").say("The oven is on.").usage(100, 0, 7));
    let heartbeat = bot.run_heartbeat();
    assert_eq!((&heartbeat["status"], &heartbeat["tokens"]), (&json!("sent"), &json!(107)));
    assert_eq!(bot.owner().next().text, "The oven is on.");
    assert_eq!(
        [bot.run_heartbeat(), bot.run_heartbeat()].map(|it| it["status"].clone()),
        ["repeated", "sent"]
    );
    bot.owner().next();
    bot.model.next(say("Good."));
    assert_eq!(bot.owner().ask("I turned it off"), "Good.");
    assert_eq!(bot.model.last().text().matches("The oven is on.").count(), 2);
}

#[test]
fn an_alert_that_was_refused_is_sent_again() {
    let bot = ClockedDaemon::with_heartbeat(json!({}));
    bot.model.always(|_| say("The oven is on."));
    let blocked = telegram::refusal(403, "Forbidden: bot was blocked by the user");
    bot.telegram.fail_next(CallKind::Send, blocked);
    for status in ["unsent", "sent", "repeated"] {
        assert_eq!(bot.run_heartbeat()["status"], status);
    }
}

#[test]
fn reasoning_comes_first_if_it_is_asked_for() {
    let bot = ClockedDaemon::with_heartbeat(json!({"includeReasoning": true}));
    bot.model.next(think("Warm.").say("The oven is on."));
    bot.run_heartbeat();
    assert_eq!(
        [bot.owner().next().text, bot.owner().next().text],
        ["Thinking\nWarm.", "The oven is on."]
    );
}

#[test]
fn a_heartbeat_does_not_change_the_settings_of_its_recipient() {
    let bot =
        ClockedDaemon::with_heartbeat(json!({"model": "fake/wide", "prompt": "/t off check"}));
    bot.owner().ask("/t high");
    bot.run_heartbeat();
    bot.owner().next();
    bot.owner().ask("hi");
    let ran =
        bot.model.requests().into_iter().map(|it| format!("{} {}", it.body["model"], it.effort()));
    assert_eq!(ran.collect::<Vec<_>>(), ["\"wide\" none", "\"m1\" high"]);
    assert_eq!(bot.model.request(0).last_line(), "check");
}

#[test]
fn a_level_in_the_prompt_is_remapped_and_needs_no_words_beside_it() {
    for (prompt, asked) in [("/t xhigh check", "check"), ("/t high", "Follow the checklist")] {
        let bot = ClockedDaemon::with_heartbeat(json!({"prompt": prompt}));
        assert_eq!(bot.run_heartbeat()["status"], "sent");
        assert_eq!(bot.model.efforts(), ["high"]);
        assert_has(bot.model.last().last_line(), asked);
    }
}

#[test]
fn a_heartbeat_reads_no_history_unless_configured_to() {
    for isolated in [true, false] {
        let bot = ClockedDaemon::with_heartbeat(json!({"isolatedSession": isolated}));
        for _ in 0..5 {
            bot.owner().ask(&"maple ".repeat(600));
        }
        bot.run_heartbeat();
        let request = bot.model.last();
        assert_has(request.question(), "Is the oven on?");
        assert_eq!(request.text().contains("maple"), !isolated);
        assert_eq!(request.size < 8000, isolated);
    }
}

#[test]
fn an_empty_checklist_costs_nothing_until_scratch_text_is_set() {
    let bot = ClockedDaemon::with_heartbeat(json!({}));
    bot.write("work/HEARTBEAT.md", "\u{feff}# Checks\r\n\r\n<!-- none yet -->\r\n");
    assert_has(bot.run_heartbeat()["detail"].to_string(), "The checklist is empty");
    assert_eq!(bot.model.count(), 0);
    bot.call("heartbeat.scratch", json!({"text": "/t high Water the fern"}));
    bot.run_heartbeat();
    assert_has(bot.model.last().question(), "/t high Water the fern");
    assert_eq!(bot.model.efforts(), ["medium"]);
}

#[test]
fn alerts_go_to_the_target() {
    let discord = || json!({"channels": {"discord": {"streaming": "off"}}});
    let topic = ClockedDaemon::with_heartbeat(json!({"target": "telegram", "to": "-100:topic:42"}));
    let channel = ClockedDaemon::with_heartbeat_and(
        json!({"target": "discord", "to": "channel:900"}),
        discord(),
    );
    let direct =
        ClockedDaemon::with_heartbeat_and(json!({"target": "discord", "to": "user:7"}), discord());
    let chats = [
        (&topic, topic.telegram.group(100, OWNER).topic(42)),
        (&channel, channel.discord.group(900, OWNER)),
        (&direct, direct.discord.direct(7)),
    ];
    for (bot, chat) in chats {
        bot.run_heartbeat();
        assert_eq!(chat.next().text, "ok");
        assert_eq!(bot.owner().calls().len(), 0);
    }
}

#[test]
fn alerts_reach_the_web_chat_or_nobody() {
    let bot = ClockedDaemon::with_heartbeat(json!({"target": "web"}));
    let mut page = bot.daemon.socket();
    bot.model.next(say("The oven is on."));
    bot.run_heartbeat();
    let alert = page.event("chat", |event| event["state"] == "final");
    assert_eq!(alert["sessionKey"], "agent:main:main");
    assert_has(alert["message"].to_string(), "The oven is on.");
    assert_eq!(
        ClockedDaemon::with_heartbeat(json!({"target": "none"})).run_heartbeat()["status"],
        "unsent"
    );
}

#[test]
fn last_follows_owners_only() {
    let owners = json!({"commands": {"ownerAllowFrom": [OWNER, 2]}});
    let bot = ClockedDaemon::with_heartbeat_and(json!({"target": "last"}), owners);
    bot.telegram.direct(2).ask("hi");
    bot.telegram.direct(7).ask("hi");
    bot.model.next(say("The oven is on."));
    bot.run_heartbeat();
    assert_eq!(bot.telegram.direct(2).next().text, "The oven is on.");
    assert_eq!((bot.telegram.direct(7).texts().len(), bot.owner().texts().len()), (1, 0));
}

#[test]
fn a_heartbeat_counts_toward_the_budget() {
    let budget = json!({"agents": {"defaults": {"budget": {"dailyTokens": {"total": 100}}}}});
    let bot = ClockedDaemon::with_heartbeat_and(json!({}), budget);
    bot.model.next(say("HEARTBEAT_OK").usage(100, 0, 5));
    bot.run_heartbeat();
    assert_has(bot.telegram.direct(7).ask("hi"), "budget");
    assert_eq!((bot.run_heartbeat()["status"].as_str(), bot.model.count()), (Some("failed"), 1));
}

#[test]
fn a_bad_key_is_refused_with_its_cause() {
    let cases = [
        (json!({"every": "often"}), "heartbeat.every"),
        (json!({"every": "1h", "target": "telegrma"}), "telegram"),
        (json!({"every": "1h", "target": "telegram", "to": "@someone"}), "heartbeat.to"),
        (json!({"every": "1h", "model": "nobody/m1"}), "heartbeat.model"),
        (json!({"activeHours": {"start": "25:00", "end": "18:00"}}), "activeHours.start"),
        (
            json!({"activeHours": {"start": "9:00", "end": "18:00", "timezone": "Tokio"}}),
            "timezone",
        ),
    ];
    for (heartbeat, cause) in cases {
        let fixture = Fixture::new(json!({"agents": {"defaults": {"heartbeat": heartbeat}}}));
        assert_has(fixture.run(&["config", "check"]).failed(), cause);
    }
}
