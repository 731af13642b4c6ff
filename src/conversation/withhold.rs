//! What a model reads in place of an entry that its provider refuses.

use super::{ContentPart, Entry, History, Question, Reply};

/// The text that stands for refused content.
pub const WITHHELD_NOTE: &str = "[Left out, because the provider refused it.]";

impl History {
    /// Withholds each entry that has one of `checksums`.
    pub fn withhold(&mut self, checksums: &[u32]) {
        if !checksums.is_empty() {
            let refused =
                self.entries.iter_mut().filter(|entry| checksums.contains(&entry.checksum()));
            refused.for_each(Entry::withhold);
        }
    }
}

impl Entry {
    /// Identifies the entry by its content, because `/retry` can move it in the log. Checksums are
    /// stored, so their input must not change.
    pub fn checksum(&self) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        let mut add = |text: &str| sum.update(text.as_bytes());
        match self {
            Self::Question(Question { run, context, text, .. }) => {
                run.iter().chain(context).chain([text]).for_each(|text| add(text));
            }
            Self::Reply(Reply { text, reasoning, calls, .. }) => {
                let calls = calls.iter().flat_map(|call| [&call.id, &call.arguments]);
                calls.chain([text, reasoning]).for_each(|text| add(text));
            }
            Self::Results(results) => {
                for result in results {
                    add(&result.id);
                    if let Some(ContentPart::Text(text)) = result.parts.first() {
                        add(text);
                    }
                }
            }
        }
        sum.finalize()
    }

    /// Replaces the content with a note. Tool calls and their results still match afterwards.
    pub fn withhold(&mut self) {
        let text = String::from(WITHHELD_NOTE);
        match self {
            Self::Question(question) => *question = Question { text, ..Question::default() },
            Self::Reply(reply) => {
                let mut calls = std::mem::take(&mut reply.calls);
                calls.iter_mut().for_each(|call| call.arguments = "{}".into());
                *reply = Reply { text, calls, ..Reply::default() };
            }
            Self::Results(results) => {
                for result in results {
                    result.parts = vec![ContentPart::Text(text.clone())];
                }
            }
        }
    }
}
