//! `send_file`.

use std::path::PathBuf;

use async_trait::async_trait;
use bytes::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use thinkd_channel::OutgoingFile;
use tokio::sync::Semaphore;

use super::{label_argument, workspace::WorkspacePath};
use crate::{
    agent::{Label, Scope, Tool, ToolError, read_arguments, tool_spec},
    conversation::StoredFile,
    images,
    provider::ToolSpec,
    text::{self, single_line},
};

pub(in crate::agent) const NAME: &str = "send_file";

/// Bounds the memory that files take between the workspace and the store.
static COPIES: Semaphore = Semaphore::const_new(4);

pub(super) struct SendFile(ToolSpec);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    path: PathBuf,
    caption: Option<String>,
}

impl SendFile {
    pub(super) fn new() -> Self {
        Self(tool_spec::<Arguments>(NAME, "Send a workspace file or image to the user."))
    }
}

#[async_trait]
impl Tool for SendFile {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("📎", text::title_send_file(), label_argument(arguments, "path"))
    }

    /// Files arrive in the order of their calls.
    fn runs_alone(&self) -> bool {
        true
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let Arguments { path, caption } = read_arguments(arguments)?;
        let caption = caption.filter(|caption| !caption.trim().is_empty());
        let most = OutgoingFile::MAX_CAPTION;
        if caption.as_ref().is_some_and(|caption| caption.encode_utf16().count() > most) {
            return Err(ToolError::bad_arguments(format!("caption: at most {most} characters")));
        }
        let name = single_line(&path.file_name().unwrap_or_default().to_string_lossy(), 255);
        let limit = scope.context.host.max_file_bytes()?;
        let _permit = COPIES.acquire().await;
        let (file, content) = WorkspacePath::with_blocking(scope, path, move |source| {
            let content = read_whole(&source, limit)?;
            Ok((StoredFile { caption, ..describe(&name, &content) }, content))
        })
        .await?;
        let sent = format!("Sent {} ({} bytes).", file.name, file.size);
        scope.context.host.send_file(file, content).await?;
        Ok(sent)
    }
}

fn read_whole(source: &WorkspacePath, limit: u64) -> Result<Bytes, ToolError> {
    let too_large = |size| {
        let rule = format!("It has {size} bytes, and this chat takes at most {limit}.");
        ToolError::new(text::file_too_large_to_send(), rule)
    };
    let size = source.regular_file()?.len();
    if size > limit {
        return Err(too_large(size));
    }
    // The file may have grown since.
    let (content, size) = source.read_at_most(limit + 1)?;
    match content.len() as u64 {
        0 => Err(ToolError::new(text::file_is_empty(), "An empty file cannot be sent.")),
        read if read > limit => Err(too_large(size.max(read))),
        _ => Ok(content.into()),
    }
}

/// Only the bytes decide whether a file counts as an image.
fn describe(name: &str, content: &[u8]) -> StoredFile {
    let image = images::mime_type(content);
    let mut file = StoredFile::new(name, image, content);
    if image.is_none() && file.mime.starts_with("image/") {
        file.mime = "application/octet-stream".into();
    }
    file
}
