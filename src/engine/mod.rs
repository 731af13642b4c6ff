//! Takes requests, runs turns and sends replies. It is the only writer of sessions, and knows no
//! platform and no provider.
//!
//! A message passes through four stages, each of which imports only the later ones:
//!
//! 1. `ingress` checks who may write, and makes a [`Request`].
//! 2. `admission` commits the request to its session, and starts the session's `workers`.
//! 3. `turn` runs the queued turns, and commits each reply to the outbox.
//! 4. `outbox` sends the replies.
//!
//! All of them read and change sessions through `session`.

mod activity;
mod admission;
mod background;
mod bot;
mod events;
mod identity;
mod ingress;
mod moved_chats;
mod outbox;
mod owner_notices;
mod pairing;
mod rate_limit;
mod removal;
mod request;
mod request_notices;
mod scheduled_message;
mod session;
mod shutdown;
mod snapshot;
mod stored_defaults;
mod stream;
mod trials;
mod turn;
mod workers;

use std::sync::Arc;

pub use admission::{Admission, JobDirectory, OwnJob, parse_message};
pub use background::BackgroundMessage;
pub use bot::BotHandle;
pub use events::{DeltaKind, EventBus, EventKind, SessionEvent};
pub use ingress::Ingress;
pub use moved_chats::MovedChats;
pub use outbox::draft_id;
pub use owner_notices::OwnerNotices;
pub use pairing::PairingService;
pub use removal::Removal;
pub use request::{Request, RequestBody, RequestNames, RequestOutcome};
pub use session::{SessionReader, SessionView, SessionViews, Transcript};
pub use snapshot::{ConfigSnapshot, SharedConfig};
pub use stored_defaults::DefaultsService;
pub use stream::ReplyProgress;
pub use trials::{Trial, Trials};
pub use turn::TurnSlots;

use self::{
    admission::AdmissionServices, background::BackgroundMessages, identity::Identities,
    outbox::Outbox, request_notices::RequestNotices, session::ActiveSessions, shutdown::Shutdown,
    turn::TurnServices, workers::Workers,
};
use crate::{
    approvals::Approvals,
    people::People,
    provider::ModelFacts,
    store::table::{TableId, Tables},
    text,
    usage::Accounting,
};

/// The parts of the engine, connected to each other. It has no behaviour of its own.
pub struct Engine {
    pub config: SharedConfig,
    pub defaults: DefaultsService,
    pub tables: Tables,
    /// The only way to change a session from outside the engine.
    pub admission: Admission,
    pub sessions: SessionReader,
    pub events: EventBus,
    pub people: People,
    pub pairing: PairingService,
    pub removal: Removal,
    pub owner_notices: OwnerNotices,
    pub approvals: Approvals,
    pub accounting: Arc<Accounting>,
    pub trials: Trials,
    pub turn_slots: Arc<TurnSlots>,
    pub moved_chats: MovedChats,
    group_notices: RequestNotices,
    outbox: Outbox,
    background: BackgroundMessages,
    shutdown: Shutdown,
}

impl Engine {
    /// Starts an engine, which at once resumes the unfinished work in the store.
    #[expect(clippy::too_many_lines, reason = "it only connects the parts, with no branch")]
    pub fn start(
        tables: Tables,
        snapshot: ConfigSnapshot,
        jobs: Box<dyn JobDirectory>,
    ) -> Arc<Self> {
        let (config, shutdown) = (SharedConfig::new(snapshot), Shutdown::default());
        let (active, events) = (ActiveSessions::new(tables.clone()), EventBus::new());
        let (sessions, turn_slots) = (SessionReader(active.clone()), Arc::new(TurnSlots::new()));
        let (people, approvals) = (People::new(&tables), Approvals::new(&tables));
        let (accounting, moved_chats) = (Accounting::new(&tables), MovedChats::new(&tables));
        let (background, zones) = (BackgroundMessages::new(&tables), people.zones.clone());
        let identities =
            Identities { owners: people.owners.clone(), zones, tables: tables.clone() };
        let outbox = Outbox {
            sessions: active.clone(),
            config: config.clone(),
            moved_chats: moved_chats.clone(),
            shutdown: shutdown.clone(),
        };
        let owner_notices =
            OwnerNotices { config: config.clone(), people: people.clone(), outbox: outbox.clone() };
        let turns = Arc::new(TurnServices {
            config: config.clone(),
            sessions: sessions.clone(),
            outbox: outbox.clone(),
            events: events.clone(),
            approvals: approvals.clone(),
            people: people.clone(),
            identities: identities.clone(),
            background: background.clone(),
            owner_notices: owner_notices.clone(),
            accounting: accounting.clone(),
            reports: tables.table(TableId::TurnReports),
            model_facts: ModelFacts::new(&tables),
            slots: turn_slots.clone(),
            shutdown: shutdown.clone(),
        });
        let workers = Workers { sessions: active.clone(), turns };
        let defaults = DefaultsService::new(&config, &tables);
        let admission = Admission(Arc::new(AdmissionServices {
            approvals: approvals.clone(),
            config: config.clone(),
            sessions: active,
            reader: sessions.clone(),
            jobs,
            names: people.names.clone(),
            workers: workers.clone(),
            defaults: defaults.clone(),
            events: events.clone(),
            owners: people.owners.clone(),
            languages: people.languages.clone(),
            identities: identities.clone(),
            background: background.clone(),
            accounting: accounting.clone(),
            shutdown: shutdown.clone(),
        }));
        let pairing = PairingService {
            config: config.clone(),
            people: people.clone(),
            notices: RequestNotices::new(&owner_notices, text::many_pairing_requests),
            outbox: outbox.clone(),
        };
        let removal = Removal {
            background: background.clone(),
            sessions: sessions.clone(),
            workers: workers.clone(),
            events: events.clone(),
        };
        shutdown.spawn_background(workers.follow_store(tables.clone()));
        shutdown.spawn_background(defaults.clone().follow());
        shutdown.spawn_background(background.clone().expire());
        shutdown.spawn_background(accounting.clone().maintain());
        Arc::new(Self {
            trials: Trials {
                accounting: accounting.clone(),
                tables: tables.clone(),
                shutdown: shutdown.clone(),
            },
            group_notices: RequestNotices::new(&owner_notices, text::many_group_requests),
            removal,
            config,
            defaults,
            tables,
            admission,
            sessions,
            events,
            people,
            pairing,
            owner_notices,
            approvals,
            accounting,
            turn_slots,
            outbox,
            background,
            moved_chats,
            shutdown,
        })
    }

    /// Gives running turns and sends a few seconds to finish. All other work is already stored, and
    /// the next start resumes it.
    pub async fn shut_down(&self) {
        self.shutdown.run().await;
    }
}
