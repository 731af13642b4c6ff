//! Downloads a message's file and adds it to the question. Its bytes decide what kind it is.

use bytes::Bytes;
use thinkd_channel::{Attachment, SendError, net::retry_delays};
use tokio::sync::{Mutex, Semaphore};

use super::{
    context::TurnContext,
    document::{self, Document, MAX_TEXT_BYTES, too_large},
    runner::Interruption,
    voice,
};
use crate::{
    access::Caller,
    agent::{Abandoned, inbox},
    catalog::Model,
    conversation::{ContentPart, MAX_FILE_BYTES, Media, Question, StoredFile},
    images::{self, ImageError},
    open_files,
    store::StoreError,
    text::{self, Text, single_line},
};

const DOWNLOAD_RETRIES: usize = 3;
const LARGE_FILE_BYTES: u64 = 2 << 20;

/// Bounds the memory that large files take. Ordinary photos and voice notes do not wait for them.
static LARGE_FILES: Semaphore = Semaphore::const_new(2);
static LONG_RECORDINGS: Semaphore = Semaphore::const_new(2);

pub(super) struct AttachmentReader<'a> {
    pub(super) turn: &'a TurnContext<'a>,
    pub(super) model: &'a Model,
    /// The sender, if they have file tools, so that each file is also saved in their inbox.
    pub(super) inbox_of: Option<&'a Caller>,
    /// Held while a recording is read, so that the transcripts are shown in order.
    pub(super) recording: Mutex<()>,
}

/// What one file adds to a question. A file that cannot be read may still have been saved.
#[derive(Default)]
pub(super) struct FileContent {
    /// Its path in the workspace.
    pub(super) saved: Option<String>,
    context: Vec<String>,
    /// The name of a recording, and its transcript.
    speech: Option<(String, String)>,
    stored: Option<StoredFile>,
    part: Option<ContentPart>,
}

impl FileContent {
    pub(super) fn is_image(&self) -> bool {
        matches!(self.part, Some(ContentPart::Image(_)))
    }

    pub(super) fn add_to(self, question: &mut Question) {
        question.context.extend(self.context);
        if let Some((name, transcript)) = self.speech {
            voice::add_to(question, &name, &transcript);
        }
        question.files.extend(self.stored);
        question.parts.extend(self.part);
    }
}

pub(super) enum ReadError {
    /// The file is left out, and the chat is told this reason.
    Unreadable(Text),
    Interrupted(Interruption),
}

impl From<Text> for ReadError {
    fn from(reason: Text) -> Self {
        Self::Unreadable(reason)
    }
}

impl From<StoreError> for ReadError {
    fn from(error: StoreError) -> Self {
        Self::Interrupted(error.into())
    }
}

impl From<Abandoned> for ReadError {
    fn from(abandoned: Abandoned) -> Self {
        Self::Interrupted(abandoned.into())
    }
}

impl AttachmentReader<'_> {
    /// The files of one message can be read at the same time.
    pub(super) async fn read(&self, file: &Attachment) -> (FileContent, Result<(), ReadError>) {
        let _in_order =
            if voice::is_audio(file) { Some(self.recording.lock().await) } else { None };
        let (mut read, upload) = (FileContent::default(), StoredFile::from_attachment(file));
        let result = self.read_into(&mut read, file, upload.as_ref()).await;
        if result.is_err() {
            read.stored = upload;
        }
        (read, result)
    }

    async fn read_into(
        &self,
        read: &mut FileContent,
        file: &Attachment,
        upload: Option<&StoredFile>,
    ) -> Result<(), ReadError> {
        let max_bytes = self.max_bytes(file)?;
        let is_large = file.size.is_some_and(|size| size > LARGE_FILE_BYTES);
        let permits = if voice::is_audio(file) { &LONG_RECORDINGS } else { &LARGE_FILES };
        let _permit = if is_large { permits.acquire().await.ok() } else { None };
        let content = match upload {
            Some(upload) => self.load(upload).await?,
            None => self.download(file, max_bytes).await?,
        };
        let mime = images::mime_type(&content).or(file.mime.as_deref());
        let mut stored = StoredFile::new(&single_line(&file.name, 200), mime, &content);
        self.save_in_inbox(read, &stored, content.clone()).await;
        let (mut original, mut part) = (content.clone(), None);
        if voice::is_audio(file) {
            let heard = voice::transcript(self.turn, self.model, &stored, content);
            let transcript = stored.transcript.insert(Box::pin(heard).await?);
            read.speech = Some((stored.name.clone(), transcript.clone()));
        } else if images::mime_type(&content).is_some() {
            let image = self.prepare_image(content).await?;
            let prepared = image.bytes().cloned().unwrap_or_default();
            if upload.is_none() {
                // The platform keeps the original, which can be much larger.
                stored = StoredFile::new(&stored.name, Some(&image.mime), &prepared);
                original = prepared;
            } else if image.id != stored.id {
                self.store(prepared).await?;
            }
            part = Some(ContentPart::Image(image));
        } else {
            match document::read(&stored.name, &content, self.model).await? {
                Document::Text(paragraph) => read.context.push(paragraph),
                Document::Pdf(pdf) => part = Some(ContentPart::Pdf(pdf)),
            }
        }
        let kept = if upload.is_some() { Ok(()) } else { self.store(original).await };
        match kept {
            Ok(()) => read.stored = Some(stored),
            // The model needs no stored copy of what it gets as text.
            Err(ReadError::Unreadable(_)) if part.is_none() => {}
            Err(error) => return Err(error),
        }
        if let Some(ContentPart::Pdf(pdf)) = &part {
            read.context.push(format!("[Attached PDF: {:?}]", pdf.name));
        }
        read.part = part;
        Ok(())
    }

    async fn prepare_image(&self, content: Bytes) -> Result<Media, Text> {
        if !self.model.sees_images {
            return Err(text::attachment_needs_vision());
        }
        images::prepare(content).await.map_err(|error| match error {
            ImageError::TooManyPixels => text::image_too_many_pixels(),
            ImageError::Undecodable => text::image_undecodable(),
        })
    }

    async fn save_in_inbox(&self, read: &mut FileContent, file: &StoredFile, content: Bytes) {
        let Some(sender) = self.inbox_of else { return };
        let (workspace, name) = (&self.turn.scope.agent.workspace, &file.name);
        match inbox::save(workspace, sender, file, content).await {
            Ok(path) => {
                read.context.push(format!("[The file {name:?} is in the workspace: {path}]"));
                read.saved = Some(path);
            }
            Err(error) => {
                tracing::warn!("a file was not saved in the inbox: {error}");
                read.context.push(format!("[The file {name:?} could not be saved: {error}]"));
            }
        }
    }

    async fn store(&self, content: Bytes) -> Result<(), ReadError> {
        let (store, session) = (self.turn.services.sessions.0.store(), self.turn.session);
        let _locked = session.attachment_lock.lock().await;
        if let Err(error) = store.attachments().put(session.key.as_str(), content).await {
            store.health()?;
            tracing::error!("an attachment was not stored: {error}");
            return Err(text::attachment_not_stored().into());
        }
        Ok(())
    }

    async fn load(&self, upload: &StoredFile) -> Result<Bytes, ReadError> {
        let store = self.turn.services.sessions.0.store();
        match store.attachments().get(self.turn.session.key.as_str(), upload.id).await {
            Ok(Some(content)) => Ok(content),
            Ok(None) | Err(_) => {
                store.health()?;
                Err(text::attachment_lost().into())
            }
        }
    }

    /// How much of `file` may be downloaded. Its label serves only to avoid a useless download.
    fn max_bytes(&self, file: &Attachment) -> Result<u64, Text> {
        let label = file.mime.as_deref().filter(|_| self.inbox_of.is_none()).unwrap_or_default();
        let exceeds = |limit| file.size.is_some_and(|size| size > limit);
        let limit = if label.starts_with("text/") { MAX_TEXT_BYTES } else { MAX_FILE_BYTES };
        if label.starts_with("audio/") {
            voice::speech_models(self.turn, self.model)?;
        }
        // An Office file may be labelled as an archive, and a TypeScript file as a video.
        let is_archive = label == "application/zip" && file.name.to_lowercase().ends_with(".zip");
        if is_archive || label.starts_with("video/") && exceeds(MAX_TEXT_BYTES) {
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

    async fn download(&self, file: &Attachment, max_bytes: u64) -> Result<Bytes, Text> {
        let target = self.turn.output.target.filter(|_| file.is_file());
        let channel = &target.ok_or_else(text::attachment_unsupported)?.bot.channel;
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
