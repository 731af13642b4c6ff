//! Runs a session's queued turns, one at a time.
//!
//! `worker` takes the first turn from the queue. `runner` asks the agent, which reports back through
//! `host`, and returns a [`TurnOutcome`]. `finish` commits that outcome and ends the turn.

mod approval;
mod attachment;
mod background;
mod cleanup;
mod context;
mod document;
mod finish;
mod host;
mod join;
mod level;
mod media;
mod meter;
mod output;
mod question;
mod restart;
mod retry;
mod runner;
mod save;
mod send_file;
mod shown;
mod slots;
mod trace;
mod trust;
mod undo;
mod voice;
mod worker;

pub(super) use meter::over_budget;
pub use slots::TurnSlots;
pub(super) use worker::{TurnServices, start_worker};

use thinkd_channel::Reaction;

use crate::{agent::Answer, text::Text};

/// How a turn ended.
enum TurnOutcome {
    Answered(Answer),
    /// The turn did its work without a model's answer, as `/compact` does, and replies with this.
    Completed(Text),
    /// There is no answer, for this reason. A group is not told the same kind of reason again and
    /// again. Without a kind, the reason lies in the message itself, and is always told.
    Failed(Text, Option<Reaction>),
    Stopped,
}
