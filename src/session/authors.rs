//! Whose text a session's history holds.

use super::{Requester, Session};

/// How many authors a session names. It also has [`UNKNOWN`] if there are more.
const MAX_AUTHORS: usize = 8;
/// Stands for authors who are not named. It is nobody's identity, so it counts as a guest.
const UNKNOWN: &str = "*";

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
        vec![if requester.shared { UNKNOWN.into() } else { requester.person.clone() }]
    }

    /// Call it before `requester`'s text is added.
    pub fn add_author(&mut self, requester: &Requester) {
        let mut authors = self.authors(requester);
        let new = if authors.len() < MAX_AUTHORS { &requester.person } else { UNKNOWN };
        if !authors.iter().any(|known| *known == requester.person || known == new) {
            authors.push(new.into());
        }
        self.log.authors = authors;
    }
}
