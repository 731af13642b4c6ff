//! Whose text a session's history holds.

use super::{Requester, Session};
use crate::conversation::{Background, Entry};

/// How many authors a session names. It also has [`Requester::UNKNOWN`] if there are more.
const MAX_AUTHORS: usize = 8;

impl Session {
    /// Everyone who has put text in the log, its summary or the unanswered questions. A history that
    /// was stored without its authors counts as `requester`'s if they have the session to themselves.
    pub fn authors(&self, requester: &Requester) -> Vec<String> {
        let log = &self.log;
        let has_text = self.finished_log_end() > 0
            || log.last_question.is_some()
            || log.unanswered.iter().any(|question| !question.display_only);
        if !log.authors.is_empty() || !has_text {
            return log.authors.clone();
        }
        vec![if requester.shared { Requester::UNKNOWN.into() } else { requester.person.clone() }]
    }

    /// Call it before `requester`'s text is added.
    pub fn add_author(&mut self, requester: &Requester) {
        self.log.authors = self.authors(requester);
        self.name_author(&requester.person);
    }

    /// The same for a turn's `steps`, whose question may bring other people's messages.
    pub fn add_authors_of(&mut self, steps: &[Entry], requester: &Requester) {
        self.add_author(requester);
        let authors = background_of(steps).into_iter().flat_map(|taken| &taken.authors);
        authors.for_each(|person| self.name_author(person));
    }

    fn name_author(&mut self, person: &str) {
        let authors = &mut self.log.authors;
        let new = if authors.len() < MAX_AUTHORS { person } else { Requester::UNKNOWN };
        if !authors.iter().any(|known| known == person || known == new) {
            authors.push(new.into());
        }
    }

    /// Keeps the background messages of a turn's `steps` from every later question.
    pub fn use_background_of(&mut self, steps: &[Entry]) {
        background_of(steps).inspect(|taken| self.use_background(&taken.last));
    }

    pub fn use_background(&mut self, position: &str) {
        if *self.background_used < *position {
            self.background_used = position.into();
        }
    }
}

fn background_of(steps: &[Entry]) -> Option<&Background> {
    steps.first()?.as_question()?.background.as_ref()
}
