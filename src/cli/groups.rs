//! `thinkd groups`.

use std::io;

use super::output::{Format, say, table, time};
use crate::{
    config::LoadContext,
    protocol::{DecideGroup, GroupInfo, GroupList, GroupState, ListGroups},
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct GroupsArgs {
    #[command(subcommand)]
    command: Option<GroupsCommand>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum GroupsCommand {
    /// List the groups and servers that a bot was added to and the config does not name (the default)
    List,
    /// Answer everyone in a group
    Allow {
        /// As the list names it, such as telegram:-100123
        group: String,
    },
    /// Deny a group, also one that was allowed
    Deny {
        /// As the list names it, such as telegram:-100123
        group: String,
    },
}

pub(super) async fn run(
    GroupsArgs { command, format }: GroupsArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let mut client = connect(load_context).await?;
    let decision = match command.unwrap_or(GroupsCommand::List) {
        GroupsCommand::List => return format.print(&client.call(ListGroups {}).await?, list),
        GroupsCommand::Allow { group } => DecideGroup { group, allow: true },
        GroupsCommand::Deny { group } => DecideGroup { group, allow: false },
    };
    format.print(&client.call(decision).await?, |done| {
        say(format_args!("{} ({}) is {}.", done.title, done.group, state(done)))
    })
}

fn state(group: &GroupInfo) -> &'static str {
    match group.state {
        GroupState::Waiting => "waiting",
        GroupState::Allowed => "allowed",
        GroupState::Denied => "denied",
    }
}

fn list(GroupList { groups }: &GroupList) -> io::Result<()> {
    if groups.is_empty() {
        return say("No group is waiting, and none is allowed outside the config.");
    }
    let row = |one: &GroupInfo| {
        [one.group.clone(), state(one).into(), time(one.since), one.title.clone()]
    };
    table(["GROUP", "STATE", "SINCE", "TITLE"], groups.iter().map(row))
}
