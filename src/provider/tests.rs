#[path = "../../tests/support/amazon.rs"]
mod amazon;
mod decoders;
mod errors;
mod history;
mod levels;

use futures_util::FutureExt;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::*;
use crate::{catalog::tests::model_in, config::models::Api};

/// A model of each format, and a stream in which it thinks, speaks and makes two calls.
const STREAMS: [(&str, &str); 6] = [
    ("openrouter/anthropic/claude-opus-4.7", include_str!("tests/streams/completions.txt")),
    ("anthropic/claude-opus-4-7", include_str!("tests/streams/messages.txt")),
    ("openai/gpt-5.2", include_str!("tests/streams/responses.txt")),
    ("google/gemini-3.8-flash", include_str!("tests/streams/gemini.txt")),
    ("ollama/qwen3", include_str!("tests/streams/ollama.txt")),
    (BEDROCK, include_str!("tests/streams/bedrock.txt")),
];
const BEDROCK: &str = "amazon-bedrock/global.anthropic.claude-sonnet-4-6";

fn model(name: &str) -> Arc<Model> {
    static MODELS: std::sync::OnceLock<crate::catalog::Models> = std::sync::OnceLock::new();
    let models = MODELS.get_or_init(crate::catalog::Models::built_in);
    models.find(name, crate::catalog::Reach::Any).unwrap()
}

fn api(model: &Model) -> Api {
    endpoint_of(model).unwrap().api
}

/// A stream as it is on the wire.
fn bytes(model: &Model, stream: &str) -> Vec<u8> {
    if api(model) == Api::Bedrock { amazon::frames(stream) } else { stream.into() }
}

fn sse(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

/// Reads `pieces`, and checks that what was shown on the way is the reply.
fn read<'a>(
    model: &Model,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> Result<Completion, ProviderError> {
    let shown = Mutex::new(Reply::default());
    let sink = |delta: StreamDelta<'_>| match delta {
        StreamDelta::Text(fragment) => shown.lock().text += fragment,
        StreamDelta::Reasoning(fragment) => shown.lock().reasoning += fragment,
    };
    let pieces = pieces.into_iter().map(Bytes::copy_from_slice).collect();
    let done = replay(model, pieces, &sink).now_or_never().unwrap()?;
    let shown = shown.lock();
    assert_eq!((&shown.text, &shown.reasoning), (&done.reply.text, &done.reply.reasoning));
    Ok(done)
}

fn read_whole(name: &str, stream: &str) -> Result<Completion, ProviderError> {
    let model = model(name);
    read(&model, [&*bytes(&model, stream)])
}

fn request(model: &Arc<Model>, level: Level) -> ModelRequest<'static> {
    let (model, entries) = (model.clone(), Vec::new());
    ModelRequest { level, entries, cache_key: "k", ..ModelRequest::standalone(&model, "Be brief.") }
}

fn body(request: &ModelRequest<'_>) -> Value {
    request.body(formats::of(api(&request.model)))
}
