//! Gathers a reply from the events of any wire format.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{FutureExt, Stream, StreamExt};
use indexmap::IndexMap;
use serde_json::{Value, value::to_raw_value};

use super::{Completion, Fault, StreamDelta, formats::Format, frames};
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
/// How long a stream that has said all is given to close, so that its connection can be used again.
const LINGER: Duration = Duration::from_secs(2);

/// A reply in the making.
pub(super) struct Draft<'a> {
    sink: &'a (dyn Fn(StreamDelta<'_>) + Sync),
    size: usize,
    pub(super) reply: Reply,
    pub(super) usage: Usage,
    /// The reply in the format's own terms, by the index that its events give.
    pub(super) blocks: IndexMap<u64, Value>,
    /// Whether `blocks` say more than `reply`, and must be sent back.
    pub(super) signed: bool,
    /// Whether the token limit cut it.
    pub(super) cut: bool,
    pub(super) stage: Stage,
}

/// How far a stream has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// An end now would be a cut.
    Writing,
    /// The reply is whole; its usage may follow.
    Whole,
    /// Nothing follows.
    Over,
}

pub(super) async fn read(
    bytes: impl Stream<Item = Result<Bytes, Fault>> + Send + 'static,
    format: &dyn Format,
    model: &Model,
    sink: &(dyn Fn(StreamDelta<'_>) + Sync),
) -> Result<Completion, Fault> {
    let mut events = frames::events(bytes, format.framing());
    let (mut draft, mut streamed) = (Draft::new(sink), 0);
    while draft.stage != Stage::Over {
        match (events.next().await, draft.stage) {
            (Some(Ok(event)), _) => {
                streamed += event.data.len();
                format.decode(&event, &mut draft)?;
            }
            (_, Stage::Whole) => break,
            (Some(Err(fault)), _) => return Err(fault),
            (None, _) => return Err(if streamed == 0 { Fault::Garbled } else { Fault::Cut }),
        }
        let blocks = draft.blocks.len().max(draft.reply.calls.len());
        if draft.size > MAX_REPLY || blocks > MAX_BLOCKS || streamed > MAX_STREAM {
            return Err(Fault::Endless);
        }
    }
    if draft.stage == Stage::Over && events.next().now_or_never().is_none() {
        tokio::spawn(async move { tokio::time::timeout(LINGER, events.next()).await.is_ok() });
    }
    format.finish(&mut draft, model);
    Ok(draft.completion(model))
}

impl<'a> Draft<'a> {
    fn new(sink: &'a (dyn Fn(StreamDelta<'_>) + Sync)) -> Self {
        Self {
            sink,
            size: 0,
            reply: Reply::default(),
            usage: Usage::default(),
            blocks: IndexMap::new(),
            signed: false,
            cut: false,
            stage: Stage::Writing,
        }
    }

    pub(super) fn write(&mut self, delta: StreamDelta<'_>) {
        let (whole, more) = match delta {
            StreamDelta::Text(more) => (&mut self.reply.text, more),
            StreamDelta::Reasoning(more) => (&mut self.reply.reasoning, more),
        };
        if !more.is_empty() {
            whole.push_str(more);
            self.size += more.len();
            (self.sink)(delta);
        }
    }

    /// Starts a new paragraph of reasoning, if there is any yet.
    pub(super) fn next_thought(&mut self) {
        if !self.reply.reasoning.is_empty() && !self.reply.reasoning.ends_with("\n\n") {
            self.write(StreamDelta::Reasoning("\n\n"));
        }
    }

    /// Keeps `block` under `index`.
    pub(super) fn keep(&mut self, index: u64, block: Value) {
        self.size += block.to_string().len();
        self.blocks.insert(index, block);
    }

    /// Adds `more` to the text at `key` of the block `index`.
    pub(super) fn extend(&mut self, index: u64, key: &str, more: &str) {
        let block = self.blocks.entry(index).or_insert_with(|| serde_json::json!({}));
        match block.as_object_mut().map(|block| block.entry(key).or_insert(Value::Null)) {
            Some(Value::String(text)) => text.push_str(more),
            Some(other) => *other = more.into(),
            None => {}
        }
        // Text and reasoning are counted as they are written.
        self.size += if matches!(key, "text" | "thinking") { 0 } else { more.len() };
    }

    /// Adds a tool call. One without an id gets one.
    pub(super) fn call(&mut self, id: &str, name: &str, arguments: String) {
        let id =
            if id.is_empty() { format!("call_{:016x}", rand::random::<u64>()) } else { id.into() };
        let arguments =
            if matches!(arguments.trim(), "" | "null") { "{}".into() } else { arguments };
        self.size += id.len() + name.len() + arguments.len();
        self.reply.calls.push(ToolCall { id, name: name.into(), arguments });
    }

    fn completion(self, model: &Model) -> Completion {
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
