//! Turns a message into the question that a model gets, with its files and its context.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use thinkd_channel::{Attachment, Channel, SendError, net::retry_delays};

use super::context::TurnContext;
use crate::{
    agent::Abandoned,
    catalog::Model,
    clock::heading,
    conversation::{ContentPart, Media, Question},
    session::QueuedTurn,
    text::{self, Text, single_line, truncate},
};

const MAX_FILES: usize = 10;
/// This is 5 MB in base64, which every provider accepts.
const MAX_IMAGE_BYTES: u64 = 3_750_000;
const MAX_TEXT_BYTES: u64 = 200_000;
const MAX_QUOTED_CHARS: usize = 8000;
const IMAGE_TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/gif", "image/webp"];
const BINARY_TYPES: [&str; 5] =
    ["image/", "audio/", "video/", "application/pdf", "application/zip"];
const DOWNLOAD_RETRIES: usize = 3;

/// A question without files. Where several people write, its heading also names the author.
pub(super) fn from_text(queued: &QueuedTurn, text: &str) -> Question {
    let mut heading = heading(queued.received_at);
    if queued.requester.shared {
        let (name, person) = (single_line(&queued.requester.name, 64), &queued.requester.person);
        heading.insert_str(heading.len() - 1, &format!(", from {name:?} ({person})"));
    }
    Question { context: vec![heading], text: text.into(), ..Question::default() }
}

/// Downloads the message's files, and tells the chat about those that cannot be read. If nothing in
/// the message can be read, the inner result says why.
pub(super) async fn from_message(
    turn: &TurnContext<'_>,
    text: &str,
    quoted: Option<&str>,
    attachments: &[Attachment],
    model: &Model,
) -> Result<Result<Question, Text>, Abandoned> {
    let mut question = from_text(turn.queued, text);
    if let Some(quoted) = quoted {
        let quoted = truncate(quoted, MAX_QUOTED_CHARS).replace('\n', "\n> ");
        question.context.push(format!("[In reply to:]\n> {quoted}"));
    }
    let channel = turn.output.target.map(|target| &*target.bot.channel);
    let mut errors = Vec::new();
    for (index, file) in attachments.iter().enumerate() {
        let attached = match index {
            ..MAX_FILES => attach(channel, file, model, &mut question).await,
            _ => Err(text::too_many_attachments(MAX_FILES as u64)),
        };
        if let Err(reason) = attached {
            let name = single_line(&file.name, 80);
            question.context.push(format!("[An attachment could not be read: {name}]"));
            errors.push(text::cannot_read(name, reason));
        }
    }
    if text.trim().is_empty() && errors.len() == attachments.len() {
        return Ok(Err(Text::lines(errors)));
    }
    if !errors.is_empty() {
        turn.output.announce(Text::lines(errors)).await?;
    }
    Ok(Ok(question))
}

async fn attach(
    channel: Option<&dyn Channel>,
    file: &Attachment,
    model: &Model,
    question: &mut Question,
) -> Result<(), Text> {
    let mime = file.mime.as_deref().and_then(|mime| mime.split(';').next()).unwrap_or_default();
    if IMAGE_TYPES.contains(&mime) {
        if !model.sees_images {
            return Err(text::attachment_needs_vision());
        }
        let base64 = BASE64_STANDARD.encode(download(channel, file, MAX_IMAGE_BYTES).await?);
        question.parts.push(ContentPart::Image(Media { mime: mime.into(), base64 }));
        return Ok(());
    }
    if BINARY_TYPES.iter().any(|prefix| mime.starts_with(prefix)) {
        return Err(text::attachment_unsupported());
    }
    let content = String::from_utf8(download(channel, file, MAX_TEXT_BYTES).await?).ok();
    let content =
        content.filter(|text| !text.contains('\0')).ok_or_else(text::attachment_unsupported)?;
    let (name, content) = (single_line(&file.name, 200), content.trim_start_matches('\u{feff}'));
    question.context.push(format!("<file name={name:?}>\n{content}\n</file>"));
    Ok(())
}

async fn download(
    channel: Option<&dyn Channel>,
    file: &Attachment,
    max_bytes: u64,
) -> Result<Vec<u8>, Text> {
    let channel = channel.filter(|_| file.is_file()).ok_or_else(text::attachment_unsupported)?;
    if file.size.is_some_and(|size| size > max_bytes) {
        return Err(text::attachment_too_large(Text::count(max_bytes / 1000)));
    }
    let mut delays = retry_delays().skip(1).take(DOWNLOAD_RETRIES);
    loop {
        match (channel.download(file, max_bytes).await, delays.next()) {
            (Err(SendError::Transient(_) | SendError::RateLimited(_)), Some(delay)) => {
                tokio::time::sleep(delay).await;
            }
            (result, _) => {
                return result.map_err(|error| text::attachment_download_failed(error.to_string()));
            }
        }
    }
}
