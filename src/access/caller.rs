//! Who a turn runs for.

use std::{fmt, sync::Arc};

use crate::{
    config::Config,
    session::{Recipient, Requester},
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
