//! Thinking levels that expire, as in `/t high for 1h`.

use serde::{Deserialize, Serialize};

use super::Session;
use crate::level::Thinking;

/// The level itself is stored like any other override. This says when to put the earlier one back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TemporaryLevel {
    /// The member whose own level it is, or `None` for the session's.
    pub member: Option<String>,
    pub earlier: Option<Thinking>,
    pub until: Expiry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expiry {
    At(u64),
    /// After this many more messages.
    Messages(u64),
}

impl Session {
    /// The level that `member`, or the session itself, has stored.
    pub fn stored_level(&self, member: Option<&str>) -> Option<Thinking> {
        member.map_or(self.overrides.thinking, |person| self.members.get(person)?.thinking)
    }

    /// Call it when the level of `member` or of the session has been replaced. With `until`, the
    /// level before it returns then. If that was temporary too, the one before both returns.
    pub fn set_expiry(
        &mut self,
        member: Option<&str>,
        before: Option<Thinking>,
        until: Option<Expiry>,
    ) {
        let replaced =
            self.temporary.extract_if(.., |level| level.member.as_deref() == member).next();
        let earlier = replaced.map_or(before, |level| level.earlier);
        let member = member.map(String::from);
        self.temporary.extend(until.map(|until| TemporaryLevel { member, earlier, until }));
    }

    /// When the level for a message from `person` expires, if it does.
    pub fn expiry_for(&self, person: &str) -> Option<Expiry> {
        Some(self.temporary[self.temporary_index(person)?].until)
    }

    fn temporary_index(&self, person: &str) -> Option<usize> {
        let member = Some(person).filter(|_| self.stored_level(Some(person)).is_some());
        self.temporary.iter().position(|level| level.member.as_deref() == member)
    }

    /// Counts a message from `person` against a temporary level. Returns `false` if there is none.
    pub fn use_temporary_level(&mut self, person: &str) -> bool {
        let Some(index) = self.temporary_index(person) else { return false };
        if let Expiry::Messages(left) = &mut self.temporary[index].until {
            *left = left.saturating_sub(1);
        }
        true
    }

    /// Puts back the earlier value of each level that has expired by the time `now`.
    pub fn expire_levels(&mut self, now: u64) {
        let is_over = |level: &mut TemporaryLevel| match level.until {
            Expiry::At(time) => time <= now,
            Expiry::Messages(left) => left == 0,
        };
        for TemporaryLevel { member, earlier, .. } in self.temporary.extract_if(.., is_over) {
            match member {
                None => self.overrides.thinking = earlier,
                Some(person) => {
                    let mut own = self.members.get(&person).cloned().unwrap_or_default();
                    own.thinking = earlier;
                    self.members.set(&person, own);
                }
            }
        }
    }
}
