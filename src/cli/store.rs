//! `thinkd store`.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::ensure;
use serde_json::json;

use super::{
    output::{Format, say},
    progress,
    transfer::{Exported, StoreAccess, amount, output_file},
};
use crate::{
    config::LoadContext,
    daemon::scratch_in,
    protocol::{CompactStore, GetHealth},
    setup,
    store::sled::SledStore,
};

#[derive(clap::Args)]
pub(super) struct StoreArgs {
    #[command(subcommand)]
    command: StoreCommand,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum StoreCommand {
    /// Verify every record and attachment
    Check,
    /// Write what can be read of a damaged store to an export, and say what is missing
    Salvage {
        /// The file to write [default: standard output]
        file: Option<PathBuf>,
    },
    /// Erase cleared conversations from the disk, and free unused space
    Compact,
}

pub(super) async fn run(args: StoreArgs, load_context: &LoadContext) -> anyhow::Result<()> {
    match args.command {
        StoreCommand::Check => check(args.format, load_context).await,
        StoreCommand::Salvage { file } => {
            salvage(output_file(&file), args.format, load_context).await
        }
        StoreCommand::Compact => {
            StoreAccess::open(load_context).await?.run(compact).await?;
            args.format.print(&json!({"finished": true}), |_| say("Compacted the store."))
        }
    }
}

async fn check(format: Format, load_context: &LoadContext) -> anyhow::Result<()> {
    let (access, _scratch) = match closed_folder(load_context).await? {
        Some(folder) => {
            let scratch = scratch_in(&load_context.state)?;
            let copy = SledStore::verified_copy(&folder, scratch.path())?;
            (StoreAccess::Direct(Arc::new(copy)), Some(scratch))
        }
        None => (StoreAccess::open(load_context).await?, None),
    };
    let read_all = async |access: &mut StoreAccess| {
        let mut read = access.export(&mut io::sink(), progress::sessions()).await?;
        if let StoreAccess::Daemon(client) = access {
            read.losses.extend(client.call(GetHealth {}).await?.store.problem);
        }
        anyhow::Ok(read)
    };
    let read = access.run(read_all).await?;
    format.print(&read, |Exported { counts, losses }| match losses.is_empty() {
        true => say(format_args!("The store is intact. It has {}.", amount(counts))),
        false => losses.iter().try_for_each(say),
    })?;
    ensure!(read.losses.is_empty(), "the check failed; `thinkd store salvage FILE` saves the rest");
    Ok(())
}

async fn salvage(
    file: Option<&Path>,
    format: Format,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let (access, losses, _scratch) = match closed_folder(load_context).await? {
        Some(folder) => {
            // The store's own disk may be the cause of the damage.
            let beside_file = file.map(std::path::absolute).transpose()?;
            let parent = beside_file.as_deref().and_then(Path::parent);
            let scratch = scratch_in(parent.unwrap_or(&load_context.state))?;
            let (store, losses) = SledStore::salvage(&folder, scratch.path())?;
            (StoreAccess::Direct(Arc::new(store)), losses, Some(scratch))
        }
        None => (StoreAccess::open(load_context).await?, Vec::new(), None),
    };
    let mut exported = access.run(async |access| access.export_to(file).await).await?;
    exported.losses.splice(..0, losses);
    exported.print(file, format)?;
    if file.is_some() && !format.json && exported.losses.is_empty() {
        say("Nothing is missing.")?;
    }
    Ok(())
}

async fn compact(access: &mut StoreAccess) -> anyhow::Result<()> {
    match access {
        StoreAccess::Daemon(client) => while !client.call(CompactStore {}).await?.finished {},
        StoreAccess::Direct(store) => store.compact().await?,
    }
    Ok(())
}

/// The folder of the embedded store, unless a daemon has it open or the config names a database.
async fn closed_folder(load_context: &LoadContext) -> anyhow::Result<Option<PathBuf>> {
    if setup::connect_if_up(load_context).await?.is_some()
        || setup::only(&["store"], load_context)?.store.url.is_some()
    {
        return Ok(None);
    }
    let folder = load_context.store_folder();
    ensure!(folder.exists(), "there is no store in {}", folder.display());
    Ok(Some(folder))
}
