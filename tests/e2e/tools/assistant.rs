//! What the bot knows about a person, and which tools and prompts apply where.

use super::*;

#[test]
fn a_few_notes_are_always_known_and_are_sent_once() {
    let (fixture, _daemon) = open(json!({}));
    let chat = fixture.telegram.direct(GUEST);
    result_of(
        &fixture,
        chat,
        tool("memory", json!({"action": "save", "text": "Allergic to peanuts"})),
    );
    chat.ask("/new");
    for question in ["a satay sauce?", "and peanuts?"] {
        chat.ask(question);
        assert_eq!(fixture.model.last().text().matches("Allergic to peanuts").count(), 1);
    }
    assert_has(chat.ask("/memory"), "[1] Allergic to peanuts");
    assert_has(fixture.telegram.group(50, GUEST).ask("/memory"), "direct chat");
    assert_has(fixture.telegram.direct(77).ask("/memory forget 1"), "no note");
    assert_has(chat.ask("/memory forget 1"), "deleted");
    assert_has(chat.ask("/memory"), "no notes");
    chat.ask("/new");
    chat.ask("and peanuts?");
    assert_lacks(fixture.model.last().text(), "Allergic");
}

#[test]
fn the_time_and_reminders_are_in_the_persons_zone() {
    let (fixture, mut daemon) =
        open(json!({"agents": {"defaults": {"userTimezone": "Asia/Kolkata"}}}));
    let chat = fixture.telegram.direct(OWNER);
    assert_has(chat.ask("/tz"), "Asia/Kolkata");
    assert_has(chat.ask("/tz Atlantis"), "Europe/Lisbon");
    assert_has(chat.ask("/tz EST"), "Europe/Lisbon");
    assert_has(chat.ask("/tz Zürich"), "Europe/Zurich");
    assert_has(chat.ask("/tz new york"), "America/New_York");
    assert_has(chat.ask("/tz Asia/Tokyo"), "JST");
    assert!(daemon.terminate().success());
    daemon.restart();
    let add = tool("cron", json!({"action": "add", "at": "2040-03-05T17:00", "message": "vet"}));
    assert_has(result_of(&fixture, chat, add), "next Mon 2040-03-05 17:00 JST");
    assert_has(fixture.model.last().text(), "JST]");
    fixture.telegram.direct(GUEST).ask("hello");
    assert_has(fixture.model.last().text(), "IST]");
    assert_has(chat.ask("/tz default"), "Asia/Kolkata");
}

#[test]
fn no_reply_sends_nothing_and_no_preview() {
    let (fixture, _daemon) = open(json!({"channels": {"telegram": {"streaming": "edit"}}}));
    let chat = fixture.telegram.direct(GUEST);
    fixture.model.next(say("NO").pause(300).say("_RE").pause(1200).say("PLY\n"));
    chat.say("thanks");
    fixture.model.request(0);
    assert_eq!(chat.ask("hello"), "ok");
    assert!(chat.calls().iter().all(|call| !call.text.contains("NO")));
}

#[test]
fn tool_lists_add_up_and_a_deny_at_any_level_wins() {
    let topics = json!({"9": {"tools": {"deny": ["read"]}, "systemPrompt": "Speak of tides."}});
    let group = json!({"tools": {"allow": ["read", "exec"]}, "systemPrompt": "Be brief.", "topics": topics});
    let (fixture, _daemon) = open(json!({
        "agents": {"entries": {"main": {"tools": {"deny": ["exec"]}}}},
        "channels": {"telegram": {"groups": {"-50": group}}},
    }));
    let offered = |chat: Chat<'_>| {
        chat.ask_bot("hello");
        ["read", "exec"].map(|name| fixture.model.last().tools().contains(&name))
    };
    assert_eq!(offered(fixture.telegram.direct(OWNER)), [true, false]);
    assert_eq!(offered(fixture.telegram.direct(GUEST)), [false, false]);
    assert_lacks(fixture.model.last().text(), "Be brief.");
    assert_eq!(offered(fixture.telegram.group(50, GUEST)), [true, false]);
    assert_eq!(offered(fixture.telegram.group(50, GUEST).topic(9)), [false, false]);
    for part in ["Be brief.", "Speak of tides."] {
        assert_has(fixture.model.last().text(), part);
    }
}

#[test]
fn personal_files_are_for_an_owners_own_chat() {
    let (fixture, _daemon) = open(json!({"tools": {"allow": ["read"]}}));
    fixture.write("work/IDENTITY.md", "You are Pip.");
    fixture.write("work/USER.md", "The door code is 4711.");
    for chat in [fixture.telegram.direct(GUEST), fixture.telegram.group(50, OWNER)] {
        assert_has(
            result_of(&fixture, chat, tool("read", json!({"path": "./USER.md"}))),
            "private",
        );
        assert_has(fixture.model.last().text(), "You are Pip.");
        assert_lacks(fixture.model.last().text(), "door code");
    }
    fixture.telegram.direct(OWNER).ask("hello");
    assert_has(fixture.model.last().text(), "door code");
}

#[test]
fn a_skill_is_listed_for_owners_and_read_on_demand() {
    let (fixture, _daemon) = open(json!({}));
    fixture.write("work/skills/brew/SKILL.md", "---\r\nname: brew\r\ndescription: >\r\n  How to brew\r\n  sencha\r\n---\r\nSteep at seventy.");
    fixture.write("work/skills/brew/times.txt", "two minutes");
    fixture
        .write("work/skills/fold/SKILL.md", "---\ndescription: Use when: folding\n---\nFold it.");
    let chat = fixture.telegram.direct(OWNER);
    chat.ask("hello");
    for part in ["brew: How to brew sencha", "fold: Use when: folding"] {
        assert_has(fixture.model.last().body.to_string(), part);
    }
    assert_lacks(fixture.model.last().body.to_string(), "seventy");
    let load =
        |name, file| result_of(&fixture, chat, tool("skill", json!({"name": name, "file": file})));
    assert_has(load("brew", ""), "Steep at seventy.");
    assert_eq!(load("brew", "times.txt"), "two minutes");
    assert_has(load("brew", "../../list.txt"), "Error");
    assert_has(load("..", "list.txt"), "Error");
    fixture.telegram.direct(GUEST).ask("hello");
    assert!(!fixture.model.last().tools().contains(&"skill"));
}

#[test]
fn the_first_start_writes_templates_that_cost_nothing_and_never_come_back() {
    let fixture = Fixture::new(json!({}));
    let (mut daemon, chat) = (fixture.start(), fixture.telegram.direct(OWNER));
    let (folder, system) = (fixture.path("state/workspaces/main"), || {
        chat.ask("hello");
        fixture.model.last().messages()[0]["content"].to_string()
    });
    let template = std::fs::read_to_string(folder.join("USER.md")).unwrap();
    assert_has(&template, "only in an owner's own chat");
    assert_lacks(system(), ".md");

    fixture.write(folder.join("USER.md"), template + "I am Ann. <!-- mine -->");
    assert!(system().ends_with(r#"USER.md\n\nI am Ann. <!-- mine -->""#));
    std::fs::remove_dir_all(&folder).unwrap();
    assert!(daemon.terminate().success());
    daemon.restart();
    assert!(!folder.exists());
}

#[test]
fn a_workspace_that_has_files_gets_no_templates() {
    let fixture = Fixture::new(json!({}));
    let file = fixture.write("state/workspaces/main/SOUL.md", "Be kind.");
    let _daemon = fixture.start();
    assert_eq!(file.parent().unwrap().read_dir().unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "Be kind.");
}

#[test]
fn an_owners_notes_and_zone_follow_them_to_the_terminal() {
    let (fixture, daemon) = open(json!({"commands": {"ownerAllowFrom": null}}));
    let save = |text| tool("memory", json!({"action": "save", "text": text}));
    let type_in = |session, message| {
        let mut socket = daemon.socket();
        let sent = socket.call("chat.send", json!({"sessionKey": session, "message": message}));
        socket
            .event("chat", |it| it["state"] == "final" && it["runId"] == sent["runId"])
            .to_string()
    };
    fixture.model.next(save("Has a cat"));
    type_in("main", "I have a cat");
    type_in("main", "/tz Tokyo");
    daemon.reloaded(|| fixture.configure(json!({"commands": {"ownerAllowFrom": [OWNER]}})));
    let chat = fixture.telegram.direct(OWNER);
    result_of(&fixture, chat, save("Allergic to peanuts"));

    type_in("other", "a sauce?");
    for part in ["Has a cat", "Allergic to peanuts", "JST]"] {
        assert_has(fixture.model.last().text(), part);
    }
    assert_has(type_in("other", "/memory"), "Allergic to peanuts");
    assert_has(chat.ask("/memory"), "Has a cat");
    assert_has(chat.ask("/tz"), "Tokyo");

    fixture.telegram.group(50, OWNER).ask_bot("hello");
    fixture.telegram.direct(GUEST).ask("/t low");
    for session in
        ["telegram:group:-50", "telegram:direct:7", "telegram:group:-51", "telegram:direct:8"]
    {
        type_in(session, "a sauce?");
        assert_lacks(fixture.model.last().text(), "peanuts");
    }
}

#[test]
fn an_owner_sees_the_jobs_from_the_command_line_in_their_own_chat() {
    let (fixture, _daemon) = open(json!({}));
    fixture.run(&["cron", "add", "--every", "2h", "--message", "water the fern"]).ok();
    assert_has(fixture.telegram.direct(OWNER).ask("/cron"), "fern");
    for chat in [fixture.telegram.direct(GUEST), fixture.telegram.group(50, OWNER)] {
        assert_lacks(chat.ask("/cron"), "fern");
    }
}
