//! How a provider's errors are classified and worded.

use reqwest::header::{HeaderMap, HeaderName};

use super::*;

const KEY: &str = "sk-canary-0123";

fn answered(status: u16, headers: &[(&'static str, &str)], body: &str) -> ProviderError {
    let provider = json!({ "baseUrl": "http://127.0.0.1:1", "apiKey": KEY });
    let model = model_in(json!({ "models": { "providers": { "acme": provider } } }), "acme/m1");
    let header = |(name, value): &(&'static str, &str)| {
        (HeaderName::from_static(name), value.parse().unwrap())
    };
    let headers: HeaderMap = headers.iter().map(header).collect();
    CallError::from_response(status, &headers, body)
        .into_provider_error(&model, endpoint_of(&model).unwrap())
}

fn line(error: &ProviderError) -> String {
    let kind = match error {
        ProviderError::Transient(..) => "retry",
        ProviderError::Overflow(_) => "shorten",
        ProviderError::Signature(_) => "repair",
        ProviderError::Busy(_) => "retry slowly",
        ProviderError::Filtered(_) => "check the history",
        ProviderError::Refused(_)
        | ProviderError::Unauthorized(_)
        | ProviderError::Permanent(_) => "give up",
        ProviderError::Rejected(..) => "adjust",
    };
    format!("{kind}: {error}\n")
}

#[test]
fn an_error_response_is_one_sentence_with_its_cause() {
    let error = |code: &str, message: &str| {
        json!({ "error": { "code": code, "message": message } }).to_string()
    };
    let cases = [
        (401, error("invalid_api_key", "Incorrect API key provided: sk-can****0123.")),
        (400, error("", "API key not valid. Please pass a valid API key.")),
        (403, r#"{"Message":"You don't have access to the model."}"#.into()),
        (404, r#"{"error":"model 'm1' not found"}"#.into()),
        (402, error("", "Insufficient Balance")),
        (429, error("insufficient_quota", "You exceeded your current quota.")),
        (429, error("1113", "Insufficient balance or no resource package.")),
        (429, error("rate_limit_exceeded", "Slow\n  down.")),
        (400, error("", "prompt is too long: 210000 tokens > 200000 maximum")),
        (400, error("context_length_exceeded", "Your input is too large.")),
        (400, r#"{"error":{"type":"exceed_context_size_error","message":"too many"}}"#.into()),
        (413, String::new()),
        (400, error("", "messages.1.content.0: Invalid `signature` in `thinking` block")),
        (400, error("", "This block is bound to a different conversation.")),
        (400, error("invalid_encrypted_content", "It could not be verified.")),
        (400, error("", &format!("Unknown field, with the key {KEY}"))),
        (400, error("", "invalid params, context window exceeds limit")),
        (400, error("1261", "Prompt too long")),
        (400, error("", "Context size has been exceeded.")),
        (400, error("", "This model's maximum prompt length is 131072")),
        (429, error("rate_limit_exceeded", "Request too large for m1 on tokens per min (TPM)")),
        (429, error("1308", "Usage limit reached for 5 hour.")),
        (401, error("", "Your model id does not exist, recognized as other:k9")),
        (400, error("", "anthropic-workspace-id is required")),
        (400, error("content_filter", "The prompt triggered the content management policy")),
        (400, error("invalid_request_error", "Content Exists Risk")),
        (403, error("", "m1 requires moderation. Your input was flagged for violence")),
        (400, json!({ "error": { "message": "Provider returned error", "metadata": { "raw": error("", "No such region") } } }).to_string()),
        (422, json!({ "detail": [{ "loc": ["body", "n"], "msg": "Too large", "input": "prompt is too long" }] }).to_string()),
        (308, String::new()),
        (502, "<html><h1>Bad Gateway</h1></html>".into()),
        (503, "upstream connect error".into()),
        (529, error("overloaded_error", "Overloaded")),
    ];
    let lines = cases.map(|(status, body)| line(&answered(status, &[], &body)));
    insta::assert_snapshot!(lines.concat());
}

#[test]
fn an_error_inside_a_stream_is_classified_in_the_same_way() {
    let [completions, messages, responses, gemini, ollama, _] = STREAMS.map(|(name, _)| name);
    let one = |event| sse(&[event]);
    let failed = |error| one(json!({ "type": "response.failed", "response": { "error": error } }));
    let cases = [
        (completions, one(json!({ "error": { "code": 429, "message": "Busy" } }))),
        (completions, one(json!({ "choices": [{ "finish_reason": "network_error" }] }))),
        (completions, one(json!({ "choices": [{ "finish_reason": "content_filter" }] }))),
        (completions, "<html>Sign in</html>".into()),
        (messages, one(json!({ "type": "error", "error": { "message": "Overloaded" } }))),
        (messages, one(json!({ "type": "message_delta", "delta": { "stop_reason": "refusal" } }))),
        (messages, one(json!({ "type": "ping" }))),
        (responses, failed(json!({ "code": "context_length_exceeded", "message": "Too long" }))),
        (responses, failed(json!({ "code": "invalid_prompt", "message": "Flagged" }))),
        (responses, one(json!({ "type": "error", "code": "server_error", "message": "Oops" }))),
        (responses, failed(json!({ "code": "bio_policy", "message": "Not allowed" }))),
        (
            messages,
            one(
                json!({ "type": "message_delta", "delta": { "stop_reason": "refusal", "stop_details": { "explanation": "It asks for malware." } } }),
            ),
        ),
        (gemini, one(json!({ "candidates": [{ "finishReason": "MALFORMED_RESPONSE" }] }))),
        (gemini, one(json!({ "promptFeedback": { "blockReason": "SAFETY" } }))),
        (gemini, one(json!({ "candidates": [{ "finishReason": "MISSING_THOUGHT_SIGNATURE" }] }))),
        (gemini, one(json!({ "candidates": [{ "finishReason": "MALFORMED_FUNCTION_CALL" }] }))),
        (ollama, r#"{"error":"the runner has stopped"}"#.into()),
        (BEDROCK, r#"throttlingException {"message":"Too many tokens"}"#.into()),
        (BEDROCK, r#"validationException {"message":"Bad field"}"#.into()),
        (BEDROCK, r#"messageStop {"stopReason":"guardrail_intervened"}"#.into()),
    ];
    let lines = cases.map(|(name, stream)| line(&read_whole(name, &stream).unwrap_err()));
    insta::assert_snapshot!(lines.concat());
}

#[test]
fn the_retry_delay_is_read_from_any_header_or_the_body() {
    let hint = r#"{"error":{"details":[{},{"retryDelay":"7s"}]}}"#;
    let cases: [(&[_], _, _); 6] = [
        (&[("retry-after", "3")], "", Some(3000)),
        (&[("retry-after", "3"), ("retry-after-ms", "250")], "", Some(250)),
        (&[], hint, Some(7000)),
        (&[("retry-after", "-1")], "", None),
        (&[("retry-after", "1e99")], "", None),
        (&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")], "", None),
    ];
    let wait = |headers, body| match answered(429, headers, body) {
        ProviderError::Transient(_, wait) => wait.map(|wait| wait.as_millis()),
        ProviderError::Busy(_) => None,
        other => panic!("{other:?}"),
    };
    for (headers, body, expected) in cases {
        assert_eq!(wait(headers, body), expected, "{headers:?}");
    }
    assert!(wait(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")], "") > Some(86_400_000));
}

#[test]
fn a_long_error_is_truncated() {
    assert!(answered(400, &[], &"é".repeat(100_000)).to_string().chars().count() < 400);
}
