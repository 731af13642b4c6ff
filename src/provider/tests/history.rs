//! How a conversation goes back to the model that wrote it, and to others.

use super::*;
use crate::conversation::{ContentPart, Media, Question, close_interrupted_calls};

/// The body that carries a photo, the reply of `author`'s stream and its results to `reader`.
fn sent((author, stream): (&str, &str), reader: &Arc<Model>, has_tools: bool) -> Value {
    let parts = vec![ContentPart::Image(Media::new("image/png", "pix".into()))];
    let question = Question {
        context: vec!["[noon]".into()],
        text: "What?".into(),
        parts,
        ..Question::default()
    };
    let reply = read_whole(author, stream).unwrap().reply;
    let mut entries = vec![Entry::Question(question), Entry::Reply(reply)];
    close_interrupted_calls(&mut entries);
    if let Some(Entry::Results(results)) = entries.last_mut() {
        results[0].failed = false;
        results.iter_mut().for_each(|result| {
            result.parts = vec![ContentPart::Text(format!("for {}", result.id))]
        });
    }
    let parameters = json!({ "type": "object" });
    let tools = [&ToolSpec { name: "read".into(), description: "Reads.".into(), parameters }];
    let (entries, tools) = (entries.iter().collect(), &tools[..usize::from(has_tools)]);
    body(&ModelRequest { entries, tools, ..request(reader, Level::High) })
}

#[test]
fn a_model_gets_its_own_blocks_back() {
    let mut lines = Vec::new();
    for author in STREAMS {
        lines.push(format!("\n{}", author.0));
        for (key, value) in sent(author, &model(author.0), true).as_object().unwrap() {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            lines.extend(items.iter().map(|item| format!("  {key}: {item}")));
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn another_model_gets_the_words_and_the_calls_but_no_reasoning_blocks() {
    let siblings = ["anthropic/claude-opus-4-6", "openai/gpt-5.5", "google/gemini-4-neon"];
    for author in STREAMS {
        let readers = STREAMS.iter().map(|(name, _)| *name).chain(siblings);
        for reader in readers.filter(|reader| *reader != author.0) {
            let body = sent(author, &model(reader), true).to_string();
            let has = |part| body.contains(part);
            assert!(["Let me look…", "é", "list", "for a", "for b"].into_iter().all(has), "{body}");
            assert!(!["c2ln", "ZW5j"].into_iter().any(has), "{body}");
            assert_eq!(has("skip_thought_signature_validator"), reader.starts_with("google"));
        }
    }
}

#[test]
fn blocks_do_not_follow_a_model_into_another_wire_format() {
    let provider = json!({ "api": "openai-completions" });
    let moved =
        model_in(json!({ "models": { "providers": { "openai": provider } } }), STREAMS[2].0);
    assert!(!sent(STREAMS[2], &moved, true).to_string().contains("ZW5j"));
}

#[test]
fn a_foreign_call_gets_the_reasoning_that_the_provider_demands() {
    for (reader, expected) in [
        ("deepseek/deepseek-v4-pro", json!(" ")),
        ("moonshot/kimi-k2.6", json!(" ")),
        ("zai/glm-5.2", Value::Null),
    ] {
        let body = sent(STREAMS[1], &model(reader), true);
        assert_eq!(body["messages"][2]["reasoning_content"], expected, "{reader}");
    }
}

#[test]
fn bedrock_without_tools_gets_earlier_calls_as_text() {
    let body = sent(STREAMS[5], &model(BEDROCK), false);
    assert_eq!(body.get("toolConfig"), None);
    let text = body.to_string();
    assert!(!text.contains(r#"{"toolUse""#) && !text.contains(r#"{"toolResult""#), "{text}");
    assert!(body["messages"][2]["content"][0]["text"].as_str().unwrap().contains("for a"));
}
