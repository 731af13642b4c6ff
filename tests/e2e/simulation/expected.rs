//! What each session should hold, and the checks of a model request against that.

use std::collections::HashMap;

use super::PEOPLE;
use crate::harness::*;

/// A person, and the chat in which they write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Seat {
    /// Both bots share the person's session.
    Direct {
        person: u64,
        second_bot: bool,
    },
    Group {
        person: u64,
    },
}

impl Seat {
    pub(super) fn person(self) -> u64 {
        let (Self::Direct { person, .. } | Self::Group { person }) = self;
        person
    }

    /// The person whose private session it is, or `None` for the group's.
    fn session(self) -> Option<u64> {
        matches!(self, Self::Direct { .. }).then_some(self.person())
    }

    /// Whether the person may act only on their own messages here.
    pub(super) fn is_member(self) -> bool {
        self.session().is_none() && self.person() != OWNER
    }

    /// A word that is part of everything written here.
    pub(super) fn mark(self) -> String {
        self.session().map_or("public".into(), private_mark)
    }
}

fn private_mark(person: u64) -> String {
    format!("private{person}only")
}

#[derive(Default)]
pub(super) struct ExpectedSession {
    /// The answers that every request must carry.
    pub(super) kept: Vec<String>,
    /// The answers that no request may carry.
    pub(super) removed: Vec<String>,
    /// Each person's last question, with its answer if it has one.
    pub(super) last: HashMap<u64, (String, Option<String>)>,
    level: Option<&'static str>,
    own_levels: HashMap<u64, &'static str>,
}

impl ExpectedSession {
    pub(super) fn set_level(&mut self, seat: Seat, level: &'static str) {
        if seat.is_member() {
            self.own_levels.insert(seat.person(), level);
        } else {
            self.level = Some(level);
        }
    }

    pub(super) fn level(&self, seat: Seat) -> &'static str {
        self.own_levels.get(&seat.person()).copied().or(self.level).unwrap_or("medium")
    }

    pub(super) fn remove(&mut self, answer: &str) {
        self.kept.retain(|kept| kept != answer);
        self.removed.push(answer.into());
    }
}

#[derive(Default)]
pub(super) struct Expected(HashMap<Option<u64>, ExpectedSession>);

impl Expected {
    pub(super) fn session(&mut self, seat: Seat) -> &mut ExpectedSession {
        self.0.entry(seat.session()).or_default()
    }

    /// Checks a request for a question from `seat`. It must lack the answer that it is `replacing`.
    #[track_caller]
    pub(super) fn check(&mut self, seat: Seat, request: &Request, replacing: Option<&str>) {
        let (session, text) = (self.session(seat), request.text());
        assert_eq!(request.effort(), session.level(seat), "the level of {seat:?}");
        for answer in session.kept.iter().filter(|answer| Some(answer.as_str()) != replacing) {
            assert_eq!(text.matches(answer).count(), 1, "{answer} in a request of {seat:?}");
        }
        for answer in session.removed.iter().map(String::as_str).chain(replacing) {
            assert_lacks(&text, answer);
        }
        check_privacy(seat, request);
    }
}

#[track_caller]
pub(super) fn check_privacy(seat: Seat, request: &Request) {
    for other in PEOPLE.into_iter().filter(|person| Some(*person) != seat.session()) {
        assert_lacks(request.text(), &private_mark(other));
    }
}
