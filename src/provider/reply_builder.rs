//! Builds a reply from the events of any wire format.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{FutureExt, Stream, StreamExt};
use indexmap::IndexMap;
use serde_json::{Value, value::to_raw_value};

use super::{CallError, Completion, StreamDelta, formats::WireFormat, framing};
use crate::{
    catalog::Model,
    conversation::{Raw, Reply, ToolCall, Usage},
};

/// The most bytes of text, reasoning, arguments and signatures in a reply.
const MAX_REPLY: usize = 8 << 20;
/// The most blocks and calls in a reply.
const MAX_BLOCKS: usize = 4096;
/// The most bytes of events that one reply may take.
const MAX_STREAM: usize = 256 << 20;
/// How long a finished stream may take to close, so that its connection can be reused.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// Accumulates a reply while it streams.
pub(super) struct ReplyBuilder<'a> {
    sink: &'a (dyn Fn(StreamDelta<'_>) + Sync),
    size: usize,
    /// The output tokens of the responses that this one continues.
    earlier_output: Usage,
    pub(super) reply: Reply,
    pub(super) usage: Usage,
    /// The reply's blocks in the wire format, keyed by the index in their events.
    pub(super) blocks: IndexMap<u64, Value>,
    /// Whether `blocks` hold data that `reply` lacks, such as signatures, and must be sent back.
    pub(super) signed: bool,
    /// Whether the token limit cut it.
    pub(super) cut: bool,
    /// The fields with which the same request gets the rest of a reply that was cut.
    pub(super) continuation: Option<Value>,
    pub(super) state: StreamState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StreamState {
    /// If the stream ends now, the reply is incomplete.
    InProgress,
    /// The reply is complete, but its usage may still follow.
    ReplyComplete,
    /// No further event follows.
    Ended,
}

impl<'a> ReplyBuilder<'a> {
    pub(super) fn new(sink: &'a (dyn Fn(StreamDelta<'_>) + Sync)) -> Self {
        Self {
            sink,
            size: 0,
            earlier_output: Usage::default(),
            reply: Reply::default(),
            usage: Usage::default(),
            blocks: IndexMap::new(),
            signed: false,
            cut: false,
            continuation: None,
            state: StreamState::InProgress,
        }
    }

    /// Adds the events of one response.
    pub(super) async fn read(
        &mut self,
        bytes: impl Stream<Item = Result<Bytes, CallError>> + Send + 'static,
        format: &dyn WireFormat,
    ) -> Result<(), CallError> {
        let (mut events, mut streamed) = (framing::events(bytes, format.framing()), 0);
        while self.state != StreamState::Ended {
            match (events.next().await, self.state) {
                (Some(Ok(event)), _) => {
                    streamed += event.data.len();
                    format.decode(&event, self)?;
                }
                (_, StreamState::ReplyComplete) => return Ok(()),
                (Some(Err(error)), _) => return Err(error),
                (None, _) if streamed == 0 => return Err(CallError::InvalidStream),
                (None, _) => return Err(CallError::Interrupted),
            }
            let blocks = self.blocks.len().max(self.reply.calls.len());
            if self.size > MAX_REPLY || blocks > MAX_BLOCKS || streamed > MAX_STREAM {
                return Err(CallError::LimitExceeded);
            }
        }
        if events.next().now_or_never().is_none() {
            tokio::spawn(async move {
                tokio::time::timeout(CLOSE_TIMEOUT, events.next()).await.is_ok()
            });
        }
        Ok(())
    }

    /// If the reply goes on in another response, prepares to read that, and returns the fields to
    /// add to the request.
    pub(super) fn take_continuation(&mut self) -> Option<Value> {
        let fields = self.continuation.take()?;
        self.earlier_output += Usage { input: 0, cache_read: 0, cache_write: 0, ..self.usage };
        (self.usage.output, self.usage.thinking, self.state) = (0, 0, StreamState::InProgress);
        Some(fields)
    }

    pub(super) fn write(&mut self, delta: StreamDelta<'_>) {
        let (whole, fragment) = match delta {
            StreamDelta::Text(fragment) => (&mut self.reply.text, fragment),
            StreamDelta::Reasoning(fragment) => (&mut self.reply.reasoning, fragment),
        };
        if !fragment.is_empty() {
            whole.push_str(fragment);
            self.size += fragment.len();
            (self.sink)(delta);
        }
    }

    /// Starts a new paragraph of reasoning, if there is any yet.
    pub(super) fn start_reasoning_paragraph(&mut self) {
        if !self.reply.reasoning.is_empty() && !self.reply.reasoning.ends_with("\n\n") {
            self.write(StreamDelta::Reasoning("\n\n"));
        }
    }

    /// Keeps `block` under `index`.
    pub(super) fn keep(&mut self, index: u64, block: Value) {
        self.size += block.to_string().len();
        self.blocks.insert(index, block);
    }

    /// Adds `fragment` to the text at `key` of the block `index`.
    pub(super) fn extend(&mut self, index: u64, key: &str, fragment: &str) {
        let block = self.blocks.entry(index).or_insert_with(|| serde_json::json!({}));
        match block.as_object_mut().map(|block| block.entry(key).or_insert(Value::Null)) {
            Some(Value::String(text)) => text.push_str(fragment),
            Some(other) => *other = fragment.into(),
            None => {}
        }
        // Text and reasoning are counted as they are written.
        self.size += if matches!(key, "text" | "thinking") { 0 } else { fragment.len() };
    }

    /// Adds a tool call, and generates an id if it has none.
    pub(super) fn call(&mut self, id: &str, name: &str, arguments: String) {
        let id =
            if id.is_empty() { format!("call_{:016x}", rand::random::<u64>()) } else { id.into() };
        let arguments =
            if matches!(arguments.trim(), "" | "null") { "{}".into() } else { arguments };
        self.size += id.len() + name.len() + arguments.len();
        self.reply.calls.push(ToolCall { id, name: name.into(), arguments });
    }

    pub(super) fn finish(mut self, format: &dyn WireFormat, model: &Model) -> Completion {
        format.finish(&mut self, model);
        self.usage += self.earlier_output;
        let Self { mut reply, usage, blocks, signed, cut, .. } = self;
        // The limit may have cut a call's arguments, or a block before its signature.
        if cut {
            reply.calls.clear();
        } else if signed {
            reply.raw = to_raw_value(&blocks.values().collect::<Vec<_>>())
                .ok()
                .map(|blocks| Raw { author: model.wire.author.clone(), blocks });
        }
        Completion { reply, usage, cut }
    }
}
