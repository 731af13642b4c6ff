//! Notices that the config file has been saved.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use tokio::signal::unix::{Signal, SignalKind, signal};

use super::read_config;
use crate::config::{Config, ConfigError, LoadContext};

/// The file is polled, because that also works when an editor replaces it, when a symlink is swapped,
/// and on a network mount.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long the file must stay the same before it is read, so that it is not read half-written.
const DEBOUNCE: Duration = Duration::from_millis(100);

pub(super) struct ConfigWatcher {
    load_context: LoadContext,
    loaded_version: Option<FileVersion>,
    hangup: Signal,
}

/// What changes when a file is saved.
type FileVersion = (PathBuf, SystemTime, u64);

impl ConfigWatcher {
    /// Loads the first config.
    pub(super) fn start(load_context: LoadContext) -> anyhow::Result<(Self, Config)> {
        let hangup = signal(SignalKind::hangup())?;
        let mut watcher = Self { load_context, loaded_version: None, hangup };
        watcher.loaded_version = watcher.file_version();
        let config = read_config(&watcher.load_context)?;
        Ok((watcher, config))
    }

    pub(super) fn load_context(&self) -> &LoadContext {
        &self.load_context
    }

    /// Waits for a reason to load the config again, and loads it.
    pub(super) async fn next(&mut self) -> Result<Config, ConfigError> {
        self.changed().await;
        // A full disk or a shell's `>` empties a file. Applying that would stop every bot.
        if let Some(file) = &self.load_context.file
            && std::fs::read(file).is_ok_and(|bytes| bytes.trim_ascii().is_empty())
        {
            return Err(ConfigError::new(file.display().to_string(), "the file is empty"));
        }
        read_config(&self.load_context)
    }

    /// Resolves when the file has changed, or on SIGHUP.
    async fn changed(&mut self) {
        while tokio::time::timeout(POLL_INTERVAL, self.hangup.recv()).await.is_err() {
            let seen = self.file_version();
            if seen.is_some() && seen != self.loaded_version {
                tokio::time::sleep(DEBOUNCE).await;
                if self.file_version() == seen {
                    self.loaded_version = seen;
                    break;
                }
            }
        }
    }

    /// A daemon that started without a file uses the first one that appears.
    fn file_version(&mut self) -> Option<FileVersion> {
        if self.load_context.file.is_none() {
            self.load_context.file = super::usual_config_file();
        }
        let file = self.load_context.file.as_ref()?.canonicalize().ok()?;
        let metadata = file.metadata().ok()?;
        Some((file, metadata.modified().ok()?, metadata.len()))
    }
}
