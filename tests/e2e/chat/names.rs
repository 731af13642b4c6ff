//! What sessions and people are called.

use super::*;

on_each_platform! {
    sessions_are_named_after_their_person_or_group_and_found_by_name,
    a_row_shows_the_level_that_runs_for_its_person,
    an_admins_edit_is_not_the_persons_activity,
}

fn found(bot: &Bot, search: &str) -> Vec<Value> {
    items(&bot.daemon.socket().call("sessions.list", json!({"search": search}))["sessions"]).into()
}

fn sessions_are_named_after_their_person_or_group_and_found_by_name(on: On) {
    let bot = on.start();
    let renamed = match on {
        On::Telegram => json!({"from": {"first_name": "Zoë\n\u{202e}Ng", "username": "zng"}}),
        On::Discord => json!({"author": {"global_name": "Zoë\n\u{202e}Ng", "username": "zng"}}),
    };
    bot.direct(7).ask("hi");
    bot.group(100, 8).ask_bot("hi");
    assert_has(found(&bot, "USER7")[0]["displayName"].as_str().unwrap(), "User7");
    bot.direct(7).post(UserMessage::new("hi").with(renamed));
    bot.direct(7).next();
    let title = if on == On::Telegram { "A group" } else { "Harbour #general" };
    for (search, name) in [("ZOË", "Zoë Ng (@zng)"), ("@zng", "Zoë Ng (@zng)"), (title, title)] {
        let names: Vec<_> =
            found(&bot, search).iter().map(|row| row["displayName"].clone()).collect();
        assert_eq!(names, [name], "{search}");
    }
    assert_eq!(found(&bot, "user7"), [Value::Null; 0]);
}

fn a_row_shows_the_level_that_runs_for_its_person(on: On) {
    let defaults = json!({"thinkingDefault": "high", "thinkingMax": "low"});
    let bot = on.start_with(json!({}), json!({"agents": {"defaults": defaults}}));
    for (user, level, capped) in [(7, "low", json!(true)), (OWNER, "high", Value::Null)] {
        bot.direct(user).say("hi");
        bot.direct(user).expect("ok");
        let think = &found(&bot, &format!("user{user}"))[0]["settings"]["think"];
        assert_eq!(bot.model().last().effort(), level);
        assert_eq!([&think["value"], &think["capped"]], [&json!(level), &capped]);
    }
}

fn an_admins_edit_is_not_the_persons_activity(on: On) {
    let bot = on.start();
    bot.direct(7).ask("hi");
    bot.direct(8).ask("hi");
    let (before, mut socket) = (found(&bot, ""), bot.daemon.socket());
    let key = &before[1]["key"];
    socket
        .call("sessions.patch", json!({"key": key, "thinkingLevel": "low", "displayName": "Ann"}));
    socket.call("chat.send", json!({"sessionKey": key, "message": "/fast on"}));
    let after = found(&bot, "");
    assert_eq!([&after[1]["displayName"], &after[1]["thinkingLevel"]], ["Ann", "low"]);
    assert_eq!(after[1]["updatedAt"], before[1]["updatedAt"]);
}
