//! The slash commands that wait for their reply. Both the sending and the receiving side use them.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;
use thinkd_channel::{MessageId, Outbound};

use crate::{event, response::Interaction};

#[derive(Default)]
pub(crate) struct PendingCommands(Mutex<HashMap<MessageId, Arc<Interaction>>>);

impl PendingCommands {
    pub(crate) fn insert(&self, command: Arc<Interaction>) {
        self.0.lock().insert(event::slash_id(command.id), command);
    }

    pub(crate) fn remove(&self, command: &Interaction) {
        self.0.lock().remove(&event::slash_id(command.id));
    }

    /// The pending command that `message` replies to.
    pub(crate) fn answered_by(&self, message: &Outbound) -> Option<Arc<Interaction>> {
        self.0.lock().get(message.answers.as_ref()?).cloned()
    }

    /// Ends the wait of the command that the bot's own `message` replies to. Another replica sends
    /// its reply as an ordinary message, which this one recognizes by the nonce.
    pub(crate) fn on_own_message(&self, message: &Value) {
        let prefix = message["nonce"].as_str().and_then(|nonce| Some(nonce.split_once('-')?.0));
        let Some(prefix) = prefix.filter(|prefix| !prefix.is_empty()) else { return };
        for (id, command) in &*self.0.lock() {
            if event::slash_nonce_prefix(id) == Some(prefix) {
                command.mark_replied();
            }
        }
    }
}
