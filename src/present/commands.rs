//! Replies to commands, and to messages that cannot be taken.

use super::{count, directives::title};
use crate::{
    directive::{Command, MENU},
    session::{Chat, MAX_WAITING, Requester, SessionKey},
    settings::Setting,
};

/// The reply to `/start`.
pub const START: &str = "Hello! Ask me anything. /t high makes me think harder and /t off answers \
    quickest; /reasoning stream lets you watch. /help lists the rest.";
/// The reply to `/new`.
pub const CLEARED: &str = "History cleared. Your settings are kept.";
/// The reply to `/new` during a reply.
pub const CLEARED_SOON: &str = "History cleared for your next message; replies already under way \
    will finish first. Your settings are kept.";
/// The reply to `/stop` when nothing runs.
pub const NOTHING_TO_STOP: &str = "There is no reply to stop.";
/// The reply to `/retry` without a question.
pub const NOTHING_TO_RETRY: &str = "There is no question to answer again.";
/// The reply to `/compact` without a history.
pub const NOTHING_TO_COMPACT: &str = "There is no history to summarise.";
/// The reply to a message with nothing in it.
pub const EMPTY: &str = "The message is empty.";
/// Refuses a request while a chat has too much unsent.
pub const BACKLOG: &str = "Too many replies are still waiting to be sent here. Try again later.";
/// The reply to a button that means nothing now.
pub const STALE_BUTTON: &str = "That button has expired.";

/// The reply to `/help`.
pub fn help() -> String {
    let entries: Vec<_> =
        MENU.iter().map(|entry| format!("/{} – {}", entry.name, entry.description)).collect();
    format!(
        "{}\n\nAlone, as in \"/t high\", a setting holds for this chat. Inside a message, it holds \
         for that message only. Without a value it shows the options, and \"default\" clears it.",
        entries.join("\n")
    )
}

/// The reply to `/whoami`.
pub fn whoami(
    asker: &Requester,
    id: &str,
    chat: Option<&Chat>,
    key: &SessionKey,
    owner: bool,
) -> String {
    let mut lines = vec![format!("You are {id}{}.", if owner { ", an owner" } else { "" })];
    if asker.person != id {
        lines.push(format!("Linked as: {}", asker.person));
    }
    if let Some(chat) = chat.filter(|chat| !chat.is_direct()) {
        lines.push(format!("Chat: {}", chat.rooms.join(" > ")));
    }
    lines.push(format!("Session: {key}"));
    lines.join("\n")
}

/// Refuses text after a command that takes none.
pub fn takes_nothing(command: Command) -> String {
    format!("/{command} takes no text, so nothing was done. Send it alone, then your message.")
}

/// Refuses a message because the queue is full.
pub fn busy() -> String {
    format!(
        "I am busy: {MAX_WAITING} messages are already waiting, so this one was not taken. Send it again later, or use /stop all."
    )
}

/// Says that the reply was stopped.
pub fn stopped(waiting: u64) -> String {
    match waiting {
        0 => "Stopped.".into(),
        _ => format!("Stopped. Going on with {waiting} waiting; /stop all drops them."),
    }
}

/// The reply to `/compact`.
pub fn compacted(entries: usize) -> String {
    format!("History summarised: {} messages are now one short summary.", count(entries as u64))
}

/// Refuses a change to a shared session.
pub const NOT_ALLOWED: &str = "You are not allowed to change this chat's settings or history. A \
    directive inside a message still applies to that message.";

/// Refuses to store a setting that needs more rights.
pub fn needs_admin(setting: Setting) -> String {
    format!("{} can be stored only by an admin.", title(setting))
}
