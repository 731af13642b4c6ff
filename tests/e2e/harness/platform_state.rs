//! The state of a fake platform: the bot's messages, the API calls it made, and injected failures.

use std::{collections::HashMap, time::Instant};

use serde_json::Value;

use super::Observable;

/// The current content of a message that the bot sent.
#[derive(Clone, Debug)]
pub(crate) struct BotMessage {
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

impl BotMessage {
    pub(crate) fn labels(&self) -> Vec<&str> {
        self.buttons.iter().map(|(label, _)| label.as_str()).collect()
    }
}

/// What a call does, on any platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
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
    pub(crate) kind: CallKind,
    /// Telegram's method in lower case, or Discord's verb and path.
    pub(crate) method: String,
    /// The [`super::Chat::id`] of its chat, if it has one.
    pub(crate) chat: String,
    pub(crate) text: String,
    pub(crate) body: Value,
    pub(crate) at: Instant,
}

/// A failure to inject into a call.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// Responds with this HTTP status and body.
    Refuse(u16, Value),
    /// Responds with a 429 that asks the bot to retry after this many seconds.
    RateLimit(u64),
    /// Ignores the call and never responds.
    Hang,
    /// Carries out the call but never responds.
    Unanswered,
}

pub(crate) type FailureRule = Box<dyn FnMut(&Call) -> Option<Failure> + Send>;

#[derive(Default)]
pub(crate) struct PlatformState {
    /// The bot's messages in each chat, without the deleted ones.
    pub(crate) chats: HashMap<String, Vec<BotMessage>>,
    pub(crate) calls: Vec<Call>,
    pub(super) failure_rules: Vec<FailureRule>,
    /// The calls that the real service would have refused as malformed.
    pub(super) violations: Vec<String>,
}

impl PlatformState {
    /// Records a call and returns the failure to inject, if any.
    pub(super) fn record(&mut self, call: &Call) -> Option<Failure> {
        self.calls.push(call.clone());
        self.failure_rules.iter_mut().find_map(|rule| rule(call))
    }

    /// Adds the message `id`, or replaces its content.
    pub(super) fn show(&mut self, call: &Call, id: u64, buttons: Vec<(String, String)>) {
        let (text, body) = (call.text.clone(), call.body.clone());
        let shown = BotMessage { id, text, buttons, body, at: call.at, unread: true };
        match self.find(&call.chat, id) {
            Some(old) => {
                *old = BotMessage { unread: old.unread || old.text != shown.text, ..shown }
            }
            None => self.chats.entry(call.chat.clone()).or_default().push(shown),
        }
    }

    pub(super) fn find(&mut self, chat: &str, id: u64) -> Option<&mut BotMessage> {
        self.chats.get_mut(chat)?.iter_mut().rfind(|shown| shown.id == id)
    }

    /// Returns whether there was such a message.
    pub(super) fn remove(&mut self, chat: &str, id: u64) -> bool {
        let Some(messages) = self.chats.get_mut(chat) else { return false };
        messages.extract_if(.., |shown| shown.id == id).count() > 0
    }
}

/// Runs at the end of a test. If the test failed, it prints the latest calls. Otherwise it fails
/// the test if any call was malformed.
pub(super) fn check_calls(platform: &str, state: &Observable<PlatformState>) {
    state.read(|PlatformState { calls, violations, .. }| {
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
