//! The `cron` tool. It only writes jobs, which the timer then runs.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Authority, Creator, Job, NewJob, ScheduleError, job_store::JobStore};
use crate::{
    access::Caller,
    agent::{Label, Plugin, Scope, Tool, ToolError, Turn, read_arguments},
    clock::format_time,
    config::Zone,
    people::{Owners, People},
    provider::ToolSpec,
    store::table::Tables,
    text,
};

/// How many unfinished jobs one person may have made through the tool.
const MAX_JOBS_PER_OWNER: usize = 1000;
const MAX_JOBS_PER_GUEST: usize = 20;
/// The arguments that a model may give a new job. It may not choose the job's target.
const ARGUMENTS: [&str; 8] = ["name", "message", "at", "every", "cron", "tz", "model", "thinking"];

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
    spec: ToolSpec,
}

impl CronTool {
    fn new(tables: &Tables) -> Self {
        let text = |about| json!({ "type": "string", "description": about });
        let properties = json!({
            "action": { "type": "string", "enum": ["add", "list", "remove"] },
            "message": text("What you are told when it is due, e.g. Remind them to call Ana"),
            "at": text("Once: 2027-03-05T09:00, or a delay like 20m"),
            "every": text("An interval like 2h"),
            "cron": text("Five fields like 15 7 * * 1"),
            "tz": text("IANA zone of at or cron"),
            "name": { "type": "string" },
            "model": { "type": "string" },
            "thinking": { "type": "string" },
            "id": text("The job to remove"),
        });
        let spec = ToolSpec {
            name: "cron".into(),
            description: "Reminders and recurring jobs, answered in this chat. To add one, give message and one of at, every and cron.".into(),
            parameters: json!({ "type": "object", "properties": properties, "required": ["action"] }),
        };
        Self { jobs: JobStore::new(tables), owners: People::new(tables).owners, spec }
    }

    /// Adds a job for `caller`, who already has `unfinished` ones.
    async fn add(
        &self,
        arguments: &Value,
        caller: &Caller,
        agent: &str,
        unfinished: usize,
    ) -> Result<String, ToolError> {
        let Caller { config, requester, owner, all_tools, recipient, scheduled } = caller.clone();
        let limit = if owner { MAX_JOBS_PER_OWNER } else { MAX_JOBS_PER_GUEST };
        if unfinished >= limit {
            let advice = format!("At most {limit} may wait; remove one first.");
            return Err(ToolError::new(text::too_many_jobs(), advice));
        }
        // Models often send an empty string for an argument that they do not want.
        let given = ARGUMENTS.iter().map(|name| (*name, arguments[name].clone()));
        let given: Value = given.filter(|(_, value)| !value.is_null() && *value != "").collect();
        let new: NewJob = read_arguments(&given)?;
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
        let (zone, agent) =
            (new.tz.clone().unwrap_or_default(), super::find_agent(&config, Some(agent))?);
        let job = self.jobs.add(new, creator, &config, agent, owner).await?;
        Ok(format!("Added {}", describe(&job, &zone)))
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
        jobs.retain(|job| is_made_by(job, turn));
        // A group must not see the jobs that a member made elsewhere.
        let mut visible = jobs.iter().filter(|job| turn.private || is_made_in(job, turn));
        match arguments["action"].as_str().unwrap_or_default() {
            "add" => {
                let unfinished = jobs.iter().filter(|job| job.next.is_some()).count();
                self.add(arguments, &turn.caller, &turn.persona.id, unfinished).await
            }
            "list" => {
                let lines: Vec<_> = visible.map(|job| describe(job, &Zone::default())).collect();
                Ok(if lines.is_empty() { "No jobs.".into() } else { lines.join("\n") })
            }
            "remove" => {
                let unknown =
                    || ToolError::bad_arguments("id: no job here has it; list them first");
                let job =
                    visible.find(|job| arguments["id"] == job.id.as_str()).ok_or_else(unknown)?;
                Ok(format!("Removed {:?}.", self.jobs.remove(&job.id).await?.name))
            }
            _ => Err(ToolError::bad_arguments("action: must be add, list or remove")),
        }
    }
}

fn is_made_by(job: &Job, turn: &Turn) -> bool {
    matches!(&job.creator, Creator::Turn { requester, .. } if requester.person == turn.person)
}

fn is_made_in(job: &Job, turn: &Turn) -> bool {
    matches!(&job.creator, Creator::Turn { recipient: Some(to), .. } if to.session.as_str() == turn.conversation)
}

fn describe(job: &Job, zone: &Zone) -> String {
    let next = job
        .next
        .map_or_else(|| "done".into(), |next| format!("next {}", format_time(next, zone.rules())));
    let last =
        job.runs.last().map(|run| format!("; last run {:?}", run.status)).unwrap_or_default();
    format!("{} {:?}: {}; {next}{last}", job.id, job.name, job.schedule.describe())
}
