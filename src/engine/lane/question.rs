//! Makes a message into the question that a model gets, with its files and its context.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use jiff::tz::TimeZone;
use thinkd_channel::{Attachment, SendError};

use super::Run;
use crate::{
    agent::Abandoned,
    catalog::Model,
    conversation::{ContentPart, Media, Question},
    engine::{back_off, in_zone},
    present::{
        single_line, truncate,
        turn::{Unreadable, cannot_read},
    },
};

/// The most files in one message.
const MAX_FILES: usize = 10;
/// The most bytes of a photo: 5 MB in base64, which every provider takes.
const MAX_IMAGE: u64 = 3_750_000;
/// The most bytes of a text file.
const MAX_TEXT: u64 = 200_000;
/// The most characters of a replied-to message.
const MAX_QUOTED: usize = 8000;
const IMAGE_TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/gif", "image/webp"];
const DOWNLOAD_TRIES: u32 = 4;

impl Run<'_> {
    /// The question, or why nothing in the message can be read.
    pub(super) async fn question(
        &self,
        text: &str,
        quoted: Option<&str>,
        attachments: &[Attachment],
        model: &Model,
    ) -> Result<Result<Question, String>, Abandoned> {
        let mut question =
            Question { context: vec![self.heading()], text: text.into(), parts: Vec::new() };
        if let Some(quoted) = quoted {
            question.context.push(format!(
                "[In reply to:]\n> {}",
                truncate(quoted, MAX_QUOTED).replace('\n', "\n> ")
            ));
        }
        let mut complaints = Vec::new();
        for (index, file) in attachments.iter().enumerate() {
            let read = if index < MAX_FILES {
                self.attach(file, model, &mut question).await
            } else {
                Err(Unreadable::Count(MAX_FILES))
            };
            if let Err(why) = read {
                question.context.push(format!(
                    "[An attachment could not be read: {}]",
                    single_line(&file.name, 80)
                ));
                complaints.push(cannot_read(&file.name, &why));
            }
        }
        if text.trim().is_empty() && complaints.len() == attachments.len() {
            return Ok(Err(complaints.join("\n")));
        }
        if !complaints.is_empty() {
            self.tell(complaints.join("\n")).await?;
        }
        Ok(Ok(question))
    }

    /// When the message came and, where several people write, from whom.
    pub(super) fn heading(&self) -> String {
        let time = in_zone(self.queued.at, TimeZone::system());
        match &self.queued.asker {
            asker if asker.shared => {
                format!("[{time}, from {:?} ({})]", single_line(&asker.name, 64), asker.person)
            }
            _ => format!("[{time}]"),
        }
    }

    async fn attach(
        &self,
        file: &Attachment,
        model: &Model,
        question: &mut Question,
    ) -> Result<(), Unreadable> {
        let mime = file.mime.as_deref().and_then(|mime| mime.split(';').next()).unwrap_or_default();
        if IMAGE_TYPES.contains(&mime) {
            if !model.sees_images {
                return Err(Unreadable::Blind);
            }
            let base64 = BASE64_STANDARD.encode(self.download(file, MAX_IMAGE).await?);
            question.parts.push(ContentPart::Image(Media { mime: mime.into(), base64 }));
            return Ok(());
        }
        let binary = ["image/", "audio/", "video/", "application/pdf", "application/zip"];
        if binary.iter().any(|kind| mime.starts_with(kind)) {
            return Err(Unreadable::Kind);
        }
        let text = String::from_utf8(self.download(file, MAX_TEXT).await?).ok();
        let text = text.filter(|text| !text.contains('\0')).ok_or(Unreadable::Kind)?;
        let text = text.trim_start_matches('\u{feff}');
        question
            .context
            .push(format!("<file name={:?}>\n{text}\n</file>", single_line(&file.name, 200)));
        Ok(())
    }

    async fn download(&self, file: &Attachment, limit: u64) -> Result<Vec<u8>, Unreadable> {
        let link = self.link.as_ref().filter(|_| file.handle.is_some()).ok_or(Unreadable::Kind)?;
        if file.size.is_some_and(|size| size > limit) {
            return Err(Unreadable::Size(limit));
        }
        let mut failures = 0;
        loop {
            failures += 1;
            match link.channel.download(file, limit).await {
                Err(SendError::Transient(_) | SendError::RateLimited(_))
                    if failures < DOWNLOAD_TRIES =>
                {
                    tokio::time::sleep(back_off(failures)).await
                }
                outcome => return outcome.map_err(|error| Unreadable::Download(error.to_string())),
            }
        }
    }
}
