//! Listing, blocking and forgetting people.

use super::*;

on_each_platform! {
    the_list_says_who_has_access_and_why_and_what_they_spend,
    a_name_must_be_one_persons_and_cannot_pass_for_an_id,
    a_blocked_person_is_ignored_everywhere_until_they_are_unblocked,
    a_block_stops_their_turns_and_nobody_elses,
    forgetting_leaves_only_what_they_said_in_a_group,
    linked_ids_are_blocked_and_forgotten_together_under_any_scope,
    forgetting_that_failed_halfway_is_finished_by_a_second_run,
}

fn id(bot: &Bot, user: u64) -> String {
    format!("{}:{user}", bot.name())
}

fn named(bot: &Bot, name: &str) -> UserMessage {
    UserMessage::new("hi").with(match bot.on {
        On::Telegram => json!({"from": {"first_name": name}}),
        On::Discord => json!({"author": {"global_name": name}}),
    })
}

fn the_list_says_who_has_access_and_why_and_what_they_spend(on: On) {
    let bot = on.start_with(json!({"dmPolicy": null, "allowFrom": [9]}), json!({}));
    let hint = bot.direct(7).ask("hi");
    bot.fixture.run(&["pairing", "approve", hint.split_whitespace().last().unwrap()]).ok();
    bot.direct(7).expect("approved");
    bot.direct(7).ask("hi");
    bot.group(100, 8).ask_bot("hi");
    let mut socket = bot.daemon.socket();
    for (user, access, reason, calls) in [
        (OWNER, "owner", "ownerAllowFrom", 0),
        (7, "paired", "approved their code", 1),
        (8, "groupsOnly", "only in groups", 1),
        (9, "listed", "allowFrom", 0),
    ] {
        let found =
            socket.call("people.list", json!({"search": id(&bot, user)}))["people"][0].take();
        assert_eq!([&found["access"], &found["spent"]["calls"]], [&json!(access), &json!(calls)]);
        assert_has(found["reason"].as_str().unwrap(), reason);
    }
    let first = socket.call("people.list", json!({"search": "USER", "limit": 1}));
    let second = socket.call("people.list", json!({"search": "USER", "cursor": first["cursor"]}));
    let ids = [&first, &second].map(|page| page["people"][0]["person"].clone());
    assert_eq!((ids, second.get("cursor")), ([7, 8].map(|user| json!(id(&bot, user))), None));
    assert_has(bot.fixture.run(&["people"]).ok(), "User8");
}

fn a_name_must_be_one_persons_and_cannot_pass_for_an_id(on: On) {
    let bot = on.start();
    for (user, name) in [(7, "Ann"), (8, "ANN"), (9, "Émile"), (10, &id(&bot, 11))] {
        bot.direct(user).post(named(&bot, name));
        bot.direct(user).next();
    }
    let block = |who: &str| bot.fixture.run(&["people", "block", who, "--json"]);
    assert_has(block("ann").failed(), "2 people have that name");
    assert_has(block("Em").failed(), "nobody has that id or name");
    assert_has(block(&id(&bot, OWNER)).failed(), "an owner cannot be blocked");
    assert_eq!(block("émile").json()["person"], id(&bot, 9));
    assert_eq!(block(&id(&bot, 11)).json()["person"], id(&bot, 11));
    assert_eq!(bot.direct(10).ask("hi"), "ok");
}

fn a_blocked_person_is_ignored_everywhere_until_they_are_unblocked(on: On) {
    let mut bot = on.start();
    bot.direct(7).say("/t");
    let menu = bot.direct(7).next();
    bot.fixture.run(&["people", "block", "User7"]).ok();
    for restarts in [false, true] {
        if restarts {
            bot.restart();
        }
        bot.direct(7).say("hi");
        bot.direct(7).tap(&menu, "high");
        bot.group(100, 7).say(&format!("{} hi", bot.mention()));
        bot.settle();
    }
    assert_eq!((bot.direct(7).texts(), bot.group(100, 7).texts()), (vec![menu.text], vec![]));
    bot.fixture.run(&["people", "unblock", &id(&bot, 7)]).ok();
    assert_eq!(bot.direct(7).ask("hi"), "ok");
    assert_eq!(bot.model().efforts(), ["medium"]);
}

fn a_block_stops_their_turns_and_nobody_elses(on: On) {
    let bot = on.start_with(json!({}), json!({"tools": {"allow": ["cron"]}}));
    let gate = Gate::new();
    let job = json!({"action": "add", "every": "1h", "message": "Remind me"});
    bot.model().next(tool("cron", job));
    bot.direct(7).ask("remind me");
    bot.model().forget();
    bot.model().next(say("never").hold(&gate));
    for (user, text) in [(7, "first"), (7, "second"), (8, "third")] {
        bot.group(100, user).say(&format!("{} {text}", bot.mention()));
    }
    gate.reached();
    bot.settle();
    let mut socket = bot.daemon.socket();
    socket.call("people.block", json!({"person": id(&bot, 7)}));
    bot.group(100, 8).expect("ok");
    let job = socket.call("cron.list", json!({}))["jobs"][0]["id"].take();
    assert_eq!(socket.call("cron.run", json!({"id": job}))["status"], "skipped");
    assert_eq!(bot.model().count(), 2);
    assert_lacks(bot.model().last().body.to_string(), "second");
}

fn forgetting_leaves_only_what_they_said_in_a_group(on: On) {
    const USER: u64 = 7_654_321;
    let config = json!({
        "agents": {"defaults": {"workspace": "${HOME}/work"}}, "tools": {"allow": ["cron"]},
    });
    let (bot, gate) = (on.start_with(json!({}), config), Gate::new());
    let file =
        bot.fixture.write(format!("home/work/inbox/{}-{USER}/old.txt", bot.name()), "axolotl");
    let (person, chat) = (id(&bot, USER), bot.direct(USER));
    bot.model().next(tool("memory", json!({"action": "save", "text": "Has an axolotl"})));
    chat.ask("I keep an axolotl");
    bot.model().next(tool("cron", json!({"action": "add", "every": "1h", "message": "axolotl"})));
    chat.ask("remind me");
    chat.ask("/tz Asia/Tokyo");
    chat.ask("/language en");
    bot.group(100, USER).ask_bot("/t low");
    bot.direct(USER * 10).ask("I keep a newt");
    bot.model().next(say("axolotl").hold(&gate));
    chat.post(UserMessage::new("axolotl").with_file("pets.txt", "text/plain", b"axolotl"));
    gate.reached();

    assert_has(bot.fixture.run(&["people", "forget", &person]).failed(), "--yes");
    for sessions in [1, 0] {
        let done = bot.fixture.run(&["people", "forget", &person, "--yes", "--json"]).json();
        assert_eq!([&done["sessions"], &done["jobs"]], [sessions, sessions]);
        assert_has(done["stays"].as_str().unwrap(), "groups");
    }
    let export = bot.fixture.run(&["sessions", "export"]).ok().replace(&format!("{USER}0"), "");
    // The fake makes the id of a direct channel from its person's, which Discord does not.
    for line in export.lines().filter(|line| !line.contains("adapters/discord/chat:")) {
        ["axolotl", "Tokyo", &USER.to_string()].iter().for_each(|trace| assert_lacks(line, trace));
    }
    assert_has(&export, "newt");
    assert!(!file.parent().unwrap().exists());
    let usage = bot.fixture.run(&["usage", "--by", "person", "--json"]).json();
    assert_eq!(usage["total"]["calls"], bot.model().count());
    chat.expect("Stopped");
    assert_eq!(chat.ask("hi"), "ok");
    assert_lacks(bot.model().last().body.to_string(), "axolotl");
}

fn linked_ids_are_blocked_and_forgotten_together_under_any_scope(on: On) {
    let links = json!({"ann": [format!("{}:7", on.name()), format!("{}:8", on.name())]});
    let bot = on.start();
    bot.group(100, 7).ask_bot("/t low");
    bot.group(100, 7).say("an axolotl");
    bot.settle();
    for scope in ["per-channel-peer", "per-account-channel-peer", "per-peer"] {
        for links in [Value::Null, links.clone()] {
            let session = json!({"session": {"dmScope": scope, "identityLinks": links}});
            bot.daemon.reloaded(|| bot.fixture.configure(session));
            assert_eq!([7, 8].map(|user| bot.direct(user).ask("an axolotl")), ["ok", "ok"]);
        }
    }
    bot.fixture.run(&["people", "block", "ann"]).ok();
    bot.fixture.run(&["people", "forget", &id(&bot, 8), "--yes"]).ok();
    for user in [7, 8] {
        bot.direct(user).say("an axolotl");
    }
    bot.settle();
    let export = bot.fixture.run(&["sessions", "export"]).ok();
    ["axolotl", "User7", "User8", "low"].iter().for_each(|trace| assert_lacks(&export, trace));
}

fn forgetting_that_failed_halfway_is_finished_by_a_second_run(on: On) {
    let workspace = json!({"agents": {"defaults": {"workspace": "${HOME}/work"}}});
    let bot = on.start_with(json!({}), workspace);
    bot.direct(7).ask("hi");
    let obstacle = bot.fixture.write("home/work/inbox", "not a folder");
    let forget = || bot.fixture.run(&["people", "forget", "User7", "--yes"]);
    assert_has(forget().failed(), "was not removed");
    std::fs::remove_file(obstacle).unwrap();
    assert_has(forget().ok(), "is forgotten");
    assert_lacks(bot.fixture.run(&["sessions", "export"]).ok(), "User7");
}
