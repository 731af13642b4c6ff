//! The stored cron jobs.

use async_trait::async_trait;

use super::{Job, ScheduleError};
use crate::{
    engine::{JobDirectory, OwnJob},
    session::SessionKey,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
    text::single_line,
};

#[derive(Clone)]
pub(super) struct JobStore {
    /// Keyed by id.
    pub(super) table: Table<Job>,
}

impl JobStore {
    pub(super) fn new(tables: &Tables) -> Self {
        Self { table: tables.table(TableId::Jobs) }
    }

    /// Every job, ordered by when it is next due and then by id.
    pub(super) async fn list(&self) -> Result<Vec<Job>, StoreError> {
        let mut jobs = self.table.all().await?;
        jobs.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        Ok(jobs)
    }

    /// Finds a job by an id that somebody typed.
    pub(super) async fn find(&self, id: &str) -> Result<Job, ScheduleError> {
        let id = typed_id(id);
        let job = self.table.get(&id).await?;
        job.ok_or_else(|| ScheduleError::Invalid(format!("there is no job with the id {id}")))
    }

    pub(super) async fn add(&self, job: &Job) -> Result<(), StoreError> {
        self.table.commit([self.table.put(&job.id, job)]).await.map(drop)
    }

    /// A job that cannot be read is removed too, though the result is that there is none.
    pub(super) async fn remove(&self, id: &str) -> Result<Job, ScheduleError> {
        let job = self.find(id).await;
        if let Ok(_) | Err(ScheduleError::Invalid(_)) = job {
            self.table.commit([self.table.remove(&typed_id(id))]).await?;
        }
        job
    }

    /// Changes a job unless it has been removed, and commits `also` in either case.
    pub(super) async fn update(
        &self,
        id: &str,
        also: &[ValueChange],
        change: impl Fn(&mut Job),
    ) -> Result<Option<Job>, StoreError> {
        let update = |mut job: Option<Job>| {
            job.iter_mut().for_each(&change);
            job
        };
        self.table.update(id, also, update).await
    }
}

/// The jobs for `/cron`.
pub fn job_directory(tables: &Tables) -> Box<dyn JobDirectory> {
    Box::new(JobStore::new(tables))
}

#[async_trait]
impl JobDirectory for JobStore {
    async fn jobs_of(
        &self,
        aliases: &[String],
        made_in: Option<&SessionKey>,
        with_admins: bool,
    ) -> Result<Vec<OwnJob>, StoreError> {
        let mut jobs = self.list().await?;
        jobs.retain(|job| {
            job.is_made_by(aliases) && made_in.is_none_or(|key| job.is_made_in(key.as_str()))
                || with_admins && matches!(job.creator, super::Creator::Admin(_))
        });
        let own = |job: Job| {
            let (repeats, removal) = (job.single_time().is_none(), self.table.remove(&job.id));
            Some(OwnJob { next: job.next?, id: job.id, name: job.name, repeats, removal })
        };
        Ok(jobs.into_iter().filter_map(own).collect())
    }
}

fn typed_id(typed: &str) -> String {
    single_line(typed, 40).to_lowercase()
}
