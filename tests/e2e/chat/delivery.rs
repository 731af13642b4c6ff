//! A platform that refuses, stalls or repeats itself.

use std::time::Duration;

use super::*;

on_each_platform! {
    a_rate_limit_is_waited_out_and_delays_no_other_chat,
    a_send_that_hangs_delays_no_other_chat,
    a_failed_send_is_tried_again_and_keeps_its_place,
    a_chat_that_has_blocked_the_bot_is_not_retried,
    a_refused_answer_leaves_one_notice_with_the_cause,
    a_redelivered_message_is_not_run_again,
    an_answer_that_was_not_sent_survives_a_kill,
    a_message_that_was_not_answered_survives_a_kill,
}

fn a_rate_limit_is_waited_out_and_delays_no_other_chat(on: On) {
    let bot = on.start();
    let (limited, other) = (bot.direct(7), bot.direct(8));
    bot.fail_next(CallKind::Send, Failure::RateLimit(3));
    limited.say("hi");
    let refused = limited.saw(CallKind::Send, "ok");
    assert_eq!(other.ask("hi"), "ok");
    let answer = limited.next();
    assert!(answer.at >= refused.at + Duration::from_secs(3) && answer.at > other.messages()[0].at);
    assert_eq!(limited.texts(), ["ok"]);
}

fn a_send_that_hangs_delays_no_other_chat(on: On) {
    let bot = on.start();
    bot.fail_next(CallKind::Send, Failure::Hang);
    bot.direct(7).say("hi");
    bot.direct(7).saw(CallKind::Send, "ok");
    assert_eq!(bot.direct(8).ask("hi"), "ok");
    assert_eq!(bot.direct(7).messages().len(), 0);
}

fn a_failed_send_is_tried_again_and_keeps_its_place(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    bot.fail_next(CallKind::Send, Failure::Refuse(502, "Bad Gateway".into()));
    chat.say("/t low");
    assert_eq!(chat.ask("/t high"), "Thinking level set to low.");
    assert_eq!(chat.next().text, "Thinking level set to high.");
}

fn a_chat_that_has_blocked_the_bot_is_not_retried(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let refusal = match on {
        On::Telegram => telegram::refusal(403, "Forbidden: bot was blocked by the user"),
        On::Discord => discord::refusal(403, 50007, "Cannot send messages to this user"),
    };
    bot.fail_next(CallKind::Send, refusal);
    chat.say("/t low");
    assert_eq!(chat.ask("/t high"), "Thinking level set to high.");
    bot.daemon.logged("cannot be delivered");
}

fn a_refused_answer_leaves_one_notice_with_the_cause(on: On) {
    let bot = on.start();
    let (refusal, cause) = match on {
        On::Telegram => (telegram::refusal(400, "Bad Request: MESSAGE_BLOCKED"), "MESSAGE_BLOCKED"),
        On::Discord => {
            (discord::refusal(400, 200_000, "Blocked by automatic moderation"), "AutoMod")
        }
    };
    bot.inject(Box::new(move |call| call.text.contains("darn").then(|| refusal.clone())));
    bot.model().next(say(&"darn ".repeat(2000)));
    assert_has(bot.direct(7).ask("hi"), cause);
    assert_eq!(bot.direct(7).ask("hi"), "ok");
}

fn a_redelivered_message_is_not_run_again(on: On) {
    let mut bot = on.start();
    assert_eq!(bot.direct(7).ask("hi"), "ok");
    bot.redeliver();
    bot.restart();
    bot.redeliver();
    bot.settle();
    assert_eq!((bot.direct(7).texts().len(), bot.model().count()), (1, 1));
}

fn an_answer_that_was_not_sent_survives_a_kill(on: On) {
    let mut bot = on.start();
    bot.fail_next(CallKind::Send, Failure::Hang);
    bot.direct(7).say("hi");
    bot.direct(7).saw(CallKind::Send, "ok");
    bot.daemon.restart();
    assert_eq!(bot.direct(7).next().text, "ok");
    assert_eq!(bot.model().count(), 1);
}

fn a_message_that_was_not_answered_survives_a_kill(on: On) {
    let mut bot = on.start();
    let gate = Gate::new();
    bot.model().next(say("Lyo").hold(&gate)).next(say("Paris."));
    bot.direct(7).say("/t high The capital?");
    gate.reached();
    bot.daemon.restart();
    assert_eq!(bot.direct(7).next().text, "Paris.");
    assert_eq!(bot.model().efforts(), ["high", "high"]);
}
