//! Processes each heartbeat, job and report when it is due, and again whenever it changes.

use std::collections::{BTreeSet, HashMap};

use futures_util::{StreamExt, stream::FuturesUnordered};

use super::{
    Heartbeats, Jobs,
    run::{CLOCK_TOLERANCE_MS, RunSource, message_id, run_of_message},
};
use crate::{
    clock::{now_ms, sleep_towards},
    engine::Engine,
    session::{DeliveryReport, TurnReport},
    store::{
        StoreError,
        table::{TableEvent, TableId},
    },
};

const MAX_CONCURRENT: usize = 128;
/// How long an item waits after a store error.
const RETRY_DELAY_MS: u64 = 2000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum TimerItem {
    /// Lists all other items again.
    Rescan,
    /// The heartbeat of this agent.
    Heartbeat(String),
    /// The job with this id.
    Job(String),
    /// The reports on the turn and on the message of the run with this id.
    Report(String),
}

impl TimerItem {
    fn changed_by(event: TableEvent) -> Option<Self> {
        match event {
            TableEvent::Changed(TableId::Heartbeats, agent) => Some(Self::Heartbeat(agent)),
            TableEvent::Changed(TableId::Jobs, id) => Some(Self::Job(id)),
            TableEvent::Changed(TableId::TurnReports, run) => Some(Self::Report(run)),
            TableEvent::Changed(TableId::DeliveryReports, message) => {
                Some(Self::Report(run_of_message(&message).into()))
            }
            TableEvent::Changed(..) => None,
            TableEvent::Unknown => Some(Self::Rescan),
        }
    }
}

/// Items by the time at which to process them. Processing an item too early is harmless.
#[derive(Default)]
struct DueQueue {
    by_time: BTreeSet<(u64, TimerItem)>,
    by_item: HashMap<TimerItem, u64>,
    /// The items that are being processed, and whether each has changed since that began.
    in_progress: HashMap<TimerItem, bool>,
}

impl DueQueue {
    /// Makes `item` due at `time`, unless it is due sooner.
    fn add(&mut self, item: TimerItem, time: u64) {
        if let Some(changed) = self.in_progress.get_mut(&item) {
            *changed = true;
        } else if self.by_item.get(&item).is_none_or(|known| time < *known) {
            if let Some(known) = self.by_item.insert(item.clone(), time) {
                self.by_time.remove(&(known, item.clone()));
            }
            self.by_time.insert((time, item));
        }
    }

    fn next_time(&self) -> Option<u64> {
        let has_room = self.in_progress.len() < MAX_CONCURRENT;
        self.by_time.first().map(|(time, _)| *time).filter(|_| has_room)
    }

    fn take_due(&mut self) -> Option<TimerItem> {
        self.next_time().filter(|time| *time <= now_ms())?;
        let (_, item) = self.by_time.pop_first()?;
        self.by_item.remove(&item);
        self.in_progress.insert(item.clone(), false);
        Some(item)
    }

    fn finish(&mut self, item: &TimerItem) {
        if self.in_progress.remove(item) == Some(true) {
            self.add(item.clone(), 0);
        }
    }
}

pub(super) async fn run(engine: &Engine, heartbeats: &Heartbeats, jobs: &Jobs) {
    let (mut table_events, mut configs) = (engine.tables.subscribe(), engine.config.subscribe());
    let (mut queue, mut tasks) = (DueQueue::default(), FuturesUnordered::new());
    queue.add(TimerItem::Rescan, 0);
    let mut last_seen = now_ms();
    loop {
        // What was planned while the clock ran ahead must be planned again.
        let now = now_ms();
        if std::mem::replace(&mut last_seen, now) > now + CLOCK_TOLERANCE_MS {
            queue.add(TimerItem::Rescan, 0);
        }
        while let Some(item) = queue.take_due() {
            tasks.push(Box::pin(
                async move { (process(engine, heartbeats, jobs, &item).await, item) },
            ));
        }
        tokio::select! {
            biased;
            event = table_events.next() => {
                if let Some(item) = TimerItem::changed_by(event) {
                    queue.add(item, 0);
                }
            }
            Some((result, item)) = tasks.next() => {
                queue.finish(&item);
                let later = result.unwrap_or_else(|error| {
                    tracing::error!("the schedule waits for the store: {error}");
                    vec![(item, now_ms() + RETRY_DELAY_MS)]
                });
                later.into_iter().for_each(|(item, time)| queue.add(item, time));
            }
            Ok(()) = configs.changed() => queue.add(TimerItem::Rescan, 0),
            () = sleep_towards(queue.next_time().unwrap_or(u64::MAX)) => {}
        }
    }
}

/// Does what is due for `item`, and returns the items to process later, each with its time.
async fn process(
    engine: &Engine,
    heartbeats: &Heartbeats,
    jobs: &Jobs,
    item: &TimerItem,
) -> Result<Vec<(TimerItem, u64)>, StoreError> {
    let next_time = match item {
        TimerItem::Heartbeat(agent) => heartbeats.process_due(agent).await?,
        TimerItem::Job(id) => jobs.process_due(id).await?,
        TimerItem::Report(run) => {
            process_reports(engine, heartbeats, jobs, run).await?;
            None
        }
        TimerItem::Rescan => {
            let config = engine.config.snapshot().config.clone();
            let agents =
                config.agents.iter().map(|agent| (TimerItem::Heartbeat(agent.id.clone()), 0));
            let turns = engine.tables.table::<TurnReport>(TableId::TurnReports).scan("").await?;
            let deliveries = engine.tables.table::<DeliveryReport>(TableId::DeliveryReports);
            let deliveries = deliveries.scan("").await?;
            let runs = deliveries.into_iter().map(|(message, _)| run_of_message(&message).into());
            let runs = turns.into_iter().map(|(run, _)| run).chain(runs);
            let reports = runs.map(|run| (TimerItem::Report(run), 0));
            let jobs =
                jobs.wake_times().await?.into_iter().map(|(id, time)| (TimerItem::Job(id), time));
            return Ok(agents.chain(reports).chain(jobs).collect());
        }
    };
    Ok(next_time.map(|time| (item.clone(), time)).into_iter().collect())
}

/// Handles the report on a run's turn, and then the one on its message, as far as they exist.
async fn process_reports(
    engine: &Engine,
    heartbeats: &Heartbeats,
    jobs: &Jobs,
    run: &str,
) -> Result<(), StoreError> {
    let (source, turns) = (RunSource::of_run(run), engine.tables.table(TableId::TurnReports));
    if let Some(report) = turns.get(run).await? {
        let removal = turns.remove(run);
        match source {
            RunSource::Heartbeat(agent) => {
                heartbeats.handle_report(agent, run, report, removal).await?
            }
            RunSource::Job(id) => jobs.handle_report(id, run, report, removal).await?,
        }
    }
    let (message, deliveries) = (message_id(run), engine.tables.table(TableId::DeliveryReports));
    if let Some(report) = deliveries.get(&message).await? {
        let removal = deliveries.remove(&message);
        match source {
            RunSource::Heartbeat(agent) => {
                heartbeats.handle_delivery(agent, run, &report, removal).await?
            }
            RunSource::Job(id) => jobs.handle_delivery(id, run, &report, removal).await?,
        }
    }
    Ok(())
}
