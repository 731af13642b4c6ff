//! What a fake platform shows to people, and the calls that led to it.

use std::{collections::HashMap, time::Instant};

use serde_json::Value;

use super::Watched;

/// A message of the bot's, as it stands now.
#[derive(Clone, Debug)]
pub(crate) struct Shown {
    pub(crate) id: u64,
    pub(crate) text: String,
    /// The label and the data of each button.
    pub(crate) buttons: Vec<(String, String)>,
    /// The body of the call that last wrote it.
    pub(crate) body: Value,
    /// When it was last written.
    pub(crate) at: Instant,
    pub(super) unread: bool,
}

impl Shown {
    pub(crate) fn labels(&self) -> Vec<&str> {
        self.buttons.iter().map(|(label, _)| label.as_str()).collect()
    }
}

/// What a call does, on any platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Act {
    Send,
    Edit,
    Delete,
    Draft,
    Typing,
    /// The response to a tap or to a slash command.
    Respond,
    Other,
}

/// One call to a platform, whether or not it succeeded.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) act: Act,
    /// Telegram's method in lower case, or Discord's verb and path.
    pub(crate) method: String,
    /// The [`super::Chat::id`] of its chat, if it has one.
    pub(crate) chat: String,
    pub(crate) text: String,
    pub(crate) body: Value,
    pub(crate) at: Instant,
}

/// What goes wrong with a call.
#[derive(Clone, Debug)]
pub(crate) enum Trouble {
    /// This status and body.
    Refuse(u16, Value),
    /// A 429 that asks for so many seconds.
    Wait(u64),
    /// No effect and no answer.
    Hang,
    /// The usual effect, but no answer.
    Unanswered,
}

pub(crate) type Troubler = Box<dyn FnMut(&Call) -> Option<Trouble> + Send>;

#[derive(Default)]
pub(crate) struct Screen {
    /// The bot's messages in each chat, without the deleted ones.
    pub(crate) chats: HashMap<String, Vec<Shown>>,
    pub(crate) calls: Vec<Call>,
    pub(super) troublers: Vec<Troubler>,
    /// The calls that the real service would have refused as malformed.
    pub(super) violations: Vec<String>,
}

impl Screen {
    /// Notes a call, and says what goes wrong with it.
    pub(super) fn record(&mut self, call: &Call) -> Option<Trouble> {
        self.calls.push(call.clone());
        self.troublers.iter_mut().find_map(|troubler| troubler(call))
    }

    /// Adds the message `id`, or replaces its content.
    pub(super) fn show(&mut self, call: &Call, id: u64, buttons: Vec<(String, String)>) {
        let (text, body) = (call.text.clone(), call.body.clone());
        let shown = Shown { id, text, buttons, body, at: call.at, unread: true };
        match self.find(&call.chat, id) {
            Some(old) => *old = Shown { unread: old.unread || old.text != shown.text, ..shown },
            None => self.chats.entry(call.chat.clone()).or_default().push(shown),
        }
    }

    pub(super) fn find(&mut self, chat: &str, id: u64) -> Option<&mut Shown> {
        self.chats.get_mut(chat)?.iter_mut().rfind(|shown| shown.id == id)
    }

    /// Returns whether there was such a message.
    pub(super) fn remove(&mut self, chat: &str, id: u64) -> bool {
        let Some(messages) = self.chats.get_mut(chat) else { return false };
        messages.extract_if(.., |shown| shown.id == id).count() > 0
    }
}

/// At the end of a test: explains a failure, or else fails it for any malformed call.
pub(super) fn audit(platform: &str, screen: &Watched<Screen>) {
    screen.read(|Screen { calls, violations, .. }| {
        if !std::thread::panicking() {
            return assert!(violations.is_empty(), "{platform} refused: {violations:#?}");
        }
        for Call { method, chat, text, .. } in &calls[calls.len().saturating_sub(40)..] {
            let text: String = text.chars().take(400).collect();
            eprintln!("{platform}: {method} {chat} {text:?}");
        }
        violations.iter().for_each(|violation| eprintln!("{platform} refused: {violation}"));
    });
}
