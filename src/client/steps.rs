//! Converts a run's events, which may repeat or replace text, into steps that only append.

use std::collections::VecDeque;

use super::{ReplyEnd, ReplyStep};
use crate::protocol::{ChatPart, ChatState, FileInfo, RunDelta, RunUpdate};

#[derive(Default)]
pub(super) struct StepQueue {
    pub(super) ready: VecDeque<ReplyStep>,
    pub(super) files: Vec<FileInfo>,
    transcripts: usize,
    reasoning: StreamText,
    answer: StreamText,
}

#[derive(Default)]
struct StreamText {
    /// The text that the deltas add up to.
    received: String,
    /// The text that has been emitted since the last remark or retraction.
    shown: String,
    /// Whether `shown` is equal to `received`.
    in_sync: bool,
}

impl StreamText {
    /// Applies a delta. Returns whether the shown text must be retracted, and the text to append.
    fn apply(&mut self, RunDelta { delta, replace }: RunDelta) -> (bool, String) {
        if replace {
            (self.received, self.in_sync) = (String::new(), false);
        }
        self.received += &delta;
        if self.in_sync {
            self.shown += &delta;
            return (false, delta);
        }
        let change = self.advance_to(&self.received.clone());
        self.in_sync = true;
        change
    }

    /// Like `apply`, but takes the complete text, which may have been trimmed.
    fn advance_to(&mut self, text: &str) -> (bool, String) {
        let shown = std::mem::replace(&mut self.shown, text.into());
        self.in_sync = false;
        let more = text.strip_prefix(&shown).or(text.trim_start().strip_prefix(shown.trim()));
        (more.is_none(), more.unwrap_or(text).into())
    }
}

impl StepQueue {
    pub(super) fn stream(&mut self, stream: RunUpdate) {
        match stream {
            RunUpdate::Thinking(delta) => {
                let change = self.reasoning.apply(delta);
                self.push_reasoning(change);
            }
            RunUpdate::Assistant(delta) => {
                let change = self.answer.apply(delta);
                self.push_text(change);
            }
            RunUpdate::Remark { text } => {
                let change = self.answer.advance_to(&text);
                self.push_text(change);
                self.answer.shown.clear();
                self.push_text((false, "\n\n".into()));
            }
            RunUpdate::Tool { phase, tool_call_id: id, text, lasting, failed, .. } => {
                self.ready.push_back(ReplyStep::Tool { phase, id, text, lasting, failed });
            }
            RunUpdate::Notice { text } => self.ready.push_back(ReplyStep::Notice(text)),
            RunUpdate::Attachments { files } => {
                for heard in files.into_iter().filter_map(|it| it.transcript).skip(self.transcripts)
                {
                    self.transcripts += 1;
                    self.ready.push_back(ReplyStep::Notice(format!("Transcript: {heard}")));
                }
            }
            RunUpdate::File(file) => self.push_file(file),
            RunUpdate::Lifecycle(_) | RunUpdate::Waiting { .. } | RunUpdate::Replaces { .. } => {}
        }
    }

    pub(super) fn state(&mut self, state: ChatState) {
        let ending = match state {
            ChatState::Delta { .. } => return,
            ChatState::Aborted | ChatState::Joined { .. } => ReplyEnd::Stopped,
            ChatState::Error { error_message } => ReplyEnd::Failed(error_message),
            ChatState::Final { message, .. } => {
                // A run on another replica has sent no event for its files.
                for file in message.files.into_iter().skip(self.files.len()) {
                    self.push_file(file);
                }
                let (mut text, mut reasoning) = (String::new(), None);
                for part in message.content {
                    match part {
                        ChatPart::Text(more) => text += &more,
                        ChatPart::Thinking(thought) => reasoning = Some(thought),
                        ChatPart::Tool(_) | ChatPart::Image(_) | ChatPart::Notice(_) => {}
                    }
                }
                // Complete the reasoning that was streamed, but do not show it a second time.
                if let Some((false, more)) =
                    reasoning.as_ref().map(|all| self.reasoning.advance_to(all))
                    && self.answer.shown.is_empty()
                {
                    self.push_reasoning((false, more));
                }
                let change = self.answer.advance_to(&text);
                self.push_text(change);
                ReplyEnd::Answered { text, reasoning }
            }
        };
        self.ready.push_back(ReplyStep::End(ending));
    }

    fn push_file(&mut self, file: FileInfo) {
        self.files.push(file.clone());
        self.ready.push_back(ReplyStep::File(file));
    }

    fn push_reasoning(&mut self, (retract, more): (bool, String)) {
        self.ready.extend(retract.then(|| ReplyStep::Reasoning("\n".into())));
        self.ready.extend((!more.is_empty()).then_some(ReplyStep::Reasoning(more)));
    }

    fn push_text(&mut self, (retract, more): (bool, String)) {
        self.ready.extend(retract.then_some(ReplyStep::Retracted));
        self.ready.extend((!more.is_empty()).then_some(ReplyStep::Text(more)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{ChatMessage, ChatRole};

    /// What is shown for `events`: `+` adds, `=` replaces, `~` is a remark. `#` marks a retraction.
    fn shown(events: &[&str], answer: &str) -> String {
        let mut steps = StepQueue::default();
        for (kind, text) in events.iter().map(|event| event.split_at(1)) {
            steps.stream(match kind {
                "~" => RunUpdate::Remark { text: text.into() },
                _ => RunUpdate::Assistant(RunDelta { delta: text.into(), replace: kind == "=" }),
            });
        }
        let message = ChatMessage {
            role: ChatRole::Assistant,
            content: vec![ChatPart::Text(answer.into())],
            files: Vec::new(),
        };
        steps.state(ChatState::Final { message, notice: false });
        let show = |step| match step {
            ReplyStep::Text(text) => text,
            ReplyStep::Retracted => "#".into(),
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
