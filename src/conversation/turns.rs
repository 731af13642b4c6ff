//! Finds whole turns in a list of entries.

use super::{Entry, ReplyStatus, ToolResult};

/// Consecutive entries of a history.
#[derive(Clone, Copy)]
pub struct Turns<'a>(pub &'a [Entry]);

impl<'a> Turns<'a> {
    /// The last turn that a model answered for `author`, or for anyone if that is `None`.
    pub fn last_answered(self, author: Option<&str>) -> Option<&'a [Entry]> {
        self.0.chunk_by(|_, next| !matches!(next, Entry::Question(_))).rfind(|turn| match turn {
            [Entry::Question(asked), .., Entry::Reply(reply)] => {
                reply.status == ReplyStatus::Complete
                    && (author.is_none() || asked.author.as_deref() == author)
            }
            _ => false,
        })
    }

    /// All of their reasoning, if there is any.
    pub fn reasoning(self) -> Option<String> {
        let thoughts = self.0.iter().map(|entry| match entry {
            Entry::Question(question) => question.used_reasoning.trim(),
            Entry::Reply(reply) => reply.reasoning.trim(),
            Entry::Results(_) => "",
        });
        let thoughts: Vec<_> = thoughts.filter(|text| !text.is_empty()).collect();
        (!thoughts.is_empty()).then(|| thoughts.join("\n\n"))
    }
}

const NOTE_START: &str = "[Your thinking was interrupted. These are your notes so far. Build on them, \
and do not quote or mention them, since the user has not seen them.]\n<notes>\n";

/// How a model is handed the reasoning of a call that was interrupted.
pub fn earlier_reasoning_note(reasoning: &str) -> String {
    format!("{NOTE_START}{reasoning}\n</notes>")
}

/// Takes those notes out of a turn that has ended, so that later requests do not carry them. Returns
/// whether there were any.
pub fn drop_reasoning_notes(steps: &mut [Entry]) -> bool {
    let mut found = false;
    for step in &mut *steps {
        match step {
            Entry::Question(question) if !question.earlier_reasoning.is_empty() => {
                question.used_reasoning = std::mem::take(&mut question.earlier_reasoning);
                found = true;
            }
            Entry::Results(results) => {
                for text in results.iter_mut().flat_map(ToolResult::texts_mut) {
                    if let Some(start) = text.find(NOTE_START) {
                        text.truncate(text[..start].trim_end().len());
                        found = true;
                    }
                }
            }
            _ => {}
        }
    }
    if found {
        // A signature may cover the text before it.
        steps.iter_mut().for_each(|step| drop(step.take_raw()));
    }
    found
}
