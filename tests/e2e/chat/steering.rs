//! Steering a reply while the model thinks, and asking for it again.

use super::*;

on_each_platform! {
    a_further_message_joins_the_question_with_the_reasoning_so_far,
    messages_that_wait_behind_an_answer_are_answered_together,
    a_message_joins_after_the_tool_step_and_no_tool_runs_twice,
    other_peoples_messages_and_inline_directives_do_not_join,
    a_turn_restarts_five_times_at_most,
    a_joined_question_survives_a_kill,
    a_join_that_a_kill_overtakes_leaves_no_call_without_a_result,
    steering_does_not_lose_an_answer_to_the_budget,
    think_harder_after_a_hurry_counts_from_the_interrupted_level,
    a_lone_stop_is_a_command_only_during_a_reply,
    now_answers_from_the_hidden_reasoning_and_keeps_the_level,
    now_is_refused_when_it_can_do_nothing,
    the_time_limit_and_the_token_limit_hurry_the_answer,
    a_new_level_applies_to_the_running_reply_on_request,
    think_harder_rises_to_the_cap_and_an_old_button_expires,
    a_level_expires_after_its_messages_or_its_time,
    the_last_reasoning_is_shown_without_a_call,
    the_grader_sees_the_previous_exchange,
    auto_rises_after_two_failed_tool_steps,
}

const NOTES: &str = "The even case holds.";

fn steerable(on: On) -> Bot {
    on.start_with(json!({}), json!({"messages": {"queue": {"mode": "steer"}}}))
}

/// Asks `question`, and returns while the model is thinking about it.
fn begin_thinking(bot: &Bot, chat: &Chat<'_>, question: &str) -> Gate {
    let gate = Gate::new();
    bot.model().next(think(NOTES).pause(300).hold(&gate).say("first"));
    chat.say(question);
    gate.reached();
    gate
}

fn a_further_message_joins_the_question_with_the_reasoning_so_far(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    begin_thinking(&bot, &chat, "/t high plan Rome");
    assert_eq!(chat.ask("sorry, I meant Milan"), "ok");
    for part in ["plan Rome\n\nsorry, I meant Milan", NOTES] {
        assert_has(bot.model().last().question(), part);
    }
    assert_eq!(chat.ask("thanks"), "ok");
    assert_eq!(chat.texts(), ["ok", "ok"]);
    assert_eq!(bot.model().efforts(), ["high", "high", "medium"]);
}

fn messages_that_wait_behind_an_answer_are_answered_together(on: On) {
    let bot = steerable(on);
    let (chat, gate) = (bot.direct(7), Gate::new());
    bot.model().next(say("It begins").pause(300).hold(&gate).say(" and ends."));
    chat.say("one");
    gate.reached();
    chat.say("two");
    chat.say("three");
    chat.ask("/t low");
    gate.open();
    assert_eq!(chat.next().text, "It begins and ends.");
    assert_eq!(chat.next().text, "ok");
    assert_has(bot.model().last().question(), "two\n\nthree");
    assert_eq!(bot.model().efforts(), ["medium", "low"]);
}

fn a_message_joins_after_the_tool_step_and_no_tool_runs_twice(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(OWNER);
    bot.model().next(tool("write", json!({"path": "plan.txt", "content": "Rome"})));
    begin_thinking(&bot, &chat, "write the plan");
    assert_eq!(chat.ask("and sign it"), "ok");
    let last = bot.model().last();
    assert_eq!(last.messages().iter().filter(|message| message["role"] == "tool").count(), 1);
    assert_eq!(last.last_line(), "and sign it");
    assert_eq!(last.text().matches("write the plan").count(), 1);
    assert_eq!((bot.model().count(), chat.texts().len()), (3, 1));
}

fn other_peoples_messages_and_inline_directives_do_not_join(on: On) {
    let bot = steerable(on);
    let (first, second, mention) = (bot.group(100, 7), bot.group(100, 8), bot.mention());
    let gate = begin_thinking(&bot, &first, &format!("{mention} one"));
    second.say(&format!("{mention} two"));
    first.say(&format!("{mention} /t low three"));
    assert_has(second.ask("/now"), "somebody else's question");
    gate.open();
    assert_eq!([first.next().text, first.next().text, first.next().text], ["first", "ok", "ok"]);
    assert_eq!(bot.model().efforts(), ["medium", "medium", "low"]);
}

fn a_turn_restarts_five_times_at_most(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    let gates: Vec<_> = (0..=5).map(|n| begin_thinking(&bot, &chat, &format!("part{n}"))).collect();
    chat.say("late");
    chat.ask("/t");
    gates[5].open();
    assert_eq!([chat.next().text, chat.next().text], ["first", "ok"]);
    assert_has(bot.model().request(5).question(), "part0\n\npart1\n\npart2");
    assert_eq!((bot.model().count(), bot.model().last().last_line()), (7, "late".into()));
}

fn a_joined_question_survives_a_kill(on: On) {
    let mut bot = steerable(on);
    begin_thinking(&bot, &bot.direct(7), "plan Rome");
    begin_thinking(&bot, &bot.direct(7), "no, Milan");
    bot.daemon.kill();
    bot.daemon.restart();
    assert_eq!(bot.direct(7).next().text, "ok");
    assert_eq!(bot.model().last().text().matches("no, Milan").count(), 1);
    assert_has(bot.model().last().question(), "plan Rome\n\nno, Milan");
}

fn a_join_that_a_kill_overtakes_leaves_no_call_without_a_result(on: On) {
    let rest = json!({"messages": {"queue": {"mode": "steer"}}, "tools": {"exec": {"ask": "off"}}});
    let mut bot = on.start_with(json!({}), rest);
    bot.model().next(tool("exec", json!({"command": "sleep 20"})));
    bot.direct(OWNER).say("/v on run it");
    bot.direct(OWNER).expect("Exec");
    bot.direct(OWNER).say("also this");
    bot.direct(OWNER).ask("/t");
    bot.daemon.kill();
    bot.daemon.restart();
    eventually("the joined call", || bot.model().last().text().contains("also this").then_some(()));
    let last = bot.model().last();
    assert_eq!(last.messages().iter().filter(|message| message["role"] == "tool").count(), 1);
}

fn steering_does_not_lose_an_answer_to_the_budget(on: On) {
    let budget = json!({"dailyTokens": {"perSender": 3000}});
    let bot = on.start_with(json!({}), json!({"agents": {"defaults": {"budget": budget}}}));
    let (chat, gate) = (bot.direct(7), Gate::new());
    bot.model().next(think(&"Hm. ".repeat(5000)).pause(300).hold(&gate));
    chat.say("prove it");
    gate.reached();
    chat.ask("/now");
    assert_has(chat.next().text, "Answered before");
    assert_has(chat.ask("more"), "budget");
}

fn think_harder_after_a_hurry_counts_from_the_interrupted_level(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    begin_thinking(&bot, &chat, "prove it");
    chat.ask("/now");
    chat.tap(&chat.next(), "Think harder");
    assert_eq!(chat.next().text, "ok");
    assert_eq!(bot.model().efforts(), ["medium", "none", "high"]);
}

fn a_lone_stop_is_a_command_only_during_a_reply(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    assert_eq!(chat.ask("stop"), "ok");
    begin_thinking(&bot, &chat, "prove it");
    assert_has(chat.ask("Stop!"), "Stopped.");
    assert_eq!(bot.model().count(), 2);
}

fn now_answers_from_the_hidden_reasoning_and_keeps_the_level(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    begin_thinking(&bot, &chat, "prove it");
    assert_eq!(chat.ask("/now"), "Answering now.");
    assert_has(chat.next().text, "ok\n\n(Answered before the thinking was finished.)");
    assert_has(bot.model().last().question(), NOTES);
    assert_eq!(chat.ask("next"), "ok");
    assert_lacks(bot.model().last().text(), NOTES);
    assert_eq!(bot.model().efforts(), ["medium", "none", "medium"]);
    assert_lacks(chat.texts().concat(), NOTES);
}

fn now_is_refused_when_it_can_do_nothing(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    assert_eq!(chat.ask("/now"), "No reply is being written.");
    let gate = begin_thinking(&bot, &chat, "/t off prove it");
    assert_has(chat.ask("/now"), "cannot think less");
    gate.open();
    assert_eq!(chat.next().text, "first");
    assert_has(chat.ask("/model fake/plain /within 5s"), "has no effect");
    assert_has(chat.ask("/within 5"), "30s");
}

fn the_time_limit_and_the_token_limit_hurry_the_answer(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    bot.model().next(think(NOTES).hold(&Gate::new()));
    assert_has(chat.ask("/within 2s prove it"), "Answered before");
    bot.model().next(think(NOTES).hit_limit());
    assert_has(chat.ask("and this"), "Answered before");
    assert_has(bot.model().last().question(), NOTES);
    bot.model().next(think(NOTES).hit_limit()).next(think(NOTES).hit_limit());
    assert_has(chat.ask("and that"), "token");
    assert_eq!(bot.model().efforts(), ["medium", "none"].repeat(3));
}

fn a_new_level_applies_to_the_running_reply_on_request(on: On) {
    let bot = steerable(on);
    let chat = bot.direct(7);
    begin_thinking(&bot, &chat, "prove it");
    assert_has(chat.ask("/apply"), "medium");
    chat.say("/t high");
    chat.tap(&chat.expect("Thinking level set to high."), "Apply to this reply");
    chat.expect("ok");
    assert_eq!(bot.model().efforts(), ["medium", "high"]);
    chat.say("/t low");
    assert_eq!(chat.expect("set to low").buttons, []);
}

fn think_harder_rises_to_the_cap_and_an_old_button_expires(on: On) {
    let defaults = json!({"thinkingDefault": "minimal", "thinkingMax": "medium"});
    let bot = on.start_with(json!({}), json!({"agents": {"defaults": defaults}}));
    let chat = bot.direct(7);
    chat.say("plain");
    assert_eq!(chat.next().buttons, []);
    chat.ask("/usage on");
    chat.say("old question");
    let old = chat.next();
    chat.say("why?");
    let answer = chat.next();
    chat.tap(&old, "Think harder");
    chat.expect("expired");
    chat.tap(&answer, "Think harder");
    chat.tap(&chat.next(), "Think harder");
    assert_eq!(chat.next().buttons, []);
    assert_has(chat.ask("/harder"), "no higher level");
    assert_eq!(bot.model().last().text().matches("why?").count(), 1);
    assert_eq!(bot.model().efforts()[2..], ["minimal", "low", "medium"]);
    chat.ask("/retry fake/plain");
    assert_eq!(bot.model().last().body["model"], "plain");
}

fn a_level_expires_after_its_messages_or_its_time(on: On) {
    let mut bot = on.start();
    bot.direct(7).ask("/t low");
    assert_has(bot.direct(7).ask("/t high for 2 messages"), "after 2 more messages");
    bot.direct(7).ask("one");
    bot.restart();
    let chat = bot.direct(7);
    assert_has(chat.ask("/status"), "after 1 more message");
    chat.ask("two");
    chat.ask("three");
    assert_eq!(bot.model().efforts(), ["high", "high", "low"]);
    assert_has(chat.ask("/t high for 1h"), "returns in 60 min");
    chat.ask("/t minimal for 1s");
    eventually("the level to expire", || chat.ask("/status").contains("low (").then_some(()));
    assert_has(chat.ask("/t high for 0 messages"), "at least one");
    assert_eq!(chat.ask("/t high for 3 people, plan a trip"), "ok");
}

fn the_last_reasoning_is_shown_without_a_call(on: On) {
    let bot = on.start();
    let chat = bot.direct(OWNER);
    assert_has(chat.ask("/reasoning last"), "no reasoning");
    bot.model().next(think(NOTES).say("Proved."));
    chat.ask("prove it");
    assert_has(chat.ask("/reasoning last"), NOTES);
    assert_eq!(bot.model().count(), 1);
}

fn the_grader_sees_the_previous_exchange(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("/t auto");
    bot.model().next(say("low")).next(say("Proved.")).next(say("Proved well."));
    chat.ask("prove it for n=2");
    chat.ask("/harder");
    bot.model().next(say("off"));
    chat.ask("and for n=3?");
    for part in ["prove it for n=2", "Proved well.", "level=\"medium\""] {
        assert_has(bot.model().request(3).question(), part);
    }
    assert_eq!(bot.model().efforts(), ["none", "low", "medium", "none", "medium"]);
}

fn auto_rises_after_two_failed_tool_steps(on: On) {
    let bot = on.start();
    let failing = || tool("read", json!({"path": "missing.txt"}));
    bot.model().next(say("low")).next(failing()).next(failing()).next(failing());
    bot.direct(OWNER).say("/t auto read it");
    bot.direct(OWNER).expect("ok");
    assert_eq!(bot.model().efforts(), ["none", "low", "low", "medium", "medium"]);
}

#[test]
fn a_preview_that_is_a_message_has_an_answer_now_button() {
    let rest = json!({"agents": {"defaults": {"reasoningDefault": "stream"}}});
    let bot = On::Discord.start_with(json!({"streaming": null}), rest);
    let chat = bot.direct(7);
    begin_thinking(&bot, &chat, "prove it");
    chat.tap(&chat.expect("even case"), "Answer now");
    chat.expect("Answered before");
    assert_eq!(bot.model().efforts(), ["medium", "none"]);
}
