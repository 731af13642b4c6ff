//! The items of a session's queue and outbox.

use serde::{Deserialize, Serialize};
use thinkd_channel::{Address, Attachment, MessageId, Outbound};

use super::{Errand, Relay};
use crate::settings::{Overrides, Setting};

/// A message that waits for a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Queued {
    /// The id of its request, which names its run.
    pub run: String,
    /// When it came, in milliseconds since 1970.
    pub at: u64,
    /// Who sent it.
    pub asker: Requester,
    /// Whether they are an owner.
    pub owner: bool,
    /// Whether its turn gets every tool.
    pub all_tools: bool,
    /// Where the answer goes, unless only the gateway's clients get it.
    pub chat: Option<Chat>,
    /// The session's overrides when it came, with its inline directives laid over them.
    pub overrides: Overrides,
    /// The settings that its inline directives name.
    pub inline: Vec<Setting>,
    /// What it asks for.
    pub task: Task,
}

impl Queued {
    /// Whether it passes on what a schedule said, which no stop may lose.
    pub fn is_relay(&self) -> bool {
        matches!(self.task, Task::Relay(_))
    }

    /// The overrides of its turn while the session has `current`. What is shown follows the
    /// session from moment to moment; what the model is asked stays as it was.
    pub fn overrides_under(&self, current: &Overrides) -> Overrides {
        let from = |setting| if self.inline.contains(&setting) { &self.overrides } else { current };
        Overrides {
            reasoning: from(Setting::Reasoning).reasoning,
            verbose: from(Setting::Verbose).verbose,
            trace: from(Setting::Trace).trace,
            usage: current.usage,
            ..self.overrides.clone()
        }
    }
}

/// What a queued message asks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Task {
    /// An answer.
    Ask {
        /// The text, without its directives.
        text: String,
        /// The text that it replies to.
        quoted: Option<String>,
        /// Its files, which are fetched when its turn comes.
        attachments: Vec<Attachment>,
    },
    /// Another answer to the last question.
    Retry,
    /// A summary in place of the history.
    Compact,
    /// A [`Report`](super::Report).
    Errand(Errand),
    /// That words are passed on, in their place between turns.
    Relay(Relay),
}

/// Who makes a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requester {
    /// Whose notes and budget it uses: `telegram:123`, a linked identity, or a kind of client.
    pub person: String,
    /// What they call themselves.
    pub name: String,
    /// Whether other people share the session.
    pub shared: bool,
}

/// A chat that a request came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    /// Where replies go.
    pub address: Address,
    /// The rooms around it as the config names them; none for a direct chat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rooms: Vec<String>,
    /// The message that replies answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<MessageId>,
}

impl Chat {
    /// The direct chat at `address`.
    pub fn direct(address: Address) -> Self {
        Self { address, rooms: Vec::new(), message: None }
    }

    /// Whether it is one person and the bot.
    pub fn is_direct(&self) -> bool {
        self.rooms.is_empty()
    }
}

/// A message that waits to be sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutboxEntry {
    /// Where it goes.
    pub to: Address,
    /// What it says.
    pub message: Outbound,
    /// A preview or menu that it takes the place of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<MessageId>,
}
