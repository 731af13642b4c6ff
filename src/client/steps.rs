//! Turns a run's events, which may repeat and replace text, into steps, which only add.

use std::collections::VecDeque;

use super::{Ending, Step};
use crate::protocol::{ChatPart, ChatState, RunDelta, RunUpdate};

#[derive(Default)]
pub(super) struct Steps {
    pub(super) ready: VecDeque<Step>,
    reasoning: Strand,
    answer: Strand,
}

#[derive(Default)]
struct Strand {
    /// What the deltas add up to.
    told: String,
    /// What the steps since the last break add up to.
    shown: String,
    /// Whether `shown` is the whole of `told`.
    in_step: bool,
}

impl Strand {
    /// Whether `delta` voids what was shown, and the text to add.
    fn grow(&mut self, RunDelta { delta, replace }: RunDelta) -> (bool, String) {
        if replace {
            (self.told, self.in_step) = (String::new(), false);
        }
        self.told += &delta;
        if self.in_step {
            self.shown += &delta;
            return (false, delta);
        }
        let grown = self.reach(&self.told.clone());
        self.in_step = true;
        grown
    }

    /// The same for the whole `text`, which may have been trimmed.
    fn reach(&mut self, text: &str) -> (bool, String) {
        let shown = std::mem::replace(&mut self.shown, text.into());
        self.in_step = false;
        let more = text.strip_prefix(&shown).or(text.trim_start().strip_prefix(shown.trim()));
        (more.is_none(), more.unwrap_or(text).into())
    }
}

impl Steps {
    pub(super) fn stream(&mut self, stream: RunUpdate) {
        match stream {
            RunUpdate::Thinking(delta) => {
                let grown = self.reasoning.grow(delta);
                self.think(grown);
            }
            RunUpdate::Assistant(delta) => {
                let grown = self.answer.grow(delta);
                self.say(grown);
            }
            RunUpdate::Remark { text } => {
                let grown = self.answer.reach(&text);
                self.say(grown);
                self.answer.shown.clear();
                self.say((false, "\n\n".into()));
            }
            RunUpdate::Tool { phase, tool_call_id: id, text, lasting, failed, .. } => {
                self.ready.push_back(Step::Tool { phase, id, text, lasting, failed });
            }
            RunUpdate::Notice { text } => self.ready.push_back(Step::Notice(text)),
            RunUpdate::Lifecycle(_) => {}
        }
    }

    pub(super) fn state(&mut self, state: ChatState) {
        let ending = match state {
            ChatState::Delta { .. } => return,
            ChatState::Aborted => Ending::Stopped,
            ChatState::Error { error_message } => Ending::Failed(error_message),
            ChatState::Final { message, .. } => {
                let (mut text, mut reasoning) = (String::new(), None);
                for part in message.content {
                    match part {
                        ChatPart::Text(more) => text += &more,
                        ChatPart::Thinking(thought) => reasoning = Some(thought),
                        ChatPart::Tool(_) | ChatPart::Image(_) => {}
                    }
                }
                // Reasoning that was shown live may lack its end, but is not worth a second copy.
                if let Some((false, more)) = reasoning.as_ref().map(|all| self.reasoning.reach(all))
                    && self.answer.shown.is_empty()
                {
                    self.think((false, more));
                }
                let grown = self.answer.reach(&text);
                self.say(grown);
                Ending::Answered { text, reasoning }
            }
        };
        self.ready.push_back(Step::End(ending));
    }

    fn think(&mut self, (anew, more): (bool, String)) {
        self.ready.extend(anew.then(|| Step::Reasoning("\n".into())));
        self.ready.extend((!more.is_empty()).then_some(Step::Reasoning(more)));
    }

    fn say(&mut self, (anew, more): (bool, String)) {
        self.ready.extend(anew.then_some(Step::Retracted));
        self.ready.extend((!more.is_empty()).then_some(Step::Text(more)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{ChatMessage, ChatRole};

    /// What is shown for `events`: `+` adds, `=` replaces, `~` is a remark. `#` marks a retraction.
    fn shown(events: &[&str], answer: &str) -> String {
        let mut steps = Steps::default();
        for (kind, text) in events.iter().map(|event| event.split_at(1)) {
            steps.stream(match kind {
                "~" => RunUpdate::Remark { text: text.into() },
                _ => RunUpdate::Assistant(RunDelta { delta: text.into(), replace: kind == "=" }),
            });
        }
        let message =
            ChatMessage { role: ChatRole::Assistant, content: vec![ChatPart::Text(answer.into())] };
        steps.state(ChatState::Final { message, notice: false });
        let show = |step| match step {
            Step::Text(text) => text,
            Step::Retracted => "#".into(),
            _ => String::new(),
        };
        steps.ready.into_iter().map(show).collect()
    }

    #[test]
    fn each_word_is_shown_once_and_the_answer_whole() {
        let cases: [(&[&str], &str, &str); 7] = [
            (&[], "Paris.", "Paris."),
            (&["+Pa", "+ris"], "Paris.\n\nfooter", "Paris.\n\nfooter"),
            (&["+ Paris.\n"], "Paris.", " Paris.\n"),
            (&["+Lon", "=", "+Pa"], "Paris.", "Lon#Paris."),
            (&["+Lyon."], "Paris.", "Lyon.#Paris."),
            (&["+Let", "~Let me see.", "=", "+Pa"], "Paris.", "Let me see.\n\nParis."),
            (&["+So", "~So", "+, Paris"], "So, Paris.", "So\n\nSo, Paris."),
        ];
        for (events, answer, expected) in cases {
            assert_eq!(shown(events, answer), expected, "{events:?}");
        }
    }
}
