//! `thinkd people`.

use std::io::{self, IsTerminal};

use super::{
    output::{Format, more, remark, say, table},
    prompt::LinePrompt,
    usage::cost,
};
use crate::{
    config::LoadContext,
    protocol::{
        BlockPerson, DescribePerson, FORGET_KEEPS, ForgetPerson, ListPeople, PeopleList,
        PersonAccess, PersonInfo, UnblockPerson,
    },
    session::Name,
    setup::connect,
    text::Text,
};

#[derive(clap::Args)]
pub(super) struct PeopleArgs {
    #[command(subcommand)]
    command: Option<PeopleCommand>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum PeopleCommand {
    /// List who has access and why, and what they spend (the default)
    List {
        /// Only those whose name or id holds this text
        #[arg(long)]
        search: Option<String>,
        /// The most to list [default: 50]
        #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: Option<u16>,
        /// Go on where an earlier list ended
        #[arg(long)]
        cursor: Option<String>,
    },
    /// Ignore a person everywhere, in groups too
    Block(Who),
    /// Lift a block, or the denial of a pairing request
    Unblock(Who),
    /// Erase a person's direct sessions, notes, jobs and files, and take them off the ledger
    Forget {
        #[command(flatten)]
        who: Who,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
struct Who {
    /// An id such as telegram:123, or a name or user name that only one person has
    person: String,
}

pub(super) async fn run(
    PeopleArgs { command, format }: PeopleArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let mut client = connect(load_context).await?;
    match command.unwrap_or(PeopleCommand::List { search: None, limit: None, cursor: None }) {
        PeopleCommand::List { search, limit, cursor } => {
            let query = ListPeople { limit: limit.map(usize::from), search, cursor };
            format.print(&client.call(query).await?, list)
        }
        PeopleCommand::Block(Who { person }) => {
            let blocked = client.call(BlockPerson { person }).await?;
            format.print(&blocked, |who| say(format_args!("{} is blocked.", label(who))))
        }
        PeopleCommand::Unblock(Who { person }) => {
            let unblocked = client.call(UnblockPerson { person }).await?;
            format.print(&unblocked, |who| {
                say(format_args!("{} is not blocked. {}", label(who), who.reason))
            })
        }
        PeopleCommand::Forget { who: Who { person }, yes } => {
            let who = client.call(DescribePerson { person }).await?;
            if !yes {
                confirm(&who)?;
                // The gateway closes a socket that stays unread for long.
                client = connect(load_context).await?;
            }
            format.print(&client.call(ForgetPerson { person: who.person.clone() }).await?, |done| {
                let (name, sessions, jobs) = (label(&who), done.sessions, done.jobs);
                say(format_args!(
                    "{name} is forgotten. Sessions deleted: {sessions}. Jobs removed: {jobs}."
                ))?;
                if who.name.is_empty() && sessions + jobs == 0 {
                    say("thinkd had no name, session or job for that id, so check it for a typo.")?;
                }
                say(&done.stays)
            })
        }
    }
}

fn confirm(who: &PersonInfo) -> anyhow::Result<()> {
    let name = label(who);
    anyhow::ensure!(
        io::stdin().is_terminal(),
        "add --yes to forget {name}, which cannot be undone"
    );
    remark(format_args!(
        "This erases the direct sessions, notes, jobs, files and pairing of {name}, and cannot be undone."
    ));
    remark(FORGET_KEEPS);
    let answer = LinePrompt::new()?.ask("Forget them? [y/N] ", false)?.unwrap_or_default();
    anyhow::ensure!(matches!(answer.to_lowercase().as_str(), "y" | "yes"), "nothing was erased");
    Ok(())
}

fn label(who: &PersonInfo) -> String {
    Name::new(&who.name, None).with_id(&who.person)
}

fn list(page: &PeopleList) -> io::Result<()> {
    if page.people.is_empty() {
        return say("Nobody was found.");
    }
    let row = |who: &PersonInfo| {
        let access = match who.access {
            PersonAccess::Owner => "owner",
            PersonAccess::Listed => "listed",
            PersonAccess::Paired => "paired",
            PersonAccess::Open => "open",
            PersonAccess::GroupsOnly => "groups only",
            PersonAccess::Denied => "denied",
            PersonAccess::Blocked => "blocked",
        };
        let tokens = Text::count(who.spent.tokens).to_string();
        [
            who.person.clone(),
            who.name.clone(),
            access.into(),
            tokens,
            cost(&who.spent),
            who.reason.clone(),
        ]
    };
    table(["PERSON", "NAME", "ACCESS", "TOKENS", "COST", "WHY"], page.people.iter().map(row))?;
    remark(format_args!("Tokens and costs are those of the last {} days.", page.days));
    more(page.total, page.cursor.as_deref());
    Ok(())
}
