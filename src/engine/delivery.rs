//! Sends a session's outbox, in order, until each letter has arrived or never can.

use std::sync::Arc;

use thinkd_channel::{Channel, SendError};

use super::{
    Engine, back_off,
    live::{Duty, Live},
};
use crate::{
    session::OutboxEntry,
    store::{List, StoreError},
};

pub(super) async fn send_outbox(live: Arc<Live>) {
    let mut failures = 0;
    // Kept across a fault of the store, so that only the receipt is tried again.
    let mut delivered = None;
    while let Some(index) = live.next(Duty::Send) {
        if let Err(fault) = send_letter(&live, index, &mut delivered).await {
            live.recover(&fault, &mut failures).await;
        }
    }
}

async fn send_letter(
    live: &Arc<Live>,
    index: u64,
    delivered: &mut Option<u64>,
) -> Result<(), StoreError> {
    if *delivered != Some(index) {
        if let Some(letter) = live.item(List::Outbox, index).await?
            && !deliver(live, letter).await
        {
            // Not this replica's to send at the moment.
            live.engine.pause(back_off(0)).await;
            return live.refresh().await;
        }
        *delivered = Some(index);
    }
    live.update(None, |change| {
        if change.session.outbox.start == index && !change.session.outbox.is_empty() {
            change.sent();
        }
    })
    .await?;
    // An emptied outbox of notices starts at 0 again.
    *delivered = None;
    Ok(())
}

/// Tries until the letter is done with; `false` if this replica must give up first.
async fn deliver(live: &Live, mut letter: OutboxEntry) -> bool {
    let engine = &live.engine;
    let mut failures = 0;
    loop {
        let Some((_, link)) = engine.await_link(&letter.to.account).await else { return false };
        let ready =
            engine.closed.run_until_cancelled(link.pace.before_message(&letter.to.chat)).await;
        if ready.is_none() || !engine.store.holds_lease() || !live.holds(&live.latest()) {
            return false;
        }
        let Err(error) = attempt(&*link.channel, &mut letter).await else { return true };
        let (bot, chat) = (&link.account, letter.to.chat.as_str());
        match error {
            SendError::RateLimited(time) => link.pace.hold(chat, time),
            SendError::Moved(new) if new != chat => moved(engine, &mut letter, new).await,
            SendError::Transient(why) => {
                tracing::warn!(%bot, chat, "a message will be sent again: {why}");
                engine.pause(back_off(failures)).await;
                failures += 1;
            }
            SendError::Unreachable(_) => {
                tracing::warn!(%bot, chat, "a message cannot be delivered: {error}");
                return true;
            }
            _ => {
                tracing::error!(%bot, chat, "the platform refused a message: {error}");
                return true;
            }
        }
    }
}

async fn attempt(channel: &dyn Channel, letter: &mut OutboxEntry) -> Result<(), SendError> {
    if let Some(old) = &letter.replaces {
        match channel.edit(&letter.to, old, &letter.message).await {
            Err(SendError::Gone | SendError::Rejected(_) | SendError::Unsupported) => {
                // The letter matters; what is left of the old message does not.
                let _ = channel.delete(&letter.to, old).await;
                letter.replaces = None;
            }
            outcome => return outcome,
        }
    }
    channel.send(&letter.to, &letter.message).await.map(drop)
}

async fn moved(engine: &Engine, letter: &mut OutboxEntry, new: String) {
    if let Err(fault) = engine.note_move(&letter.to, &new).await {
        tracing::error!("a chat's new id was not stored: {fault}");
    }
    (letter.to.chat, letter.replaces, letter.message.answers) = (new, None, None);
}
