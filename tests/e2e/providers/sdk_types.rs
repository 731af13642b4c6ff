//! What the daemon sends, checked against the types of the official Python SDKs.

use super::{tools::odd_server, *};

const CHECKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sdk/check_requests.py");
/// A model of OpenAI's over Chat Completions. Routers add fields that its SDK does not have.
const PLAIN: &str = "fake/m1";
const MODELS: [&str; 9] = [
    CLAUDE,
    "anthropic/claude-haiku-4-5",
    BEDROCK,
    GPT,
    "openai/gpt-6.3-astra",
    GEMINI,
    "google/gemini-2.5-flash",
    PLAIN,
    QWEN,
];

/// The lines in which the checker names a request that does not fit.
fn mismatches(fixture: &Fixture, requests: &[Request]) -> Vec<String> {
    let line = |request: &Request| {
        json!({"format": format!("{:?}", request.wire), "body": request.body}).to_string() + "\n"
    };
    let file = fixture.write("requests.jsonl", requests.iter().map(line).collect::<String>());
    let mut checker =
        fixture.command(program("sdks/bin/python"), &[CHECKER, file.to_str().unwrap()]);
    let output = checker.output().unwrap();
    let lines: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect();
    assert_eq!(
        output.status.success(),
        lines.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    lines
}

#[test]
#[ignore = "needs .ci/programs"]
fn every_request_fits_the_types_of_its_providers_sdk() {
    let (fixture, _daemon) = open(CLAUDE, odd_server());
    let chat = fixture.telegram.direct(OWNER);
    chat.post(UserMessage::new("what is this?").with_file(
        "cat.jpg",
        "image/jpeg",
        b"\xff\xd8\xffcat",
    ));
    assert_eq!(chat.next().text, "ok");
    // The history grows, so each model also reads the turns of all those before it.
    for model in MODELS {
        assert_has(chat.ask(&format!("/model {model}")), model);
        if model == PLAIN {
            // OpenAI's own server sends no reasoning here, so it gets none back.
            fixture.model.next(tool("read", json!({"path": "list.txt"})));
            assert_eq!(chat.ask("What do I need?"), "ok");
        } else {
            signed_turn(&fixture, chat);
        }
        for level in items(&fixture.run(&["models", model, "--json"]).json()["levels"]) {
            assert_eq!(chat.ask(&format!("/t {} hi", level["label"].as_str().unwrap())), "ok");
        }
    }
    assert_has(chat.ask("/compact"), "History summarised");
    let requests = fixture.model.requests();
    assert_eq!(mismatches(&fixture, &requests), [""; 0]);

    // The checker must notice a wrong role deep in a request of each format.
    let mut damaged = requests;
    damaged.sort_by_key(|request| request.wire as u8);
    damaged.dedup_by_key(|request| request.wire);
    for request in &mut damaged {
        let list =
            ["messages", "input", "contents"].into_iter().find(|key| request.body[key].is_array());
        request.body[list.unwrap()][0]["role"] = json!(["user"]);
    }
    assert_eq!(mismatches(&fixture, &damaged).len(), 6);
}
