//! What the engine tells the gateway's clients as it happens. None of it is stored, and nothing
//! waits for a listener.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};

use super::Engine;
use crate::{provider::StreamDelta, session::SessionKey, tags};

/// How many events a listener may fall behind before it misses some.
pub(super) const BACKLOG: usize = 4096;

/// Something that happened in a session.
#[derive(Clone, Debug)]
pub struct Event {
    /// The session.
    pub session: SessionKey,
    /// The id of the request whose turn it belongs to.
    pub run: Option<String>,
    /// What happened.
    pub what: EventKind,
}

/// What happens in a session. Each shows no more than the session's settings allow.
#[derive(Clone, Debug)]
pub enum EventKind {
    /// Its settings, queue or history changed.
    Changed,
    /// A turn began on this text; empty for `/retry` and `/compact`.
    Started(String),
    /// The reply in the making grew.
    Delta {
        /// Which part.
        strand: DeltaKind,
        /// Counts these events within the turn, from 1.
        step: u64,
        /// The new text.
        text: String,
        /// Whether it replaces that part so far, as after a retry or a tool.
        replace: bool,
    },
    /// A tool started or ended.
    Tool {
        /// The id of the call.
        id: String,
        /// The tool's name for people.
        title: String,
        /// Whether it ended.
        ended: bool,
        /// Whether it ended in a failure.
        failed: bool,
        /// Its line, output or failure.
        text: String,
        /// Whether that stays, or is only shown while the tool runs.
        lasting: bool,
    },
    /// The model said this Markdown before calling tools.
    Remark(String),
    /// The bot said this plain text beside the answer.
    Notice(String),
    /// The turn ended with an answer.
    Answered {
        /// Its Markdown.
        text: String,
        /// The reasoning, under `/reasoning on`.
        reasoning: Option<String>,
    },
    /// The turn was stopped.
    Stopped,
    /// The turn ended without an answer, for this reason.
    Failed(String),
}

/// The two parts of a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeltaKind {
    /// The reasoning.
    Reasoning,
    /// The answer.
    Answer,
}

/// A reply in the making, as listeners have been told it.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The id of its request.
    pub run: String,
    /// The latest [`EventKind::Delta`] that this includes.
    pub step: u64,
    /// The reasoning so far.
    pub reasoning: String,
    /// The answer so far.
    pub answer: String,
}

impl Engine {
    /// Follows every session's events.
    pub fn events(&self) -> broadcast::Receiver<Arc<Event>> {
        self.events.subscribe()
    }

    pub(super) fn has_listeners(&self) -> bool {
        self.events.receiver_count() > 0
    }

    pub(super) fn emit(
        &self,
        session: &SessionKey,
        run: Option<&str>,
        what: impl FnOnce() -> EventKind,
    ) {
        if self.has_listeners() && session.is_listed() {
            let _ = self.events.send(Arc::new(Event {
                session: session.clone(),
                run: run.map(String::from),
                what: what(),
            }));
        }
    }
}

/// A reply in the making, which previews and listeners read at their own pace.
pub(super) struct Feed {
    session: SessionKey,
    raw: watch::Sender<Raw>,
    told: Mutex<Progress>,
}

/// What the current model call has sent, and the rules for showing it.
#[derive(Default)]
pub(super) struct Raw {
    reasoning: String,
    text: String,
    /// The line of the running tool.
    pub(super) activity: String,
    /// Whether listeners see the reasoning.
    pub(super) shows_reasoning: bool,
    /// Whether this model's text is reasoning until a closing tag comes.
    pub(super) awaits_closing_tag: bool,
}

impl Raw {
    pub(super) fn push(&mut self, delta: StreamDelta<'_>) {
        match delta {
            StreamDelta::Reasoning(more) => self.reasoning.push_str(more),
            StreamDelta::Text(more) => self.text.push_str(more),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.reasoning.is_empty() && self.text.is_empty()
    }

    /// The shortest time between two looks at it. Each look reads all of it, so a long reply is
    /// looked at less often. An answer that is whole within this time gets no preview at all.
    pub(super) fn glance(&self) -> Duration {
        let length = self.reasoning.len() + self.text.len();
        Duration::from_millis(30.max(length as u64 / 1000))
    }

    pub(super) fn clear(&mut self) {
        (self.reasoning, self.text, self.activity) = Default::default();
    }

    /// The reasoning and the answer that are safe to show.
    pub(super) fn parts(&self) -> (String, String) {
        let tags::Split { mut answer, reasoning, unpaired_closing_tag } =
            tags::split(&self.text, false);
        let mut all = [self.reasoning.as_str(), &reasoning].concat();
        if self.awaits_closing_tag && !unpaired_closing_tag && all.is_empty() {
            all = std::mem::take(&mut answer);
        }
        (all, answer)
    }
}

impl Feed {
    pub(super) fn new(session: SessionKey, run: String) -> Arc<Self> {
        Arc::new(Self {
            session,
            raw: watch::Sender::default(),
            told: Mutex::new(Progress { run, ..Progress::default() }),
        })
    }

    pub(super) fn modify(&self, change: impl FnOnce(&mut Raw)) {
        self.raw.send_modify(change);
    }

    pub(super) fn watch(&self) -> watch::Receiver<Raw> {
        self.raw.subscribe()
    }

    /// Tells listeners what is new.
    pub(super) fn publish(&self, engine: &Engine) {
        let mut told = self.told.lock();
        let (mut reasoning, answer) = self.raw.borrow().parts();
        if !self.raw.borrow().shows_reasoning {
            reasoning.clear();
        }
        let Progress { run, step, reasoning: told_reasoning, answer: told_answer } = &mut *told;
        for (strand, before, now) in [
            (DeltaKind::Reasoning, told_reasoning, reasoning),
            (DeltaKind::Answer, told_answer, answer),
        ] {
            if *before != now {
                *step += 1;
                let more = now.strip_prefix(before.as_str());
                let grew = || EventKind::Delta {
                    strand,
                    step: *step,
                    text: more.unwrap_or(&now).into(),
                    replace: more.is_none(),
                };
                engine.emit(&self.session, Some(run), grew);
                *before = now;
            }
        }
    }

    /// All that listeners have been told.
    pub(super) fn progress(&self) -> Progress {
        self.told.lock().clone()
    }
}
