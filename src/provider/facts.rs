//! Stores what is learned about models, so that a restart keeps it and every replica has it.

use std::{sync::Arc, time::Duration};

use crate::{
    catalog::{Learned, Listing, ModelId, Rejected, Rejection},
    clock,
    store::{
        StoreError,
        table::{Table, TableId, Tables},
    },
};

/// How long a rejection is remembered.
const REJECTION_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// The tables of listings and rejections. The daemon rebuilds the catalog when either changes.
#[derive(Clone)]
pub struct ModelFacts {
    listings: Table<Listing>,
    rejections: Table<Rejection>,
}

impl ModelFacts {
    pub const TABLES: [TableId; 2] = [TableId::ModelListings, TableId::ModelRejections];

    pub fn new(tables: &Tables) -> Self {
        Self {
            listings: tables.table(TableId::ModelListings),
            rejections: tables.table(TableId::ModelRejections),
        }
    }

    /// Remembers for a day that the provider of `model` rejected a level or a field.
    pub async fn reject(&self, model: &ModelId, rejected: Rejected) -> Result<(), StoreError> {
        let key = match &rejected {
            Rejected::Level(level) => format!("{model} level {level}"),
            Rejected::Field(path) => format!("{model} field {path}"),
        };
        let until = clock::now_ms() + REJECTION_LIFETIME.as_millis() as u64;
        let row = Rejection { model: model.to_string(), rejected, until };
        self.rejections.commit([self.rejections.put(&key, &row)]).await.map(drop)
    }

    pub async fn save_listing(&self, key: &str, listing: &Listing) -> Result<(), StoreError> {
        self.listings.commit([self.listings.put(key, listing)]).await.map(drop)
    }

    /// Reads all facts, and deletes the rejections that have expired. Rows that cannot be decoded
    /// are skipped, since they can be learned again.
    pub async fn load(&self) -> Result<Learned, StoreError> {
        let mut learned = Learned::default();
        for (key, row) in self.listings.scan("").await? {
            learned.listings.extend(row.ok().map(|listing| (key, Arc::new(listing))));
        }
        for (key, row) in self.rejections.scan("").await? {
            let Ok(row) = row else { continue };
            if row.until > clock::now_ms() {
                learned.rejections.push(row);
            } else {
                let unchanged = self.rejections.expect(&key, Some(&row));
                self.rejections.commit([unchanged, self.rejections.remove(&key)]).await?;
            }
        }
        Ok(learned)
    }
}
