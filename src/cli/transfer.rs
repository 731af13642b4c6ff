//! `thinkd sessions export` and `import`. A running daemon locks the store, so they go through the
//! gateway. If the daemon is down, they open the store directly.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use indicatif::{HumanBytes, ProgressBar};
use serde::Serialize;
use tokio::io::{AsyncRead, AsyncReadExt};

use super::{
    output::{Format, remark, sanitize_json, say},
    progress,
};
use crate::{
    client::Client,
    config::LoadContext,
    daemon,
    gateway::{RECORD_CHECK, export_page, import_result},
    protocol::{CountsInfo, ExportSessions, ImportResult, ImportSessions},
    setup::{self, PrivateFile},
    store::{
        Store,
        transfer::{Export, Import, PAGE_BYTES},
    },
};

/// The way to the store.
pub(super) enum StoreAccess {
    Daemon(Box<Client>),
    Direct(Arc<dyn Store>),
}

/// What an export has, and a sentence for each thing that it lacks.
#[derive(Serialize)]
pub(super) struct Exported {
    #[serde(flatten)]
    pub(super) counts: CountsInfo,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) losses: Vec<String>,
}

impl StoreAccess {
    pub(super) async fn open(load_context: &LoadContext) -> anyhow::Result<Self> {
        if let Some(client) = setup::connect_if_up(load_context).await? {
            return Ok(Self::Daemon(client.into()));
        }
        let config = setup::only(&["store"], load_context)?.store;
        Ok(Self::Direct(daemon::open_store(&config, load_context).await?))
    }

    /// Runs `work`, and closes the store whatever the result.
    pub(super) async fn run<T>(mut self, work: impl AsyncFnOnce(&mut Self) -> T) -> T {
        let result = work(&mut self).await;
        if let Self::Direct(store) = self {
            store.close().await;
        }
        result
    }

    /// Writes an export to `file`, or to standard output if there is none.
    pub(super) async fn export_to(&mut self, file: Option<&Path>) -> anyhow::Result<Exported> {
        let Some(path) = file else {
            let is_shown = io::stdout().is_terminal();
            let bar = if is_shown { ProgressBar::hidden() } else { progress::sessions() };
            return self.export(&mut io::stdout(), bar).await;
        };
        let mut file = PrivateFile::new(path)?;
        let exported = self.export(&mut file.temporary, progress::sessions()).await?;
        file.finish().map(|()| exported)
    }

    pub(super) async fn export(
        &mut self,
        to: &mut impl Write,
        bar: ProgressBar,
    ) -> anyhow::Result<Exported> {
        let (mut export, mut start, mut bytes) = (Export::new(RECORD_CHECK), true, 0);
        loop {
            let request = ExportSessions { start: std::mem::take(&mut start) };
            let page = match self {
                Self::Daemon(client) => client.call(request).await?,
                Self::Direct(store) => export_page(&mut export, &**store).await?,
            };
            let text = sanitize_json(&page.text.unwrap_or_default());
            to.write_all(text.as_bytes())?;
            if let Some(counts) = page.counts {
                return Ok(Exported { counts, losses: page.losses.unwrap_or_default() });
            }
            bytes += text.len() as u64;
            let progress = page.progress.unwrap_or_default();
            bar.set_length(progress.total);
            bar.set_position(progress.done);
            bar.set_message(HumanBytes(bytes).to_string());
        }
    }

    async fn import(
        &mut self,
        mut reader: impl AsyncRead + Unpin,
        bar: ProgressBar,
    ) -> anyhow::Result<ImportResult> {
        let (mut import, mut start) = (Import::new(RECORD_CHECK), true);
        let mut buffer = vec![0; PAGE_BYTES];
        loop {
            let length = reader.read(&mut buffer).await.context("the export cannot be read")?;
            let (page, end) = (&buffer[..length], length == 0);
            match self {
                Self::Daemon(client) => {
                    let (start, data) = (std::mem::take(&mut start), BASE64_STANDARD.encode(page));
                    let reply = client.call(ImportSessions { start, data, end }).await?;
                    if let Some(imported) = reply.imported {
                        return Ok(imported);
                    }
                }
                Self::Direct(store) if end => {
                    return Ok(import_result(import.finish(&**store).await?));
                }
                Self::Direct(store) => import.page(&**store, page).await?,
            }
            bar.inc(length as u64);
        }
    }
}

impl Exported {
    /// Describes the export in `file`. If it went to standard output, only the losses are shown.
    pub(super) fn print(&self, file: Option<&Path>, format: Format) -> anyhow::Result<()> {
        let Some(path) = file else {
            self.losses.iter().for_each(remark);
            return Ok(());
        };
        format.print(self, |Self { counts, losses }| {
            say(format_args!("Wrote {} to {}.", amount(counts), path.display()))?;
            losses.iter().try_for_each(say)
        })
    }
}

/// Returns `None` for standard output.
pub(super) fn output_file(argument: &Option<PathBuf>) -> Option<&Path> {
    argument.as_deref().filter(|path| *path != Path::new("-"))
}

pub(super) async fn export(
    file: Option<PathBuf>,
    format: Format,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let (access, _copy) = match setup::connect_if_up(load_context).await? {
        Some(client) => (StoreAccess::Daemon(client.into()), None),
        None => {
            let config = setup::only(&["store"], load_context)?.store;
            let (store, copy) = daemon::open_store_to_read(&config, load_context).await?;
            (StoreAccess::Direct(store), copy)
        }
    };
    let file = output_file(&file);
    let exported = access.run(async |access| access.export_to(file).await).await?;
    exported.print(file, format)?;
    ensure!(exported.losses.is_empty(), "the export has everything except what cannot be read");
    Ok(())
}

pub(super) async fn import(
    file: &Path,
    format: Format,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let (reader, total): (Box<dyn AsyncRead + Unpin>, _) = if file == Path::new("-") {
        (Box::new(tokio::io::stdin()), None)
    } else {
        let opened = tokio::fs::File::open(file).await;
        let opened = opened.with_context(|| format!("{} cannot be read", file.display()))?;
        let total = Some(opened.metadata().await?.len()).filter(|length| *length > 0);
        (Box::new(opened), total)
    };
    let access = StoreAccess::open(load_context).await?;
    let imported = access.run(async |it| it.import(reader, progress::bytes(total)).await).await;
    let imported = imported.context("the import stopped, and keeps anything that it had added")?;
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

pub(super) fn amount(CountsInfo { sessions, values, .. }: &CountsInfo) -> String {
    let s = |count: &u64| if *count == 1 { "" } else { "s" };
    format!("{sessions} session{} and {values} other value{}", s(sessions), s(values))
}
