//! Notices that the config file has been saved, or that a model server has come up.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use tokio::signal::unix::{Signal, SignalKind, signal};

use super::discover;
use crate::config::{Config, ConfigError, LoadContext};

/// The time between two looks at the file. Looking follows editors that replace the file, swapped
/// symlinks and network mounts alike.
const LOOK: Duration = Duration::from_millis(500);
/// How long a change must stand before it is read, so that a half-written file never is.
const SETTLE: Duration = Duration::from_millis(100);
/// The first and the longest wait before a model server that did not answer is asked again.
const ASK_AGAIN: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(60));

pub(super) struct Watch {
    load_context: LoadContext,
    read: Option<Stamp>,
    hangup: Signal,
    /// The wait before the next try, while a server that the config needs has not answered.
    ask_again: Option<Duration>,
}

/// What changes when a file is saved.
type Stamp = (PathBuf, SystemTime, u64);

impl Watch {
    /// Loads the first config.
    pub(super) async fn start(load_context: LoadContext) -> anyhow::Result<(Self, Config)> {
        let hangup = signal(SignalKind::hangup())?;
        let mut watch = Self { load_context, read: None, hangup, ask_again: None };
        watch.read = watch.stamp();
        let config = watch.load().await?;
        Ok((watch, config))
    }

    pub(super) fn load_context(&self) -> &LoadContext {
        &self.load_context
    }

    /// Waits for a reason to load the config again, and loads it.
    pub(super) async fn next(&mut self) -> Result<Config, ConfigError> {
        while let Some(wait) = self.ask_again {
            if tokio::time::timeout(wait, self.changed()).await.is_ok() {
                return self.load().await;
            }
            if let Ok((config, true)) = discover(&self.load_context).await {
                self.ask_again = None;
                return Ok(config);
            }
            self.ask_again = Some((wait * 2).min(ASK_AGAIN.1));
        }
        self.changed().await;
        self.load().await
    }

    async fn load(&mut self) -> Result<Config, ConfigError> {
        let (config, complete) = discover(&self.load_context).await?;
        self.ask_again = (!complete).then_some(ASK_AGAIN.0);
        Ok(config)
    }

    /// Resolves when the file has changed, or on SIGHUP.
    async fn changed(&mut self) {
        while tokio::time::timeout(LOOK, self.hangup.recv()).await.is_err() {
            let seen = self.stamp();
            if seen.is_some() && seen != self.read {
                tokio::time::sleep(SETTLE).await;
                if self.stamp() == seen {
                    self.read = seen;
                    break;
                }
            }
        }
    }

    /// A daemon that started without a file takes up the first one that appears.
    fn stamp(&mut self) -> Option<Stamp> {
        if self.load_context.file.is_none() {
            self.load_context.file = super::usual_config_file();
        }
        let file = self.load_context.file.as_ref()?.canonicalize().ok()?;
        let metadata = file.metadata().ok()?;
        Some((file, metadata.modified().ok()?, metadata.len()))
    }
}
