//! The lines of an export.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Counts;
use crate::{conversation::AttachmentId, store::List};

/// The version of this format. Format 1 has no `begin` or `attachment` lines, and has images inside
/// its log entries.
pub(super) const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(super) enum ExportLine {
    /// The first line, with the format.
    ThinkdExport(u32),
    Value {
        key: String,
        content: EncodedBytes,
    },
    Seen(String),
    /// Comes before the `session` line of a session that is large or has attachments. The start of
    /// its log and its attachments follow. They are void if another `begin` line or the line of
    /// another session comes next.
    Begin(String),
    Attachment {
        id: AttachmentId,
        base64: String,
    },
    /// Exactly `items` lines of items follow.
    Session {
        key: String,
        updated_at: Option<u64>,
        holder: Option<String>,
        items: usize,
        content: EncodedBytes,
    },
    Item {
        list: List,
        index: u64,
        content: EncodedBytes,
    },
    /// The last line. A truncated export is recognized by its absence.
    End(Counts),
}

/// Bytes in the most readable encoding that preserves them exactly.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum EncodedBytes {
    Json(Box<RawValue>),
    Text(String),
    Base64(String),
}

impl From<Vec<u8>> for EncodedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        let text = match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) => return Self::Base64(BASE64_STANDARD.encode(error.as_bytes())),
        };
        match serde_json::from_str::<Box<RawValue>>(&text) {
            Ok(json) if json.get() == text && !text.contains(['\n', '\r']) => Self::Json(json),
            _ => Self::Text(text),
        }
    }
}

impl EncodedBytes {
    pub(super) fn into_bytes(self) -> Result<Vec<u8>, &'static str> {
        match self {
            Self::Json(json) => Ok(json.get().into()),
            Self::Text(text) => Ok(text.into_bytes()),
            Self::Base64(text) => BASE64_STANDARD.decode(text).map_err(|_| "its base64 is bad"),
        }
    }
}
