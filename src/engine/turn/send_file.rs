//! Stores a file that a tool sends, and puts it in the outbox.

use bytes::Bytes;

use super::context::TurnContext;
use crate::{
    agent::ToolError,
    clock::now_ms,
    conversation::StoredFile,
    engine::{EventKind, outbox::ReplyTarget, scheduled_message},
    session::{Recipient, ScheduledMessage, Task},
    text,
};

/// The limit where only the gateway's clients get the file.
const MAX_GATEWAY_FILE_BYTES: u64 = 50_000_000;
/// The most files of one turn, which bounds what it adds to the store.
const MAX_FILES: usize = 20;

/// The largest file that the turn's reader can get.
pub(super) fn max_bytes(turn: &TurnContext<'_>) -> Result<u64, ToolError> {
    let limit = target(turn)?.map_or(MAX_GATEWAY_FILE_BYTES, |it| it.bot.channel.max_file_bytes());
    if limit == 0 { Err(no_recipient("This platform takes no files.")) } else { Ok(limit) }
}

fn no_recipient(detail: &str) -> ToolError {
    ToolError::new(text::file_has_no_recipient(), detail)
}

fn target<'a>(turn: &TurnContext<'a>) -> Result<Option<ReplyTarget<'a>>, ToolError> {
    let chat = match &turn.queued.task {
        Task::Scheduled(scheduled) => match &scheduled.recipient {
            Some(recipient) => recipient.chat.as_ref(),
            None => return Err(no_recipient("This heartbeat or job has no target.")),
        },
        _ => turn.queued.chat.as_ref(),
    };
    match ReplyTarget::find(turn.snapshot, chat, turn.queued.language) {
        None if chat.is_some() => Err(no_recipient("The chat's bot is no longer configured.")),
        target => Ok(target),
    }
}

pub(super) async fn send(
    turn: &TurnContext<'_>,
    file: StoredFile,
    content: Bytes,
) -> Result<(), ToolError> {
    if turn.session.current().running.sent_files.len() >= MAX_FILES {
        let rule = format!("One reply may send at most {MAX_FILES} files.");
        return Err(ToolError::new(text::too_many_files_sent(), rule));
    }
    let recipient = match &turn.queued.task {
        Task::Scheduled(scheduled) => scheduled.recipient.as_ref(),
        _ => None,
    };
    match recipient {
        Some(recipient) => send_to(turn, recipient, &file, content).await?,
        None => store(turn, content).await?,
    }
    let _sending = turn.output.send_lock.lock().await;
    let committed = turn.output.commit(|update| {
        update.session.running.sent_files.push(file.clone());
        if let Some(target) = turn.output.target.filter(|_| recipient.is_none()) {
            let entries = target.render_file(&file, &mut update.session.running.preview);
            update.push_outbox(entries);
        }
    });
    committed.await?;
    turn.output.emit(|| EventKind::FileSent(file));
    Ok(())
}

/// Makes `content` an attachment of the turn's session.
pub(super) async fn store(turn: &TurnContext<'_>, content: Bytes) -> Result<(), ToolError> {
    let session = turn.session;
    let _locked = session.attachment_lock.lock().await;
    session.store().attachments().put(session.key.as_str(), content).await?;
    Ok(())
}

/// A scheduled turn's own session ends with it, so the file goes into that of its recipient.
async fn send_to(
    turn: &TurnContext<'_>,
    recipient: &Recipient,
    file: &StoredFile,
    content: Bytes,
) -> Result<(), ToolError> {
    let session = turn.services.sessions.0.open(&recipient.session);
    let run = format!("{}/file-{:08x}", turn.queued.run, rand::random::<u32>());
    let message = ScheduledMessage::File(file.clone());
    let mut prepared = scheduled_message::prepare(&run, &message, None, target(turn)?);
    prepared.author = Some(recipient.requester.clone());
    let _locked = session.attachment_lock.lock().await;
    session.store().attachments().put(session.key.as_str(), content).await?;
    let committed = session.update(None, |update| update.send_or_defer(&prepared, now_ms())).await;
    turn.services.outbox.start_workers(&session);
    if committed? == Some(true) {
        scheduled_message::emit(&turn.services.events, &session.key, vec![prepared]);
    }
    Ok(())
}
