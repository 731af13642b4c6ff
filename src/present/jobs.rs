//! The reply to `/cron`.

use super::{ButtonAction, Notice};
use crate::text::{self, Text};

/// A message on Discord has room for 25 buttons.
const MAX_LISTED: usize = 20;

pub struct ListedJob<'a> {
    pub id: &'a str,
    pub name: &'a str,
    /// When it next runs, with the zone.
    pub next: Text,
    pub repeats: bool,
}

/// A numbered line for each job, with a button that removes it.
pub fn list<'a>(jobs: impl ExactSizeIterator<Item = ListedJob<'a>>) -> Notice {
    let (count, mut lines, mut buttons) = (jobs.len(), Vec::new(), Vec::new());
    for (number, ListedJob { id, name, next, repeats }) in (1..).zip(jobs.take(MAX_LISTED)) {
        let line = if repeats { text::job_repeating } else { text::job_once };
        lines.push(line(number, name, next, id));
        buttons.extend(ButtonAction::RemoveJob(id.into()).button(text::button_remove_job(number)));
    }
    lines.push(text::jobs_listed(count as u64, MAX_LISTED as u64));
    Notice { text: Text::lines(lines), buttons }
}
