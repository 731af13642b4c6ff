//! The reply that a model is writing. Previews and the gateway's clients read it at their own pace.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

use super::{DeltaKind, EventBus, EventKind, activity::TurnActivity};
use crate::{
    catalog::ReasoningTags,
    level::Level,
    provider::StreamDelta,
    session::SessionKey,
    tags::{self, Progress},
};

/// The reply so far, as the gateway's clients have been sent it.
#[derive(Clone, Debug, Default)]
pub struct ReplyProgress {
    /// The id of its request.
    pub run: String,
    /// The sequence number of the last [`EventKind::Delta`] that this includes.
    pub sequence: u64,
    pub reasoning: String,
    pub answer: String,
    /// The other events that are still on the screen.
    pub activity: Vec<EventKind>,
}

/// What the current model call has streamed, and the rules for showing it.
#[derive(Default)]
pub(super) struct StreamBuffer {
    reasoning: String,
    text: String,
    /// The line that describes the running tool.
    pub(super) activity: String,
    /// Whether the gateway's clients get the reasoning.
    pub(super) shows_reasoning: bool,
    /// `None` before the first model call.
    pub(super) reasoning_tags: Option<ReasoningTags>,
}

impl StreamBuffer {
    pub(super) fn push(&mut self, delta: StreamDelta<'_>) {
        match delta {
            StreamDelta::Reasoning(more) => self.reasoning.push_str(more),
            StreamDelta::Text(more) => self.text.push_str(more),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.reasoning.is_empty() && self.text.is_empty()
    }

    pub(super) fn has_answer(&self) -> bool {
        !self.reasoning_and_answer().1.trim().is_empty()
    }

    pub(super) fn clear(&mut self) {
        (self.reasoning, self.text, self.activity) = Default::default();
    }

    /// The least time between two reads. Each read parses the whole buffer, so the interval grows
    /// with its length. An answer that is complete within one interval gets no preview.
    pub(super) fn read_interval(&self) -> Duration {
        let length = self.reasoning.len() + self.text.len();
        Duration::from_millis(30.max(length as u64 / 1000))
    }

    /// The reasoning, and the part of the answer that is certain not to be reasoning.
    pub(super) fn reasoning_and_answer(&self) -> (String, String) {
        let tags = self.reasoning_tags.unwrap_or(ReasoningTags::Maybe);
        let tags = tags::given_separate_reasoning(tags, !self.reasoning.is_empty());
        let split = tags::split(&self.text, tags, Progress::Streaming);
        ([self.reasoning.as_str(), &split.reasoning].concat(), split.answer)
    }
}

/// What a turn is doing, as far as that decides whether it may be interrupted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TurnPhase {
    /// It is preparing a model call or waiting for one.
    #[default]
    Model,
    Tools,
    /// It waits between two steps to be restarted. With a level, it has paused in order to rise to that.
    Paused(Option<Level>),
}

pub(super) struct ReplyStream {
    phase: watch::Sender<TurnPhase>,
    pause_requested: AtomicBool,
    session: SessionKey,
    events: EventBus,
    buffer: watch::Sender<StreamBuffer>,
    published: Mutex<ReplyProgress>,
    activity: Mutex<TurnActivity>,
}

impl ReplyStream {
    pub(super) fn new(session: SessionKey, run: String, events: EventBus) -> Arc<Self> {
        let published = Mutex::new(ReplyProgress { run, ..ReplyProgress::default() });
        Arc::new(Self {
            phase: watch::Sender::default(),
            pause_requested: AtomicBool::new(false),
            session,
            events,
            buffer: watch::Sender::default(),
            published,
            activity: Mutex::default(),
        })
    }

    pub(super) fn buffer(&self) -> watch::Ref<'_, StreamBuffer> {
        self.buffer.borrow()
    }

    pub(super) fn activity(&self) -> MutexGuard<'_, TurnActivity> {
        self.activity.lock()
    }

    pub(super) fn modify(&self, change: impl FnOnce(&mut StreamBuffer)) {
        self.buffer.send_modify(change);
    }

    pub(super) fn subscribe(&self) -> watch::Receiver<StreamBuffer> {
        self.buffer.subscribe()
    }

    pub(super) fn set_phase(&self, phase: TurnPhase) {
        self.phase.send_replace(phase);
    }

    pub(super) fn subscribe_to_phase(&self) -> watch::Receiver<TurnPhase> {
        self.phase.subscribe()
    }

    /// Asks the turn to pause after its current tool step.
    pub(super) fn request_pause(&self) {
        self.pause_requested.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_pause_requested(&self) -> bool {
        self.pause_requested.load(Ordering::Relaxed)
    }

    /// Prepares for a restart of the turn. Its deltas keep their sequence.
    pub(super) fn reset(&self) {
        self.pause_requested.store(false, Ordering::Relaxed);
        self.set_phase(TurnPhase::Model);
        self.modify(StreamBuffer::clear);
        self.activity().end_wait();
    }

    /// Publishes deltas as the buffer changes, until the future is dropped.
    pub(super) async fn publish_continuously(&self, shows_reasoning: impl Fn() -> bool) {
        let mut changes = self.subscribe();
        while changes.changed().await.is_ok() {
            let shown = shows_reasoning();
            if self.buffer().shows_reasoning != shown {
                self.modify(|buffer| buffer.shows_reasoning = shown);
            }
            if self.events.has_subscribers() {
                self.publish();
            }
            if !self.buffer().is_empty() {
                let interval = self.buffer().read_interval();
                tokio::time::sleep(interval).await;
            }
        }
    }

    /// Emits a delta for whatever is new in the buffer.
    pub(super) fn publish(&self) {
        let mut published = self.published.lock();
        let (mut reasoning, answer) = self.buffer().reasoning_and_answer();
        if !self.buffer().shows_reasoning {
            reasoning.clear();
        }
        let ReplyProgress { run, sequence, reasoning: old_reasoning, answer: old_answer, .. } =
            &mut *published;
        let parts = [
            (DeltaKind::Reasoning, old_reasoning, reasoning),
            (DeltaKind::Answer, old_answer, answer),
        ];
        for (kind, old, new) in parts {
            if *old != new {
                *sequence += 1;
                let added = new.strip_prefix(old.as_str());
                self.events.emit(&self.session, Some(run), || EventKind::Delta {
                    kind,
                    sequence: *sequence,
                    text: added.unwrap_or(&new).into(),
                    replace: added.is_none(),
                });
                *old = new;
            }
        }
    }

    /// Publishes what is new, and returns everything that has been published.
    pub(super) fn progress(&self) -> ReplyProgress {
        self.publish();
        let activity = self.activity().events().to_vec();
        ReplyProgress { activity, ..self.published.lock().clone() }
    }
}
