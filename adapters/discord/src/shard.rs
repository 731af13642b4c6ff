//! The division of servers among gateway connections.

use std::num::NonZeroU64;

/// The most shards that one daemon runs, enough for over half a million servers.
pub(crate) const MAX_SHARDS: u64 = 256;

/// One of the connections among which Discord divides a bot's servers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub(crate) index: u64,
    pub(crate) count: u64,
}

impl Shard {
    /// Direct messages go to the first shard.
    pub(crate) fn serves(self, guild: Option<NonZeroU64>) -> bool {
        guild.map_or(0, |guild| (guild.get() >> 22) % self.count) == self.index
    }
}
