//! Media in a conversation. An entry holds a reference, and the store holds the bytes.

use std::{fmt, str::FromStr};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use bytes::Bytes;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

/// The SHA-256 of an attachment's content. It is written in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AttachmentId([u8; 32]);

impl AttachmentId {
    pub fn of(content: &[u8]) -> Self {
        let mut id = [0; 32];
        id.copy_from_slice(digest(&SHA256, content).as_ref());
        Self(id)
    }
}

impl fmt::Display for AttachmentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for AttachmentId {
    type Err = hex::FromHexError;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(digits).map(Self)
    }
}

impl TryFrom<String> for AttachmentId {
    type Error = hex::FromHexError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        digits.parse()
    }
}

impl From<AttachmentId> for String {
    fn from(id: AttachmentId) -> Self {
        id.to_string()
    }
}

/// A part that is not text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Media {
    pub mime: String,
    pub id: AttachmentId,
    /// The length of the content in bytes.
    pub size: u64,
    #[serde(skip)]
    pub content: MediaContent,
}

/// Whether a model can be sent the bytes of a [`Media`].
#[derive(Clone, Default, PartialEq, Eq)]
pub enum MediaContent {
    /// They have not been read from the store.
    #[default]
    Stored,
    /// They no longer fit in a request, or the store has lost them.
    Omitted,
    Loaded(Bytes),
}

impl fmt::Debug for MediaContent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stored => "Stored",
            Self::Omitted => "Omitted",
            Self::Loaded(_) => "Loaded",
        })
    }
}

impl Media {
    /// Media with their content. That must be put in the store before an entry with them is.
    pub fn new(mime: impl Into<String>, content: Bytes) -> Self {
        let (id, size) = (AttachmentId::of(&content), content.len() as u64);
        Self { mime: mime.into(), id, size, content: MediaContent::Loaded(content) }
    }

    pub fn bytes(&self) -> Option<&Bytes> {
        if let MediaContent::Loaded(bytes) = &self.content { Some(bytes) } else { None }
    }

    /// The content in standard base64, which is empty unless it is loaded.
    pub fn base64(&self) -> String {
        self.bytes().map(|bytes| BASE64_STANDARD.encode(bytes)).unwrap_or_default()
    }
}
