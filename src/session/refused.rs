//! The latest messages that were refused. An edit of one counts as a new message.

use serde::{Deserialize, Serialize};

use super::Chat;

const MAX_REFUSED: usize = 20;

/// The checksums of each message's name and of its text, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RefusedMessages(Vec<(u32, u32)>);

impl RefusedMessages {
    /// Notes whether the message of `chat`, which says `text`, was refused.
    pub fn record(&mut self, chat: &Chat, text: &str, is_refused: bool) {
        let Some((name, text)) = checksums(chat, text) else { return };
        self.0.retain(|(known, _)| *known != name);
        self.0.extend(is_refused.then_some((name, text)));
        self.0.drain(..self.0.len().saturating_sub(MAX_REFUSED));
    }

    /// Whether the message of `chat` was refused when it said something other than `text`.
    pub fn is_corrected(&self, chat: &Chat, text: &str) -> bool {
        checksums(chat, text)
            .is_some_and(|(name, text)| self.0.iter().any(|old| old.0 == name && old.1 != text))
    }
}

fn checksums(chat: &Chat, text: &str) -> Option<(u32, u32)> {
    Some((crc32fast::hash(chat.message_name()?.as_bytes()), crc32fast::hash(text.as_bytes())))
}
