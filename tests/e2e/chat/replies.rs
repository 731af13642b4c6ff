//! What remains in the chat after a turn.

use super::*;

on_each_platform! {
    reasoning_is_hidden_unless_asked_for,
    reasoning_on_is_a_message_before_the_answer,
    reasoning_tags_follow_the_setting_however_they_are_split,
    a_long_code_block_arrives_whole_and_in_order,
    a_long_answer_splits_between_characters,
    a_transient_error_is_retried_quietly,
    a_failed_turn_ends_with_one_message_that_holds_no_key,
    a_reply_cut_by_the_token_limit_says_so,
    the_history_only_grows,
    the_usage_footer_tells_what_really_ran,
    a_fallback_is_announced_once,
    retry_asks_again_without_the_old_answer,
    retry_asks_again_after_a_summary,
}

fn reasoning_is_hidden_unless_asked_for(on: On) {
    let bot = on.start();
    bot.model().next(think("a secret").say("Nine."));
    assert_eq!(bot.direct(7).ask("4 + 5?"), "Nine.");
    assert!(bot.calls("").iter().all(|call| !call.text.contains("secret")));
}

fn reasoning_on_is_a_message_before_the_answer(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("/reasoning on /t off");
    bot.model().next(think("add ").think("them").say("Nine."));
    let reasoning = chat.ask("4 + 5?");
    assert!(reasoning.trim_start_matches('*').starts_with("Thinking"), "{reasoning}");
    assert_has(reasoning, "add them");
    assert_eq!(chat.next().text, "Nine.");
}

fn reasoning_tags_follow_the_setting_however_they_are_split(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    let tagged = say("<thi").say("nk>add them</th").say("ink>Nine.");
    bot.model().next(tagged.clone()).next(tagged);
    assert_eq!(chat.ask("4 + 5?"), "Nine.");
    assert_has(chat.ask("/reasoning on 4 + 5?"), "add them");
    assert_eq!(chat.next().text, "Nine.");
}

fn a_long_code_block_arrives_whole_and_in_order(on: On) {
    let bot = on.start();
    let lines: Vec<_> = (0..450).map(|n| format!("if a < {n:03} && b {{}} <&>")).collect();
    bot.model().next(say(&format!("```rust\n{}\n```\n\nThe end.", lines.join("\n"))));
    let chat = bot.direct(7);
    chat.say("write it");
    chat.expect("The end.");
    let parts = chat.messages();
    let code = parts.iter().flat_map(|part| part.text.lines()).filter(|it| it.starts_with("if"));
    assert_eq!(code.collect::<Vec<_>>(), lines);
    for part in parts.iter().filter(|part| part.text.contains("if a")) {
        match on {
            On::Telegram => assert_eq!(part.body["entities"][0]["language"], "rust"),
            On::Discord => {
                assert!(part.text.starts_with("```rust\n") && part.text.matches("```").count() == 2)
            }
        }
    }
}

fn a_long_answer_splits_between_characters(on: On) {
    let bot = on.start();
    let answer = format!("a{}z", "😀".repeat(bot.limit()));
    bot.model().next(say(&answer));
    let chat = bot.direct(7);
    chat.say("smile");
    chat.expect("z");
    assert_eq!(chat.texts().concat(), answer);
}

fn a_transient_error_is_retried_quietly(on: On) {
    let bot = on.start();
    bot.model().next(refuse(503, json!({}))).next(say("Lyo").cut()).next(say("Paris."));
    assert_eq!(bot.direct(7).ask("The capital?"), "Paris.");
    assert_eq!(bot.model().count(), 3);
}

fn a_failed_turn_ends_with_one_message_that_holds_no_key(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    bot.model().next(refuse(401, json!({"error": {"message": format!("Bad key {API_KEY}")}})));
    let failure = chat.ask("one");
    assert_has(&failure, "key");
    assert_lacks(failure, API_KEY);
    assert_eq!(chat.ask("two"), "ok");
}

fn a_reply_cut_by_the_token_limit_says_so(on: On) {
    let bot = on.start();
    bot.model().next(say("Once upon").hit_limit());
    assert_eq!(bot.direct(7).ask("a story"), "Once upon");
    assert_has(bot.direct(7).next().text, "token limit");
}

fn the_history_only_grows(on: On) {
    let bot = on.start();
    for message in ["one", "/t high two", "/v on", "three"] {
        bot.direct(7).ask(message);
    }
    for pair in bot.model().requests().windows(2) {
        assert_eq!(pair[1].messages().len(), pair[0].messages().len() + 2);
        assert!(pair[1].messages().starts_with(pair[0].messages()));
    }
    assert_eq!(bot.model().count(), 3);
}

fn the_usage_footer_tells_what_really_ran(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("/usage on");
    bot.model().next(think("Hm.").say("Nine.").usage(50, 1200, 34));
    assert_has(
        chat.ask("/t low 4 + 5?"),
        "fake/m1 · low · 50 input · 1,200 thinking + 34 answer tokens · ",
    );
    bot.model().next(think("Hm.").say("Nine.").usage(50, 0, 100));
    assert_has(chat.ask("Sure?"), "· about 98 thinking + 2 answer = 100 tokens · ");
    chat.ask("/usage off");
    assert_eq!(chat.ask("hi"), "ok");
}

fn a_fallback_is_announced_once(on: On) {
    let model = json!({"primary": "fake/m1", "fallbacks": ["fake/wide"]});
    let bot = on.start_with(json!({}), json!({"agents": {"defaults": {"model": model}}}));
    bot.model().always(|request| match request.body["model"].as_str() {
        Some("m1") => refuse(404, json!({"error": {"message": "no such model"}})),
        _ => say("Hello."),
    });
    let chat = bot.direct(7);
    assert_has(chat.ask("one"), "fake/wide instead");
    assert_eq!(chat.next().text, "Hello.");
    assert_eq!(chat.ask("two"), "Hello.");
    assert_has(chat.ask("/status"), "the fallback fake/wide, where the level is medium");
}

fn retry_asks_again_without_the_old_answer(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    bot.model().next(say("Lyon.")).next(say("Paris."));
    chat.ask("/t low");
    chat.ask("The capital?");
    assert_eq!(chat.ask("/retry high"), "Paris.");
    assert_eq!(bot.model().request(1).messages(), bot.model().request(0).messages());
    chat.ask("thanks");
    assert_lacks(bot.model().last().text(), "Lyon");
    assert_has(bot.model().last().text(), "Paris");
    assert_eq!(bot.model().efforts(), ["low", "high", "low"]);
    assert_eq!(chat.texts()[1..], ["Lyon.", "Paris.", "ok"]);
}

fn retry_asks_again_after_a_summary(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    for answer in ["Bonjour.", "Lyon.", "We spoke of France.", "Paris."] {
        bot.model().next(say(answer));
    }
    chat.ask("Hello");
    chat.ask("The capital?");
    assert_has(chat.ask("/compact"), "History summarised");
    assert_eq!(chat.ask("/retry"), "Paris.");
    assert_has(bot.model().last().question(), "The capital?");
    chat.ask("thanks");
    let context = bot.model().last().text();
    let words = ["Bonjour", "Lyon", "We spoke of France.", "The capital?", "Paris."];
    assert_eq!(words.map(|word| context.matches(word).count()), [0, 0, 1, 1, 1]);
}
