//! What a session that several people share keeps for each of them.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use thinkd_channel::Reaction;

use super::Session;
use crate::settings::Overrides;

/// How many members of one session may have settings of their own.
pub const MAX_MEMBERS_WITH_SETTINGS: usize = 1000;
/// A group gets one notice of a kind in this time.
const NOTICE_INTERVAL_MS: u64 = 10 * 60 * 1000;

/// The overrides that members have stored for their own messages, by person. The map is shared
/// between copies of the record, since most commits do not change it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemberOverrides(Arc<BTreeMap<String, Overrides>>);

impl MemberOverrides {
    pub fn get(&self, person: &str) -> Option<&Overrides> {
        self.0.get(person)
    }

    /// Returns `false`, and changes nothing, if there is no room for one more member.
    pub fn set(&mut self, person: &str, overrides: Overrides) -> bool {
        if overrides == Overrides::default() {
            Arc::make_mut(&mut self.0).remove(person);
        } else if self.0.len() < MAX_MEMBERS_WITH_SETTINGS || self.0.contains_key(person) {
            Arc::make_mut(&mut self.0).insert(person.into(), overrides);
        } else {
            return false;
        }
        true
    }
}

impl Session {
    /// Whether it keeps anything of the member `person` outside its history: settings, turns, an
    /// unanswered question or an edit.
    pub fn knows_member(&self, person: &str) -> bool {
        self.members.get(person).is_some()
            || self.temporary.iter().any(|level| level.member.as_deref() == Some(person))
            || self.queue_authors.iter().any(|author| author.person == person)
            || self.log.unanswered.iter().any(|it| it.author.as_deref() == Some(person))
            || self.late_edits.iter().any(|edit| edit.author.as_deref() == Some(person))
    }
}

/// Says whose turn is at an index of the queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueAuthor {
    pub index: u64,
    pub person: String,
}

/// When a group last got each kind of notice. Platforms allow few messages a minute in a group, so
/// repeated notices would crowd out the answers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecentNotices(Vec<(Reaction, u64)>);

impl RecentNotices {
    /// Whether a notice of `kind` may be sent at the time `now`. If so, it is recorded.
    pub fn allow(&mut self, kind: Reaction, now: u64) -> bool {
        self.0.retain(|(_, sent)| (*sent..sent + NOTICE_INTERVAL_MS).contains(&now));
        let allowed = self.0.iter().all(|(recent, _)| *recent != kind);
        if allowed {
            self.0.push((kind, now));
        }
        allowed
    }
}
