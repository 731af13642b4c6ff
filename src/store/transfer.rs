//! Moves everything in a store to or from JSON Lines, whatever the backend.
//!
//! Memory use is bounded by the largest single record or attachment.

mod export;
mod import;
mod line;
mod output;
mod parser;
mod records;
mod session_export;
mod session_import;

use serde::{Deserialize, Serialize};

pub use self::export::Export;
pub use self::import::{Import, Imported};
use self::line::ExportLine;
pub use self::records::{RecordCheck, RecordKind};
use super::StoreError;

/// The maximum size of a page of an [`Export`].
pub const PAGE_BYTES: usize = 128 << 10;

/// How many entries were exported or imported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Sessions, each with its lists.
    pub sessions: u64,
    pub values: u64,
    /// Remembered request ids.
    pub seen: u64,
}

impl Counts {
    fn add(&mut self, line: &ExportLine) {
        match line {
            ExportLine::Session { .. } => self.sessions += 1,
            ExportLine::Value { .. } => self.values += 1,
            ExportLine::Seen(_) => self.seen += 1,
            _ => {}
        }
    }
}

/// Why a transfer stopped.
#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    /// A line of the export is not valid.
    #[error("line {line} of the export: {reason}")]
    Line {
        /// Counted from 1.
        line: u64,
        /// What is wrong, without any of the line's content.
        reason: String,
    },
    #[error(transparent)]
    Store(#[from] StoreError),
}
