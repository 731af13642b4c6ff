//! Each decoder gives the same result however its stream is split, and shows just what it keeps.
#![no_main]

#[path = "../../tests/support/amazon.rs"]
mod amazon;

use std::sync::{LazyLock, Mutex};

use bytes::Bytes;
use futures_util::FutureExt;
use serde_json::{Value, from_str};
use thinkd::{
    catalog::{Model, Models, Reach},
    provider::{StreamDelta, replay},
};

static MODELS: LazyLock<Models> = LazyLock::new(Models::built_in);
const TEXTUAL: [&str; 5] = ["deepseek/m", "anthropic/m", "openai/m", "google/m", "ollama/m"];

/// What `model` makes of `bytes` in pieces of `size`, without the ids that are made up for calls.
fn read(model: &Model, bytes: &[u8], size: usize) -> Option<String> {
    let shown = Mutex::new((String::new(), String::new()));
    let sink = |delta: StreamDelta<'_>| match delta {
        StreamDelta::Text(more) => shown.lock().unwrap().0 += more,
        StreamDelta::Reasoning(more) => shown.lock().unwrap().1 += more,
    };
    let pieces = bytes.chunks(size).map(Bytes::copy_from_slice).collect();
    let done = match replay(model, pieces, &sink).now_or_never().expect("nothing is awaited") {
        Ok(done) => done,
        Err(error) => {
            let sentence = error.to_string();
            assert!(sentence.ends_with('.') && !sentence.contains('\n') && sentence.len() < 1500);
            return None;
        }
    };
    let reply = done.reply;
    assert_eq!(shown.into_inner().unwrap(), (reply.text.clone(), reply.reasoning.clone()));
    assert!(!done.cut || (reply.calls.is_empty() && reply.raw.is_none()));
    assert!(reply.calls.iter().all(|call| !call.id.is_empty() && !call.arguments.is_empty()));
    let blocks = reply.raw.and_then(|raw| from_str::<Vec<Value>>(raw.blocks.get()).ok());
    let calls: Vec<_> = reply.calls.iter().map(|call| (&call.name, &call.arguments)).collect();
    let kept = (reply.text, reply.reasoning, calls, blocks.map(|blocks| blocks.len()));
    Some(format!("{kept:?} {:?} {}", done.usage, done.cut))
}

fn check(bytes: &[u8]) {
    // No fuzzer guesses a checksum, so Bedrock also gets the input's lines in sound frames.
    let framed = amazon::frames(&String::from_utf8_lossy(bytes));
    let binary = [("amazon-bedrock/m", bytes), ("amazon-bedrock/m", &framed)];
    for (name, bytes) in TEXTUAL.map(|name| (name, bytes)).into_iter().chain(binary) {
        let model = MODELS.find(name, Reach::Any).unwrap();
        let whole = read(&model, bytes, usize::MAX);
        assert_eq!(read(&model, bytes, 1 + bytes.len() % 13), whole, "{name}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes));
