//! `/cron`, which lists a person's own jobs and removes them.

use async_trait::async_trait;

use super::pending::PendingRequest;
use crate::{
    clock::format_time,
    config::Zone,
    engine::RequestOutcome,
    present::{self, jobs::ListedJob},
    session::SessionKey,
    store::{StoreError, ValueChange},
    text::{self, Text},
};

/// The scheduler's jobs, as far as the engine needs them.
#[async_trait]
pub trait JobDirectory: Send + Sync {
    /// The jobs that the person with these `aliases` has made and that will still run, the next one
    /// first. With `made_in`, only those of that session. `with_admins` adds those of admin clients.
    async fn jobs_of(
        &self,
        aliases: &[String],
        made_in: Option<&SessionKey>,
        with_admins: bool,
    ) -> Result<Vec<OwnJob>, StoreError>;
}

pub struct OwnJob {
    pub id: String,
    pub name: String,
    pub next: u64,
    pub repeats: bool,
    /// The change that removes it.
    pub removal: ValueChange,
}

/// Lists `jobs` or, with the argument `remove ID`, removes one of them. A job is named by its id and
/// not by its place in the list, so that a second press of a button removes no other job.
pub(super) fn run(
    pending: &mut PendingRequest<'_>,
    argument: &str,
    jobs: &[OwnJob],
    zone: &Zone,
) -> RequestOutcome {
    if argument.is_empty() || argument.eq_ignore_ascii_case("list") {
        let listed = jobs.iter().map(|job| ListedJob {
            id: &job.id,
            name: &job.name,
            next: Text::time(&format_time(job.next, zone.rules())),
            repeats: job.repeats,
        });
        return RequestOutcome::Answered(pending.reply(present::jobs::list(listed), None));
    }
    let is_removal =
        |verb: &str| ["remove", "delete", "rm"].iter().any(|it| it.eq_ignore_ascii_case(verb));
    let id = argument.split_once(' ').filter(|(verb, _)| is_removal(verb));
    let id = id.map(|(_, id)| id.trim_matches(['[', ']']));
    match id.and_then(|id| jobs.iter().find(|job| job.id.eq_ignore_ascii_case(id))) {
        Some(job) => {
            pending.update.values.push(job.removal.clone());
            pending.answer(text::job_removed(&job.name))
        }
        None => pending.refuse(text::which_job()),
    }
}
