//! `thinkd approvals`.

use std::io;

use super::output::{Format, say, table, time};
use crate::{
    config::LoadContext,
    protocol::{ListStandingApprovals, RevokeApproval, StandingApprovalList},
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct ApprovalsArgs {
    #[command(subcommand)]
    command: Option<ApprovalsCommand>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum ApprovalsCommand {
    /// List the commands and hosts that are always allowed (the default)
    List,
    /// Ask about a command or a host again
    Revoke {
        /// Its id in the list
        id: String,
    },
}

pub(super) async fn run(
    ApprovalsArgs { command, format }: ApprovalsArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let mut client = connect(load_context).await?;
    match command.unwrap_or(ApprovalsCommand::List) {
        ApprovalsCommand::List => format.print(&client.call(ListStandingApprovals {}).await?, list),
        ApprovalsCommand::Revoke { id } => {
            let done = client.call(RevokeApproval { id }).await?;
            format.print(&done, |_| say("It is no longer always allowed."))
        }
    }
}

fn list(StandingApprovalList { approvals }: &StandingApprovalList) -> io::Result<()> {
    if approvals.is_empty() {
        return say("Nothing is always allowed.");
    }
    let rows =
        approvals.iter().cloned().map(|row| [row.id, time(row.created_at), row.tool, row.subject]);
    table(["ID", "SINCE", "TOOL", "COMMAND OR HOST"], rows)
}
