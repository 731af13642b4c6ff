//! Notices that the config file has been saved.

use std::{
    io,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use secrecy::ExposeSecret;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::{
    config::{Config, Surroundings},
    engine::{Engine, Setup},
};

/// The time between two looks at the file. Looking follows editors that replace the file, swapped
/// symlinks and network mounts alike.
const LOOK: Duration = Duration::from_millis(500);
/// How long a change must stand before it is read, so that a half-written file never is.
const SETTLE: Duration = Duration::from_millis(100);

pub(super) struct Watch {
    surroundings: Surroundings,
    read: Option<Stamp>,
    hangup: Signal,
}

/// What changes when a file is saved.
type Stamp = (PathBuf, SystemTime, u64);

impl Watch {
    pub(super) fn new(surroundings: &Surroundings) -> io::Result<Self> {
        let mut watch = Self {
            surroundings: surroundings.clone(),
            read: None,
            hangup: signal(SignalKind::hangup())?,
        };
        watch.read = watch.stamp();
        Ok(watch)
    }

    /// Resolves when the file has changed, or on SIGHUP.
    pub(super) async fn changed(&mut self) -> Surroundings {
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
        self.surroundings.clone()
    }

    /// A daemon that started without a file takes up the first one that appears.
    fn stamp(&mut self) -> Option<Stamp> {
        if self.surroundings.file.is_none() {
            self.surroundings.file = super::usual_config_file();
        }
        let file = self.surroundings.file.as_ref()?.canonicalize().ok()?;
        let metadata = file.metadata().ok()?;
        Some((file, metadata.modified().ok()?, metadata.len()))
    }
}

pub(super) fn apply(engine: &Engine, setup: Setup) {
    let url = |config: &Config| config.store.url.as_ref().map(|url| url.expose_secret().to_owned());
    if url(&engine.setup().config) != url(&setup.config) {
        tracing::warn!("store.url has changed, which takes a restart");
    }
    engine.reconfigure(setup);
    tracing::info!("the config was reloaded");
}
