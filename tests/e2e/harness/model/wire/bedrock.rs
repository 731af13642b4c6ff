//! Encodes a script as Bedrock's binary events.

#[path = "../../../../support/amazon.rs"]
mod amazon;

use serde_json::{Value, json};

use super::{Block, Kind, SIGNATURE, Step, StreamEvent, Usage};

pub(super) fn frames(moment: StreamEvent<'_>) -> Vec<Step> {
    let delta = |block: &Block, delta| {
        ("contentBlockDelta", json!({"contentBlockIndex": block.index, "delta": delta}))
    };
    let events = match moment {
        StreamEvent::Start => vec![("messageStart", json!({"role": "assistant"}))],
        StreamEvent::Open(Block { kind: Kind::Tool(name), index, id, .. }) => {
            let start = json!({"toolUse": {"toolUseId": id, "name": name}});
            vec![("contentBlockStart", json!({"contentBlockIndex": index, "start": start}))]
        }
        StreamEvent::Open(_) => Vec::new(),
        StreamEvent::Piece(block, piece) => vec![delta(
            block,
            match block.kind {
                Kind::Reasoning => json!({"reasoningContent": {"text": piece}}),
                Kind::Text => json!({"text": piece}),
                Kind::Tool(_) => json!({"toolUse": {"input": piece}}),
            },
        )],
        StreamEvent::Close(block) => {
            let signature = delta(block, json!({"reasoningContent": {"signature": SIGNATURE}}));
            let signature = (block.kind == Kind::Reasoning).then_some(signature);
            let stop = ("contentBlockStop", json!({"contentBlockIndex": block.index}));
            signature.into_iter().chain([stop]).collect()
        }
        StreamEvent::End(end, Usage { input, thinking, answer }) => {
            let reason = ["end_turn", "tool_use", "max_tokens"][end as usize];
            let usage = json!({"inputTokens": input, "outputTokens": thinking + answer});
            vec![
                ("messageStop", json!({"stopReason": reason})),
                ("metadata", json!({"usage": usage})),
            ]
        }
    };
    let frame = |(name, event): &(&str, Value)| {
        Step::Raw(amazon::frame(name, event.to_string().as_bytes()))
    };
    events.iter().map(frame).collect()
}
