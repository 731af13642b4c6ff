//! Wires the store, the engine, the adapters and the gateway together, and keeps them running.

mod bots;
pub mod platforms;
mod reload;

use std::{
    fs::DirBuilder,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use secrecy::ExposeSecret;
use tokio::signal::unix::{SignalKind, signal};

use self::bots::Bots;
use crate::{
    agent::{Agent, Plugin},
    config::{Config, ConfigError, ConfigFile, Environment, StoreConfig, Surroundings},
    engine::{Engine, Setup},
    provider,
    store::{Store, postgres::PostgresStore, sled::SledStore},
};

/// Runs the daemon until SIGTERM or SIGINT. `named` is the config file, if one was named.
pub async fn run(named: Option<PathBuf>, plugins: Vec<Arc<dyn Plugin>>) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    raise_file_limit();
    let surroundings = surroundings(named.as_deref())?;
    let mut file = reload::Watch::new(&surroundings)?;
    let config = load(&surroundings).await?;
    let mut bots = Bots::default();
    let links = bots.open(&config)?;
    let store = open_store(&config.store, &surroundings).await?;
    let setup = |config: Config, links| {
        let agent =
            Agent::new(&config.tools, &config.mcp, store.clone())?.with_plugins(plugins.clone());
        Ok::<_, ConfigError>(Setup { config: Arc::new(config), agent: Arc::new(agent), links })
    };
    let engine = Engine::start(store.clone(), setup(config, links)?);
    bots.run(&engine);
    loop {
        tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            surroundings = file.changed() => {
                let loaded = load(&surroundings).await;
                match loaded.and_then(|config| Ok((bots.open(&config)?, config))).and_then(|(links, config)| setup(config, links)) {
                    Ok(setup) => {
                        reload::apply(&engine, setup);
                        bots.run(&engine);
                    }
                    Err(fault) => tracing::error!("the config was not reloaded, and the old one stays: {fault}"),
                }
            }
        }
    }
    tracing::info!("shutting down");
    drop(bots);
    engine.shut_down().await;
    store.close().await;
    Ok(())
}

/// Finds the config file and the state folder.
pub fn surroundings(named: Option<&Path>) -> anyhow::Result<Surroundings> {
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
    Ok(Surroundings {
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

/// Reads and checks the config, with what a running Ollama adds to it.
pub async fn load(surroundings: &Surroundings) -> Result<Config, ConfigError> {
    let mut file = ConfigFile::read(surroundings)?;
    let mentioned: Vec<_> = file.mentioned_models().into_iter().map(|(_, name)| name).collect();
    provider::discover(&mut file.models, &mentioned, &surroundings.environment).await;
    Config::new(file, surroundings)
}

/// Opens the store that the config names, and makes the state folder if there is none.
pub async fn open_store(
    config: &StoreConfig,
    surroundings: &Surroundings,
) -> anyhow::Result<Arc<dyn Store>> {
    let state = &surroundings.state;
    let made = DirBuilder::new().recursive(true).mode(0o700).create(state);
    made.with_context(|| format!("the state folder {} cannot be made", state.display()))?;
    Ok(match &config.url {
        Some(url) => Arc::new(PostgresStore::open(url.expose_secret()).await?),
        None => Arc::new(SledStore::open(&surroundings.store_folder())?),
    })
}

/// Each running turn holds a connection, and the usual soft limit is only 1024.
fn raise_file_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}
