//! `thinkd sessions export` and `import`. A running daemon locks the store, so they go through the
//! gateway. If the daemon is down, they open the store directly.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::output::{Format, sanitize_json, say};
use crate::{
    client::Client,
    config::LoadContext,
    daemon,
    protocol::{CountsInfo, ExportSessions, ImportResult, ImportSessions},
    setup::{self, PrivateFile},
    store::{Store, transfer},
};

pub(super) async fn export(
    file: Option<PathBuf>,
    format: Format,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let Some(path) = file.filter(|path| path != Path::new("-")) else {
        return write_export(&mut io::stdout(), load_context).await.map(drop);
    };
    let mut file = PrivateFile::new(&path)?;
    let counts = write_export(&mut file.temporary, load_context).await?;
    file.finish()?;
    format.print(&counts, |counts| {
        say(format_args!("Wrote {} to {}.", amount(counts), path.display()))
    })
}

async fn write_export(
    to: &mut impl Write,
    load_context: &LoadContext,
) -> anyhow::Result<CountsInfo> {
    let mut write = |page: &str| to.write_all(sanitize_json(page).as_bytes());
    let Some(mut client) = setup::connect_if_up(load_context).await? else {
        return with_store(load_context, async |store| {
            let mut export = transfer::Export::default();
            while let Some(page) = export.page(&*store).await? {
                write(&page)?;
            }
            to_protocol(export.counts())
        })
        .await;
    };
    let mut start = true;
    loop {
        let page = client.call(ExportSessions { start: std::mem::take(&mut start) }).await?;
        write(&page.text.unwrap_or_default())?;
        if let Some(counts) = page.counts {
            return Ok(counts);
        }
    }
}

pub(super) async fn import(
    file: &Path,
    format: Format,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let reader: Box<dyn AsyncRead + Unpin> = if file == Path::new("-") {
        Box::new(tokio::io::stdin())
    } else {
        let opened = tokio::fs::File::open(file).await;
        Box::new(opened.with_context(|| format!("{} cannot be read", file.display()))?)
    };
    let imported = match setup::connect_if_up(load_context).await? {
        Some(client) => send(reader, client).await?,
        None => {
            with_store(load_context, async |store| {
                to_protocol(transfer::import(&*store, reader).await?)
            })
            .await?
        }
    };
    format.print(&imported, |ImportResult { added, differing, differing_keys }| {
        say(format_args!("Added {}.", amount(added)))?;
        if *differing > 0 {
            say(format_args!(
                "Not imported, since the store has them with other content: {differing}"
            ))?;
        }
        differing_keys.iter().try_for_each(|key| say(format_args!("  {key}")))
    })
}

async fn send(
    mut reader: impl AsyncRead + Unpin,
    mut client: Client,
) -> anyhow::Result<ImportResult> {
    let (mut page, mut start) = (vec![0; transfer::PAGE_BYTES], true);
    loop {
        let length = reader.read(&mut page).await.context("the export cannot be read")?;
        let data = BASE64_STANDARD.encode(&page[..length]);
        let piece = ImportSessions { start: std::mem::take(&mut start), data, end: length == 0 };
        if let Some(imported) = client.call(piece).await?.imported {
            return Ok(imported);
        }
    }
}

async fn with_store<T>(
    load_context: &LoadContext,
    work: impl AsyncFnOnce(Arc<dyn Store>) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let store =
        daemon::open_store(&setup::only(&["store"], load_context)?.store, load_context).await?;
    let result = work(store.clone()).await;
    store.close().await;
    result
}

/// Converts a result from the store to the protocol's type, which has the same JSON.
fn to_protocol<T: DeserializeOwned>(result: impl Serialize) -> anyhow::Result<T> {
    Ok(serde_json::from_value(serde_json::to_value(result)?)?)
}

fn amount(CountsInfo { sessions, values, .. }: &CountsInfo) -> String {
    let s = |count: &u64| if *count == 1 { "" } else { "s" };
    format!("{sessions} session{} and {values} other value{}", s(sessions), s(values))
}
