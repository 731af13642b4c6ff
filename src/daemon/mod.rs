//! Wires the store, the engine, the adapters and the gateway together, and keeps them running.

pub(crate) mod allocator;
mod bots;
mod learner;
pub mod platforms;
mod reload;
mod running;
mod welcome;
mod workspaces;

use std::{
    fs::{self, DirBuilder, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use secrecy::ExposeSecret;
use tempfile::TempDir;
use tokio::signal::unix::{SignalKind, signal};

pub use self::learner::with_listings;
use self::running::Daemon;
use crate::{
    agent::Plugin,
    config::{Config, ConfigError, ConfigFile, Environment, LoadContext, StoreConfig},
    store::{Store, postgres::PostgresStore, sled::SledStore},
};

/// Runs the daemon until SIGTERM or SIGINT. `named` is the config file, if one was named.
pub async fn run(named: Option<PathBuf>, plugins: Vec<Arc<dyn Plugin>>) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    raise_file_limit();
    let mut load_context = load_context(named.as_deref())?;
    let hooked = plugins.clone();
    load_context.profile_hook =
        Some(Arc::new(move |id, entry| hooked.iter().find_map(|plugin| plugin.profile(id, entry))));
    let (mut configs, config) = reload::ConfigWatcher::start(load_context)?;
    let mut daemon = Daemon::start(config, configs.load_context(), plugins).await?;
    loop {
        let loaded = tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            loaded = configs.next() => loaded,
        };
        if let Err(error) = loaded.and_then(|new| daemon.reconfigure(new, configs.load_context())) {
            daemon.reject_config(&error);
        }
    }
    tracing::info!("shutting down");
    daemon.shut_down().await;
    Ok(())
}

/// Finds the config file and the state folder.
pub fn load_context(named: Option<&Path>) -> anyhow::Result<LoadContext> {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        name.into_string().ok().zip(value.into_string().ok())
    };
    let environment: Environment = std::env::vars_os().filter_map(text).collect();
    let state = match environment.get("THINKD_STATE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder)?,
        None => dirs::data_dir()
            .context("there is no home folder; set THINKD_STATE_DIR")?
            .join("thinkd"),
    };
    let file = named.map(std::path::absolute).transpose()?.or_else(usual_config_file);
    Ok(LoadContext {
        file,
        state,
        environment,
        platforms: platforms::ALL.map(|adapter| adapter.platform).into(),
        profile_hook: None,
    })
}

/// The folder that a config file is looked for in.
pub fn config_folder() -> Option<PathBuf> {
    dirs::config_dir().map(|folder| folder.join("thinkd"))
}

/// `thinkd.*` in thinkd's own config folder, or directly in the user's.
fn usual_config_file() -> Option<PathBuf> {
    let folders = [config_folder()?, dirs::config_dir()?];
    let files = folders.iter().flat_map(|folder| {
        ["toml", "json", "json5", "yaml", "yml"]
            .map(|ending| folder.join("thinkd").with_extension(ending))
    });
    files.into_iter().find(|file| file.is_file())
}

/// Reads and checks the config, with the models that the local servers in it list.
pub async fn load(load_context: &LoadContext) -> Result<Config, ConfigError> {
    with_listings(read_config(load_context)?, |source| source.required).await
}

/// Reads and checks the config, without asking any provider.
pub fn read_config(load_context: &LoadContext) -> Result<Config, ConfigError> {
    Config::new(ConfigFile::read(load_context)?, load_context)
}

/// Opens the store that the config names, and makes the state folder if there is none.
pub async fn open_store(
    config: &StoreConfig,
    load_context: &LoadContext,
) -> anyhow::Result<Arc<dyn Store>> {
    let state = &load_context.state;
    let made = DirBuilder::new().recursive(true).mode(0o700).create(state);
    made.with_context(|| format!("the state folder {} cannot be made", state.display()))?;
    if let Err(error) = make_private(state) {
        tracing::warn!("other users can look into the state folder {}: {error}", state.display());
    }
    Ok(match &config.url {
        Some(url) => Arc::new(PostgresStore::open(url.expose_secret()).await?),
        None => Arc::new(SledStore::open(&load_context.store_folder())?),
    })
}

/// Opens the store for a command that only reads it. An embedded store of an older format is read
/// from a copy in the returned folder, so that the release that wrote it can still open it.
pub async fn open_store_to_read(
    config: &StoreConfig,
    load_context: &LoadContext,
) -> anyhow::Result<(Arc<dyn Store>, Option<TempDir>)> {
    let folder = load_context.store_folder();
    if config.url.is_some() || !SledStore::needs_migration(&folder) {
        return Ok((open_store(config, load_context).await?, None));
    }
    let scratch = scratch_in(&load_context.state)?;
    Ok((Arc::new(SledStore::verified_copy(&folder, scratch.path())?), Some(scratch)))
}

/// A temporary folder for a copy of the store.
pub fn scratch_in(parent: &Path) -> anyhow::Result<TempDir> {
    let scratch = TempDir::with_prefix_in("store-copy-", parent);
    scratch.with_context(|| format!("{} cannot be written", parent.display()))
}

/// Takes a folder's permissions from everyone but its owner, unless it is one like `/tmp`.
fn make_private(folder: &Path) -> io::Result<()> {
    const OTHERS: u32 = 0o077;
    const STICKY: u32 = 0o1000;
    match folder.metadata()?.permissions().mode() {
        mode if mode & OTHERS == 0 => Ok(()),
        mode if mode & STICKY != 0 => Err(io::Error::other("it is made for sharing")),
        mode => fs::set_permissions(folder, Permissions::from_mode(mode & !OTHERS)),
    }
}

/// Each running turn holds a connection, and the usual soft limit is only 1024.
fn raise_file_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}
