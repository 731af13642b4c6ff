//! A file that a person or the bot has sent. It is shown to people, and is no part of a request.

use serde::{Deserialize, Serialize};
use thinkd_channel::Attachment;

use super::AttachmentId;

/// The most files of one message that are read.
pub const MAX_FILES: usize = 10;
/// The largest file that is accepted, which is the most that Telegram lets a bot download.
pub const MAX_FILE_BYTES: u64 = 20 << 20;
/// Starts the handle of an [`Attachment`] whose bytes the session already has.
const HANDLE_PREFIX: &str = "thinkd-attachment:";

/// A file whose bytes are an attachment of the session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredFile {
    pub name: String,
    pub mime: String,
    pub id: AttachmentId,
    pub size: u64,
    /// What was heard in a recording.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// Plain text that the bot sent with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
}

impl StoredFile {
    /// Without `mime`, the name's extension decides the media type.
    pub fn new(name: &str, mime: Option<&str>, content: &[u8]) -> Self {
        let mime = mime.or_else(|| mime_guess::from_path(name).first_raw());
        Self {
            name: name.into(),
            mime: mime.unwrap_or("application/octet-stream").into(),
            id: AttachmentId::of(content),
            size: content.len() as u64,
            transcript: None,
            caption: None,
        }
    }

    /// The form in which a queued message holds a client's file.
    pub fn into_attachment(self) -> Attachment {
        let handle = Some(format!("{HANDLE_PREFIX}{}", self.id));
        Attachment { name: self.name, mime: Some(self.mime), size: Some(self.size), handle }
    }

    /// Returns `None` for a file that is still on its platform.
    pub fn from_attachment(file: &Attachment) -> Option<Self> {
        let id = file.handle.as_deref()?.strip_prefix(HANDLE_PREFIX)?.parse().ok()?;
        let (name, mime) = (file.name.clone(), file.mime.clone()?);
        Some(Self { name, mime, id, size: file.size?, transcript: None, caption: None })
    }
}
