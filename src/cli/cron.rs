//! `thinkd cron`.

use std::io;

use super::{
    input::text_or_input,
    output::{Format, more, say, table, time},
    run::report,
};
use crate::{
    config::LoadContext,
    config::Zone,
    protocol::{AddJob, JobInfo, JobPage, ListJobs, RemoveJob, RunJob},
    session::Name,
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct CronArgs {
    #[command(subcommand)]
    command: CronCommand,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum CronCommand {
    /// Add a job
    Add(Box<AddArgs>),
    /// List the jobs, ordered by when they run next
    List {
        /// The maximum number of jobs to list
        #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
        /// Continue from the cursor that an earlier list printed
        #[arg(long, allow_hyphen_values = true)]
        cursor: Option<String>,
    },
    /// Run a job now, without changing its schedule
    Run {
        /// The job's id
        id: String,
    },
    /// Remove a job
    #[command(alias = "remove")]
    Rm {
        /// The job's id
        id: String,
    },
}

#[derive(clap::Args)]
struct AddArgs {
    /// The prompt for each run; `-` reads standard input
    #[arg(long, short, allow_hyphen_values = true)]
    message: String,
    #[command(flatten)]
    when: ScheduleArgs,
    /// The time zone of --at or --cron, such as Europe/Lisbon or Tokyo [default: the agent's userTimezone]
    #[arg(long, value_name = "ZONE", conflicts_with = "every")]
    tz: Option<String>,
    /// The job's name [default: the start of its message]
    #[arg(long)]
    name: Option<String>,
    /// The model to use [default: the agent's]
    #[arg(long)]
    model: Option<String>,
    /// The thinking level to use
    #[arg(long, short, value_name = "LEVEL")]
    thinking: Option<String>,
    /// The agent that runs the job, if not the default one
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Who gets the answer: owner (the default), last, none, web, telegram or discord
    #[arg(long, alias = "channel")]
    target: Option<String>,
    /// The chat on that channel, such as 7 or -100123:topic:42
    #[arg(long, value_name = "CHAT", allow_hyphen_values = true)]
    to: Option<String>,
    /// The bot on that channel, if it has several
    #[arg(long, value_name = "ID")]
    account: Option<String>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct ScheduleArgs {
    /// Run once, at a time such as 2027-03-05T09:00 or after a delay such as 20m
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Run at an interval such as 2h
    #[arg(long, value_name = "INTERVAL")]
    every: Option<String>,
    /// Run on a five-field cron expression such as "15 7 * * 1"
    #[arg(long, value_name = "FIELDS")]
    cron: Option<String>,
}

pub(super) async fn run(
    CronArgs { command, format }: CronArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    match command {
        CronCommand::Add(args) => {
            let add = args.into_params()?;
            format.print(&connect(load_context).await?.call(add).await?, |job| {
                let JobInfo { id, schedule, target, .. } = job;
                say(format_args!("Added {id}: {schedule}, next {}, to {target}.", next(job)))
            })
        }
        CronCommand::List { limit, cursor } => {
            let query = ListJobs { limit: Some(limit.into()), cursor };
            format.print(&connect(load_context).await?.call(query).await?, list)
        }
        CronCommand::Run { id } => {
            let run = connect(load_context).await?.call(RunJob { id }).await?;
            report(&run, format, "thinkd cron list")
        }
        CronCommand::Rm { id } => {
            let job = connect(load_context).await?.call(RemoveJob { id }).await?;
            format.print(&job, |job| say(format_args!("Removed {}: {}", job.id, job.name)))
        }
    }
}

impl AddArgs {
    fn into_params(self) -> anyhow::Result<AddJob> {
        let Self { message, when, tz, name, model, thinking, agent, target, to, account } = self;
        let (message, ScheduleArgs { at, every, cron }) = (text_or_input(message)?, when);
        let account_id = account;
        let tz = tz.map(|name| Zone::find(&name).map_or(name, String::from));
        Ok(AddJob {
            message,
            name,
            at,
            every,
            cron,
            tz,
            model,
            thinking,
            agent,
            target,
            to,
            account_id,
        })
    }
}

fn next(job: &JobInfo) -> String {
    job.next.map_or("never".into(), time)
}

fn list(page: &JobPage) -> io::Result<()> {
    if page.jobs.is_empty() {
        return say("There are no jobs. `thinkd cron add` adds one.");
    }
    let row = |job: &JobInfo| {
        let last = job.runs.last().map(|run| run.status.to_string()).unwrap_or_default();
        [
            job.id.clone(),
            job.schedule.clone(),
            next(job),
            last,
            Name::new(&job.creator_name, None).with_id(&job.creator),
            job.target.clone(),
            job.name.clone(),
        ]
    };
    table(["ID", "SCHEDULE", "NEXT", "LAST", "BY", "TO", "NAME"], page.jobs.iter().map(row))?;
    more(page.total, page.cursor.as_deref());
    Ok(())
}
