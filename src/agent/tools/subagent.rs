//! `subagent`: a nested loop on one task.

use std::sync::atomic::Ordering;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    label_argument,
    nested::{ModelSelection, NestedHost, WithModelChoice},
};
use crate::{
    agent::{
        Label, Scope, Tool, ToolError, plugin::LoopContext, read_arguments, tool_loop, tool_spec,
    },
    config::tools::ToolsConfig,
    conversation::{Entry, Question},
    provider::ToolSpec,
    text,
};

pub(super) const NAME: &str = "subagent";

const ROLE: &str = "You are a sub-agent. Do the task below by yourself and reply with the result, \
which goes to the agent that sent you and not to a person.";

pub(super) struct Subagent {
    spec: ToolSpec,
    max_per_turn: usize,
}

#[derive(Deserialize, JsonSchema)]
struct SubagentArguments {
    task: String,
}

impl Subagent {
    pub(super) fn new(config: &ToolsConfig) -> Self {
        let about = "Hand a large, self-contained task to a sub-agent and get its result. It has \
            your tools but sees nothing of this chat. Calls in one reply run in parallel.";
        let spec = tool_spec::<WithModelChoice<SubagentArguments>>(NAME, about);
        Self { spec, max_per_turn: config.subagents.max_per_turn }
    }
}

#[async_trait]
impl Tool for Subagent {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("🤖", text::title_subagent(), label_argument(arguments, "task"))
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let SubagentArguments { task } = read_arguments(arguments)?;
        let question = Question { context: vec![ROLE.into()], text: task, ..Question::default() };
        let mut turn = read_arguments::<ModelSelection>(arguments)?.turn(scope.turn, question)?;
        let number = scope.context.subagents.fetch_add(1, Ordering::Relaxed) + 1;
        if number > self.max_per_turn {
            let rule = format!("One turn may start {}. Do the rest yourself.", self.max_per_turn);
            return Err(ToolError::new(text::too_many_subagents(), rule));
        }
        let host = NestedHost { parent: scope.context.host, number };
        let context = LoopContext {
            host: &host,
            depth: scope.context.depth + 1,
            parent: Some(scope),
            ..scope.context
        };
        let answer = tool_loop::run(context, &mut turn).await?;
        let Some(Entry::Reply(reply)) = turn.steps.pop() else { return Ok(String::new()) };
        Ok(reply.text + if answer.cut { "\n[Cut by the token limit.]" } else { "" })
    }
}
