//! Reads and changes sessions. Nothing here starts a task.

mod claim;
mod delete;
mod handle;
mod log;
mod reader;
mod retry;
mod update;

pub(super) use claim::TurnClaim;
pub(super) use handle::{ActiveSessions, SessionHandle, WorkerKind};
pub(super) use log::ReplacedTurn;
pub use reader::{SessionReader, SessionView, SessionViews, Transcript};
pub(super) use retry::StoreRetry;
pub(super) use update::SessionUpdate;
