//! Finds whole turns in a list of entries.

use super::{Entry, ReplyStatus};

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
            Entry::Question(question) => question.earlier_reasoning.trim(),
            Entry::Reply(reply) => reply.reasoning.trim(),
            Entry::Results(_) => "",
        });
        let thoughts: Vec<_> = thoughts.filter(|text| !text.is_empty()).collect();
        (!thoughts.is_empty()).then(|| thoughts.join("\n\n"))
    }
}

/// How a model is handed the reasoning of a call that was interrupted.
pub fn earlier_reasoning_note(reasoning: &str) -> String {
    format!(
        "[Your thinking was interrupted. These are your notes so far. Build on them, and do not \
        quote or mention them, since the user has not seen them.]\n<notes>\n{reasoning}\n</notes>"
    )
}
