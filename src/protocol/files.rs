//! The files of messages.

use serde::{Deserialize, Serialize};

/// A file that a client sends with a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FileUpload {
    #[serde(default, alias = "fileName")]
    pub name: String,
    /// Without it, the name's extension decides. A recording is transcribed if it starts with `audio/`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// The bytes in standard base64.
    pub content: String,
}

/// A file of a message. [`GetFile`] gives its bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FileInfo {
    /// The SHA-256 of its bytes, in hexadecimal.
    pub id: String,
    /// The sender chose the name and the media type, so trust neither.
    pub name: String,
    pub mime_type: String,
    /// In bytes.
    pub size: u64,
    /// What was heard in a recording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// Plain text that the bot sent with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
}

/// Requests a part of a file's bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetFile {
    pub session_key: String,
    /// See [`FileInfo::id`].
    pub id: String,
    /// To get a later part, the [`FileChunk::next`] of the part before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FileChunk {
    /// Standard base64. Only the last part has padding, so the parts can be joined before decoding.
    pub content: String,
    /// The size of the whole file in bytes.
    pub size: usize,
    /// The offset of the next part, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<usize>,
}
