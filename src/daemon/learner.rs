//! Keeps the catalog in force up to date with providers' listings and rejections.

use std::{collections::HashMap, sync::Arc};

use futures_util::future::join_all;
use tokio::task::JoinSet;

use crate::{
    catalog::{Learned, Listing, ListingSource},
    clock,
    config::{Config, ConfigError},
    engine::SharedConfig,
    provider::{self, ModelFacts},
    store::table::{TableEvents, Tables},
};

/// How long a listing is used before the provider is asked again.
const REFRESH_MS: u64 = 24 * 3_600_000;
/// The first and the longest wait after a provider did not answer. Each wait is twice the last.
const RETRY_MS: (u64, u64) = (15_000, 3_600_000);
/// The same for a server whose models cannot be used without a listing.
const REQUIRED_RETRY_MS: (u64, u64) = (2000, 60_000);

/// Asks providers for their listings when those are due, and rebuilds the models of the config in
/// force whenever a fact changes. Bots and MCP servers are not touched.
pub(super) struct Learner {
    facts: ModelFacts,
    events: TableEvents,
    learned: Arc<Learned>,
    /// By listing key. A reload clears it.
    schedule: HashMap<String, NextRequest>,
    requests: JoinSet<(ListingSource, Option<Listing>)>,
}

#[derive(Clone, Copy)]
struct NextRequest {
    /// `u64::MAX` while a request is under way.
    at: u64,
    /// The wait since the last failure, or 0.
    retry_ms: u64,
}

impl Learner {
    /// Reads the stored facts. No provider is asked yet.
    pub(super) async fn open(tables: &Tables) -> Self {
        let mut learner = Self {
            facts: ModelFacts::new(tables),
            events: tables.subscribe(),
            learned: Arc::default(),
            schedule: HashMap::new(),
            requests: JoinSet::new(),
        };
        learner.read_store().await;
        learner
    }

    pub(super) fn learned(&self) -> &Arc<Learned> {
        &self.learned
    }

    pub(super) async fn run(mut self, shared: SharedConfig) {
        let (mut snapshots, mut config) = (shared.subscribe(), shared.snapshot().config.clone());
        loop {
            self.apply(&shared);
            let current = snapshots.borrow_and_update().config.clone();
            if !current.is_same_load(&config) {
                self.schedule.clear();
                self.requests = JoinSet::new();
            }
            config = current;
            let next_request = self.start_due_requests(config.models.listing_sources());
            let next_expiry = self.learned.rejections.iter().map(|rejection| rejection.until).min();
            tokio::select! {
                _ = snapshots.changed() => {}
                () = facts_changed(&mut self.events) => self.read_store().await,
                Some(Ok((source, listing))) = self.requests.join_next() => {
                    self.record(&source, listing, &shared).await;
                }
                () = sleep_until(next_request) => {}
                () = sleep_until(next_expiry) => {
                    let rejections = &mut Arc::make_mut(&mut self.learned).rejections;
                    rejections.retain(|rejection| rejection.until > clock::now_ms());
                }
            }
        }
    }

    fn apply(&self, shared: &SharedConfig) {
        if let Err(error) = shared.apply_learned(&self.learned) {
            tracing::warn!("what the providers report was not applied: {error}");
        }
    }

    /// Takes over the stored facts, but keeps a newer listing that could not be stored.
    async fn read_store(&mut self) {
        let mut stored = match self.facts.load().await {
            Ok(stored) => stored,
            Err(error) => return tracing::warn!("the facts about models were not read: {error}"),
        };
        for (key, own) in &self.learned.listings {
            if stored.listings.get(key).is_none_or(|other| other.fetched_at <= own.fetched_at) {
                stored.listings.insert(key.clone(), own.clone());
            }
        }
        stored.unanswered.clone_from(&self.learned.unanswered);
        if stored != *self.learned {
            self.learned = Arc::new(stored);
        }
    }

    /// Returns when the next request is due.
    fn start_due_requests(&mut self, sources: &[ListingSource]) -> Option<u64> {
        for source in sources {
            let key = source.key();
            let previous = self.learned.listings.get(&key);
            let next = self.schedule.entry(key).or_insert_with(|| NextRequest {
                at: previous.map_or(0, |listing| first_refresh(source, listing)),
                retry_ms: 0,
            });
            if next.at <= clock::now_ms() {
                next.at = u64::MAX;
                let (source, previous) = (source.clone(), previous.cloned());
                self.requests.spawn(async move {
                    let listing = provider::discover(&source, previous.as_deref()).await;
                    (source, listing)
                });
            }
        }
        self.schedule.values().map(|next| next.at).filter(|at| *at != u64::MAX).min()
    }

    /// Schedules the next request to `source`, and applies and stores its answer.
    async fn record(
        &mut self,
        source: &ListingSource,
        listing: Option<Listing>,
        shared: &SharedConfig,
    ) {
        let (key, now) = (source.key(), clock::now_ms());
        let usable = |listing: &Listing| !source.required || !listing.models.is_empty();
        if let Some(next) = self.schedule.get_mut(&key) {
            let (first, longest) = if source.required { REQUIRED_RETRY_MS } else { RETRY_MS };
            let answered = listing.as_ref().is_some_and(usable);
            next.retry_ms = if answered { 0 } else { (next.retry_ms * 2).clamp(first, longest) };
            next.at = now + if answered { REFRESH_MS } else { next.retry_ms };
        }
        let Some(listing) = listing.map(Arc::new) else {
            if source.required && !self.learned.unanswered.contains(&key) {
                Arc::make_mut(&mut self.learned).unanswered.insert(key);
            }
            return tracing::debug!(provider = %source.provider, "the provider did not list its models");
        };
        let unchanged = |old: &Arc<Listing>| old.models.iter().eq(&listing.models);
        if source.kind.is_local() && self.learned.listings.get(&key).is_some_and(unchanged) {
            return;
        }
        Arc::make_mut(&mut self.learned).listings.insert(key.clone(), listing.clone());
        self.apply(shared);
        match self.facts.save_listing(&key, &listing).await {
            Ok(()) => tracing::debug!(provider = %source.provider, "the model listing was updated"),
            Err(error) => tracing::warn!("a model listing was not stored: {error}"),
        }
    }
}

/// When a stored listing is due after a start or a reload.
fn first_refresh(source: &ListingSource, listing: &Listing) -> u64 {
    let complete = source.wanted.iter().all(|id| listing.get(source.kind, id).is_some());
    if complete && !source.kind.is_local() { listing.fetched_at + REFRESH_MS } else { 0 }
}

async fn facts_changed(events: &mut TableEvents) {
    loop {
        let event = events.next().await;
        if ModelFacts::TABLES.into_iter().any(|table| event.affects(table)) {
            return;
        }
    }
}

async fn sleep_until(time: Option<u64>) {
    let Some(time) = time else { return std::future::pending().await };
    while clock::now_ms() < time {
        clock::sleep_towards(time).await;
    }
}

/// For commands that run without the daemon: asks the providers that `ask` selects and that have no
/// listing yet, and returns `config` with their answers.
pub async fn with_listings(
    config: Config,
    ask: impl Fn(&ListingSource) -> bool,
) -> Result<Config, ConfigError> {
    let mut learned = Learned::clone(config.models.learned());
    let sources = config.models.listing_sources().iter();
    let sources = sources.filter(|it| ask(it) && !learned.listings.contains_key(&it.key()));
    let listings = join_all(sources.map(|source| async move {
        Some((source.key(), Arc::new(provider::discover(source, None).await?)))
    }))
    .await;
    learned.listings.extend(listings.into_iter().flatten());
    config.with_learned(&Arc::new(learned))
}
