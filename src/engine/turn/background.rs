//! Gives a question in a group the messages before it that did not address the bot.

use super::context::TurnContext;
use crate::{
    catalog::Model,
    clock::format_time,
    config::Zone,
    conversation::{BACKGROUND_HEADING, BYTES_PER_TOKEN, Background, Question, quote},
    engine::background::{BackgroundMessage, MAX_BYTES},
    store::StoreError,
};

/// They go before the question's heading, so that all which follows that is the asker's own. They
/// take at most a quarter of the model's context.
pub(super) async fn add_to(
    question: &mut Question,
    turn: &TurnContext<'_>,
    model: &Model,
    zone: &Zone,
) -> Result<(), StoreError> {
    let Some(group) = turn.queued.chat.as_ref().filter(|chat| !chat.is_direct()) else {
        return Ok(());
    };
    let rooms = turn.snapshot.rooms(group);
    let Some(limit @ 1..) = rooms.map(|rooms| rooms.history_limit()) else { return Ok(()) };
    let after = turn.session.current().background_used.clone();
    let mut messages = turn.services.background.unused(&turn.session.key, &after).await?;
    // What came while the question waited belongs to the next one.
    let earlier = messages.iter().rposition(|(_, it)| it.received_at <= turn.queued.received_at);
    messages.truncate(earlier.map_or(0, |last| last + 1));
    let Some((last, _)) = messages.last() else { return Ok(()) };

    let mut room =
        MAX_BYTES.min((model.context_window as usize / 4).saturating_mul(BYTES_PER_TOKEN));
    let (mut lines, mut authors) = (Vec::new(), Vec::new());
    for (_, message) in messages.iter().rev().take(limit) {
        // A block or a reload may have shut the author out since they wrote.
        if !authors.contains(&message.person)
            && !turn
                .services
                .people
                .may_write_in(&turn.snapshot.config, group, &message.person)
                .await?
        {
            continue;
        }
        let line = render(message, zone);
        let Some(left) = room.checked_sub(line.len()) else { break };
        room = left;
        lines.push(line);
        if !authors.contains(&message.person) {
            authors.push(message.person.clone());
        }
    }
    if !lines.is_empty() {
        lines.push(BACKGROUND_HEADING.into());
        lines.reverse();
        question.context.insert(0, lines.join("\n"));
    }
    question.background = Some(Background { after, last: last.clone(), authors });
    Ok(())
}

fn render(message: &BackgroundMessage, zone: &Zone) -> String {
    let BackgroundMessage { person, name, text, sent_at, .. } = message;
    format!("[{}, from {name:?} ({person})]\n{}", format_time(*sent_at, zone.rules()), quote(text))
}
