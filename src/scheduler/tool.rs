//! The `cron` tool. It only writes jobs, which the timer then runs.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Authority, Creator, Job, NewJob, ScheduleError, job_store::JobStore};
use crate::{
    access::Caller,
    agent::{Label, Plugin, Scope, Tool, ToolError, Turn, read_arguments, tool_spec},
    clock::format_time,
    config::{Interval, Zone},
    people::{Owners, People, TimeZones},
    provider::ToolSpec,
    settings::SettingsScope,
    store::table::Tables,
    text,
};

/// How many unfinished jobs one person may have made through the tool.
const MAX_JOBS_PER_OWNER: usize = 1000;
const MAX_JOBS_PER_GUEST: usize = 20;

/// A model may not choose a job's target.
#[derive(Deserialize, JsonSchema)]
struct CronArguments {
    action: CronAction,
    /// What you are told when it is due, e.g. Remind them to call Ana
    message: Option<String>,
    /// Once: 2027-03-05T09:00, or a delay like 20m
    at: Option<String>,
    /// An interval like 2h
    #[schemars(with = "Option<String>")]
    every: Option<Interval>,
    /// Five fields like 15 7 * * 1
    cron: Option<String>,
    /// IANA zone, if not theirs
    #[schemars(with = "Option<String>")]
    tz: Option<Zone>,
    name: Option<String>,
    model: Option<String>,
    thinking: Option<String>,
    /// The job to remove
    id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum CronAction {
    Add,
    List,
    Remove,
}

impl CronArguments {
    /// Models often send an empty string for an argument that they do not want.
    fn read(arguments: &Value) -> Result<Self, ToolError> {
        let given = arguments.as_object().into_iter().flatten().filter(|(_, value)| *value != "");
        read_arguments(&given.map(|(name, value)| (name, value.clone())).collect::<Value>())
    }

    fn into_job(self) -> NewJob {
        let Self { message, at, every, cron, tz, name, model, thinking, .. } = self;
        let message = message.unwrap_or_default();
        NewJob { name, message, at, every, cron, tz, model, thinking, ..NewJob::default() }
    }
}

/// The plugin that offers the `cron` tool.
pub fn cron_plugin(tables: &Tables) -> Arc<dyn Plugin> {
    Arc::new(CronPlugin(Arc::new(CronTool::new(tables))))
}

struct CronPlugin(Arc<dyn Tool>);

#[async_trait]
impl Plugin for CronPlugin {
    async fn tools(&self, _: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        vec![self.0.clone()]
    }
}

struct CronTool {
    jobs: JobStore,
    owners: Owners,
    zones: TimeZones,
    spec: ToolSpec,
}

impl CronTool {
    fn new(tables: &Tables) -> Self {
        let about = "Reminders and recurring jobs, answered in this chat. To add one, give message \
            and one of at, every and cron.";
        let spec = tool_spec::<CronArguments>("cron", about);
        Self {
            jobs: JobStore::new(tables),
            owners: People::new(tables).owners,
            zones: TimeZones::new(tables),
            spec,
        }
    }

    /// Adds a job for the turn's requester, who already has the `unfinished` ones.
    async fn add(
        &self,
        mut new: NewJob,
        turn: &Turn,
        unfinished: &[Job],
    ) -> Result<String, ToolError> {
        let Caller { config, requester, owner, all_tools, recipient, scheduled } =
            (*turn.caller).clone();
        let limit = if owner { MAX_JOBS_PER_OWNER } else { MAX_JOBS_PER_GUEST };
        if unfinished.len() >= limit {
            let advice = format!("At most {limit} may wait; remove one first.");
            return Err(ToolError::new(text::too_many_jobs(), advice));
        }
        let is_chat_user = match scheduled {
            true => self.owners.has_identity(&config, &requester.person).await?,
            false => recipient.as_ref().is_some_and(|recipient| recipient.chat.is_some()),
        };
        let authority = match (owner, is_chat_user) {
            (false, _) => Authority::Guest,
            (true, true) => Authority::Owner,
            (true, false) => Authority::Admin,
        };
        let creator =
            Creator::Turn { requester, recipient: recipient.map(Box::new), authority, all_tools };
        let agent = super::find_agent(&config, Some(&turn.persona.id))?;
        let own_zone = self.zones.of(&turn.identity, agent).await?;
        let zone = new.tz.get_or_insert(own_zone).clone();
        let mut scope = SettingsScope::new(&config, agent, owner);
        scope.chat.max = turn.ceiling;
        scope.chat_model = turn.caller.rooms().iter().rev().find_map(|room| room.model.as_deref());
        let job = new.validate(scope, creator).map_err(ScheduleError::Invalid)?;
        // After `/retry`, the model does not know of the jobs that its discarded answer added.
        let here = || unfinished.iter().filter(|other| other.is_made_in(&turn.conversation));
        if let Some(same) = here().find(|other| other.does_the_same_as(&job)) {
            return Ok(format!("That job exists already: {}", describe(same, &zone, turn)));
        }
        self.jobs.add(&job).await?;
        let similar = here().find(|other| other.is_due_with(&job)).map(|other| {
            let other = describe(other, &zone, turn);
            format!("\nRemove this earlier job if it is for the same thing: {other}")
        });
        let similar = similar.unwrap_or_default();
        let zone_name =
            zone.rules().iana_name().map(|name| format!(", {name}")).unwrap_or_default();
        let added = describe(&job, &zone, turn);
        Ok(format!(
            "Added {added}\nWhen you confirm it, name that time with its zone{zone_name}.{similar}"
        ))
    }
}

impl From<ScheduleError> for ToolError {
    fn from(error: ScheduleError) -> Self {
        match error {
            ScheduleError::Invalid(why) => Self::bad_arguments(why),
            ScheduleError::Store(error) => error.into(),
        }
    }
}

#[async_trait]
impl Tool for CronTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn label(&self, arguments: &Value) -> Label {
        let words = ["action", "id", "at", "every", "cron"]
            .map(|name| arguments[name].as_str().unwrap_or_default());
        Label::new("⏰", text::title_cron(), words.join(" ").trim())
    }

    fn runs_alone(&self) -> bool {
        true
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let (turn, mut jobs) = (scope.turn, self.jobs.list().await?);
        let aliases = turn.caller.config.people.aliases_of(&turn.person);
        jobs.retain(|job| job.is_made_by(&aliases));
        // A group must not see the jobs that a member made elsewhere.
        let mut visible =
            jobs.iter().filter(|job| turn.private || job.is_made_in(&turn.conversation));
        let arguments = CronArguments::read(arguments)?;
        match arguments.action {
            CronAction::Add => {
                jobs.retain(|job| job.next.is_some());
                self.add(arguments.into_job(), turn, &jobs).await
            }
            CronAction::List => {
                let agent = super::find_agent(&turn.caller.config, Some(&turn.persona.id))?;
                let zone = self.zones.of(&turn.identity, agent).await?;
                let lines: Vec<_> = visible.map(|job| describe(job, &zone, turn)).collect();
                Ok(if lines.is_empty() { "No jobs.".into() } else { lines.join("\n") })
            }
            CronAction::Remove => {
                let unknown =
                    || ToolError::bad_arguments("id: no job here has it; list them first");
                let job = visible
                    .find(|job| arguments.id.as_ref() == Some(&job.id))
                    .ok_or_else(unknown)?;
                Ok(format!("Removed {:?}.", name(&self.jobs.remove(&job.id).await?, turn)))
            }
        }
    }
}

/// A guest may have had a say in the name of a job from a turn without an owner's tools, so a turn
/// that has them does not get it.
fn name<'a>(job: &'a Job, turn: &Turn) -> &'a str {
    match job.creator {
        Creator::Turn { all_tools: false, .. } if turn.caller.all_tools => "made in a shared chat",
        _ => &job.name,
    }
}

fn describe(job: &Job, zone: &Zone, turn: &Turn) -> String {
    let next = job
        .next
        .map_or_else(|| "done".into(), |next| format!("next {}", format_time(next, zone.rules())));
    let last =
        job.runs.last().map(|run| format!("; last run {:?}", run.status)).unwrap_or_default();
    format!("{} {:?}: {}; {next}{last}", job.id, name(job, turn), job.schedule.describe(zone))
}
