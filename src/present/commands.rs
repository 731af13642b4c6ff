//! Replies to commands.

use crate::{
    directive::MENU,
    session::{Chat, Requester, SessionKey},
    text::{self, Text},
};

pub fn help() -> Text {
    let entries = MENU
        .iter()
        .map(|entry| text::help_entry(entry.name, text::command_description(entry.name)));
    text::help(Text::lines(entries))
}

/// The reply to `/whoami`. `id` is the sender's id on the platform.
pub fn whoami(
    requester: &Requester,
    id: &str,
    chat: Option<&Chat>,
    key: &SessionKey,
    owner: bool,
) -> Text {
    let mut lines = vec![if owner { text::whoami_owner(id) } else { text::whoami(id) }];
    if requester.person != id {
        lines.push(text::whoami_linked(&requester.person));
    }
    if let Some(chat) = chat.filter(|chat| !chat.is_direct()) {
        lines.push(text::whoami_chat(chat.rooms.join(" > ")));
    }
    lines.push(text::status_session(key.to_string()));
    Text::lines(lines)
}
