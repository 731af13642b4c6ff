//! Decides from a provider's error response what the caller should do.

use std::time::Duration;

use serde_json::Value;

use super::{ProviderError, json::list};
use crate::{catalog::Model, text};

/// The most characters of a provider's error message that a user is shown.
const MAX_QUOTED: usize = 300;

const OVERFLOW: &[&str] = &[
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "context_length_exceeded",
    "maximum context length",
    "maximum prompt length is",
    "exceeds the maximum number of tokens",
    "model token limit",
    "exceed_context_size_error",
    "context size has been exceeded",
    "exceeds the available context size",
    "exceeds the context length",
    "exceeds the context window",
    "greater than the context length",
    "longer than the model's context length",
    "context window exceeds limit",
    "prompt exceeds max length",
    "exceed context limit",
    "reduce the length of the messages",
    "range of input length should be",
];
/// With status 429, this means that one request is over the limit of tokens per minute.
const OVER_RATE_LIMIT: &str = "request too large";
const SIGNATURE: &[&str] = &[
    "signature",
    "bound to a different conversation",
    "encrypted_content",
    "encrypted content",
    "blocks in the latest assistant message cannot be modified",
];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "exceeded_current_quota_error",
    "insufficient balance",
    "credit balance is too low",
    // Z.AI's limits of hours, and of a week or a month
    "code=1308;",
    "code=1310;",
];
const CONTENT_FILTER: &[&str] = &[
    "content_filter",
    "content filter",
    "content management policy",
    "content_policy",
    "content policy",
    "usage policy",
    "usage policies",
    "usage guidelines",
    "policy_violation",
    "bio_policy",
    "cyber_policy",
    "invalid_prompt",
    "prohibited_content",
    "moderation",
    "flagged",
    "guardrail",
    "content exists risk",    // DeepSeek
    "considered high risk",   // Moonshot
    "data_inspection_failed", // Qwen
    "inappropriate content",
    "sensitive content",
    "code=1301;",    // Z.AI
    "new_sensitive", // MiniMax
];
const BAD_KEY: &[&str] =
    &["api key not valid", "invalid_api_key", "authentication_error", "security token"];
/// Kimi answers 401 to a model that it does not know, or that the plan does not include.
const NO_SUCH_MODEL: &[&str] = &["model id does not exist", "model not found", "unknown model"];
const NOT_IN_PLAN: &[&str] =
    &["does not have access to", "current subscription", "plan supports only"];

/// What a provider wrote in an error response. Fields that echo the request are left out.
pub(super) struct ErrorReport {
    /// The message, for the user.
    pub(super) message: Option<String>,
    /// The message, codes and names of parameters, in lower case. Without a message, the whole body.
    words: String,
}

impl ErrorReport {
    pub(super) fn read(body: &str) -> Self {
        let Ok(json) = serde_json::from_str::<Value>(body) else {
            let is_text = !body.trim().is_empty() && !body.trim_start().starts_with('<');
            return Self { message: is_text.then(|| body.into()), words: body.to_lowercase() };
        };
        let outer = json.get(0).unwrap_or(&json);
        let error = outer.get("error").filter(|error| error.is_object()).unwrap_or(outer);
        let fields = ["message", "Message", "error", "detail"].map(|key| &error[key]);
        let message = fields.into_iter().chain([error]).find_map(Value::as_str).map(String::from);
        let problems = [&error["detail"], &error["message"]["detail"]].into_iter().flat_map(list);
        let message = message.or_else(|| {
            let problems: Vec<_> = problems.map(validation_problem).collect();
            Some(problems.join("; ")).filter(|text| !text.is_empty())
        });
        let codes = ["code", "type", "param", "status"].map(|key| match &error[key] {
            Value::String(code) => format!("{key}={code};"),
            Value::Number(code) => format!("{key}={code};"),
            _ => String::new(),
        });
        let words = format!("{} {}", message.as_deref().unwrap_or(body), codes.concat());
        let words = words.to_lowercase();
        // OpenRouter says "Provider returned error", and attaches the provider's own response.
        match error["metadata"]["raw"].as_str().map(Self::read) {
            Some(cause) => Self { message: cause.message.or(message), words: words + &cause.words },
            None => Self { message, words },
        }
    }

    /// Whether it contains one of the lower-case `phrases`.
    pub(super) fn has(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    pub(super) fn words(&self) -> &str {
        &self.words
    }

    /// For an error inside a stream, which has no status.
    pub(super) fn blames_request(&self) -> bool {
        self.has(&["invalid", "validation", "permission", "unsupported"])
    }

    pub(super) fn is_overflow(&self) -> bool {
        self.has(OVERFLOW)
    }
}

/// One item of the list of errors that a FastAPI server sends, as `body.field: message`.
fn validation_problem(problem: &Value) -> String {
    let name = |part: &Value| part.as_str().map_or_else(|| part.to_string(), String::from);
    let place: Vec<_> = list(&problem["loc"]).iter().map(name).collect();
    format!("{}: {}", place.join("."), name(&problem["msg"]))
}

/// Whether a provider's error, or a message that quotes it, says that a content filter refused.
pub(crate) fn is_content_filter(error: &str) -> bool {
    ErrorReport::read(error).has(CONTENT_FILTER)
}

pub(super) fn classify(
    status: Option<u16>,
    wait: Option<Duration>,
    body: &str,
    model: &Model,
) -> ProviderError {
    use ProviderError::{
        Busy, Filtered, Overflow, Permanent, Refused, Signature, Transient, Unauthorized,
    };
    let (id, provider, report) =
        (model.id.to_string(), &model.id.provider, ErrorReport::read(body));
    let has = |phrases: &[&str]| report.has(phrases);
    let http = status.map(|status| format!("HTTP {status}"));
    let cause: Vec<_> =
        http.clone().into_iter().chain(report.message.as_deref().map(quoted)).collect();
    let cause = cause.join(": ");
    let busy = |text| if wait.is_some() { Transient(text, wait) } else { Busy(text) };
    match status {
        Some(401) if has(NO_SUCH_MODEL) => {
            Permanent(text::model_not_found(provider, &model.id.name, cause))
        }
        Some(401) if has(NOT_IN_PLAN) => Permanent(text::model_access_denied(provider, id, cause)),
        // What a provider says about a wrong key quotes a part of it.
        _ if status == Some(401) || has(BAD_KEY) => Unauthorized(text::key_rejected(
            provider,
            http.map_or_else(text::authentication_error, Into::into),
        )),
        _ if status == Some(402) || has(QUOTA) => Unauthorized(text::quota_used(provider, cause)),
        Some(300..400) => Permanent(text::provider_redirects(provider, cause)),
        Some(404) => Permanent(text::model_not_found(provider, &model.id.name, cause)),
        Some(429) if has(&[OVER_RATE_LIMIT]) => Overflow(text::rate_limited(provider, cause)),
        Some(429) => busy(text::rate_limited(provider, cause)),
        _ if status == Some(413) || has(OVERFLOW) => Overflow(text::context_overflow(id, cause)),
        _ if has(CONTENT_FILTER) => Filtered(text::request_refused(provider, cause)),
        // A firewall in front of a provider answers 403 to text that looks like an attack.
        Some(403) => Refused(text::model_access_denied(provider, id, cause)),
        None | Some(400) if has(SIGNATURE) => Signature(text::reasoning_rejected(provider, cause)),
        Some(400) if has(&["anthropic-workspace-id"]) => {
            Permanent(text::workspace_needed(provider))
        }
        Some(503 | 529) => busy(text::provider_failed(provider, cause)),
        None if has(&["overloaded", "throttling", "rate_limit"]) => {
            busy(text::provider_failed(provider, cause))
        }
        Some(408 | 409 | 424 | 500..) => Transient(text::provider_failed(provider, cause), wait),
        None if !report.blames_request() => Transient(text::provider_failed(provider, cause), wait),
        // Groq reports a tool call that the model wrote wrongly as an invalid request.
        _ if has(&["tool_use_failed"]) => Transient(text::reply_malformed(id, cause), None),
        _ => Refused(text::request_refused(provider, cause)),
    }
}

/// A provider's text as one short line.
pub(super) fn quoted(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.trim_end_matches('.').chars().take(MAX_QUOTED).collect()
}
