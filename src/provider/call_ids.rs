//! Makes the ids of earlier tool calls valid for the model that reads them.
//!
//! Claude takes only letters, digits, `_` and `-`, and no id twice. OpenAI takes at most 40
//! characters, and Mistral exactly nine letters or digits. Other models write ids such as
//! `functions.read:0`, and start again from 0 in each turn.

use std::collections::{BTreeMap, HashSet};

use super::ModelRequest;
use crate::conversation::{Entry, Reply};

const MAX_LENGTH: usize = 40;
const MISTRAL_LENGTH: usize = 9;
/// Mistral, Codestral, Magistral, Mixtral and their like have one of these in their names.
const MISTRAL_NAMES: [&str; 2] = ["stral", "xtral"];

/// Whether every provider but Mistral accepts `id`.
pub(super) fn is_portable(id: &str) -> bool {
    (1..=MAX_LENGTH).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

impl ModelRequest<'_> {
    /// Calls `read` with this request after replacing each id that its model would refuse. The
    /// same history always gets the same ids, so prompt caches hold.
    pub(crate) fn with_valid_call_ids<T>(&self, read: impl FnOnce(&ModelRequest<'_>) -> T) -> T {
        let name = self.model.wire.name.to_lowercase();
        let is_mistral = MISTRAL_NAMES.iter().any(|part| name.contains(part));
        let is_valid = |id: &str| match is_mistral {
            true => {
                id.len() == MISTRAL_LENGTH && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
            }
            false => is_portable(id),
        };
        // The model's own blocks may refer to their ids, so those stay.
        let is_own = |reply: &Reply| {
            reply.raw.as_ref().is_some_and(|raw| raw.author == self.model.wire.author)
        };
        let own_calls = self.entries.iter().flat_map(|entry| match entry {
            Entry::Reply(reply) if is_own(reply) => &reply.calls[..],
            _ => &[],
        });
        let mut used: HashSet<_> = own_calls.map(|call| call.id.clone()).collect();
        let mut changed = BTreeMap::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let Entry::Reply(reply) = entry else { continue };
            for (number, call) in reply.calls.iter().enumerate().filter(|_| !is_own(reply)) {
                if is_valid(&call.id) && used.insert(call.id.clone()) {
                    continue;
                }
                let mut sum = crc32fast::hash(format!("{index} {number}").as_bytes());
                while !used.insert(format!("c{sum:08x}")) {
                    sum = sum.wrapping_add(1);
                }
                for (index, &entry) in self.entries.iter().enumerate().skip(index).take(2) {
                    let entry = changed.entry(index).or_insert_with(|| entry.clone());
                    set_id(entry, number, format!("c{sum:08x}"));
                }
            }
        }
        let mut request = self.clone();
        for (index, entry) in &changed {
            request.entries[*index] = entry;
        }
        read(&request)
    }
}

/// Sets the id of a reply's call or of its result. Results are in the order of their calls.
fn set_id(entry: &mut Entry, number: usize, id: String) {
    let old = match entry {
        Entry::Reply(reply) => reply.calls.get_mut(number).map(|call| &mut call.id),
        Entry::Results(results) => results.get_mut(number).map(|result| &mut result.id),
        Entry::Question(_) => None,
    };
    if let Some(old) = old {
        *old = id;
    }
}
