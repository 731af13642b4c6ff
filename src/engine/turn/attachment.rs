//! Downloads a message's file and adds it to the question. Its bytes decide what kind it is.

use bytes::Bytes;
use thinkd_channel::{Attachment, Channel, SendError, net::retry_delays};
use tokio::sync::Semaphore;

use crate::{
    catalog::Model,
    conversation::{ContentPart, Media, Question},
    documents::{self, DocumentError},
    encoding,
    images::{self, ImageError},
    open_files,
    session::SessionKey,
    store::{Store, StoreError},
    text::{self, Text, single_line},
};

const MAX_TEXT_BYTES: u64 = 200_000;
const DOWNLOAD_RETRIES: usize = 3;
pub(super) const LARGE_FILE_BYTES: u64 = 2 << 20;

/// Bounds the memory that large files take. Ordinary photos do not wait for them.
static LARGE_FILES: Semaphore = Semaphore::const_new(2);

pub(super) struct AttachmentReader<'a> {
    pub(super) channel: Option<&'a dyn Channel>,
    pub(super) store: &'a dyn Store,
    pub(super) session: &'a SessionKey,
    pub(super) model: &'a Model,
}

enum FileContent {
    Text(String),
    Image(Media),
}

impl AttachmentReader<'_> {
    /// The inner error tells the chat why the file is left out. The outer one means that the whole
    /// store is unavailable, so the turn must wait for it.
    pub(super) async fn add_to(
        &self,
        question: &mut Question,
        file: &Attachment,
    ) -> Result<Result<(), Text>, StoreError> {
        match self.read(file).await {
            Ok(FileContent::Text(content)) => {
                let name = single_line(&file.name, 200);
                question.context.push(format!("<file name={name:?}>\n{content}\n</file>"));
            }
            Ok(FileContent::Image(image)) => {
                let content = image.bytes().cloned().unwrap_or_default();
                let stored = self.store.attachments().put(self.session.as_str(), content).await;
                if let Err(error) = stored {
                    self.store.health()?;
                    tracing::error!("an attachment was not stored: {error}");
                    return Ok(Err(text::attachment_not_stored()));
                }
                question.parts.push(ContentPart::Image(image));
            }
            Err(reason) => return Ok(Err(reason)),
        }
        Ok(Ok(()))
    }

    async fn read(&self, file: &Attachment) -> Result<FileContent, Text> {
        let max_bytes = self.max_bytes(file)?;
        let is_large = file.size.is_some_and(|size| size > LARGE_FILE_BYTES);
        let _permit = if is_large { LARGE_FILES.acquire().await.ok() } else { None };
        let content = self.download(file, max_bytes).await?;
        if images::mime_type(&content).is_some() {
            if !self.model.sees_images {
                return Err(text::attachment_needs_vision());
            }
            return images::prepare(content).await.map(FileContent::Image).map_err(|error| {
                match error {
                    ImageError::TooManyPixels => text::image_too_many_pixels(),
                    ImageError::Undecodable => text::image_undecodable(),
                }
            });
        }
        if documents::may_be_document(&content) {
            return document_text(&content).await.map(FileContent::Text);
        }
        let start = &content[..content.len().min(MAX_TEXT_BYTES as usize)];
        let decoded = encoding::decode(start).ok_or_else(text::attachment_unsupported)?;
        if start.len() < content.len() {
            return Err(too_large(MAX_TEXT_BYTES));
        }
        Ok(FileContent::Text(decoded))
    }

    /// How much of `file` may be downloaded. Its label serves only to avoid a useless download.
    fn max_bytes(&self, file: &Attachment) -> Result<u64, Text> {
        let label = file.mime.as_deref().unwrap_or_default();
        let exceeds = |limit| file.size.is_some_and(|size| size > limit);
        let is_text = label.starts_with("text/");
        let limit = if is_text { MAX_TEXT_BYTES } else { images::MAX_INPUT_BYTES };
        // A TypeScript file is often labelled as a video.
        if label == "application/zip" || label.starts_with("video/") && exceeds(MAX_TEXT_BYTES) {
            Err(text::attachment_unsupported())
        } else if label.starts_with("image/") && !self.model.sees_images && exceeds(MAX_TEXT_BYTES)
        {
            Err(text::attachment_needs_vision())
        } else if exceeds(limit) {
            Err(too_large(limit))
        } else {
            Ok(limit)
        }
    }

    pub(super) async fn download(&self, file: &Attachment, max_bytes: u64) -> Result<Bytes, Text> {
        let channel = self.channel.filter(|_| file.is_file());
        let channel = channel.ok_or_else(text::attachment_unsupported)?;
        let mut delays = retry_delays().skip(1).take(DOWNLOAD_RETRIES);
        loop {
            let permit = open_files::platform_call().await;
            let downloaded = channel.download(file, max_bytes).await;
            drop(permit);
            match (downloaded, delays.next()) {
                (Ok(content), _) => return Ok(content.into()),
                (Err(SendError::Transient(_) | SendError::RateLimited(_)), Some(delay)) => {
                    tokio::time::sleep(delay).await;
                }
                (Err(error), _) => return Err(text::attachment_download_failed(error.to_string())),
            }
        }
    }
}

async fn document_text(content: &[u8]) -> Result<String, Text> {
    match documents::extract_text(content).await {
        Ok(extracted) if extracted.len() as u64 <= MAX_TEXT_BYTES => Ok(extracted),
        Ok(_) | Err(DocumentError::TooMuchText) => {
            Err(text::document_too_long(Text::count(MAX_TEXT_BYTES / 1000)))
        }
        Err(DocumentError::Unsupported) => Err(text::attachment_unsupported()),
        Err(DocumentError::NoText) => Err(text::document_has_no_text()),
        Err(DocumentError::Encrypted) => Err(text::document_encrypted()),
        Err(DocumentError::Unreadable) => Err(text::document_unreadable()),
    }
}

pub(super) fn too_large(limit: u64) -> Text {
    text::attachment_too_large(Text::count(limit / 1000))
}
