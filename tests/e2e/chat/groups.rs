//! Groups and channels, with their topics and threads.

use super::*;

on_each_platform! {
    only_mentions_replies_and_leading_directives_are_heard,
    without_require_mention_everything_is_heard,
    a_group_shares_one_session_and_the_model_is_told_who_speaks,
    a_topic_has_its_own_session_and_its_groups_rules,
    by_default_only_listed_groups_are_served,
    group_allow_from_narrows_who_is_heard,
    commands_allow_from_names_who_sets_the_groups_value,
    a_group_gets_tool_lines_while_verbose_is_on,
    chat_defaults_lie_between_the_session_and_the_agent,
    a_chats_model_lies_between_the_session_and_the_agent,
    other_bots_are_not_heard,
}

fn only_mentions_replies_and_leading_directives_are_heard(on: On) {
    let bot = on.start();
    let chat = bot.group(100, 7);
    chat.say("small talk");
    chat.say("try /t high some day");
    assert_eq!(chat.ask("/t low a question"), "ok");
    assert_eq!(chat.ask_bot("another"), "ok");
    chat.post(UserMessage::new("why?").replying_to(&chat.messages()[0]));
    assert_eq!(chat.next().text, "ok");
    assert_eq!(bot.model().efforts(), ["low", "medium", "medium"]);
}

fn without_require_mention_everything_is_heard(on: On) {
    let bot = on.start_with(on.group_rules(json!({"requireMention": false})), json!({}));
    assert_eq!(bot.group(100, 7).ask("small talk"), "ok");
}

fn a_group_shares_one_session_and_the_model_is_told_who_speaks(on: On) {
    let bot = on.start();
    let (first, second) = (bot.group(100, OWNER), bot.group(100, 8));
    assert_eq!(
        first.ask("/t high"),
        "Thinking level set to high.\nThis applies to everyone in this chat."
    );
    first.ask_bot("my word is maple");
    let asked = second.say(&format!("{} and mine?", bot.mention()));
    let answer = second.next().body;
    let replied_to = answer.get("reply_parameters").unwrap_or(&answer["message_reference"]);
    assert_has(replied_to["message_id"].to_string(), &asked.to_string());
    assert_has(bot.model().last().question(), "User8");
    assert_has(bot.model().last().text(), "maple");

    bot.direct(7).ask("hi");
    assert_lacks(bot.model().last().text(), "maple");
    assert_eq!(bot.model().efforts(), ["high", "high", "medium"]);
}

fn a_topic_has_its_own_session_and_its_groups_rules(on: On) {
    let mut rules = on.group_rules(json!({"thinkingDefault": "low"}));
    rules["groupPolicy"] = "allowlist".into();
    let bot = on.start_with(rules, json!({}));
    let (group, topic) = (bot.group(100, 7), bot.group(100, 7).topic(42));
    group.ask("/t high");
    group.ask_bot("my word is maple");
    topic.say("small talk");
    assert_eq!(topic.ask_bot("hi"), "ok");
    assert_lacks(bot.model().last().text(), "maple");
    assert_eq!(bot.model().efforts(), ["high", "low"]);
}

fn by_default_only_listed_groups_are_served(on: On) {
    let mut rules = on.group_rules(json!({}));
    rules["groupPolicy"] = Value::Null;
    let bot = on.start_with(rules, json!({}));
    bot.group(200, 7).say("/t high hi");
    bot.daemon.logged("turned away by groupPolicy");
    assert_eq!(bot.group(100, 7).ask_bot("hi"), "ok");
    assert_eq!((bot.group(200, 7).texts().len(), bot.model().count()), (0, 1));
}

fn group_allow_from_narrows_who_is_heard(on: On) {
    let bot = on.start_with(json!({"groupAllowFrom": [7]}), json!({}));
    bot.group(100, 8).say("/t high");
    assert_eq!(bot.group(100, 7).ask_bot("hi"), "ok");
    assert_eq!(bot.model().efforts(), ["medium"]);
}

fn commands_allow_from_names_who_sets_the_groups_value(on: On) {
    let bot = on.start_with(json!({}), json!({"commands": {"allowFrom": [7]}}));
    let guest = bot.group(100, 8);
    bot.group(100, 7).ask("/t low");
    assert_has(guest.ask("/new"), "not allowed");
    guest.ask("/t high just this once");
    guest.ask_bot("hi");
    assert_eq!(bot.model().efforts(), ["high", "low"]);
}

fn a_group_gets_tool_lines_while_verbose_is_on(on: On) {
    let bot = on.start_with(json!({}), json!({"tools": {"allow": ["write"]}}));
    let chat = bot.group(100, 7);
    let write = tool("write", json!({"path": "list.txt", "content": "milk"}));
    bot.model().next(write.clone()).next(say("Done.")).next(write).next(say("Done again."));
    chat.ask("/v on");
    assert_has(chat.ask_bot("note it"), "list.txt");
    assert_eq!(chat.next().text, "Done.");
    chat.ask("/v off");
    assert_eq!(chat.ask_bot("note it"), "Done again.");
}

fn chat_defaults_lie_between_the_session_and_the_agent(on: On) {
    let mut channel = on.group_rules(json!({"thinkingDefault": "high", "reasoningDefault": "on"}));
    channel["thinkingDefault"] = "low".into();
    let bot =
        on.start_with(channel, json!({"agents": {"defaults": {"thinkingDefault": "minimal"}}}));
    let group = bot.group(100, 7);
    bot.direct(7).ask("hi");
    bot.model().next(think("a greeting").say("Hello."));
    assert_has(group.ask_bot("hi"), "a greeting");
    group.expect("Hello.");
    assert_has(group.ask("/status"), "high (this chat's default)");
    group.ask("/t off");
    group.ask_bot("hi");
    assert_eq!(bot.model().efforts(), ["low", "high", "none"]);
}

fn a_chats_model_lies_between_the_session_and_the_agent(on: On) {
    let bot = on.start_with(on.group_rules(json!({"model": "fake/wide"})), json!({}));
    let group = bot.group(100, OWNER);
    group.topic(42).ask_bot("hi");
    bot.direct(7).ask("hi");
    assert_has(group.ask("/status"), "fake/wide (this chat's default)");
    group.ask("/model fake/plain");
    group.ask_bot("hi");
    let models: Vec<_> = bot.model().requests().iter().map(|it| it.body["model"].clone()).collect();
    assert_eq!(models, ["wide", "m1", "plain"]);
}

fn other_bots_are_not_heard(on: On) {
    let bot = on.start();
    let by_bot = json!({"from": {"is_bot": true}, "author": {"bot": true}});
    bot.group(100, 8).post(UserMessage::new("/t high").with(by_bot));
    assert_eq!(bot.group(100, 7).ask_bot("hi"), "ok");
    assert_eq!(bot.model().efforts(), ["medium"]);
}
