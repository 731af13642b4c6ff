//! Answers a session's queue, one turn at a time.

mod close;
mod errand;
mod host;
mod preview;
mod question;
mod work;

use std::sync::Arc;

use parking_lot::Mutex;
use thinkd_channel::Content;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::close::{FAILED_NOTE, STOPPED_NOTE};
use super::{
    BotHandle, ConfigSnapshot, EventKind,
    change::Change,
    events::Feed,
    live::{Duty, Live},
};
use crate::{
    agent::{Abandoned, Answer},
    conversation::{Entry, Usage},
    level::Level,
    session::{Chat, Queued, Session, Task},
    settings::{Reasoning, Resolved, SettingsScope},
    store::{List, StoreError},
    text::Text,
};

/// The id of the draft that shows the turn at `index` of a queue.
pub fn draft_id(index: u64) -> u64 {
    index + 1
}

pub(super) async fn answer_queue(live: Arc<Live>) {
    let mut failures = 0;
    while let Some(index) = live.next(Duty::Answer) {
        // Boxed, so that a session which only waits stays small.
        if let Err(fault) = Box::pin(answer(&live, index)).await {
            live.recover(&fault, &mut failures).await;
        }
    }
}

async fn answer(live: &Arc<Live>, index: u64) -> Result<(), StoreError> {
    let engine = &live.engine;
    let missing = || StoreError::Corrupt(format!("the queue of {} has no item {index}", live.key));
    let queued: Queued = live.item(List::Queue, index).await?.ok_or_else(missing)?;
    let (setup, link) = match &queued.chat {
        None => (engine.setup(), None),
        Some(chat) => match engine.await_link(&chat.address.account).await {
            Some((setup, link)) => (setup, Some(link)),
            None => return Ok(()),
        },
    };
    let _turn = engine.turns.acquire().await;
    let feed = Feed::new(live.key.clone(), queued.run.clone());
    *live.feed.lock() = Arc::downgrade(&feed);
    let run = Run {
        live,
        index,
        setup,
        link,
        queued,
        feed,
        began: Instant::now(),
        screen: tokio::sync::Mutex::default(),
        tally: Mutex::default(),
    };
    run.run().await
}

/// One turn, from the head of the queue to the outbox.
struct Run<'a> {
    live: &'a Arc<Live>,
    /// Its place in the queue.
    index: u64,
    setup: Arc<ConfigSnapshot>,
    /// The link of its chat, if it has one.
    link: Option<Arc<BotHandle>>,
    queued: Queued,
    feed: Arc<Feed>,
    began: Instant,
    /// Held while a frame is drawn, and while a letter is posted, so that no frame overtakes one.
    screen: tokio::sync::Mutex<()>,
    tally: Mutex<Tally>,
}

/// What a turn gathers as it runs.
#[derive(Default)]
struct Tally {
    usage: Usage,
    /// The tokens of `usage` that are already on the counters.
    counted: u64,
    /// How many bytes have streamed in since a call last reported its usage.
    unreported: usize,
    /// The level that it runs at, once that is known.
    level: Option<Level>,
    /// How many parts of its question's context came with the message.
    context: usize,
    trace: Vec<String>,
}

/// How a turn ends.
enum Ending {
    Answered(Answer),
    /// `/compact` or a notice is done, with these words.
    Done(Text),
    /// What an errand said is passed on, perhaps after its reasoning.
    Relayed(String, Option<String>),
    /// There is no answer, for this reason.
    Failed(Text),
    Stopped,
}

/// Why a turn does not come to an end here and now.
enum Interruption {
    Abandoned,
    Store(StoreError),
}

impl From<Abandoned> for Interruption {
    fn from(Abandoned: Abandoned) -> Self {
        Self::Abandoned
    }
}

impl From<StoreError> for Interruption {
    fn from(fault: StoreError) -> Self {
        Self::Store(fault)
    }
}

impl Run<'_> {
    async fn run(&self) -> Result<(), StoreError> {
        let engine = &self.live.engine;
        let mut progress = work::Progress::new(self.saved_steps().await?);
        self.emit(|| match &self.queued.task {
            Task::Ask { text, .. } => EventKind::Started(text.clone()),
            _ => EventKind::Started(String::new()),
        });
        let over = CancellationToken::new();
        let work = async {
            let _over = over.drop_guard_ref();
            tokio::select! {
                biased;
                () = engine.closed.cancelled() => Err(Interruption::Abandoned),
                stopped = self.stopped() => stopped,
                ending = self.work(&mut progress) => ending,
            }
        };
        // The preview ends between two frames, so none can follow the answer.
        let (ending, (), _) =
            tokio::join!(biased; work, self.preview(&over), over.run_until_cancelled(self.relay()));
        match ending {
            Ok(ending) => {
                let _ = self.close(ending, progress.into_steps()).await;
                Ok(())
            }
            Err(Interruption::Abandoned) => Ok(()),
            Err(Interruption::Store(fault)) => Err(fault),
        }
    }

    /// The steps that an earlier process saved for this turn.
    async fn saved_steps(&self) -> Result<Vec<Entry>, StoreError> {
        let session = self.live.latest();
        let saved = session.log.end - session.head.saved..session.log.end;
        self.live.engine.entries(&self.live.key, &session, saved).await
    }

    /// Resolves when the turn is stopped or has passed to another replica.
    async fn stopped(&self) -> Result<Ending, Interruption> {
        let mut sessions = self.live.watch();
        let stops = |session: &Session| session.head.stopped && !self.queued.is_relay();
        let ended = sessions.wait_for(|session| stops(session) || !self.is_running(session)).await;
        match ended.is_ok_and(|session| self.is_running(&session)) {
            true => Ok(Ending::Stopped),
            false => Err(Interruption::Abandoned),
        }
    }

    fn is_running(&self, session: &Session) -> bool {
        self.live.holds(session) && session.queue.start == self.index
    }

    /// Commits a change as long as the turn is this replica's, through any fault of the store.
    async fn commit<T>(
        &self,
        mut transition: impl FnMut(&mut Change) -> T,
    ) -> Result<T, Abandoned> {
        let mut failures = 0;
        while !self.live.engine.closed.is_cancelled() {
            let guarded =
                |change: &mut Change| self.is_running(&change.session).then(|| transition(change));
            match self.live.update(None, guarded).await {
                Ok(result) => return result.flatten().ok_or(Abandoned),
                Err(fault) => self.live.recover(&fault, &mut failures).await,
            }
        }
        Err(Abandoned)
    }

    fn chat(&self) -> Option<(&BotHandle, &Chat)> {
        self.link.as_deref().zip(self.queued.chat.as_ref())
    }

    /// Posts to the turn's chat, in place of the preview if there is one.
    fn post(&self, change: &mut Change, content: &Content) {
        if let Some((link, chat)) = self.chat() {
            change.replacing = change.session.head.preview.take();
            change.post(link, chat, content, Vec::new());
            change.session.head.preview = change.replacing.take();
        }
    }

    fn emit(&self, what: impl FnOnce() -> EventKind) {
        self.live.engine.emit(&self.live.key, Some(&self.queued.run), what);
    }

    fn scope(&self) -> SettingsScope<'_> {
        let session = self.live.latest();
        let in_chat = |chat| self.setup.scope(&self.live.key, chat, self.queued.owner);
        let mut scope = in_chat(self.queued.chat.as_ref().or(session.chat.as_ref()));
        // A job is no way around the cap of the chat that it answers in.
        if let Some(recipient) = self.errand().and_then(|errand| errand.recipient.as_ref()) {
            scope.chat.max = in_chat(recipient.chat.as_ref()).chat.max;
        }
        scope
    }

    /// The settings of this turn at this moment.
    fn settings(&self) -> Resolved {
        self.scope().resolve(&self.queued.overrides_under(&self.live.latest().overrides))
    }

    /// Tells the gateway's listeners how the reply grows.
    async fn relay(&self) {
        let (engine, mut raw) = (&self.live.engine, self.feed.watch());
        while raw.changed().await.is_ok() {
            let shown = self.settings().reasoning.value != Reasoning::Off;
            if raw.borrow().shows_reasoning != shown {
                self.feed.modify(|raw| raw.shows_reasoning = shown);
            }
            if engine.has_listeners() {
                self.feed.publish(engine);
            }
            if !raw.borrow().is_empty() {
                let glance = raw.borrow().glance();
                tokio::time::sleep(glance).await;
            }
        }
    }
}
