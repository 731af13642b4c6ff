//! Whole turns on each wire format, against the fake model server.

mod context;
mod failures;
mod filters;
mod history;
mod keys;
mod levels;
mod listings;
mod markers;
mod media;
mod ollama;
mod rejections;
mod sdk_types;
mod search;
mod tags;
mod tools;

use crate::{harness::*, tools::workshop};

const CLAUDE: &str = "anthropic/claude-opus-4-6";
const BEDROCK: &str = "amazon-bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0";
const GPT: &str = "openai/gpt-5.2";
const GEMINI: &str = "google/gemini-3.8-flash";
const ROUTED: &str = "openrouter/anthropic/claude-opus-4.6";
const QWEN: &str = "ollama/qwen3";
/// A model of each wire format.
const EACH: [&str; 6] = [CLAUDE, BEDROCK, GPT, GEMINI, ROUTED, QWEN];

/// A fixture in which `model` answers, and the owner may switch to any built-in provider's.
fn fixture_for(model: impl Into<Value>, patch: Value) -> Fixture {
    let names = "anthropic amazon-bedrock openai google openrouter ollama deepseek minimax";
    let at_the_fake = |name| (name, json!({"baseUrl": "${MODEL_URL}", "apiKey": API_KEY}));
    let providers: Value = names.split(' ').map(at_the_fake).collect();
    let fixture = workshop(json!({
        "agents": {"defaults": {"model": model.into()}}, "models": {"providers": providers},
    }));
    fixture.configure(patch);
    fixture.model.list_in_ollama("qwen3", &["completion", "thinking", "tools", "vision"]);
    fixture
}

fn open(model: impl Into<Value>, patch: Value) -> (Fixture, Daemon) {
    let fixture = fixture_for(model, patch);
    let daemon = fixture.start();
    (fixture, daemon)
}

/// The owner's chat, with an empty history and `model` in force.
fn fresh<'a>(fixture: &'a Fixture, model: &str) -> Chat<'a> {
    let chat = fixture.telegram.direct(OWNER);
    chat.ask("/new");
    assert_has(chat.ask(&format!("/model {model}")), model);
    chat
}

fn error(status: u16, message: &str) -> Script {
    refuse(status, json!({"error": {"message": message}}))
}

/// A reply that consists of these server-sent events.
fn events(events: &[Value]) -> Script {
    Script::default()
        .raw(events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

/// Has the model think, read a file and answer, which makes every format that signs do so.
fn signed_turn(fixture: &Fixture, chat: Chat<'_>) {
    let call = think("The list has it.").tool("read", json!({"path": "list.txt"}));
    fixture.model.next(call).next(think("That is all.").say("Milk."));
    assert_eq!(chat.ask("What do I need?"), "Milk.");
}

fn is_signed(request: &Request) -> bool {
    request.text().contains("c2ln")
}
