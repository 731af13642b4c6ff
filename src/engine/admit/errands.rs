//! Admits what a schedule asks for, and keeps track of where owners can be reached.

use thinkd_channel::Message;

use super::{Admission, read};
use crate::{
    directive::ParsedMessage,
    engine::{Engine, Outcome, values::put},
    level::Thinking,
    present::directives,
    session::{Errand, Recipient, Relay, Task},
    settings::{Changed, Directive, Overrides, Setting},
    store::StoreError,
    text,
};

/// The [`Recipient`] that is the direct chat in which an owner last wrote.
const LAST_OWNER: &str = "last-owner";

impl Engine {
    /// The direct chat in which an owner last wrote.
    pub async fn last_owner(&self) -> Result<Option<Recipient>, StoreError> {
        self.value(LAST_OWNER).await
    }
}

impl Admission<'_> {
    pub(super) fn errand(&mut self, errand: &Errand, overrides: &Overrides) -> Outcome {
        if !self.change.session.queue.is_empty() {
            return Outcome::Ignored;
        }
        let message = Message { text: errand.text.clone(), ..Message::default() };
        let (text, inline) = match read(self.scope, &message) {
            ParsedMessage::Text { text, inline, .. } => (text, inline),
            _ => return Outcome::Refused(text::prompt_has_no_question().to_string()),
        };
        // Nobody is there to read a refusal, so a level is remapped like any configured one.
        let level = |one: &Directive| {
            Thinking::parse(one.new_value().filter(|_| one.setting == Setting::Thinking)?)
        };
        let thinking = inline.iter().rev().find_map(level).or(overrides.thinking);
        let others: Vec<_> = inline.into_iter().filter(|one| level(one).is_none()).collect();
        match self.scope.apply(&Overrides { thinking, ..overrides.clone() }, &others) {
            Ok(changed) => self.queue(Task::Errand(Errand { text, ..errand.clone() }), changed),
            Err(refusal) => Outcome::Refused(directives::refusal(&refusal).to_string()),
        }
    }

    pub(super) fn relay(&mut self, relay: &Relay) -> Outcome {
        let session = &mut self.change.session;
        if session.updated_at == 0 {
            session.updated_at = crate::engine::now_ms();
        }
        let unchanged = Changed { overrides: session.overrides.clone(), settings: Vec::new() };
        self.queue(Task::Relay(relay.clone()), unchanged)
    }

    pub(super) fn note_owner(&mut self) {
        let (request, chat) = (self.request, self.change.session.chat.clone());
        if request.rights.owner && request.chat.as_ref().is_some_and(|chat| chat.is_direct()) {
            let owner =
                Recipient { session: request.session.clone(), chat, asker: request.asker.clone() };
            self.change.values.push(put(LAST_OWNER, &owner));
        }
    }
}
