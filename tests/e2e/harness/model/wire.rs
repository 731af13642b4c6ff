//! Encodes a script in each wire format.

mod bedrock;

use serde_json::{Value, json};

use super::script::{Script, Step, Usage};

const SIGNATURE: &str = "c2ln";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WireFormat {
    Completions,
    Messages,
    Responses,
    Gemini,
    Ollama,
    Bedrock,
}

/// A block of reasoning, a block of text, or one tool call.
struct Block {
    kind: Kind,
    index: usize,
    id: String,
    /// The text so far, or the arguments.
    content: String,
}

#[derive(Clone, PartialEq, Eq)]
enum Kind {
    Reasoning,
    Text,
    Tool(String),
}

#[derive(Clone, Copy)]
enum End {
    Stop,
    Tools,
    Limit,
}

/// The points in a streamed reply at which a format may send frames.
#[derive(Clone, Copy)]
enum StreamEvent<'a> {
    Start,
    Open(&'a Block),
    Piece(&'a Block, &'a str),
    Close(&'a Block),
    End(End, Usage),
}

impl WireFormat {
    pub(super) fn at(path: &str) -> Option<Self> {
        let endings = [
            ("/chat/completions", Self::Completions),
            ("/messages", Self::Messages),
            ("/responses", Self::Responses),
            (":streamGenerateContent", Self::Gemini),
            ("/api/chat", Self::Ollama),
            ("/converse-stream", Self::Bedrock),
        ];
        endings.into_iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, wire)| wire)
    }

    pub(super) fn content_type(self) -> &'static str {
        match self {
            Self::Ollama => "application/x-ndjson",
            Self::Bedrock => "application/vnd.amazon.eventstream",
            _ => "text/event-stream",
        }
    }

    /// Turns the script's content into raw steps. `serial` keeps ids apart between replies.
    pub(super) fn encode(self, script: Script, serial: usize) -> Vec<Step> {
        let has = |matches: fn(&Step) -> bool| script.steps.iter().any(matches);
        let calls = has(|step| matches!(step, Step::Tool(..)));
        let speaks = calls || has(|step| matches!(step, Step::Think(_) | Step::Say(_)));
        if !speaks && has(|step| matches!(step, Step::Raw(_))) {
            return script.steps;
        }
        let mut steps = self.frames(StreamEvent::Start);
        let mut open: Option<Block> = None;
        for step in script.steps {
            let (kind, piece) = match step {
                Step::Think(text) => (Kind::Reasoning, text),
                Step::Say(text) => (Kind::Text, text),
                Step::Tool(name, arguments) => (Kind::Tool(name), arguments.to_string()),
                other => {
                    steps.push(other);
                    continue;
                }
            };
            let index = open.as_ref().map_or(0, |block| block.index + 1);
            if let Some(done) = open.take_if(|it| it.kind != kind || matches!(kind, Kind::Tool(_)))
            {
                steps.extend(self.frames(StreamEvent::Close(&done)));
            }
            let block = open.get_or_insert_with(|| {
                let id = format!("id_{serial}_{index}");
                let block = Block { kind, index, id, content: String::new() };
                steps.extend(self.frames(StreamEvent::Open(&block)));
                block
            });
            block.content += &piece;
            steps.extend(self.frames(StreamEvent::Piece(block, &piece)));
        }
        steps.extend(open.iter().flat_map(|block| self.frames(StreamEvent::Close(block))));
        let end = if script.hits_limit {
            End::Limit
        } else if calls {
            End::Tools
        } else {
            End::Stop
        };
        let usage = script.usage.unwrap_or(Usage { input: 10, thinking: 0, answer: 5 });
        steps.extend(self.frames(StreamEvent::End(end, usage)));
        steps
    }

    fn frames(self, moment: StreamEvent<'_>) -> Vec<Step> {
        let events = match self {
            Self::Completions => completions(moment),
            Self::Messages => messages(moment),
            Self::Responses => responses(moment),
            Self::Gemini => gemini(moment),
            Self::Ollama => ollama(moment),
            Self::Bedrock => return bedrock::frames(moment),
        };
        events
            .into_iter()
            .map(move |event| {
                let frame = match (event.as_str(), event["type"].as_str()) {
                    _ if self == Self::Ollama => format!("{event}\n"),
                    (Some(word), _) => format!("data: {word}\n\n"),
                    (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
                    _ => format!("data: {event}\n\n"),
                };
                Step::Raw(frame.into())
            })
            .collect()
    }
}

fn completions(moment: StreamEvent<'_>) -> Vec<Value> {
    let delta = match moment {
        StreamEvent::Start => json!({"role": "assistant"}),
        StreamEvent::Open(Block { kind: Kind::Tool(name), index, id, .. }) => {
            let function = json!({"name": name, "arguments": ""});
            json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]})
        }
        StreamEvent::Piece(block, piece) => match block.kind {
            Kind::Reasoning => json!({"reasoning_content": piece}),
            Kind::Text => json!({"content": piece}),
            Kind::Tool(_) => {
                json!({"tool_calls": [{"index": block.index, "function": {"arguments": piece}}]})
            }
        },
        StreamEvent::Open(_) | StreamEvent::Close(_) => return Vec::new(),
        StreamEvent::End(end, Usage { input, thinking, answer }) => {
            let reason = ["stop", "tool_calls", "length"][end as usize];
            let usage = json!({
                "prompt_tokens": input, "completion_tokens": thinking + answer,
                "completion_tokens_details": {"reasoning_tokens": thinking},
            });
            let last = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]});
            return vec![last, json!({"choices": [], "usage": usage}), "[DONE]".into()];
        }
    };
    vec![json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]})]
}

fn messages(moment: StreamEvent<'_>) -> Vec<Value> {
    let delta = |block: &Block, delta| json!({"type": "content_block_delta", "index": block.index, "delta": delta});
    match moment {
        StreamEvent::Start => vec![json!({"type": "message_start", "message": {
            "id": "msg_1", "type": "message", "role": "assistant", "model": "fake", "content": [],
            "usage": {"input_tokens": 10, "output_tokens": 1},
        }})],
        StreamEvent::Open(block) => {
            let empty = match &block.kind {
                Kind::Reasoning => json!({"type": "thinking", "thinking": ""}),
                Kind::Text => json!({"type": "text", "text": ""}),
                Kind::Tool(name) => {
                    json!({"type": "tool_use", "id": block.id, "name": name, "input": {}})
                }
            };
            vec![
                json!({"type": "content_block_start", "index": block.index, "content_block": empty}),
            ]
        }
        StreamEvent::Piece(block, piece) => {
            let more = match block.kind {
                Kind::Reasoning => json!({"type": "thinking_delta", "thinking": piece}),
                Kind::Text => json!({"type": "text_delta", "text": piece}),
                Kind::Tool(_) => json!({"type": "input_json_delta", "partial_json": piece}),
            };
            vec![delta(block, more)]
        }
        StreamEvent::Close(block) => {
            let signature = json!({"type": "signature_delta", "signature": SIGNATURE});
            let signature = (block.kind == Kind::Reasoning).then(|| delta(block, signature));
            signature
                .into_iter()
                .chain([json!({"type": "content_block_stop", "index": block.index})])
                .collect()
        }
        StreamEvent::End(end, Usage { input, thinking, answer }) => {
            let reason = ["end_turn", "tool_use", "max_tokens"][end as usize];
            let usage = json!({
                "input_tokens": input, "output_tokens": thinking + answer,
                "output_tokens_details": {"thinking_tokens": thinking},
            });
            let last =
                json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage});
            vec![last, json!({"type": "message_stop"})]
        }
    }
}

fn responses(moment: StreamEvent<'_>) -> Vec<Value> {
    let item = |phase: &str, Block { kind, index, id, content }: &Block| {
        let item = match kind {
            Kind::Reasoning => json!({
                "type": "reasoning", "id": id, "encrypted_content": SIGNATURE,
                "summary": [{"type": "summary_text", "text": content}],
            }),
            Kind::Text => json!({
                "type": "message", "id": id, "role": "assistant", "status": "completed",
                "content": [{"type": "output_text", "text": content, "annotations": []}],
            }),
            Kind::Tool(name) => {
                let mut call = json!({
                    "type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": content,
                });
                if let Some((namespace, name)) = name.split_once('.') {
                    json_patch::merge(&mut call, &json!({"namespace": namespace, "name": name}));
                }
                call
            }
        };
        json!({"type": format!("response.output_item.{phase}"), "output_index": index, "item": item})
    };
    vec![match moment {
        StreamEvent::Start => json!({"type": "response.created", "response": {"id": "resp_1"}}),
        StreamEvent::Open(block) => item("added", block),
        StreamEvent::Piece(block, piece) => {
            let name = match block.kind {
                Kind::Reasoning => "response.reasoning_summary_text.delta",
                Kind::Text => "response.output_text.delta",
                Kind::Tool(_) => "response.function_call_arguments.delta",
            };
            json!({"type": name, "item_id": block.id, "output_index": block.index, "summary_index": 0, "delta": piece})
        }
        StreamEvent::Close(block) => item("done", block),
        StreamEvent::End(end, Usage { input, thinking, answer }) => {
            let status = ["completed", "completed", "incomplete"][end as usize];
            let details = matches!(end, End::Limit).then(|| json!({"reason": "max_output_tokens"}));
            json!({"type": format!("response.{status}"), "response": {
                "id": "resp_1", "status": status, "incomplete_details": details,
                "usage": {
                    "input_tokens": input, "output_tokens": thinking + answer,
                    "output_tokens_details": {"reasoning_tokens": thinking},
                    "total_tokens": input + thinking + answer,
                },
            }})
        }
    }]
}

fn gemini(moment: StreamEvent<'_>) -> Vec<Value> {
    let chunk = |part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
    match moment {
        StreamEvent::Piece(block, piece) => vec![chunk(match &block.kind {
            Kind::Reasoning => json!({"text": piece, "thought": true}),
            Kind::Text => json!({"text": piece}),
            Kind::Tool(name) => {
                let call = json!({"name": name, "args": piece.parse::<Value>().unwrap()});
                json!({"functionCall": call, "thoughtSignature": SIGNATURE})
            }
        })],
        StreamEvent::End(end, Usage { input, thinking, answer }) => {
            let mut last = chunk(json!({"text": ""}));
            last["candidates"][0]["finishReason"] =
                ["STOP", "STOP", "MAX_TOKENS"][end as usize].into();
            last["usageMetadata"] = json!({"promptTokenCount": input, "thoughtsTokenCount": thinking, "candidatesTokenCount": answer});
            vec![last]
        }
        _ => Vec::new(),
    }
}

fn ollama(moment: StreamEvent<'_>) -> Vec<Value> {
    let mut line = json!({"message": {"role": "assistant", "content": ""}, "done": false});
    let more = match moment {
        StreamEvent::Piece(block, piece) => json!({"message": match &block.kind {
            Kind::Reasoning => json!({"thinking": piece}),
            Kind::Text => json!({"content": piece}),
            Kind::Tool(name) => {
                json!({"tool_calls": [{"function": {"name": name, "arguments": piece.parse::<Value>().unwrap()}}]})
            }
        }}),
        StreamEvent::End(end, Usage { input, thinking, answer }) => {
            let reason = ["stop", "stop", "length"][end as usize];
            json!({"done": true, "done_reason": reason, "prompt_eval_count": input, "eval_count": thinking + answer})
        }
        _ => return Vec::new(),
    };
    json_patch::merge(&mut line, &more);
    vec![line]
}
