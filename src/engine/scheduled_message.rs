//! Prepares a message from the scheduler for a session, and shows it to the gateway's clients.

use super::{EventBus, EventKind, outbox::ReplyTarget};
use crate::{
    clock::{heading, now_ms},
    session::{PreparedMessage, ScheduledMessage, SessionKey},
    text::Text,
};

pub(super) fn prepare(
    run: &str,
    message: &ScheduledMessage,
    series: Option<String>,
    target: Option<ReplyTarget<'_>>,
) -> PreparedMessage {
    let entries = target.map_or_else(Vec::new, |target| match message {
        ScheduledMessage::Answer { text, reasoning, .. } => {
            target.render_answer(text, reasoning.as_deref(), &mut None)
        }
        ScheduledMessage::File(file) => target.render_file(file, &mut None),
        ScheduledMessage::Notice(text) => target.render_notice(Text::from(text).into(), None),
    });
    PreparedMessage {
        run: run.into(),
        series,
        author: None,
        heading: heading(now_ms(), jiff::tz::TimeZone::system()),
        message: message.clone(),
        entries,
    }
}

/// Clients know only runs, so each message reaches them as a run that starts and is answered.
pub(super) fn emit(events: &EventBus, session: &SessionKey, sent: Vec<PreparedMessage>) {
    for PreparedMessage { run, message, .. } in sent {
        let is_notice = matches!(message, ScheduledMessage::Notice(_));
        let files = Vec::from_iter(message.file().cloned());
        let (text, reasoning) = match message {
            ScheduledMessage::File(file) => (file.name, None),
            ScheduledMessage::Answer { text, reasoning, .. } => (text, reasoning),
            ScheduledMessage::Notice(text) => (text, None),
        };
        events.emit(session, Some(&run), || EventKind::Started(String::new()));
        events.emit(session, Some(&run), || EventKind::Answered {
            text,
            reasoning,
            files,
            is_notice,
        });
        events.emit_changed(session);
    }
}
