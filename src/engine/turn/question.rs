//! Turns a message into the question that a model gets, with its files and its context.

use futures_util::future::join_all;
use thinkd_channel::{Attachment, Message};
use tokio::sync::Mutex;

use super::{
    attachment::{AttachmentReader, FileContent, ReadError},
    background,
    context::TurnContext,
    runner::Interruption,
};
use crate::{
    access::Caller,
    catalog::Model,
    clock::heading,
    conversation::{MAX_FILES, PERSON_QUOTE_HEADING, Question, quote},
    engine::EventKind,
    session::Task,
    store::StoreError,
    text::{self, Text, single_line, truncate},
};

const MAX_QUOTED_CHARS: usize = 8000;

/// A question without files. Where several people write, its heading also names the author.
pub(super) async fn from_text(
    turn: &TurnContext<'_>,
    text: &str,
    model: &Model,
) -> Result<Question, StoreError> {
    let queued = turn.queued;
    let zone = turn.services.identities.zone(&queued.requester.person, turn.scope).await?;
    let mut heading = heading(queued.received_at, zone.rules());
    if queued.requester.shared {
        let (name, person) = (single_line(&queued.requester.name, 64), &queued.requester.person);
        heading.insert_str(heading.len() - 1, &format!(", from {name:?} ({person})"));
    }
    let author = queued.author().map(String::from);
    let sources = queued.sources().cloned().unwrap_or_default();
    let mut question = Question {
        context: vec![heading],
        text: text.into(),
        author,
        joined: queued.joined.clone(),
        earlier_reasoning: queued.earlier_reasoning.clone(),
        sources,
        inline: queued.inline_values.clone(),
        ..Question::default()
    };
    background::add_to(&mut question, turn, model, &zone).await?;
    Ok(question)
}

/// Downloads the message's files, and tells the chat about those that cannot be read. If nothing in
/// the message can be read, the inner result says why.
pub(super) async fn from_message(
    turn: &TurnContext<'_>,
    text: &str,
    quoted: Option<&str>,
    attachments: &[Attachment],
    model: &Model,
    caller: &Caller,
) -> Result<Result<Question, Text>, Interruption> {
    let mut question = from_text(turn, text, model).await?;
    let mut attachments = attachments.to_vec();
    if let Some(opener) = thread_opener(turn).await {
        question
            .context
            .push(quotation("[This thread began with:]", &opener.with_extras(&opener.text)));
        attachments.extend(opener.attachments);
    }
    let heading = match turn.queued.task {
        Task::Ask { quotes_person: true, .. } => PERSON_QUOTE_HEADING,
        _ => "[In reply to:]",
    };
    question.context.extend(quoted.map(|quoted| quotation(heading, quoted)));
    if attachments.is_empty() {
        return Ok(Ok(question));
    }
    let has_inbox = turn.snapshot.agent.allows_file_tools(caller, &turn.scope.agent.id);
    let inbox_of = has_inbox.then_some(caller);
    let reader = AttachmentReader { turn, model, inbox_of, recording: Mutex::default() };
    let reads = attachments.iter().take(MAX_FILES).map(|file| reader.read(file));
    let mut reads = join_all(reads).await.into_iter();
    let (mut errors, mut unread) = (Vec::new(), 0);
    for index in 0..attachments.len() {
        let name = distinct_name(&attachments, index);
        let (mut content, result) = reads.next().unwrap_or_else(|| {
            (FileContent::default(), Err(text::too_many_attachments(MAX_FILES as u64).into()))
        });
        let saved = content.saved.take();
        // A request has its images after its text, so this is what gives each a name and a place.
        let label = (attachments.len() > 1 && content.is_image())
            .then(|| format!("[Attached image: {name:?}]"));
        content.add_to(&mut question);
        question.context.extend(label);
        match result {
            Ok(()) => {}
            Err(ReadError::Interrupted(interruption)) => return Err(interruption),
            Err(ReadError::Unreadable(reason)) => {
                question.context.push(format!("[An attachment could not be read: {name}]"));
                errors.push(text::cannot_read(name, reason));
                errors.extend(saved.map(text::attachment_saved));
                unread += 1;
            }
        }
    }
    if text.trim().is_empty() && unread == attachments.len() {
        return Ok(Err(Text::lines(errors)));
    }
    turn.output.show(EventKind::FilesRead(question.files.clone()));
    if !errors.is_empty() {
        turn.output.announce(Text::lines(errors)).await?;
    }
    Ok(Ok(question))
}

/// The name of a file, with its number if another has the same name, as an album's photos do.
fn distinct_name(files: &[Attachment], index: usize) -> String {
    let name = single_line(&files[index].name, 80);
    match files.iter().filter(|other| other.name == files[index].name).count() {
        1 => name,
        _ => format!("{name}, {}/{}", index + 1, files.len()),
    }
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

fn quotation(heading: &str, text: &str) -> String {
    format!("{heading}\n{}", quote(&truncate(text, MAX_QUOTED_CHARS)))
}
