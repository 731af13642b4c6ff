//! What an owner decides: strangers' requests, and the groups that the bot is added to.

use super::*;

on_each_platform! {
    a_denied_stranger_is_not_heard_for_a_week,
    a_crowd_of_strangers_keeps_nobody_out_and_does_not_flood_the_owner,
    an_owner_allows_a_group_with_a_button_and_can_undo_that,
    a_group_that_the_config_decides_on_needs_no_button,
}

const WEEK_MS: u64 = 7 * 86_400_000;

fn a_denied_stranger_is_not_heard_for_a_week(on: On) {
    let mut fixture = Fixture::new(json!({"channels": {on.name(): {"streaming": "off"}}}));
    fixture.configure(json!({"channels": {on.name(): {"dmPolicy": null}}}));
    let now: u64 = 1_800_000_000_000;
    fixture.set("THINKD_CLOCK", fixture.write("clock", now.to_string()).display().to_string());
    let bot = Bot { daemon: fixture.start(), fixture, on };
    bot.direct(7).ask("hi");
    let request = bot.direct(OWNER).expect("User7");
    bot.direct(OWNER).tap(&request, "Deny");
    assert_eq!(bot.direct(OWNER).expect("is denied").id, request.id);
    bot.direct(OWNER).tap(&request, "Approve");
    bot.settle();
    let code = bot.direct(8).ask("hi");
    bot.fixture.run(&["pairing", "deny", code.split_whitespace().last().unwrap()]).ok();

    bot.fixture.write("clock", (now + WEEK_MS - 1).to_string());
    for user in [7, 8] {
        bot.direct(user).say("please");
    }
    bot.settle();
    assert_eq!([7, 8].map(|user| bot.direct(user).texts().len()), [1, 1]);
    bot.fixture.run(&["people", "unblock", "User8"]).ok();
    assert_has(bot.direct(8).ask("please"), "pairing code");
    bot.fixture.write("clock", (now + WEEK_MS).to_string());
    assert_has(bot.direct(7).ask("please"), "pairing code");
    assert_eq!(bot.model().count(), 0);
}

fn a_crowd_of_strangers_keeps_nobody_out_and_does_not_flood_the_owner(on: On) {
    let bot = on.start_with(json!({"dmPolicy": null}), json!({}));
    for user in 100..160 {
        bot.direct(user).say("buy now");
    }
    for user in 100..160 {
        bot.direct(user).next();
    }
    let hint = bot.direct(7).ask("hi");
    bot.fixture.run(&["pairing", "approve", hint.split_whitespace().last().unwrap()]).ok();
    bot.direct(7).expect("approved");
    assert_eq!(bot.direct(7).ask("hi"), "ok");
    let told =
        eventually("six notices", || Some(bot.direct(OWNER).texts()).filter(|all| all.len() >= 6));
    assert_eq!(told.iter().filter(|text| text.contains("asks to use")).count(), 5);
    assert_eq!(told.len(), 6);
}

/// Adds the bot to the group 100, or to the server that has that channel. Returns its id.
fn add_bot(bot: &Bot) -> String {
    match bot.on {
        On::Telegram => {
            let me = json!({"id": 4242, "is_bot": true, "first_name": "Demo"});
            bot.fixture.telegram.push(json!({"my_chat_member": {
                "chat": {"id": -100, "type": "supergroup", "title": "Harbour"}, "date": 1,
                "from": {"id": 7, "is_bot": false, "first_name": "User7"},
                "old_chat_member": {"user": me, "status": "left"},
                "new_chat_member": {"user": me, "status": "member"},
            }}));
            "telegram:-100".into()
        }
        On::Discord => {
            let now = jiff::Timestamp::now().to_string();
            let guild = json!({"id": GUILD.to_string(), "name": "Harbour", "joined_at": now});
            bot.fixture.discord.gateway().change(|gateway| gateway.dispatch("GUILD_CREATE", guild));
            format!("discord:{GUILD}")
        }
    }
}

fn an_owner_allows_a_group_with_a_button_and_can_undo_that(on: On) {
    let mut bot = on.start_with(json!({"groupPolicy": null}), json!({}));
    let is_ignored = |bot: &Bot| {
        let before = bot.model().count();
        bot.group(100, 8).say(&format!("{} hi", bot.mention()));
        bot.settle();
        bot.model().count() == before
    };
    assert!(is_ignored(&bot));
    let (group, _) = (add_bot(&bot), add_bot(&bot));
    let request = bot.direct(OWNER).expect(&format!("Harbour ({group})"));
    bot.direct(7).tap(&request, "Allow");
    assert!(is_ignored(&bot));
    bot.direct(OWNER).tap(&request, "Allow");
    let texts = || bot.direct(OWNER).texts();
    eventually("the decision", || {
        texts().iter().any(|text| text.contains("I now answer")).then_some(())
    });
    assert_eq!(texts().iter().filter(|text| text.contains("Harbour")).count(), 1);
    bot.restart();
    assert_eq!(bot.group(100, 8).ask_bot("hi"), "ok");
    assert_has(bot.fixture.run(&["groups"]).ok(), &format!("{group}  allowed"));
    bot.fixture.run(&["groups", "deny", &group]).ok();
    assert!(is_ignored(&bot));
}

fn a_group_that_the_config_decides_on_needs_no_button(on: On) {
    for policy in ["open", "disabled"] {
        let bot = on.start_with(json!({"groupPolicy": policy}), json!({}));
        bot.settle();
        add_bot(&bot);
        bot.settle();
        assert_eq!(bot.fixture.run(&["groups", "--json"]).json()["groups"], json!([]));
    }
}

#[test]
fn a_name_that_a_waiting_stranger_has_too_blocks_nobody() {
    let bot = On::Telegram.start_with(json!({"dmPolicy": null}), json!({}));
    bot.group(100, 7).ask_bot("hi");
    bot.direct(8).post(
        UserMessage::new("hi")
            .with(json!({"from": {"id": 8, "is_bot": false, "first_name": "User7"}})),
    );
    bot.direct(8).expect("pairing code");
    assert_has(bot.fixture.run(&["people", "block", "User7"]).failed(), "2 people have that name");
}

#[test]
fn a_group_that_has_moved_can_be_given_defaults_and_be_denied_under_its_new_id() {
    let bot = On::Telegram.start_with(json!({"groupPolicy": null}), json!({}));
    let old = add_bot(&bot);
    bot.direct(OWNER).expect("Harbour");
    bot.fixture.run(&["groups", "allow", &old]).ok();
    bot.group(100, 7)
        .post(UserMessage::new("").with(json!({"text": null, "migrate_to_chat_id": -200})));
    bot.settle();
    let mut admin = bot.daemon.socket();
    admin.call("agents.patch", json!({"group": "telegram:-200", "thinkingDefault": "low"}));
    bot.group(200, 7).ask_bot("hi");
    bot.fixture.run(&["groups", "deny", "telegram:-200"]).ok();
    bot.group(200, 7).say(&format!("{} hi", bot.mention()));
    bot.settle();
    assert_eq!(bot.model().efforts(), ["low"]);
    let misspelt = json!({"group": "telegram:abc", "thinkingDefault": "low"});
    assert_has(admin.request("agents.patch", misspelt).unwrap_err().to_string(), "in digits");
}
