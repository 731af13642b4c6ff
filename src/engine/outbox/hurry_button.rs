//! A silent message with an "Answer now" button, for a chat that has no preview with buttons.

use std::time::Duration;

use thinkd_channel::{MessagePart, Outbound};

use super::{ReplyTarget, draft_id};
use crate::{engine::session::TurnClaim, present, text};

/// How long a model thinks before the message appears.
pub(super) const DELAY: Duration = Duration::from_secs(15);

/// Sends the message, and stores its id so that it is removed after a crash too.
pub(super) async fn show(target: ReplyTarget<'_>, claim: &TurnClaim) {
    let button = present::turn::hurry_button(draft_id(claim.index));
    let message = Outbound {
        part: MessagePart::plain(text::still_thinking().render(target.language)),
        buttons: button.iter().map(|button| button.render(target.language)).collect(),
        silent: true,
        nonce: rand::random(),
        ..Outbound::default()
    };
    if let Ok(id) = target.bot.channel.send(&target.chat.address, &message).await {
        let _ =
            claim.commit(|update| update.session.running.hurry_message = Some(id.clone())).await;
    }
}

/// Deletes the message if there is one.
pub(in crate::engine) async fn remove(target: ReplyTarget<'_>, claim: &TurnClaim) {
    if claim.session.current().running.hurry_message.is_some() {
        target.delete_later(claim, |running| running.hurry_message.take()).await;
    }
}
