//! Nested turns, which `subagent` and `llm-task` start.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    agent::{
        Abandoned, ApprovalDecision, ApprovalRequest, CallMeter, Privilege, Rejections, ToolError,
        Turn, TurnError, TurnEvent, TurnHost,
    },
    catalog::{Model, Offer, Reach, ReasoningTags, Rejected},
    conversation::{Entry, History, Question, StoredFile},
    level::Level,
    provider::StreamDelta,
    text::{self, Text},
    usage::{CallStart, Purpose, RunningCall},
};

/// The model and the level that a call asks for.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ModelSelection {
    /// provider/model; yours by default
    model: Option<String>,
    /// A level such as off, low or high; yours by default
    thinking: Option<String>,
}

/// The schema of a tool that takes the arguments `A` and a model choice. The two are read
/// separately, because an error inside a flattened struct does not name its argument.
#[derive(JsonSchema)]
pub(super) struct WithModelChoice<A> {
    #[serde(flatten)]
    _arguments: A,
    #[serde(flatten)]
    _choice: ModelSelection,
}

impl ModelSelection {
    /// A turn that asks `question` with no history, and with the rights and ceiling of `parent`.
    pub(super) fn turn(&self, parent: &Turn, question: Question) -> Result<Turn, ToolError> {
        let (model, fallbacks) = match nonblank(&self.model) {
            Some(name) => (model(parent, name)?, Vec::new()),
            None => (parent.model.clone(), parent.fallbacks.clone()),
        };
        let level = match nonblank(&self.thinking) {
            Some(word) => level(&model, parent.ceiling, word)?,
            None => model.profile.remap_within(parent.level, parent.ceiling).level,
        };
        Ok(Turn {
            persona: parent.persona.clone(),
            conversation: parent.conversation.clone(),
            person: parent.person.clone(),
            identity: parent.identity.clone(),
            caller: parent.caller.clone(),
            models: parent.models.clone(),
            model,
            fallbacks,
            level,
            context_tokens: 0,
            unpaired_tag_model: parent.unpaired_tag_model.clone(),
            rejections: Rejections::default(),
            history: History::default(),
            steps: vec![Entry::Question(question)],
            ..*parent
        })
    }
}

/// Models often fill an argument that they do not want with an empty text.
fn nonblank(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn model(parent: &Turn, name: &str) -> Result<Arc<Model>, ToolError> {
    let reach = if parent.privilege == Privilege::Owner { Reach::Any } else { Reach::Offered };
    let allowed =
        |model: &Arc<Model>| model.id == parent.model.id || model.profile.fits(parent.ceiling);
    parent.models.find(name, reach).ok().filter(allowed).ok_or_else(|| {
        let offered = parent.models.offered().iter().filter(|model| allowed(model));
        let names: Vec<_> = offered.map(|model| model.id.to_string()).collect();
        ToolError::new(text::no_such_model(), format!("Use one of: {}.", names.join(", ")))
    })
}

fn level(model: &Model, ceiling: Option<Level>, word: &str) -> Result<Level, ToolError> {
    let offers = || model.profile.offers_within(ceiling);
    let within = |offer: &&Offer| offers().any(|allowed| allowed.level == offer.level);
    let labelled = offers().find(|offer| offer.label().eq_ignore_ascii_case(word));
    let offer = labelled.or_else(|| model.profile.accept(Level::parse(word)?).filter(within));
    offer.map(|offer| offer.level).ok_or_else(|| {
        let labels: Vec<_> = offers().map(Offer::label).collect();
        let options = format!("For {}, use one of: {}.", model.id, labels.join(", "));
        ToolError::new(text::level_not_available(), options)
    })
}

impl From<TurnError> for ToolError {
    fn from(error: TurnError) -> Self {
        match error {
            TurnError::Model(cause)
            | TurnError::TokenLimit(cause)
            | TurnError::OverBudget(cause) => Self::new(text::model_did_not_answer(), cause),
            TurnError::Abandoned(abandoned) => abandoned.into(),
        }
    }
}

/// The host of a nested turn. Model calls, tool reports, trace lines and approvals go to the parent's.
///
/// No step is stored: the parent has saved the call that started this turn, and after a restart
/// that call counts as interrupted, so none of this turn's tools runs again.
pub(super) struct NestedHost<'a> {
    pub(super) parent: &'a dyn TurnHost,
    /// Distinguishes this sub-agent's tool events from those of its siblings.
    pub(super) number: usize,
}

#[async_trait]
impl CallMeter for NestedHost<'_> {
    async fn start_call(&self, start: CallStart) -> Result<RunningCall, TurnError> {
        let purpose =
            if start.purpose == Purpose::Search { Purpose::Search } else { Purpose::Subagent };
        self.parent.start_call(CallStart { purpose, ..start }).await
    }
}

#[async_trait]
impl TurnHost for NestedHost<'_> {
    fn begin_call(&self) {}

    fn expect_reasoning_tags(&self, _: ReasoningTags) {}

    fn on_delta(&self, _: StreamDelta<'_>) {}

    async fn save_calls(&self) -> Result<(), Abandoned> {
        self.parent.save_calls().await
    }

    fn trace(&self, line: Text) {
        self.parent.trace(line);
    }

    async fn on_event(&self, mut event: TurnEvent) -> Result<(), Abandoned> {
        let (TurnEvent::ToolStarted(tool) | TurnEvent::ToolEnded { tool, .. }) = &mut event else {
            return Ok(());
        };
        tool.id = format!("{}/{}", self.number, tool.id);
        tool.title = text::title_in_subagent(&tool.title, self.number as u64);
        self.parent.on_event(event).await
    }

    async fn save(&self, _: &[Entry]) -> Result<(), Abandoned> {
        self.save_calls().await
    }

    async fn save_summary(&self, _: &str, _: usize) -> Result<(), Abandoned> {
        Ok(())
    }

    async fn drop_raw_blocks(&self) -> Result<(), Abandoned> {
        Ok(())
    }

    async fn withhold(&self, _: &[u32]) -> Result<(), Abandoned> {
        Ok(())
    }

    async fn remember_rejected(&self, model: &Model, rejected: Rejected) {
        self.parent.remember_rejected(model, rejected).await
    }

    fn max_file_bytes(&self) -> Result<u64, ToolError> {
        self.parent.max_file_bytes()
    }

    async fn send_file(&self, file: StoredFile, content: Bytes) -> Result<(), ToolError> {
        self.parent.send_file(file, content).await
    }

    async fn store_attachment(&self, _: Bytes) -> Result<(), ToolError> {
        Ok(())
    }

    async fn request_approval(
        &self,
        request: ApprovalRequest<'_>,
    ) -> Result<ApprovalDecision, Abandoned> {
        self.parent.request_approval(request).await
    }
}
