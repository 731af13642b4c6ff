//! The `messages` section.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::{
    keyword::{self, keyword_enum},
    text::Language,
};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MessagesConfig {
    /// Messages that arrive during a reply.
    pub queue: QueueConfig,
    /// The language of the bot's own messages, such as `de` or `zh-CN`, for people who have not used
    /// `/language` and whose app has no language that the bot knows.
    #[serde(deserialize_with = "known_language")]
    #[schemars(with = "String")]
    pub language: Language,
}

fn known_language<'de, D: Deserializer<'de>>(from: D) -> Result<Language, D::Error> {
    let tags: Vec<_> = Language::all().map(Language::tag).collect();
    keyword::deserialize(from, Language::find, &tags)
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
