//! The `cron` tool. It only writes jobs; the agenda fires them.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    CronPlugin, Job, NewJob, ScheduleError, Scheduler,
    job::{Authority, Creator},
};
use crate::{
    agent::{Label, Plugin, Scope, Tool, ToolError, Turn, read_arguments},
    config::Zone,
    engine::in_zone,
    provider::ToolSpec,
    session::{Chat, Queued, Recipient, SessionKey, Task},
    text,
};

/// The most jobs that an owner, and that anyone else, may have made by asking.
const MAX_JOBS: (usize, usize) = (1000, 20);
/// The arguments that a model may give a new job. Where it goes is not the model's to choose.
const ARGUMENTS: [&str; 8] = ["name", "message", "at", "every", "cron", "tz", "model", "thinking"];

pub(super) struct Offer(pub(super) Arc<dyn Tool>);

#[async_trait]
impl Plugin for Offer {
    async fn tools(&self, _: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        vec![self.0.clone()]
    }
}

pub(super) struct CronTool {
    plugin: CronPlugin,
    spec: ToolSpec,
}

impl CronTool {
    pub(super) fn new(plugin: CronPlugin) -> Self {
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
        Self { plugin, spec }
    }
}

impl From<ScheduleError> for ToolError {
    fn from(error: ScheduleError) -> Self {
        match error {
            ScheduleError::Invalid(why) => Self::bad_arguments(why),
            ScheduleError::Store(fault) => fault.into(),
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
        let gone = || ToolError::new(text::scheduler_not_running(), "");
        let (scheduler, turn) = (self.plugin.scheduler().ok_or_else(gone)?, scope.turn);
        let made: Vec<_> =
            scheduler.jobs().await?.into_iter().filter(|job| is_made_by(job, turn)).collect();
        let mut own = made.iter().filter(|job| turn.private || is_made_in(job, turn));
        match arguments["action"].as_str().unwrap_or_default() {
            "add" => {
                let session = SessionKey::stored(turn.conversation.clone());
                let asking =
                    scheduler.engine.transcript(&session, None, 0).await?.queue.into_iter().next();
                let waiting = made.iter().filter(|job| job.next.is_some()).count();
                add(&scheduler, arguments, turn, asking.ok_or_else(gone)?, waiting).await
            }
            "list" => Ok(own
                .map(|job| line(job, &Zone::default()))
                .reduce(|all, line| all + "\n" + &line)
                .unwrap_or("No jobs.".into())),
            "remove" => {
                let job = own.find(|job| arguments["id"] == job.id.as_str());
                let job = job.ok_or_else(|| {
                    ToolError::bad_arguments("id: no job here has it; list them first")
                })?;
                Ok(format!("Removed {:?}.", scheduler.remove_job(&job.id).await?.name))
            }
            _ => Err(ToolError::bad_arguments("action: must be add, list or remove")),
        }
    }
}

async fn add(
    scheduler: &Scheduler,
    arguments: &Value,
    turn: &Turn,
    asking: Queued,
    waiting: usize,
) -> Result<String, ToolError> {
    let Queued { asker, owner, all_tools, chat, task, .. } = asking;
    let most = if owner { MAX_JOBS.0 } else { MAX_JOBS.1 };
    if waiting >= most {
        return Err(ToolError::new(
            text::too_many_jobs(),
            format!("At most {most} may wait; remove one first."),
        ));
    }
    // Models often fill an argument that they do not want with an empty text.
    let given = ARGUMENTS.iter().map(|name| (*name, &arguments[name]));
    let given: Value = given
        .filter(|(_, value)| !value.is_null() && **value != "")
        .map(|(name, value)| (name, value.clone()))
        .collect();
    let new: NewJob = read_arguments(&given)?;
    let (from_chat, recipient) = match task {
        Task::Errand(errand) => (scheduler.is_owner(&asker).await?, errand.recipient),
        _ => {
            let session = SessionKey::stored(turn.conversation.clone());
            let chat = chat.map(|chat| Chat { message: None, ..chat });
            (chat.is_some(), Some(Recipient { session, chat, asker: asker.clone() }))
        }
    };
    let authority = match (owner, from_chat) {
        (false, _) => Authority::Guest,
        (true, true) => Authority::Owner,
        (true, false) => Authority::Admin,
    };
    let creator = Creator::Turn { asker, recipient: recipient.map(Box::new), authority, all_tools };
    let zone = new.tz.clone().unwrap_or_default();
    Ok(format!(
        "Added {}",
        line(&scheduler.store_job(new, &turn.persona.id, creator, owner).await?, &zone)
    ))
}

fn is_made_by(job: &Job, turn: &Turn) -> bool {
    matches!(&job.creator, Creator::Turn { asker, .. } if asker.person == turn.person)
}

fn is_made_in(job: &Job, turn: &Turn) -> bool {
    matches!(&job.creator, Creator::Turn { recipient: Some(to), .. } if to.session.as_str() == turn.conversation)
}

fn line(job: &Job, zone: &Zone) -> String {
    let next = job
        .next
        .map_or_else(|| "done".into(), |next| format!("next {}", in_zone(next, zone.rules())));
    let last =
        job.runs.last().map(|run| format!("; last run {:?}", run.status)).unwrap_or_default();
    format!("{} {:?}: {}; {next}{last}", job.id, job.name, job.schedule.describe())
}
