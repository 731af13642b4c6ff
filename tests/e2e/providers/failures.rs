//! Models that are slow, busy or gone.

use std::time::Duration;

use super::*;

fn idle_for(seconds: u64) -> (Fixture, Daemon) {
    open(CLAUDE, json!({"models": {"providers": {"anthropic": {"idleTimeoutSeconds": seconds}}}}))
}

#[test]
fn reasoning_counts_as_progress() {
    let (fixture, _daemon) = idle_for(4);
    let pondering = (0..25).fold(think("Hm."), |script, _| script.pause(200).think(" Hm."));
    fixture.model.next(pondering.say("done"));
    assert_eq!(fixture.telegram.direct(7).ask("ponder"), "done");
    assert_eq!(fixture.model.count(), 1);
}

#[test]
fn a_silent_model_is_asked_again_and_then_named() {
    let (fixture, _daemon) = idle_for(1);
    fixture.model.always(|_| think("Hm.").hold(&Gate::new()));
    assert_eq!(fixture.telegram.direct(7).ask("hi"), format!("{CLAUDE} sent nothing for 1 s."));
    fixture.model.request(3);
    assert_eq!(fixture.model.count(), 4);
}

#[test]
fn a_rate_limit_is_waited_out_unless_the_wait_is_long_or_the_money_gone() {
    let (fixture, _daemon) = open(GPT, json!({}));
    let chat = fixture.telegram.direct(7);
    fixture.model.next(error(429, "Slow down").header("retry-after", "1"));
    assert_eq!(chat.ask("one"), "ok");
    assert!(fixture.model.request(1).at - fixture.model.request(0).at >= Duration::from_secs(1));
    fixture.model.next(error(429, "Slow down").header("retry-after", "3600"));
    assert_has(chat.ask("two"), "limiting the rate of requests (HTTP 429: Slow down)");
    fixture.model.next(error(429, "insufficient_quota"));
    assert_has(chat.ask("three"), "quota or credit at openai is used up");
    assert_eq!(fixture.model.count(), 4);
}

#[test]
fn a_fallback_takes_over_in_the_middle_of_a_turn_at_its_own_nearest_level() {
    let (fixture, _daemon) =
        open(json!({"primary": CLAUDE, "fallbacks": [GEMINI, GPT]}), json!({}));
    let chat = fixture.telegram.direct(OWNER);
    let call = think("The list has it.").tool("read", json!({"path": "list.txt"}));
    fixture
        .model
        .next(call)
        .next(error(402, "No credit"))
        .next(error(404, "Gone"))
        .next(say("Milk."));
    let notice = chat.ask("/t max What do I need?");
    assert_has(&notice, "quota or credit at anthropic");
    assert_has(&notice, &format!("{GPT} instead, at thinking level xhigh"));
    assert_eq!(chat.next().text, "Milk.");
    let thinking = &fixture.model.request(2).body["generationConfig"]["thinkingConfig"];
    assert_eq!(thinking["thinkingLevel"], "HIGH");
    let last = fixture.model.last();
    assert_eq!(last.body["reasoning"]["effort"], "xhigh");
    assert!(last.question().contains("oat milk") && !is_signed(&last));

    assert_eq!(chat.ask("thanks"), "ok");
    assert_eq!(fixture.model.last().wire, WireFormat::Messages);
}

#[test]
fn when_no_fallback_answers_one_message_has_the_first_and_the_last_cause() {
    let (fixture, _daemon) = open(json!({"primary": CLAUDE, "fallbacks": [GPT]}), json!({}));
    fixture.model.next(error(401, "Bad key")).next(error(404, "Gone"));
    let chat = fixture.telegram.direct(7);
    let failure = chat.ask("hi");
    assert_has(&failure, "anthropic rejected the API key");
    assert_has(&failure, "openai has no model gpt-5.2");
    assert_eq!(chat.ask("again"), "ok");
}

#[test]
fn a_redirect_is_not_followed_with_the_key() {
    let (fixture, _daemon) = open(GPT, json!({}));
    let elsewhere = Model::new();
    fixture
        .model
        .next(error(307, "").header("location", &format!("{}/responses", elsewhere.url())));
    assert_has(fixture.telegram.direct(7).ask("hi"), "set its baseUrl to the final address");
    assert_eq!(elsewhere.count(), 0);
}

#[test]
fn a_gemini_reply_is_continued_with_its_token() {
    let (fixture, _daemon) = open(GEMINI, json!({}));
    let content = json!({"parts": [{"text": "One, "}]});
    let candidate = json!({"content": content, "finishReason": "CONTINUATION", "continuationToken": "bW9yZQ=="});
    fixture.model.next(events(&[json!({"candidates": [candidate]})])).next(say("two."));
    assert_eq!(fixture.telegram.direct(7).ask("count"), "One, two.");
    let (first, second) = (fixture.model.request(0), fixture.model.request(1));
    assert_eq!(
        (&second.body["continuationToken"], second.messages()),
        (&json!("bW9yZQ=="), first.messages())
    );
}
