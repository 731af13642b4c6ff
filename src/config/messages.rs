//! The `messages` section.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::keyword::keyword_enum;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MessagesConfig {
    /// Messages that arrive during a reply.
    pub queue: QueueConfig,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QueueConfig {
    /// Whether a person's further message joins their question (`steer`, the default), or gets an
    /// answer of its own (`followup`).
    pub mode: Option<QueueMode>,
}

keyword_enum! {
    /// What happens to a message that arrives during a reply.
    pub enum QueueMode {
        Steer = "steer",
        Followup = "followup",
    }
}

impl MessagesConfig {
    pub fn joins_messages(&self) -> bool {
        self.queue.mode != Some(QueueMode::Followup)
    }
}
