//! Turns a message into the question that a model gets, with its files and its context.

use thinkd_channel::{Attachment, Message};

use super::{attachment::AttachmentReader, context::TurnContext, runner::Interruption, voice};
use crate::{
    catalog::Model,
    clock::heading,
    conversation::Question,
    store::StoreError,
    text::{self, Text, single_line, truncate},
};

pub(super) const MAX_FILES: usize = 10;
const MAX_QUOTED_CHARS: usize = 8000;

/// A question without files. Where several people write, its heading also names the author.
pub(super) async fn from_text(turn: &TurnContext<'_>, text: &str) -> Result<Question, StoreError> {
    let queued = turn.queued;
    let zone = turn.services.zones.of(&queued.requester.person, turn.scope.agent).await?;
    let mut heading = heading(queued.received_at, zone.rules());
    if queued.requester.shared {
        let (name, person) = (single_line(&queued.requester.name, 64), &queued.requester.person);
        heading.insert_str(heading.len() - 1, &format!(", from {name:?} ({person})"));
    }
    let author = queued.author().map(String::from);
    let sources = queued.sources().cloned().unwrap_or_default();
    Ok(Question {
        context: vec![heading],
        text: text.into(),
        author,
        joined: queued.joined.clone(),
        earlier_reasoning: queued.earlier_reasoning.clone(),
        sources,
        ..Question::default()
    })
}

/// Downloads the message's files, and tells the chat about those that cannot be read. If nothing in
/// the message can be read, the inner result says why.
pub(super) async fn from_message(
    turn: &TurnContext<'_>,
    text: &str,
    quoted: Option<&str>,
    attachments: &[Attachment],
    model: &Model,
) -> Result<Result<Question, Text>, Interruption> {
    let mut question = from_text(turn, text).await?;
    let mut attachments = attachments.to_vec();
    if let Some(opener) = thread_opener(turn).await {
        question
            .context
            .push(quotation("This thread began with", &opener.with_extras(&opener.text)));
        attachments.extend(opener.attachments);
    }
    question.context.extend(quoted.map(|quoted| quotation("In reply to", quoted)));
    let channel = turn.output.target.map(|target| &*target.bot.channel);
    let (store, session) = (turn.services.sessions.0.store(), &turn.session.key);
    let reader = AttachmentReader { channel, store, session, model };
    let mut errors = Vec::new();
    for (index, file) in attachments.iter().enumerate() {
        let attached = match index {
            ..MAX_FILES if voice::is_audio(file) => {
                Box::pin(voice::add_to(&mut question, turn, &reader, file)).await?
            }
            ..MAX_FILES => reader.add_to(&mut question, file).await?,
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

/// The message that started the chat's thread, if this is the first question in the conversation and
/// is not that message itself. The question is asked without it if it cannot be fetched.
async fn thread_opener(turn: &TurnContext<'_>) -> Option<Message> {
    let target = turn.output.target.filter(|_| turn.session.current().log.end == 0)?;
    let opener = target.bot.channel.thread_opener(&target.chat.address).await;
    let opener =
        opener.inspect_err(|error| tracing::warn!("cannot read a thread's opener: {error}"));
    opener.ok().flatten().filter(|opener| opener.id != target.chat.message)
}

fn quotation(label: &str, text: &str) -> String {
    format!("[{label}:]\n> {}", truncate(text, MAX_QUOTED_CHARS).replace('\n', "\n> "))
}
