//! The interactions whose tokens are still valid. The receiving side adds them, and the sending side
//! writes through them, which needs no permission in the channel.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use serenity::model::{
    channel::{Message, Nonce},
    id::ChannelId,
};
use thinkd_channel::MessageId;

use crate::{event, responder::Responder};

/// Past this many, the oldest is dropped, and its messages are written through the channel.
const MAX_OPEN: usize = 4096;

/// Ordered from the oldest to the newest.
#[derive(Default)]
pub(crate) struct OpenInteractions(Mutex<VecDeque<Arc<Responder>>>);

impl OpenInteractions {
    /// Returns `false` if the interaction is already open, because Discord has delivered it twice.
    pub(crate) fn insert(&self, responder: Arc<Responder>) -> bool {
        let mut open = self.0.lock();
        while open.len() >= MAX_OPEN || open.front().is_some_and(|oldest| oldest.is_expired()) {
            open.pop_front();
        }
        let is_new = open.iter().all(|other| other.id != responder.id);
        open.extend(is_new.then_some(responder));
        is_new
    }

    /// The slash command that has the message id `id`.
    pub(crate) fn command(&self, id: Option<&MessageId>) -> Option<Arc<Responder>> {
        let id = event::slash_interaction(id?)?;
        self.matching(|responder| responder.id == id).pop()
    }

    /// Returns the newest first.
    pub(crate) fn in_channel(&self, channel: ChannelId) -> Vec<Arc<Responder>> {
        self.matching(|responder| responder.channel == channel)
    }

    /// Ends the wait of the command that the bot's own `message` replies to. Another replica sends
    /// its reply as an ordinary message, which this one recognizes by the nonce.
    pub(crate) fn on_own_message(&self, message: &Message) {
        let Some(Nonce::String(nonce)) = &message.nonce else { return };
        let Some((prefix, _)) = nonce.split_once('-') else { return };
        for responder in self.in_channel(message.channel_id) {
            if event::slash_nonce_prefix(&event::slash_id(responder.id)) == Some(prefix) {
                responder.mark_replied();
            }
        }
    }

    fn matching(&self, is_wanted: impl Fn(&Responder) -> bool) -> Vec<Arc<Responder>> {
        let open = self.0.lock();
        let wanted = open.iter().rev().filter(|open| is_wanted(open) && !open.is_expired());
        wanted.cloned().collect()
    }
}
