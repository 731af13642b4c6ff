//! Moves everything in a store to or from JSON Lines, whatever the backend.
//!
//! Memory use is bounded by the largest session, which is read and written whole.

mod export;
mod import;
mod line;

use std::io;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub use self::export::Export;
pub use self::import::{Import, Imported};
use super::{Store, StoreError};

/// The maximum size of a page of an [`Export`].
pub const PAGE_BYTES: usize = 128 << 10;

/// Writes all that `store` holds.
pub async fn export(
    store: &dyn Store,
    mut writer: impl AsyncWrite + Unpin,
) -> Result<Counts, TransferError> {
    let mut export = Export::default();
    while let Some(page) = export.page(store).await? {
        writer.write_all(page.as_bytes()).await?;
    }
    writer.flush().await?;
    Ok(export.counts())
}

/// Adds what an export holds to `store`, and overwrites nothing.
///
/// After an error the store contains some of the sessions, each of them complete, and it is safe to
/// import again.
pub async fn import(
    store: &dyn Store,
    mut reader: impl AsyncRead + Unpin,
) -> Result<Imported, TransferError> {
    let mut import = Import::default();
    let mut page = Vec::with_capacity(PAGE_BYTES);
    while reader.read_buf(&mut page).await? > 0 {
        import.page(store, &page).await?;
        page.clear();
    }
    import.finish(store).await
}

/// How many entries were exported or imported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Sessions, each with its lists.
    pub sessions: u64,
    pub values: u64,
    /// Remembered request ids.
    pub seen: u64,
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
    /// The reader or the writer failed.
    #[error("the export cannot be read or written: {0}")]
    Io(#[from] io::Error),
}
