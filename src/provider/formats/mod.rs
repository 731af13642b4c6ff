//! The wire formats. Each is an encoder and a decoder. The catalog decides which fields a thinking
//! level adds.

mod bedrock;
mod completions;
mod gemini;
pub(crate) mod messages;
mod ollama;
pub(crate) mod parts;
pub(crate) mod responses;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

pub(super) use self::ollama::root as ollama_root;
use super::{
    CallError, ModelRequest, ToolSpec,
    framing::{Framing, StreamEvent},
    json::{count, list, text},
    reply_builder::ReplyBuilder,
};
use crate::{
    catalog::Model,
    config::models::Api,
    conversation::{Entry, Reply, ToolCall},
};

pub(super) trait WireFormat: Sync {
    /// Where a request to `model` goes.
    fn url(&self, base: &str, model: &str) -> String;

    /// The header that takes a key, if not `Authorization`.
    fn key_header(&self) -> Option<&'static str> {
        None
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Builds the request body. `patch` is merged into it afterwards.
    fn encode(&self, request: &ModelRequest<'_>, patch: &mut Value) -> Value;

    fn framing(&self) -> Framing {
        Framing::Sse
    }

    fn decode(&self, event: &StreamEvent, builder: &mut ReplyBuilder<'_>) -> Result<(), CallError>;

    /// Runs after the last event. Extracts the tool calls from the blocks, and converts the blocks
    /// to the form in which they are sent back.
    fn finish(&self, _: &mut ReplyBuilder<'_>, _: &Model) {}
}

pub(super) fn of(api: Api) -> &'static dyn WireFormat {
    match api {
        Api::Completions => &completions::Completions,
        Api::Responses => &responses::Responses,
        Api::Messages => &messages::Messages,
        Api::Gemini => &gemini::Gemini,
        Api::Ollama => &ollama::Ollama,
        Api::Bedrock => &bedrock::Bedrock,
    }
}

impl ModelRequest<'_> {
    /// The whole body: the format's fields, then the configured ones, then the level's.
    pub(super) fn body(&self, format: &dyn WireFormat) -> Value {
        let mut patch = self.model.extra_fields(self.level, self.tools(|_| Value::Null).is_some());
        json_patch::merge(&mut patch, &self.model.patch(self.marker_plan().first_level, self.fast));
        let mut body = self.with_valid_call_ids(|request| format.encode(request, &mut patch));
        if let Some(field) = self.model.wire.cache_key_field {
            // A session's key holds a person's id, which the provider has no need of.
            body[field] =
                format!("thinkd-{:08x}", crc32fast::hash(self.cache_key.as_bytes())).into();
        }
        json_patch::merge(&mut body, &patch);
        self.model.remove_rejected_fields(&mut body);
        body
    }

    /// Encodes the entries with `item`, and puts an effort marker wherever the level changes.
    fn items<I: IntoIterator<Item = Value>>(
        &self,
        marker: fn(&str) -> Value,
        item: impl Fn(&Entry) -> I,
    ) -> Vec<Value> {
        let (plan, mut items) = (self.marker_plan(), Vec::new());
        for (index, entry) in self.entries.iter().enumerate() {
            items.extend(plan.before(index).map(marker));
            items.extend(item(entry));
        }
        items.extend(plan.before(self.entries.len()).map(marker));
        items
    }

    fn tools(&self, encode: impl Fn(&ToolSpec) -> Value) -> Option<Value> {
        (self.model.calls_tools && !self.tools.is_empty())
            .then(|| self.tools.iter().copied().map(encode).collect())
    }

    /// The blocks of `reply`, if this very model wrote them.
    fn own_blocks(&self, reply: &Reply) -> Option<Vec<Value>> {
        reply.blocks_by(&self.model.wire.author)
    }
}

/// An object of the `fields` that are not null. Unlike `json!`, it moves its values.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let set = fields.into_iter().filter(|(_, value)| !value.is_null());
    let mut object = Map::with_capacity(N);
    object.extend(set.map(|(key, value)| (key.into(), value)));
    object.into()
}

/// JSON text as an object, which is all that most formats take as arguments.
fn arguments(json: &str) -> Value {
    serde_json::from_str::<Map<_, _>>(json).unwrap_or_default().into()
}

/// The text of a reply, unless it is blank. Providers reject blank text blocks.
fn nonblank_text(reply: &Reply) -> Option<&str> {
    Some(reply.text.as_str()).filter(|text| !text.trim().is_empty())
}

/// A call's id or name with only the characters that every provider takes.
fn safe_id(id: &str) -> String {
    if id.is_empty() { "_" } else { id }
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' })
        .take(64)
        .collect()
}

fn function(tool: &ToolSpec) -> Value {
    let ToolSpec { name, description, parameters } = tool;
    let function = object([
        ("name", name.as_str().into()),
        ("description", description.as_str().into()),
        ("parameters", parameters.clone()),
    ]);
    object([("type", "function".into()), ("function", function)])
}

/// A call's arguments as JSON text, since some servers refuse a history in which they are not.
fn valid_arguments(call: &ToolCall) -> &str {
    let valid = serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok();
    if valid { &call.arguments } else { "{}" }
}

/// A model's name as one segment of a path.
pub(super) fn path_segment(name: &str) -> impl std::fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(name, RESERVED)
}

/// The output limit of a format that needs one, above any thinking budget in `patch`.
fn output_limit(request: &ModelRequest<'_>, patch: &Value) -> u64 {
    let model = &request.model;
    let limit = request.max_tokens().or(model.wire.most_tokens).unwrap_or(32_000);
    let budget = count(&patch["thinking"]["budget_tokens"]);
    let most = model.wire.most_tokens.filter(|most| *most > budget).unwrap_or(u64::MAX);
    if limit > budget { limit } else { budget.saturating_add(limit) }.min(most)
}
