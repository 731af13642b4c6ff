//! Typed directives and commands.

use super::*;

on_each_platform! {
    each_directive_is_confirmed_in_its_exact_words_without_a_model_call,
    a_stored_level_holds_for_every_turn_until_it_is_cleared,
    directives_are_read_as_people_type_them,
    an_inline_directive_holds_for_its_own_message,
    only_the_directive_is_cut_from_pasted_code,
    text_that_only_looks_like_a_directive_reaches_the_model_unchanged,
    a_bad_value_gets_a_hint_and_changes_nothing,
    a_level_that_the_model_lacks_is_refused,
    a_stored_level_is_remapped_for_another_model_and_never_rewritten,
    another_model_names_the_level_that_it_brings,
    fast_mode_admits_that_it_has_no_effect,
    new_clears_the_history_and_keeps_the_overrides,
    every_command_answers,
    directives_before_a_command_are_stored_first,
    a_near_miss_gets_a_suggestion_without_a_model_call,
}

fn each_directive_is_confirmed_in_its_exact_words_without_a_model_call(on: On) {
    let bot = on.start();
    for (directive, confirmation) in [
        ("/t high", "Thinking level set to high."),
        ("/t off", "Thinking disabled."),
        ("/fast auto", "Fast mode set to auto."),
        ("/fast on", "Fast mode enabled."),
        ("/fast off", "Fast mode disabled."),
        ("/v on", "Verbose logging enabled."),
        ("/verbose off", "Verbose logging disabled."),
        ("/trace on", "Plugin trace enabled."),
        ("/trace off", "Plugin trace disabled."),
    ] {
        assert_eq!(bot.direct(7).ask(directive).lines().next(), Some(confirmation));
    }
    assert_eq!(bot.model().count(), 0);
}

fn a_stored_level_holds_for_every_turn_until_it_is_cleared(on: On) {
    let mut bot =
        on.start_with(json!({}), json!({"agents": {"defaults": {"thinkingDefault": "low"}}}));
    bot.direct(7).ask("/t medium");
    bot.direct(7).ask("one");
    bot.restart();
    let chat = bot.direct(7);
    chat.ask("two");
    chat.ask("/t off");
    chat.ask("three");
    assert_has(chat.ask("/t default"), "low");
    chat.ask("four");
    assert_eq!(bot.model().efforts(), ["medium", "medium", "none", "low"]);
}

fn directives_are_read_as_people_type_them(on: On) {
    let bot = on.start();
    for (typed, level) in [
        ("/think:high", "high"),
        ("/Think: LOW.", "low"),
        ("／t\u{3000}medium!", "medium"),
        ("/thinking think hard", "low"),
        ("  /t ultrathink\n", "high"),
        ("/t high /t min", "minimal"),
        (&format!("{} /t med", bot.mention()), "medium"),
    ] {
        assert_eq!(bot.direct(7).ask(typed), format!("Thinking level set to {level}."), "{typed}");
    }
}

fn an_inline_directive_holds_for_its_own_message(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("/t low");
    chat.ask("name /t high a river");
    assert!(bot.model().last().question().ends_with("\nname a river"));
    chat.ask("and another");
    assert_eq!(bot.model().efforts(), ["high", "low"]);
}

fn only_the_directive_is_cut_from_pasted_code(on: On) {
    let bot = on.start();
    let pasted = "fix:\n```yaml\na:\n  b:\n      c:  1\n\n\t/t high\n```";
    for message in [&format!("/t low {pasted}"), pasted] {
        bot.direct(7).ask(message);
        assert_has(bot.model().last().question(), pasted);
    }
    assert_eq!(bot.model().efforts(), ["low", "medium"]);
}

fn text_that_only_looks_like_a_directive_reaches_the_model_unchanged(on: On) {
    let bot = on.start();
    let texts = [
        "/verbose list three rivers",
        "/think on this",
        "/thinker high now",
        "what does `/t high` do?",
        "> /t high",
        "ls /t high/low",
    ];
    let posts =
        texts.map(UserMessage::new).into_iter().chain([UserMessage::new("/t high").forwarded()]);
    for post in posts {
        bot.direct(7).post(post.clone());
        assert_eq!(bot.direct(7).next().text, "ok");
        assert_has(bot.model().last().question(), &post.text);
        assert_eq!(bot.model().last().effort(), "medium");
    }
}

fn a_bad_value_gets_a_hint_and_changes_nothing(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("/t low");
    for typed in ["/think big", "/t 5", "/v on /t big"] {
        assert_has(chat.ask(typed), "off, minimal, low, medium, high");
    }
    let status = chat.ask("/status");
    assert_has(&status, "Thinking level: low");
    assert_has(&status, "Verbose logging: off");
    assert_eq!(bot.model().count(), 0);
}

fn a_level_that_the_model_lacks_is_refused(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    assert_has(chat.ask("/t xhigh"), "fake/m1 has no thinking level xhigh");
    assert_has(chat.ask("/t xhigh name a river"), "not run");
    assert_eq!(bot.model().count(), 0);
    assert_has(chat.ask("/t xhigh /model wide"), "Thinking level set to xhigh.");
}

fn a_stored_level_is_remapped_for_another_model_and_never_rewritten(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("/model wide /t xhigh");
    assert_has(chat.ask("/model m1"), "high is used");
    chat.ask("one");
    assert_has(chat.ask("/status"), "no thinking level xhigh");
    chat.ask("/model wide");
    chat.ask("two");
    assert_eq!(bot.model().efforts(), ["high", "xhigh"]);
}

fn another_model_names_the_level_that_it_brings(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    assert_eq!(chat.ask("/model wide"), "Model set to fake/wide.");
    assert_has(chat.ask("/model plain"), "\nThinking level: off");
}

fn fast_mode_admits_that_it_has_no_effect(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    assert_lacks(chat.ask("/status"), "Fast");
    assert_has(chat.ask("/fast on"), "\nThis has no effect");
    chat.ask("hi");
    assert_eq!(bot.model().last().body.get("service_tier"), None);
    chat.ask("/fast auto");
    assert_has(chat.ask("/status"), "Fast:auto");
}

fn new_clears_the_history_and_keeps_the_overrides(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    chat.ask("/t high");
    chat.ask("my word is maple");
    chat.ask("what is it?");
    assert_has(bot.model().last().text(), "maple");
    assert_has(chat.ask("/new"), "settings are kept");
    chat.ask("and now?");
    assert_lacks(bot.model().last().text(), "maple");
    assert_eq!(bot.model().last().effort(), "high");
}

fn every_command_answers(on: On) {
    let bot = on.start();
    for (command, part) in [
        ("/start", "/help"),
        ("/help", "/reasoning"),
        ("/whoami", &format!("agent:main:{}:direct:7", on.name())),
        ("/status", "fake/m1"),
        ("/stop", "no reply to stop"),
        ("/retry", "no question"),
        ("/compact", "no history"),
        ("/reset", "History cleared"),
    ] {
        assert_has(bot.direct(7).ask(command), part);
    }
    assert_eq!(bot.model().count(), 0);
}

fn directives_before_a_command_are_stored_first(on: On) {
    let bot = on.start();
    let chat = bot.direct(7);
    assert_eq!(chat.ask("/t high /status"), "Thinking level set to high.");
    assert_has(chat.next().text, "Thinking level: high");
    assert_has(chat.ask("/t big /new"), "big");
    assert_eq!(chat.ask("请证明。/t low"), "ok");
    assert_eq!(bot.model().efforts(), ["low"]);
}

fn a_near_miss_gets_a_suggestion_without_a_model_call(on: On) {
    let bot = on.start();
    // In a group, it may be another bot's command.
    bot.group(100, 7).say("/models");
    assert_has(bot.group(100, 7).ask_bot("/thnik high"), "Did you mean /think high?");
    assert_has(bot.direct(7).ask("/models"), "Did you mean /model?");
    assert_eq!(bot.model().count(), 0);
}

#[test]
fn an_owner_is_warned_of_a_model_that_nothing_knows() {
    let anthropic = json!({"baseUrl": "${MODEL_URL}", "apiKey": API_KEY});
    let bot = On::Telegram
        .start_with(json!({}), json!({"models": {"providers": {"anthropic": anthropic}}}));
    let owner = bot.direct(OWNER);
    for mistyped in ["fake/wdie", "anthropic/claude-sonet-4-5"] {
        assert_has(owner.ask(&format!("/model {mistyped}")), "check its spelling");
    }
    for known in ["fake/plain", "anthropic/claude-sonnet-4-5"] {
        assert_lacks(owner.ask(&format!("/model {known}")), "check its spelling");
    }
}
