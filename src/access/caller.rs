//! Who a turn runs for.

use std::{fmt, sync::Arc};

use super::Rooms;
use crate::{
    config::{Config, RoomConfig},
    session::{Chat, Recipient, Requester},
};

/// What a tool needs in order to act for a turn's requester later, as the cron tool does.
#[derive(Clone)]
pub struct Caller {
    /// The config that the turn runs under.
    pub config: Arc<Config>,
    pub requester: Requester,
    /// Whether the requester is an owner or an admin client.
    pub owner: bool,
    pub all_tools: bool,
    /// Where the turn's answer goes.
    pub recipient: Option<Recipient>,
    /// Whether a heartbeat or a job started the turn.
    pub scheduled: bool,
}

/// Leaves out the config, which holds secrets.
impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller").field("requester", &self.requester).finish_non_exhaustive()
    }
}

impl Caller {
    /// The chat that reads the answer, if it is on a platform.
    pub fn chat(&self) -> Option<&Chat> {
        self.recipient.as_ref()?.chat.as_ref()
    }

    /// The config's tables for the chat that the answer goes to, outermost first.
    pub fn rooms(&self) -> Vec<&RoomConfig> {
        let rooms = self.chat().and_then(|chat| {
            Some(Rooms::new(&self.config.bot(&chat.address.account)?.config, &chat.rooms))
        });
        rooms.map(|rooms| rooms.tables).unwrap_or_default()
    }
}
