//! Writes the stored defaults, and keeps the config in force up to date with them.

use std::{sync::Arc, time::Duration};

use tokio::sync::{Mutex, watch};

use super::SharedConfig;
use crate::{
    config::{Config, ConfigError, DefaultsPatch, Ignored, StoredDefault, StoredDefaults},
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
};

/// The pause before the table is read again after a failure.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct DefaultsService {
    config: SharedConfig,
    table: Table<StoredDefault>,
    /// Held from reading the table until that is applied, so that an older reading never wins.
    refreshing: Arc<Mutex<()>>,
    applied: watch::Sender<()>,
}

impl DefaultsService {
    pub(super) fn new(config: &SharedConfig, tables: &Tables) -> Self {
        let table = tables.table(TableId::Defaults);
        Self {
            config: config.clone(),
            table,
            refreshing: Arc::default(),
            applied: watch::Sender::new(()),
        }
    }

    /// Changes whenever other stored defaults come into force on this replica.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.applied.subscribe()
    }

    /// The stored defaults, for a config that is not in force yet.
    pub async fn load(tables: &Tables) -> Result<Arc<StoredDefaults>, StoreError> {
        read(&tables.table(TableId::Defaults)).await
    }

    /// Stores `patch`, and returns once it is in force on this replica.
    pub async fn store(&self, patch: &DefaultsPatch) -> Result<(), StoreError> {
        self.table.commit(self.changes(patch)).await?;
        self.refresh().await
    }

    /// What [`Self::store`] commits. Whoever commits it otherwise calls [`Self::refresh`] next.
    pub(super) fn changes(&self, patch: &DefaultsPatch) -> Vec<ValueChange> {
        let change = |(key, row): (&String, &Option<StoredDefault>)| match row {
            Some(row) => self.table.put(key, row),
            None => self.table.remove(key),
        };
        patch.rows.iter().map(change).collect()
    }

    pub(super) async fn refresh(&self) -> Result<(), StoreError> {
        let _refreshing = self.refreshing.lock().await;
        let stored = read(&self.table).await?;
        let rebuild = |config: &Config| -> Result<_, ConfigError> {
            (config.stored.values != stored).then(|| config.with_stored(&stored)).transpose()
        };
        match self.config.rebuild(rebuild) {
            Ok(true) => self.applied.send_replace(()),
            Ok(false) => {}
            Err(error) => tracing::warn!("the stored defaults were not applied: {error}"),
        }
        Ok(())
    }

    /// Applies the changes of other replicas and of imports, and tidies up after each reading of
    /// the config file.
    pub(super) async fn follow(self) {
        let (mut events, mut snapshots) = (self.table.subscribe(), self.config.subscribe());
        let mut tidied: Option<Arc<Config>> = None;
        loop {
            let config = snapshots.borrow_and_update().config.clone();
            let is_new_file = tidied.as_ref().is_none_or(|old| !old.is_same_load(&config));
            let done = async {
                if is_new_file {
                    self.remove_superseded(&config).await?;
                }
                self.refresh().await
            };
            if let Err(error) = done.await {
                tracing::debug!("the stored defaults were not read: {error}");
                tokio::time::sleep(RETRY_PAUSE).await;
                continue;
            }
            tidied = Some(config);
            tokio::select! {
                () = events.changed(TableId::Defaults) => {}
                _ = snapshots.changed() => {}
            }
        }
    }

    /// Removes the values whose keys the file has changed, so that they do not return if the file
    /// is changed back.
    async fn remove_superseded(&self, config: &Config) -> Result<(), StoreError> {
        for (row, why) in config.stored.skipped() {
            let key = row.subject.row_key(&row.key);
            tracing::warn!("the stored {} of {} is not used: {why}", row.key, row.subject);
            if *why == Ignored::Superseded {
                let unchanged = self.table.expect(&key, Some(row));
                self.table.commit([unchanged, self.table.remove(&key)]).await?;
            }
        }
        Ok(())
    }
}

async fn read(table: &Table<StoredDefault>) -> Result<Arc<StoredDefaults>, StoreError> {
    let rows = table.scan("").await?.into_iter();
    Ok(Arc::new(rows.filter_map(|(key, row)| Some((key, row.ok()?))).collect()))
}
