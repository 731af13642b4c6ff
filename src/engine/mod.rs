//! Takes requests, runs turns and sends replies. It is the only writer of sessions, and knows no
//! platform and no vendor.
//!
//! A request is committed by `admit`. Each commit then starts whatever work the session has: its
//! `lane` answers the queue, and its `delivery` sends the outbox. An idle session has no task and
//! takes no memory.

mod admit;
mod approval;
mod budget;
mod change;
mod clock;
mod delivery;
mod events;
mod history;
mod lane;
mod link;
mod live;
mod owners;
mod pace;
mod pairing;
mod port;
mod request;
pub mod values;
mod view;
mod wake;

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

pub use admit::read;
pub use approval::Approval;
pub use budget::{DayUsage, today};
pub use clock::{in_zone, now_ms, sleep_towards, timestamp};
pub use events::{DeltaKind, Event, EventKind, Progress};
pub use lane::{FAILED_NOTE, STOPPED_NOTE, draft_id};
pub use link::BotHandle;
pub use pairing::{Grant, Pairing};
use parking_lot::Mutex;
pub use request::{Body, Outcome, Request};
use thinkd_channel::Account;
use tokio::sync::{Semaphore, broadcast, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
pub use view::{SessionView, Transcript, Views};

use self::live::Live;
use crate::{
    access::Rooms,
    agent::AgentRunner,
    config::{Config, Defaults},
    session::{Chat, SessionKey},
    settings::SettingsScope,
    store::Store,
};

/// How many turns run at once; more wait in their queues.
const MAX_TURNS: usize = 10_000;
/// How long running turns get to finish at shutdown, before they are left for the next start.
const FINISH_TURNS: Duration = Duration::from_secs(5);
/// How long messages in flight get after that.
const FINISH_SENDS: Duration = Duration::from_secs(2);

/// The core of the daemon.
pub struct Engine {
    store: Arc<dyn Store>,
    setup: watch::Sender<Arc<ConfigSnapshot>>,
    live: Mutex<HashMap<SessionKey, Weak<Live>>>,
    events: broadcast::Sender<Arc<Event>>,
    /// The keys of changed values.
    values: broadcast::Sender<String>,
    turns: Semaphore,
    /// How many turns were answered, failed and were stopped.
    ended: [AtomicU64; 3],
    tasks: TaskTracker,
    /// No more turns start.
    closing: CancellationToken,
    /// Running turns are dropped, and nothing is tried again.
    closed: CancellationToken,
}

/// All that a config gives the engine. A reload replaces it; a turn keeps the one it began with.
pub struct ConfigSnapshot {
    /// The config.
    pub config: Arc<Config>,
    /// Runs the turns.
    pub agent: Arc<AgentRunner>,
    /// The bots.
    pub links: Vec<Arc<BotHandle>>,
}

impl ConfigSnapshot {
    /// The link of a bot.
    pub fn link(&self, account: &Account) -> Option<&Arc<BotHandle>> {
        self.links.iter().find(|link| link.account == *account)
    }

    /// What decides the settings of the session `key` in `chat`. The default agent stands in for
    /// one that the config no longer has.
    pub fn scope(&self, key: &SessionKey, chat: Option<&Chat>, owner: bool) -> SettingsScope<'_> {
        let config = &*self.config;
        let agent = key.agent().and_then(|id| config.agent(id)).unwrap_or(config.default_agent());
        let rooms = chat.and_then(|chat| {
            Some(Rooms::new(&config.bot(&chat.address.account)?.config, &chat.rooms))
        });
        SettingsScope {
            config,
            agent,
            chat: rooms.map_or_else(Defaults::default, |rooms| rooms.defaults()),
            owner,
        }
    }
}

impl Engine {
    /// Starts an engine, which at once takes up the work that `store` holds unfinished.
    pub fn start(store: Arc<dyn Store>, setup: ConfigSnapshot) -> Arc<Self> {
        let engine = Arc::new(Self {
            store,
            setup: watch::Sender::new(Arc::new(setup)),
            live: Mutex::default(),
            events: broadcast::Sender::new(events::BACKLOG),
            values: broadcast::Sender::new(256),
            turns: Semaphore::new(MAX_TURNS),
            ended: Default::default(),
            tasks: TaskTracker::new(),
            closing: CancellationToken::new(),
            closed: CancellationToken::new(),
        });
        tokio::spawn(
            engine.closing.clone().run_until_cancelled_owned(wake::follow_hints(engine.clone())),
        );
        tokio::spawn(
            engine
                .closing
                .clone()
                .run_until_cancelled_owned(budget::forget_old_days(engine.clone())),
        );
        engine
    }

    /// The setup in force.
    pub fn setup(&self) -> Arc<ConfigSnapshot> {
        self.setup.borrow().clone()
    }

    /// Follows the setup as it is replaced.
    pub fn setups(&self) -> watch::Receiver<Arc<ConfigSnapshot>> {
        self.setup.subscribe()
    }

    /// Puts a new setup in force.
    pub fn reconfigure(&self, setup: ConfigSnapshot) {
        self.setup.send_replace(Arc::new(setup));
    }

    /// The store, for what is kept beside sessions. Sessions change only through
    /// [`Engine::submit`].
    pub fn store(&self) -> &Arc<dyn Store> {
        &self.store
    }

    /// How many turns have ended here in each way.
    pub fn turns_ended(&self) -> [(&'static str, u64); 3] {
        let [answered, failed, stopped] =
            self.ended.each_ref().map(|count| count.load(Ordering::Relaxed));
        [("answered", answered), ("failed", failed), ("stopped", stopped)]
    }

    /// Lets running turns and sends finish for a few seconds. The rest is already stored, and the
    /// next start takes it up.
    pub async fn shut_down(&self) {
        self.closing.cancel();
        self.tasks.close();
        let _ = tokio::time::timeout(FINISH_TURNS, self.tasks.wait()).await;
        self.closed.cancel();
        let _ = tokio::time::timeout(FINISH_SENDS, self.tasks.wait()).await;
    }

    /// Sleeps; `false` if the engine closes first.
    async fn pause(&self, time: Duration) -> bool {
        self.closed.run_until_cancelled(tokio::time::sleep(time)).await.is_some()
    }

    /// The setup and the link of `account`, as soon as the config has that bot; `None` if the
    /// engine is closing first.
    async fn await_link(&self, account: &Account) -> Option<(Arc<ConfigSnapshot>, Arc<BotHandle>)> {
        let mut setups = self.setups();
        loop {
            let setup = setups.borrow_and_update().clone();
            if let Some(link) = setup.link(account).cloned() {
                return Some((setup, link));
            }
            tracing::warn!(bot = %account, "messages wait for a bot that the config does not have");
            self.closing.run_until_cancelled(setups.changed()).await?.ok()?;
        }
    }
}

/// The wait before the next try after so many failures: from 250 ms up to 30 s.
fn back_off(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.min(7)).min(Duration::from_secs(30))
}
