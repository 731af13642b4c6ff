//! `thinkd pairing`.

use std::io;

use super::output::{Format, say, table, time};
use crate::{
    config::LoadContext,
    protocol::{ApprovePairing, DenyPairing, ListPairings, PairingList, RevokePairing},
    setup::connect,
};

#[derive(clap::Args)]
pub(super) struct PairingArgs {
    #[command(subcommand)]
    command: Option<PairingCommand>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum PairingCommand {
    /// List pairing requests and paired people (the default)
    List,
    /// Approve a pairing request
    Approve {
        /// The pairing code that the person received
        code: String,
    },
    /// Deny a pairing request; that person cannot ask again for a week
    Deny {
        /// The pairing code that the person received
        code: String,
    },
    /// Revoke a pairing
    Revoke {
        /// The person's id, such as telegram:123
        person: String,
    },
}

pub(super) async fn run(
    PairingArgs { command, format }: PairingArgs,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let mut client = connect(load_context).await?;
    match command.unwrap_or(PairingCommand::List) {
        PairingCommand::List => format.print(&client.call(ListPairings {}).await?, list),
        PairingCommand::Approve { code } => {
            format.print(&client.call(ApprovePairing { code }).await?, |who| {
                say(format_args!("{} ({}) may now write to {}.", who.name, who.person, who.account))
            })
        }
        PairingCommand::Deny { code } => {
            format.print(&client.call(DenyPairing { code }).await?, |who| {
                say(format_args!(
                    "{} ({}) is denied, and cannot ask again for a week.",
                    who.name, who.person
                ))
            })
        }
        PairingCommand::Revoke { person } => {
            let done = client.call(RevokePairing { person: person.clone() }).await?;
            format.print(&done, |_| say(format_args!("{person} is no longer paired.")))
        }
    }
}

fn list(PairingList { requests, paired }: &PairingList) -> io::Result<()> {
    if requests.is_empty() && paired.is_empty() {
        return say("Nobody is waiting, and nobody is paired.");
    }
    let waiting = requests.iter().cloned().map(|who| {
        let state = format!("pending until {}", time(who.expires_at));
        [who.code, who.person, who.account, state, who.name]
    });
    let admitted = paired.iter().cloned().map(|who| {
        let state = if who.owner { "owner" } else { "paired" };
        [String::new(), who.person, who.account, state.into(), who.name]
    });
    table(["CODE", "PERSON", "BOT", "STATE", "NAME"], waiting.chain(admitted))
}
