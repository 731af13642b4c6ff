//! Typed tables on top of the store's key-value space, and events for their changes.

use std::{marker::PhantomData, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::broadcast;

use super::{Commit, CommitOutcome, Store, StoreError, UnreadableKeys, ValueChange};

/// How many events a subscriber may fall behind before it gets [`TableEvent::Unknown`].
const EVENT_BACKLOG: usize = 256;

macro_rules! tables {
    ($($name:ident = $prefix:literal,)*) => {
        /// Names a table. Its rows are stored under a prefix that is part of the store format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TableId {
            $($name,)*
        }

        impl TableId {
            const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn prefix(self) -> &'static str {
                match self {
                    $(Self::$name => $prefix,)*
                }
            }
        }
    };
}

tables! {
    AdapterState = "adapters/",
    Approvals = "approvals/",
    BackgroundMessages = "background/",
    BlockedPeople = "blocked/",
    Defaults = "defaults/",
    DeliveryReports = "deliveries/",
    DeniedPeople = "denied/",
    GroupAccess = "group-access/",
    HeartbeatScratch = "scratch/",
    Heartbeats = "heartbeats/",
    Jobs = "cron/",
    Languages = "languages/",
    LastOwner = "last-owner",
    ModelListings = "model-listings/",
    ModelRejections = "model-rejections/",
    LedgerCalls = "ledger/calls/",
    LedgerDays = "ledger/days/",
    LedgerRollUps = "ledger/roll-ups",
    MovedChats = "moved/",
    Names = "names/",
    OwnerCode = "owner-code",
    Owners = "owners/",
    PairedPeople = "paired/",
    PairingRequests = "pairing/",
    StandingApprovals = "standing-approvals/",
    TimeZones = "time-zones/",
    TokensByLevel = "usage/",
    TokensSpent = "spent/",
    TurnReports = "reports/",
    UsdSpent = "spent-usd/",
}

impl TableId {
    /// The table that a key of the store belongs to.
    pub fn of_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|table| key.starts_with(table.prefix()))
    }

    /// [`Table::put`] for code that builds a commit without access to the store.
    pub fn put(self, key: &str, row: &impl Serialize) -> ValueChange {
        ValueChange::Put([self.prefix(), key].concat(), encode(row))
    }
}

/// A change that this replica or another one made to a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableEvent {
    /// The row with this key was written or removed.
    Changed(TableId, String),
    /// Events were missed, so any row may have changed.
    Unknown,
}

impl TableEvent {
    /// The event for a key of the store. Returns `None` if nobody subscribes to its table.
    pub fn for_store_key(key: &str) -> Option<Self> {
        use TableId::{BackgroundMessages, LastOwner, LedgerCalls, LedgerDays};
        let mut tables = TableId::ALL.iter().filter(|table| {
            !matches!(table, BackgroundMessages | LastOwner | LedgerCalls | LedgerDays)
        });
        tables
            .find_map(|table| Some(Self::Changed(*table, key.strip_prefix(table.prefix())?.into())))
    }

    /// The events that `changes` cause once they are committed.
    pub fn for_changes(changes: &[ValueChange]) -> Vec<Self> {
        let event = |change: &ValueChange| match change {
            ValueChange::Put(key, _) | ValueChange::Remove(key) => Self::for_store_key(key),
            ValueChange::Add(..) | ValueChange::Expect(..) => None,
        };
        changes.iter().filter_map(event).collect()
    }

    /// Whether a row of `table` may have changed.
    pub fn affects(&self, table: TableId) -> bool {
        !matches!(self, Self::Changed(changed, _) if *changed != table)
    }
}

/// A subscription to the changes of all tables.
pub struct TableEvents(broadcast::Receiver<TableEvent>);

impl From<broadcast::Receiver<TableEvent>> for TableEvents {
    fn from(receiver: broadcast::Receiver<TableEvent>) -> Self {
        Self(receiver)
    }
}

impl TableEvents {
    /// Waits for the next event. Dropping the future loses none.
    pub async fn next(&mut self) -> TableEvent {
        match self.0.recv().await {
            Ok(event) => event,
            Err(broadcast::error::RecvError::Lagged(_)) => TableEvent::Unknown,
            Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
        }
    }

    /// Takes the events so far, and returns whether a row of `table` may have changed.
    pub(super) fn take_changes(&mut self, table: TableId) -> bool {
        let mut has_changed = false;
        loop {
            has_changed |= match self.0.try_recv() {
                Ok(event) => event.affects(table),
                Err(broadcast::error::TryRecvError::Lagged(_)) => true,
                Err(_) => return has_changed,
            };
        }
    }

    /// Waits until a row of `table` may have changed.
    pub async fn changed(&mut self, table: TableId) {
        while !self.next().await.affects(table) {}
    }
}

/// All tables of one store.
#[derive(Clone)]
pub struct Tables {
    store: Arc<dyn Store>,
    events: broadcast::Sender<TableEvent>,
    unreadable: UnreadableKeys,
}

impl Tables {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            events: broadcast::Sender::new(EVENT_BACKLOG),
            unreadable: UnreadableKeys::default(),
        }
    }

    pub fn store(&self) -> &Arc<dyn Store> {
        &self.store
    }

    pub fn unreadable(&self) -> &UnreadableKeys {
        &self.unreadable
    }

    /// Removes those of the counters under `keys` that hold no number, since the store refuses any
    /// commit that adds to one. Returns whether there was one.
    pub async fn remove_unreadable_counters(&self, keys: &[String]) -> Result<bool, StoreError> {
        let mut found = false;
        for key in keys {
            let Some(stored) = self.store.get(key).await? else { continue };
            if !stored.iter().all(u8::is_ascii_digit) || decode::<u64>(&stored, key).is_err() {
                tracing::error!(key, "a counter cannot be read, and starts again at 0");
                let expect = ValueChange::Expect(key.clone(), Some(stored));
                self.commit(vec![expect, ValueChange::Remove(key.clone())]).await?;
                found = true;
            }
        }
        Ok(found)
    }

    pub fn table<T>(&self, id: TableId) -> Table<T> {
        Table { tables: self.clone(), id, row: PhantomData }
    }

    /// Commits all of `changes` or none. Returns `false` if a [`Table::expect`] among them failed.
    pub async fn commit(&self, changes: Vec<ValueChange>) -> Result<bool, StoreError> {
        let events = TableEvent::for_changes(&changes);
        let outcome = self.store.commit(Commit { values: changes, ..Commit::default() }).await?;
        if outcome == CommitOutcome::Done {
            self.publish(events);
        }
        Ok(outcome == CommitOutcome::Done)
    }

    /// Tells subscribers about changes that did not go through [`Tables::commit`].
    pub fn publish(&self, events: impl IntoIterator<Item = TableEvent>) {
        for event in events {
            if let TableEvent::Changed(table, key) = &event {
                self.unreadable.remove(&[table.prefix(), key].concat());
            }
            let _ = self.events.send(event);
        }
    }

    pub fn subscribe(&self) -> TableEvents {
        self.events.subscribe().into()
    }
}

/// Rows of one type, each under a key. A table with a single row uses the empty key.
///
/// A row that cannot be decoded counts as absent, and is named in [`Tables::unreadable`].
pub struct Table<T> {
    tables: Tables,
    id: TableId,
    row: PhantomData<fn() -> T>,
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        self.tables.table(self.id)
    }
}

impl<T: Serialize + DeserializeOwned> Table<T> {
    pub async fn get(&self, key: &str) -> Result<Option<T>, StoreError> {
        let key = self.store_key(key);
        Ok(self.tables.store.get(&key).await?.and_then(|bytes| self.decode(&bytes, &key).ok()))
    }

    /// The rows whose keys start with `prefix`, in key order, each after the rest of its key. A row
    /// that cannot be decoded is an error of its own.
    pub async fn scan(
        &self,
        prefix: &str,
    ) -> Result<Vec<(String, Result<T, StoreError>)>, StoreError> {
        let prefix = self.store_key(prefix);
        let rows = self.tables.store.scan(&prefix).await?.into_iter();
        Ok(rows
            .map(|(key, bytes)| (key[prefix.len()..].into(), self.decode(&bytes, &key)))
            .collect())
    }

    /// Every row, in key order.
    pub async fn all(&self) -> Result<Vec<T>, StoreError> {
        Ok(self.scan("").await?.into_iter().filter_map(|(_, row)| row.ok()).collect())
    }

    /// Commits `changes`, which may also concern other tables. See [`Tables::commit`].
    pub async fn commit(&self, changes: impl Into<Vec<ValueChange>>) -> Result<bool, StoreError> {
        self.tables.commit(changes.into()).await
    }

    /// Replaces a row with what `update` makes of it, where `None` removes it, and commits `also`
    /// with it. If the row changes meanwhile, `update` runs again.
    pub async fn update(
        &self,
        key: &str,
        also: &[ValueChange],
        mut update: impl FnMut(Option<T>) -> Option<T>,
    ) -> Result<Option<T>, StoreError> {
        let store_key = self.store_key(key);
        loop {
            let stored = self.tables.store.get(&store_key).await?;
            let row = update(stored.as_ref().and_then(|bytes| self.decode(bytes, &store_key).ok()));
            let change = row.as_ref().map_or_else(|| self.remove(key), |row| self.put(key, row));
            let changes = [ValueChange::Expect(store_key.clone(), stored), change];
            if self.commit([&changes, also].concat()).await? {
                return Ok(row);
            }
        }
    }

    pub fn put(&self, key: &str, row: &T) -> ValueChange {
        self.id.put(key, row)
    }

    pub fn remove(&self, key: &str) -> ValueChange {
        ValueChange::Remove(self.store_key(key))
    }

    /// A condition for a commit: `key` holds `row`, or nothing.
    pub fn expect(&self, key: &str, row: Option<&T>) -> ValueChange {
        ValueChange::Expect(self.store_key(key), row.map(encode))
    }

    pub fn subscribe(&self) -> TableEvents {
        self.tables.subscribe()
    }

    fn decode(&self, bytes: &[u8], store_key: &str) -> Result<T, StoreError> {
        decode(bytes, store_key).inspect_err(|_| self.tables.unreadable.insert(store_key))
    }

    fn store_key(&self, key: &str) -> String {
        [self.id.prefix(), key].concat()
    }
}

impl Table<u64> {
    /// Adds to a counter, which starts at 0.
    pub fn add(&self, key: &str, amount: u64) -> ValueChange {
        ValueChange::Add(self.store_key(key), amount)
    }
}

/// The stored form of a session's record, an item of its lists, or a row.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored types have only strings as keys")
}

/// Reads what [`encode`] wrote. The error names `key` and holds none of the content.
pub fn decode<T: DeserializeOwned>(bytes: &[u8], key: &str) -> Result<T, StoreError> {
    serde_json::from_slice(bytes).map_err(|error| {
        let at = error.column();
        StoreError::Corrupt(format!("what is stored for {key} cannot be read (at byte {at})"))
    })
}
