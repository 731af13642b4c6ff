//! Keeps the time at which each heartbeat, job and report must next be tended.

use std::collections::{BTreeSet, HashMap};

use futures_util::{StreamExt, stream::FuturesUnordered};

use super::{Scheduler, heartbeat, job, job::Job};
use crate::{
    engine::{now_ms, sleep_towards},
    session::Report,
    store::{StoreError, ValueChange},
};

/// How many keys are tended at once.
const AT_ONCE: usize = 128;
/// How long a key waits after a fault of the store, in milliseconds.
const RETRY: u64 = 2000;
/// Stands for all keys: tending it reads them afresh.
const EVERYTHING: &str = "";

#[derive(Default)]
struct Agenda {
    by_time: BTreeSet<(u64, String)>,
    by_key: HashMap<String, u64>,
    /// The keys that are being tended, and whether each has changed since that began.
    busy: HashMap<String, bool>,
}

impl Agenda {
    /// Has `key` tended at `time`, unless it is due sooner. Tending too soon is harmless.
    fn add(&mut self, key: String, time: u64) {
        if let Some(changed) = self.busy.get_mut(&key) {
            *changed = true;
        } else if self.by_key.get(&key).is_none_or(|known| time < *known) {
            if let Some(known) = self.by_key.insert(key.clone(), time) {
                self.by_time.remove(&(known, key.clone()));
            }
            self.by_time.insert((time, key));
        }
    }

    fn next(&self) -> Option<u64> {
        self.by_time.first().map(|(time, _)| *time).filter(|_| self.busy.len() < AT_ONCE)
    }

    fn take_due(&mut self) -> Option<String> {
        self.next().filter(|time| *time <= now_ms())?;
        let (_, key) = self.by_time.pop_first()?;
        self.by_key.remove(&key);
        self.busy.insert(key.clone(), false);
        Some(key)
    }
}

pub(super) async fn keep(scheduler: &Scheduler) {
    let (mut changes, mut setups) = (scheduler.engine.changed_values(), scheduler.engine.setups());
    let (mut agenda, mut tending) = (Agenda::default(), FuturesUnordered::new());
    agenda.add(EVERYTHING.into(), 0);
    loop {
        while let Some(key) = agenda.take_due() {
            tending.push(Box::pin(async move { (scheduler.tend(&key).await, key) }));
        }
        tokio::select! {
            biased;
            change = changes.recv() => {
                let key = change.unwrap_or_default();
                let ours = [heartbeat::PREFIX, job::PREFIX, Report::PREFIX];
                if key == EVERYTHING || ours.iter().any(|prefix| key.starts_with(prefix)) {
                    agenda.add(key, 0);
                }
            }
            Some((tended, key)) = tending.next() => {
                if agenda.busy.remove(&key) == Some(true) {
                    agenda.add(key.clone(), 0);
                }
                let later = tended.unwrap_or_else(|fault| {
                    tracing::error!("the schedule waits for the store: {fault}");
                    vec![(key, now_ms() + RETRY)]
                });
                later.into_iter().for_each(|(key, time)| agenda.add(key, time));
            }
            Ok(()) = setups.changed() => agenda.add(EVERYTHING.into(), 0),
            () = sleep_towards(agenda.next().unwrap_or(u64::MAX)) => {}
        }
    }
}

impl Scheduler {
    /// Does what is due for `key`, and says which keys to tend when.
    async fn tend(&self, key: &str) -> Result<Vec<(String, u64)>, StoreError> {
        let next = if let Some(agent) = key.strip_prefix(heartbeat::PREFIX) {
            self.tend_heartbeat(agent).await?
        } else if let Some(id) = key.strip_prefix(job::PREFIX) {
            self.tend_job(id).await?
        } else if let Some(run) = key.strip_prefix(Report::PREFIX) {
            self.see_to_report(key, run).await?;
            None
        } else {
            return self.everything().await;
        };
        Ok(next.map(|time| (key.into(), time)).into_iter().collect())
    }

    async fn everything(&self) -> Result<Vec<(String, u64)>, StoreError> {
        let (store, setup) = (self.engine.store(), self.engine.setup());
        let beats = setup.config.agents.iter().map(|agent| (heartbeat::key(&agent.id), 0));
        let reports = store.scan(Report::PREFIX).await?.into_iter().map(|(key, _)| (key, 0));
        // One that cannot be read is tended at once, which logs it, and holds up no other.
        let jobs = store.scan(job::PREFIX).await?.into_iter().map(|(key, bytes)| {
            (key, serde_json::from_slice(&bytes).map_or(0, |job: Job| job.wake_time()))
        });
        Ok(beats.chain(reports).chain(jobs).collect())
    }

    /// A run's id is the key of its heartbeat or job, a slash, and a mark of its own.
    async fn see_to_report(&self, key: &str, run: &str) -> Result<(), StoreError> {
        let Some(report) = self.engine.value(key).await? else { return Ok(()) };
        let owner = run.rsplit_once('/').map_or(run, |(owner, _)| owner);
        let seen_to = ValueChange::Remove(key.into());
        match owner.strip_prefix(heartbeat::PREFIX) {
            Some(agent) => self.beat_ended(agent, run, report, seen_to).await,
            None => self.job_ended(owner, run, report, seen_to).await,
        }
    }
}
