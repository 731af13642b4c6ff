//! A cron job as it is requested, and as it is stored.

use serde::{Deserialize, Serialize};
use thinkd_channel::Message;

use super::{
    RunRecord, Schedule,
    run::{CLOCK_TOLERANCE_MS, RunSource},
};
use crate::{
    clock::now_ms,
    config::{Interval, Target, To, Zone},
    directive::ParsedMessage,
    engine::parse_message,
    present::directives,
    protocol::RunStatus,
    session::{Recipient, Requester},
    settings::{Directive, Overrides, Setting, SettingsScope},
    text::{self, single_line},
};

const MAX_MESSAGE_BYTES: usize = 8000;
/// How many of its runs a job remembers.
const MAX_RUNS: usize = 5;
/// How long a job that will not run again stays in the list.
const RETENTION_MS: u64 = 7 * 86_400_000;
const SAME_TIME_MS: u64 = 10 * 60_000;

/// A request for a job. It has exactly one of `at`, `every` and `cron`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct NewJob {
    /// Defaults to the start of the message.
    pub name: Option<String>,
    /// What the model is asked each time.
    pub message: String,
    /// Once: a time such as `2027-03-05T09:00`, or a delay such as `20m`.
    pub at: Option<String>,
    /// At this interval.
    pub every: Option<Interval>,
    /// As this five-field expression says.
    pub cron: Option<String>,
    /// The zone of `at` or `cron`. Defaults to the agent's `userTimezone`.
    pub tz: Option<Zone>,
    /// Defaults to the agent's model.
    pub model: Option<String>,
    pub thinking: Option<String>,
    pub agent: Option<String>,
    /// Who gets its answer, as for a heartbeat.
    pub target: Option<String>,
    /// The chat on that channel.
    pub to: Option<To>,
    /// The bot on that channel.
    pub account_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: String,
    pub name: String,
    /// The agent that runs it.
    pub agent: String,
    /// What the model is asked.
    pub message: String,
    pub schedule: Schedule,
    /// Its model and level.
    pub overrides: Overrides,
    /// Who made it, which decides its rights and where its answer goes.
    pub creator: Creator,
    /// When it is next due, unless it is done.
    pub next: Option<u64>,
    /// Its latest runs, oldest first.
    pub runs: Vec<RunRecord>,
    /// How often a wrong clock has made it run early. It keeps the ids of its runs apart.
    #[serde(default)]
    early_runs: u32,
}

/// Who made a job.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Creator {
    /// An admin client, which named this target.
    Admin(Target),
    /// Somebody in a conversation.
    Turn {
        #[serde(rename = "asker")]
        requester: Requester,
        /// Their session and chat.
        recipient: Option<Box<Recipient>>,
        authority: Authority,
        /// Whether that turn had every tool.
        all_tools: bool,
    },
}

/// Where the rights of a job's creator came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Authority {
    Guest,
    /// They were an owner. This is checked again at each run.
    Owner,
    /// An admin's token, or the config itself.
    Admin,
}

impl NewJob {
    /// Makes the job, if it is valid under the creator's `scope`.
    pub(super) fn validate(
        self,
        scope: SettingsScope<'_>,
        creator: Creator,
    ) -> Result<Job, String> {
        let (now, message) = (now_ms(), self.message.trim());
        if message.is_empty() || message.len() > MAX_MESSAGE_BYTES {
            return Err(format!("message: must have 1 to {MAX_MESSAGE_BYTES} bytes"));
        }
        let zone = self.tz.unwrap_or_else(|| scope.agent.user_timezone.clone());
        let min_interval = if scope.owner { 1000 } else { 60_000 };
        let schedule = match (self.at, self.every, self.cron) {
            (Some(when), None, None) => Schedule::at(&when, &zone, now)?,
            (None, Some(every), None) if every.ms() >= min_interval => {
                Schedule::Every { every, from: now }
            }
            (None, Some(_), None) => {
                return Err(format!("every: must be at least {} s", min_interval / 1000));
            }
            (None, None, Some(expression)) => Schedule::cron(&expression, zone)?,
            _ => return Err("a job needs exactly one of at, every and cron".into()),
        };
        let next = schedule.after(now).ok_or("cron: no date ever matches it")?;
        let asked = [(Setting::Model, self.model), (Setting::Thinking, self.thinking)];
        let asked: Vec<_> = asked
            .into_iter()
            .filter_map(|(setting, value)| Some(Directive::set(setting, value?)))
            .collect();
        let apply = |overrides, asked| {
            scope
                .apply(overrides, asked)
                .map_err(|refusal| directives::refusal(&refusal).to_string())
        };
        let none = Overrides::default();
        let overrides = apply(&none, &asked)?.overrides;
        let ParsedMessage::Text { text, inline, .. } =
            parse_message(scope, &Message { text: message.into(), ..Message::default() })
        else {
            return Err(text::prompt_has_no_question().to_string());
        };
        apply(&overrides, &inline)?;
        Ok(Job {
            id: format!("{:010x}", rand::random::<u64>() >> 24),
            name: single_line(self.name.as_deref().unwrap_or(&text), 60),
            agent: scope.agent.id.clone(),
            message: message.into(),
            schedule,
            overrides,
            creator,
            next: Some(next),
            runs: Vec::new(),
            early_runs: 0,
        })
    }
}

impl Job {
    /// Orders jobs by when they are next due, with finished ones last.
    pub fn sort_key(&self) -> (u64, &str) {
        (self.next.unwrap_or(u64::MAX), &self.id)
    }

    /// Whether the person with these `aliases` has made it.
    pub fn is_made_by(&self, aliases: &[String]) -> bool {
        matches!(&self.creator, Creator::Turn { requester, .. } if aliases.contains(&requester.person))
    }

    /// Whether an owner or an admin made it in a turn that could read a guest's text.
    pub(super) fn is_untrusted(&self) -> bool {
        matches!(self.creator, Creator::Turn { authority, all_tools: false, .. } if authority != Authority::Guest)
    }

    pub(super) fn is_made_in(&self, session: &str) -> bool {
        matches!(&self.creator, Creator::Turn { recipient: Some(to), .. } if to.session.as_str() == session)
    }

    pub(super) fn does_the_same_as(&self, other: &Self) -> bool {
        (&self.schedule, &self.message, &self.overrides, &self.agent)
            == (&other.schedule, &other.message, &other.overrides, &other.agent)
    }

    /// Whether both are next due at about the same time.
    pub(super) fn is_due_with(&self, other: &Self) -> bool {
        self.next.zip(other.next).is_some_and(|(a, b)| a.abs_diff(b) <= SAME_TIME_MS)
    }

    /// The id of the run that is due at `time`.
    pub(super) fn run_id(&self, time: u64) -> String {
        let id = RunSource::Job(&self.id).run_id(time);
        if self.early_runs == 0 { id } else { format!("{id}+{}", self.early_runs) }
    }

    /// Whether a clock that ran ahead has made it pass a time that is still to come.
    pub(super) fn is_ahead_of(&self, now: u64) -> bool {
        let to_come = self.schedule.after(now + CLOCK_TOLERANCE_MS);
        to_come.is_some_and(|time| self.next.is_none_or(|next| time < next))
    }

    /// Makes it due again at its first time after `now`.
    pub(super) fn set_back(&mut self, now: u64) {
        self.next = self.schedule.after(now);
        self.early_runs += 1;
    }

    /// Its time, if it runs only once.
    pub(super) fn single_time(&self) -> Option<u64> {
        match self.schedule {
            Schedule::At { at } => Some(at),
            _ => None,
        }
    }

    /// When the job must be run or, once it is done, removed.
    pub(super) fn wake_time(&self) -> u64 {
        self.next.unwrap_or_else(|| self.runs.last().map_or(0, |run| run.at + RETENTION_MS))
    }

    /// Adds or updates the record of `run`. A run's end may be recorded before its start.
    pub(super) fn record(&mut self, run: &RunRecord) {
        match self.runs.iter_mut().find(|known| known.id == run.id) {
            Some(known) if run.status != RunStatus::Running => known.clone_from(run),
            Some(_) => {}
            None => self.runs.push(run.clone()),
        }
        self.runs.drain(..self.runs.len().saturating_sub(MAX_RUNS));
    }
}
