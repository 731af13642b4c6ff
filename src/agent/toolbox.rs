//! The tools of one turn, and how a reply's calls are run.

use std::sync::Arc;

use futures_util::{
    FutureExt,
    future::{join_all, try_join_all},
};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::{Abandoned, Label, Scope, Tool, ToolError, ToolUse, TurnEvent, text};
use crate::{
    conversation::{ContentPart, Media, ToolCall, ToolResult},
    provider::ToolSpec,
};

/// The most bytes of one output that reach the model.
pub(super) const OUTPUT_LIMIT: usize = 32_000;
/// How many calls of one reply run at the same time.
const MAX_CONCURRENT: usize = 8;
/// The most calls of one reply that run. Further calls get an error.
const CALL_LIMIT: usize = 32;

/// The tools that the requester may use.
pub(super) struct Toolbox {
    tools: Vec<Arc<dyn Tool>>,
}

impl Toolbox {
    /// Asks every plugin for its tools. Of two with one name, the first is kept.
    pub(super) async fn gather(scope: &Scope<'_>) -> Self {
        let agent = scope.context.agent;
        let offers = join_all(agent.plugins.iter().map(|plugin| plugin.tools(scope))).await;
        let policy = scope.context.policy;
        let mut toolbox = Self { tools: Vec::new() };
        for tool in offers.into_iter().flatten() {
            let spec = tool.spec();
            if policy.allows(scope.turn.privilege, &spec.name) && toolbox.find(&spec.name).is_none()
            {
                toolbox.tools.push(tool);
            }
        }
        toolbox
    }

    pub(super) fn specs(&self) -> Vec<&ToolSpec> {
        self.tools.iter().map(|tool| tool.spec()).collect()
    }

    /// The tool called `name`.
    pub(super) fn find(&self, name: &str) -> Option<&Arc<dyn Tool>> {
        self.tools.iter().find(|tool| tool.spec().name == name)
    }

    /// Runs `calls` concurrently and returns one result for each, in the same order.
    pub(super) async fn run_all(
        &self,
        calls: &[ToolCall],
        scope: &Scope<'_>,
    ) -> Result<Vec<ToolResult>, Abandoned> {
        let (calls, excess) = calls.split_at(calls.len().min(CALL_LIMIT));
        let shares = |call: &ToolCall| !self.find(&call.name).is_some_and(|tool| tool.runs_alone());
        let groups: Vec<_> = calls.chunk_by(|a, b| shares(a) && shares(b)).collect();
        let permits = &Semaphore::new(MAX_CONCURRENT);
        let mut results = Vec::new();
        for group in groups {
            let runs = group.iter().map(|call| {
                async move {
                    let _permit = permits.acquire().await;
                    self.run(call, scope).await
                }
                .boxed()
            });
            results.extend(try_join_all(runs).await?);
        }
        let refusal = || format!("Not run: one reply may make at most {CALL_LIMIT} calls.");
        results.extend(excess.iter().map(|call| ToolResult::new(call, refusal(), true)));
        Ok(results)
    }

    /// Runs one call, and reports its start and its end.
    pub(super) async fn run(
        &self,
        call: &ToolCall,
        scope: &Scope<'_>,
    ) -> Result<ToolResult, Abandoned> {
        let tool = self.find(&call.name);
        let arguments = parse(&call.arguments);
        let label = match tool {
            Some(tool) => tool.label(arguments.as_ref().unwrap_or(&Value::Null)),
            None => Label::new("🧩", crate::text::title_unknown(), &call.name),
        };
        let used = label.into_use(&call.id);
        scope.context.host.on_event(TurnEvent::ToolStarted(used.clone())).await?;
        let outcome = match (tool, arguments) {
            (Some(tool), Ok(arguments)) => tool.run_with_images(&arguments, scope).await,
            (Some(_), Err(error)) => Err(error),
            (None, _) => {
                Err(ToolError::new(crate::text::no_such_tool(), "Use only the tools on offer."))
            }
        };
        let (outcome, images) = match store_images(outcome, scope).await {
            Ok((output, images)) => (Ok(output), images),
            Err(error) => (Err(error), Vec::new()),
        };
        let (output, failure) = match outcome {
            Ok(output) if output.is_empty() => ("(no output)".into(), None),
            Ok(output) => (output, None),
            Err(ToolError::Failed { brief, detail }) => (detail, Some(brief)),
            Err(ToolError::Abandoned(abandoned)) => return Err(abandoned),
        };
        let output = text::cut(output, OUTPUT_LIMIT);
        let mut result = match &failure {
            Some(brief) => {
                ToolResult::new(call, format!("Error: {brief}\n{output}").trim_end().into(), true)
            }
            None => ToolResult::new(call, output.clone(), false),
        };
        result.parts.extend(images.into_iter().map(ContentPart::Image));
        scope.context.host.on_event(TurnEvent::ToolEnded { tool: used, output, failure }).await?;
        Ok(result)
    }
}

async fn store_images(
    outcome: Result<(String, Vec<Media>), ToolError>,
    scope: &Scope<'_>,
) -> Result<(String, Vec<Media>), ToolError> {
    let (mut output, mut stored) = outcome?;
    let contents: Vec<_> = stored.iter().filter_map(Media::bytes).cloned().collect();
    for content in contents {
        // The tool has run, so this must not look like its failure.
        if scope.context.host.store_attachment(content).await.is_err() {
            output.push_str("\n[The images could not be stored, and are not shown.]");
            stored.clear();
            break;
        }
    }
    Ok((output, stored))
}

impl Label {
    /// The label of the call `id`, cut to fit one line of a chat.
    pub(super) fn into_use(self, id: &str) -> ToolUse {
        ToolUse {
            id: id.into(),
            emoji: self.emoji,
            title: self.title.single_line(80),
            explanation: self.explanation.single_line(160),
            raw: self.raw.map(|raw| text::one_line(&raw, 400)),
        }
    }
}

fn parse(arguments: &str) -> Result<Value, ToolError> {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str(arguments).map(Value::Object).map_err(|error| {
        ToolError::bad_arguments(format!("They must be one JSON object: {error}."))
    })
}
