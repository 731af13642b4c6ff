//! The input and the outcome of a turn.

use std::{path::PathBuf, sync::Arc};

use tokio::time::Instant;

use super::{Abandoned, Rejections};
use crate::{
    access::Caller,
    catalog::{Model, Models, ReasoningTags},
    conversation::{Entry, History},
    level::Level,
    settings::Fast,
    tags,
    text::Text,
};

/// Everything that one turn needs.
#[derive(Clone, Debug)]
pub struct Turn {
    /// The agent that answers.
    pub persona: Persona,
    /// The session's key, as an opaque name for the conversation.
    pub conversation: String,
    /// Who asks, as `telegram:123` or a linked identity.
    pub person: String,
    /// Whose notes and time zone they use. For an admin client, that is the first owner.
    pub identity: String,
    /// The same person, for a tool that stores work on their behalf.
    pub caller: Arc<Caller>,
    /// Whether their notes may be used: only they read the answer, and no other guest has written here.
    pub private: bool,
    /// Which tools they get.
    pub privilege: Privilege,
    /// Every usable model, for tools that name one.
    pub models: Arc<Models>,
    /// The model to ask.
    pub model: Arc<Model>,
    /// The models to ask next, if it fails. Each has a level within `ceiling`.
    pub fallbacks: Vec<Arc<Model>>,
    /// A level that the model offers.
    pub level: Level,
    /// The highest level that this person may use, on any model.
    pub ceiling: Option<Level>,
    /// Fast mode, if it was ever set.
    pub fast: Option<Fast>,
    /// When the turn began.
    pub began: Instant,
    /// The size of the context in tokens after the turn before, or 0 if it is not known.
    pub context_tokens: u64,
    /// The model that has closed a reasoning tag in this conversation without opening it.
    pub unpaired_tag_model: Option<String>,
    /// Whether the turn before this one failed.
    pub follows_failure: bool,
    /// Starts empty.
    pub rejections: Rejections,
    /// The size of the context at which it is summarised, however large the model's window is.
    pub max_context_tokens: u64,
    /// The earlier turns.
    pub history: History,
    /// This turn so far: the question alone or, after a restart, also the steps that were saved,
    /// ending with tool results.
    pub steps: Vec<Entry>,
}

impl Turn {
    /// Whether an owner asks, and nobody else reads the answer.
    pub(super) fn is_owners_own(&self) -> bool {
        self.private
            && self.privilege == Privilege::Owner
            && self.caller.chat().is_none_or(|chat| chat.is_direct())
    }

    /// How the model uses reasoning tags at this level, by the catalog and by its earlier replies.
    pub(super) fn reasoning_tags(&self) -> ReasoningTags {
        let was_seen =
            self.unpaired_tag_model.as_ref().is_some_and(|id| *id == self.model.id.to_string());
        let tags = if was_seen { ReasoningTags::Always } else { self.model.reasoning_tags };
        tags::at_level(tags, self.model.profile.remap(self.level))
    }
}

/// An agent's identity.
#[derive(Clone, Debug)]
pub struct Persona {
    /// The agent's id in the config.
    pub id: String,
    /// The folder of its standing instructions and of the files that its tools reach. It may not
    /// exist yet.
    pub workspace: PathBuf,
}

/// Which tools the requester is trusted with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privilege {
    /// Every tool. An owner's direct chat, a heartbeat and an admin client have it, unless the turn
    /// reads a guest's text.
    Owner,
    /// Anyone else: `memory`, `subagent`, the web tools and what `tools.allow` grants.
    Guest,
}

/// The outcome of a turn that succeeded.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The model that really answered.
    pub model: Arc<Model>,
    /// The level that it really ran at.
    pub level: Level,
    /// The level that it was asked for, if it rejected that one.
    pub rejected_level: Option<Level>,
    /// Why the first model did not answer, if a fallback did.
    pub fell_back: Option<Text>,
    /// Whether the token limit cut the answer short.
    pub cut: bool,
    /// Whether the model closed a reasoning tag that it had not opened.
    pub unpaired_closing_tag: bool,
    /// The size of the context in tokens, with the answer.
    pub context_tokens: u64,
}

/// Why a turn failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TurnError {
    /// No model answered. The text is one plain sentence that names the cause.
    #[error("{0}")]
    Model(Text),
    /// The thinking used up the token limit before there was an answer, and a lower level exists.
    #[error("{0}")]
    TokenLimit(Text),
    /// A budget is used up. The text says which one, and when it resets.
    #[error("{0}")]
    OverBudget(Text),
    /// The host abandoned the turn.
    #[error(transparent)]
    Abandoned(#[from] Abandoned),
}
