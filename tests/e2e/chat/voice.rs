//! Voice notes and audio files.

use std::sync::Arc;

use axum::{Json, Router, body::Bytes, http::HeaderMap, routing::post};
use parking_lot::Mutex;

use super::*;

on_each_platform! {
    a_transcript_is_shown_and_is_the_question_but_holds_no_directive,
}

/// A speech server that always answers with `reply`, and its requests as text.
fn speech_server(reply: Value) -> (Server, Arc<Mutex<Vec<String>>>) {
    let requests = Arc::<Mutex<Vec<String>>>::default();
    let recorded = requests.clone();
    let answer = move |headers: HeaderMap, body: Bytes| async move {
        let key = headers.get("authorization").and_then(|it| it.to_str().ok()).unwrap_or_default();
        recorded.lock().push(format!("{key}\n{}", String::from_utf8_lossy(&body)));
        Json(reply)
    };
    (Server::new(Router::new().route("/v1/audio/transcriptions", post(answer))), requests)
}

/// A config that tries each of `servers` in turn.
fn using(servers: &[&Server]) -> Value {
    let (mut providers, mut models) = (json!({}), Vec::new());
    for (index, server) in servers.iter().enumerate() {
        let name = format!("speech{index}");
        providers[&name] = json!({"baseUrl": format!("{}/v1", server.url), "apiKey": "speech-key"});
        models.push(json!({"provider": name, "model": "tiny"}));
    }
    json!({"models": {"providers": providers}, "tools": {"media": {"audio": {"models": models}}}})
}

fn voice(caption: &str) -> UserMessage {
    UserMessage::new(caption).with_file("voice.oga", "audio/ogg", b"OggS sound")
}

fn a_transcript_is_shown_and_is_the_question_but_holds_no_directive(on: On) {
    let (server, requests) = speech_server(json!({"text": " /t high when is the ferry?\n"}));
    let bot = on.start_with(json!({}), using(&[&server]));
    let chat = bot.direct(7);
    chat.post(voice(""));
    assert_has(chat.expect("Transcript").text, "when is the ferry?");
    assert_eq!(chat.next().text, "ok");
    assert_has(bot.model().last().question(), "speech.]\n\n/t high when is the ferry?");
    assert_eq!(bot.model().efforts(), ["medium"]);
    for part in ["Bearer speech-key", "\r\ntiny\r\n", "filename=\"audio.ogg\"", "OggS sound"] {
        assert_has(requests.lock()[0].clone(), part);
    }
    chat.post(voice("translate it"));
    chat.expect("Transcript");
    assert_eq!(chat.next().text, "ok");
    assert_has(bot.model().last().question(), "ferry?\n</transcript>\n\ntranslate it");
}

#[test]
fn the_next_speech_model_is_tried_when_one_fails() {
    let (broken, _) = speech_server(json!({"error": "failed to read audio data"}));
    let (working, _) = speech_server(json!({"text": "hello"}));
    let bot = On::Telegram.start_with(json!({}), using(&[&broken, &working]));
    bot.direct(7).post(voice(""));
    assert_has(bot.direct(7).next().text, "hello");
}

#[test]
fn a_recording_that_gives_no_words_is_refused_without_a_model_call() {
    for (reply, why) in [
        (json!({"text": " \n"}), "no speech"),
        (json!({"error": "failed to read audio data"}), "failed to read audio data"),
    ] {
        let (server, _) = speech_server(reply);
        let bot = On::Telegram.start_with(json!({}), using(&[&server]));
        bot.direct(7).post(voice(""));
        assert_has(bot.direct(7).next().text, why);
        bot.direct(7).post(UserMessage::new("").with_file("a.mid", "audio/midi", b"MThd"));
        assert_has(bot.direct(7).next().text, "only Ogg");
        assert_eq!(bot.model().count(), 0);
    }
}

#[test]
fn a_key_is_enough_unless_the_chat_has_a_local_model() {
    let (server, requests) = speech_server(json!({"text": "hello"}));
    let groq = json!({"baseUrl": format!("{}/v1", server.url), "apiKey": "speech-key",
        "models": [{"id": "chat"}]});
    let bot = On::Telegram.start_with(json!({}), json!({"models": {"providers": {"groq": groq}}}));
    bot.direct(7).post(voice(""));
    assert_has(bot.direct(7).next().text, "tools.media.audio.models");
    assert!(requests.lock().is_empty());
    bot.direct(7).post(voice("/model groq/chat"));
    assert_has(bot.direct(7).expect("Transcript").text, "hello");
    assert_has(requests.lock()[0].clone(), "whisper-large-v3-turbo");
}

#[test]
fn speech_that_is_priced_by_the_minute_is_charged_for_its_length() {
    // The clip lasts 2.5 seconds, and a minute costs $0.0045.
    for (usage, dollars) in
        [(json!({"type": "duration", "seconds": 120}), 0.009), (json!(null), 0.000225)]
    {
        let (server, _) = speech_server(json!({"text": "hello", "usage": usage}));
        let audio = json!({"models": [{"provider": "openai", "model": "gpt-transcribe"}]});
        let openai = json!({"baseUrl": format!("{}/v1", server.url), "apiKey": "speech-key"});
        let fixture = Fixture::new(
            json!({"models": {"providers": {"openai": openai}}, "tools": {"media": {"audio": audio}}}),
        );
        let (daemon, chat) = (fixture.start(), fixture.telegram.direct(7));
        chat.post(UserMessage::new("").with_file(
            "a.oga",
            "audio/ogg",
            &documents::sample("voice.ogg"),
        ));
        chat.expect("ok");
        let calls = daemon.socket().call("usage.calls", json!({}));
        let call = items(&calls["calls"]).iter().find(|call| call["purpose"] == "transcription");
        assert_eq!(call.unwrap()["used"]["costUsd"], dollars, "{calls}");
    }
}

#[test]
fn gemini_gets_the_recording_in_an_ordinary_call() {
    let audio = json!({"models": [{"provider": "google", "model": "gemini-flash-lite-latest"}]});
    let google = json!({"baseUrl": "${MODEL_URL}", "apiKey": "speech-key"});
    let config =
        json!({"models": {"providers": {"google": google}}, "tools": {"media": {"audio": audio}}});
    let bot = On::Telegram.start_with(json!({}), config);
    bot.model().next(say("hello"));
    bot.direct(7).post(voice(""));
    assert_has(bot.direct(7).expect("Transcript").text, "hello");
    let sent = &bot.model().request(0).body["contents"][0]["parts"][1]["inlineData"];
    assert_eq!(*sent, json!({"mimeType": "audio/ogg", "data": "T2dnUyBzb3VuZA=="}));
}

#[test]
fn a_turn_that_is_joined_or_killed_does_not_transcribe_again() {
    let (server, requests) = speech_server(json!({"text": "when is the ferry?"}));
    let mut config = using(&[&server]);
    config["messages"] = json!({"queue": {"mode": null}});
    let mut bot = On::Telegram.start_with(json!({}), config);
    let gates = [Gate::new(), Gate::new()];
    gates.iter().for_each(|gate| _ = bot.model().next(think("Hm.").hold(gate)));
    bot.direct(7).post(voice(""));
    gates[0].reached();
    bot.direct(7).say("on Sundays");
    gates[1].reached();
    bot.daemon.restart();
    bot.direct(7).expect("ok");
    assert_has(bot.model().last().question(), "when is the ferry?");
    assert_has(bot.model().last().question(), "on Sundays");
    assert_eq!(requests.lock().len(), 1);
    let history = json!({"sessionKey": "agent:main:telegram:direct:7"});
    let history = bot.daemon.socket().call("chat.history", history);
    assert_eq!(history["messages"][0]["files"][0]["transcript"], "when is the ferry?");
}
