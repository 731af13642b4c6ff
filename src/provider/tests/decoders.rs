//! Streams, however they are cut into pieces or cut short.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::*;

const DEEPSEEK: &str = "deepseek/deepseek-v4-pro";

fn calls(done: &Completion) -> Vec<String> {
    let calls = done.reply.calls.iter();
    calls.map(|call| format!("{} {} {}", call.id, call.name, call.arguments)).collect()
}

fn choice(delta: Value, finish: Option<&str>) -> Value {
    json!({ "choices": [{ "delta": delta, "finish_reason": finish }] })
}

#[test]
fn every_format_gives_the_same_reply() {
    for (name, stream) in STREAMS {
        let done = read_whole(name, stream).unwrap();
        assert_eq!((&*done.reply.reasoning, &*done.reply.text), ("Größe 🤔", "Let me look…"));
        assert_eq!(calls(&done), [r#"a read {"path":"é"}"#, "b list {}"], "{name}");
        let thinking = if matches!(api(&model(name)), Api::Ollama | Api::Bedrock) { 0 } else { 20 };
        let (cache_read, cache_write) = match api(&model(name)) {
            Api::Ollama => (0, 0),
            Api::Gemini => (100, 0),
            _ => (100, 10),
        };
        let usage =
            Usage { input: 120, cache_read, cache_write, output: 30, thinking, billed: None };
        assert_eq!((done.usage, done.cut), (usage, false), "{name}");
    }
}

#[test]
fn one_byte_at_a_time_and_other_line_ends_change_nothing() {
    for (name, stream) in STREAMS {
        let (model, expected) = (model(name), format!("{:?}", read_whole(name, stream)));
        for stream in [stream.into(), stream.replace('\n', "\r\n")] {
            assert_eq!(format!("{:?}", read(&model, bytes(&model, &stream).chunks(1))), expected);
        }
    }
}

#[test]
fn a_stream_that_stops_early_is_a_transient_error_and_never_half_a_reply() {
    for (name, stream) in STREAMS {
        let (model, whole) = (model(name), read_whole(name, stream).unwrap());
        let bytes = bytes(&model, stream);
        for end in 0..bytes.len() {
            match read(&model, [&bytes[..end]]) {
                Ok(done) => assert_eq!(json!(done.reply), json!(whole.reply), "{name} at {end}"),
                Err(error) => assert!(matches!(error, ProviderError::Transient(..)), "{name}"),
            }
        }
    }
}

#[test]
fn the_token_limit_leaves_text_but_no_call_and_no_signature() {
    let ends = [
        (r#""finish_reason":"tool_calls""#, r#""finish_reason":"length""#),
        (r#""stop_reason":"tool_use""#, r#""stop_reason":"max_tokens""#),
        ("response.completed", "response.incomplete"),
        ("STOP", "MAX_TOKENS"),
        (r#""stop""#, r#""length""#),
        (r#""stopReason":"tool_use""#, r#""stopReason":"max_tokens""#),
    ];
    for ((name, stream), (usual, limit)) in STREAMS.into_iter().zip(ends) {
        let Completion { reply, cut, .. } =
            read_whole(name, &stream.replace(usual, limit)).unwrap();
        assert!(cut && reply.calls.is_empty() && reply.raw.is_none(), "{name}");
        assert_eq!(reply.text, "Let me look…");
    }
}

#[test]
fn calls_stay_apart_however_a_server_numbers_them() {
    let piece = |index: Option<u64>, id: &str, name: &str, arguments: &str| {
        let function = json!({ "name": name, "arguments": arguments });
        choice(json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] }), None)
    };
    for (first, second) in [(Some(0), Some(1)), (Some(0), Some(0)), (None, None)] {
        for (id, name) in [("", ""), ("a", "read"), ("fresh", "")] {
            let stream = sse(&[
                piece(first, "a", "read", "{\"n\":"),
                piece(first, id, name, "1}"),
                piece(second, "b", "read", "{\"n\":"),
                piece(second, "", "", "2}"),
                choice(json!({}), Some("stop")),
            ]);
            let done = read_whole(DEEPSEEK, &stream).unwrap();
            assert_eq!(calls(&done), [r#"a read {"n":1}"#, r#"b read {"n":2}"#], "{stream}");
        }
    }
}

#[test]
fn content_may_be_a_list_of_thinking_and_text_blocks() {
    let thinking = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Hm." }] });
    let stream = sse(&[
        choice(json!({ "content": [thinking, { "type": "text", "text": "Four" }] }), None),
        choice(json!({ "content": "." }), Some("stop")),
    ]);
    let reply = read_whole(DEEPSEEK, &stream).unwrap().reply;
    assert_eq!((&*reply.reasoning, &*reply.text), ("Hm.", "Four."));
}

#[test]
fn two_signed_details_with_one_index_are_not_joined() {
    let detail =
        |text| json!({ "type": "reasoning.text", "index": 0, "text": text, "signature": text });
    let details = json!([detail("one"), detail("two")]);
    let stream = sse(&[choice(json!({ "reasoning_details": details }), Some("stop"))]);
    let raw = read_whole(STREAMS[0].0, &stream).unwrap().reply.raw.unwrap();
    assert_eq!(raw.blocks.get(), details.to_string());
}

#[test]
fn a_reply_that_never_ends_is_aborted() {
    let long = sse(&[choice(json!({ "content": "a".repeat(1 << 20) }), None)]);
    let signed = json!({ "text": "", "thoughtSignature": "c2ln" });
    let many = sse(&[json!({ "candidates": [{ "content": { "parts": vec![signed; 500] } }] })]);
    let unended = "a".repeat(2 << 20);
    for (name, piece) in [(DEEPSEEK, &long), (STREAMS[3].0, &many), (STREAMS[4].0, &unended)] {
        let error = read(&model(name), [piece.as_bytes(); 10]).unwrap_err();
        assert!(
            matches!(&error, ProviderError::Permanent(reason) if reason.to_string().contains("limit")),
            "{error}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn where_a_stream_is_split_changes_nothing(cuts in prop::collection::vec(any::<Index>(), 1..40)) {
        for (name, stream) in STREAMS {
            let model = model(name);
            let bytes = bytes(&model, stream);
            let mut ends: Vec<_> = cuts.iter().map(|cut| cut.index(bytes.len())).collect();
            ends.extend([0, bytes.len()]);
            ends.sort_unstable();
            let pieces = ends.windows(2).map(|pair| &bytes[pair[0]..pair[1]]);
            prop_assert_eq!(format!("{:?}", read(&model, pieces)), format!("{:?}", read(&model, [&*bytes])));
        }
    }

    #[test]
    fn a_damaged_binary_frame_is_never_taken_for_text(at: Index, change in 1..=u8::MAX) {
        let (model, stream) = (model(BEDROCK), STREAMS[5].1);
        let before_the_stop = bytes(&model, stream.split_once("messageStop").unwrap().0).len();
        let mut bytes = bytes(&model, stream);
        bytes[at.index(before_the_stop)] ^= change;
        prop_assert!(matches!(read(&model, [&*bytes]), Err(ProviderError::Transient(..))));
    }
}
