//! The backends under test, and helpers for building commits.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tempfile::TempDir;
use thinkd::store::postgres::PostgresStore;
use thinkd::store::sled::SledStore;
use thinkd::store::transfer::{Export, Import, Imported, PAGE_BYTES, TransferError};
use thinkd::store::{
    Commit, CommitOutcome, List, SessionChange, Store, StoreError, StoreEvent, ValueChange,
};

use crate::postgres::Postgres;

/// The storage behind a store, which outlives closing and reopening it.
pub(crate) enum Backend {
    Folder(TempDir),
    Database(Postgres),
}

impl Backend {
    pub(crate) fn folder() -> Self {
        Self::Folder(TempDir::new().unwrap())
    }

    pub(crate) fn database() -> Self {
        Self::Database(Postgres::start())
    }

    pub(crate) async fn open(&self) -> Arc<dyn Store> {
        match self {
            Self::Folder(folder) => Arc::new(SledStore::open(folder.path()).unwrap()),
            Self::Database(server) => Arc::new(PostgresStore::open(&server.url()).await.unwrap()),
        }
    }
}

pub(crate) fn change(key: &str, version: u64, record: impl Into<Vec<u8>>) -> SessionChange {
    SessionChange { key: key.into(), version, record: Some(record.into()), ..<_>::default() }
}

pub(crate) fn listed(key: &str, version: u64, updated_at: u64) -> SessionChange {
    SessionChange { updated_at: Some(updated_at), ..change(key, version, key) }
}

pub(crate) fn held(key: &str, version: u64, holder: &str) -> SessionChange {
    SessionChange { holder: Some(holder.into()), ..change(key, version, key) }
}

pub(crate) fn removal(key: &str, version: u64) -> SessionChange {
    SessionChange { record: None, ..change(key, version, "") }
}

pub(crate) fn session(change: SessionChange) -> Commit {
    Commit { session: Some(change), ..Commit::default() }
}

pub(crate) fn values(changes: impl Into<Vec<ValueChange>>) -> Commit {
    Commit { values: changes.into(), ..Commit::default() }
}

pub(crate) fn put(key: &str, value: impl Into<Vec<u8>>) -> ValueChange {
    ValueChange::Put(key.into(), value.into())
}

pub(crate) fn with_request_id(id: &str, commit: Commit) -> Commit {
    Commit { seen: Some(id.into()), ..commit }
}

pub(crate) fn abandoned(session: &str, holder: &str) -> StoreEvent {
    StoreEvent::Abandoned { session: session.into(), holder: holder.into() }
}

/// Makes a commit that must be stored.
pub(crate) async fn commit_ok(store: &dyn Store, commit: Commit) {
    assert_eq!(store.commit(commit).await, Ok(CommitOutcome::Done));
}

/// Makes many commits concurrently, roughly in order. Each must be stored.
pub(crate) async fn commit_all_ok(store: &dyn Store, commits: impl Iterator<Item = Commit>) {
    stream::iter(commits).for_each_concurrent(100, |commit| commit_ok(store, commit)).await;
}

pub(crate) async fn texts(store: &dyn Store, session: &str, list: List) -> Vec<String> {
    let items = store.items(session, list, 0..u64::MAX).await.unwrap();
    items.into_iter().map(|item| String::from_utf8(item).unwrap()).collect()
}

/// The first session after the key `after`, with all parts of its log.
pub(crate) async fn session_after(store: &dyn Store, after: &str) -> Option<SessionChange> {
    let mut log = Vec::<(List, u64, Vec<u8>)>::new();
    loop {
        let from = log.last().map_or(0, |(_, index, _)| index + 1);
        let part = store.session_after(after, from).await.unwrap()?;
        log.extend(part.session.put.iter().filter(|it| part.is_last || it.0 == List::Log).cloned());
        if part.is_last {
            return Some(SessionChange { put: log, ..part.session });
        }
    }
}

pub(crate) async fn exported(store: &dyn Store) -> String {
    finish_export(&mut Export::default(), store).await
}

pub(crate) async fn finish_export(export: &mut Export, store: &dyn Store) -> String {
    let mut text = String::new();
    while let Some(page) = export.page(store).await.unwrap() {
        text += &page;
    }
    text
}

pub(crate) async fn import(store: &dyn Store, export: &[u8]) -> Result<Imported, TransferError> {
    let mut import = Import::default();
    for page in export.chunks(PAGE_BYTES) {
        import.page(store, page).await?;
    }
    import.finish(store).await
}

/// The content of every file in `folder` and below, by its relative path. The reserve is left out,
/// and so is whatever an open store removes meanwhile.
pub(crate) fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (PathBuf::from(entry.file_name()), entry.path());
        found.extend(files(&path).into_iter().map(|(below, content)| (name.join(below), content)));
        found.extend(
            fs::read(&path).ok().filter(|_| name != Path::new("reserve")).map(|it| (name, it)),
        );
    }
    found
}

pub(crate) fn folder_with(files: &BTreeMap<PathBuf, Vec<u8>>) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

/// Deterministic bytes that do not repeat within a chunk and do not compress.
pub(crate) fn random_bytes(length: usize) -> Vec<u8> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let states = std::iter::successors(Some(length as u32), next).skip(1);
    states.map(|state| (state >> 24) as u8).take(length).collect()
}

/// The message of an error that must be [`StoreError::Invalid`].
#[track_caller]
pub(crate) fn invalid(error: StoreError) -> String {
    let StoreError::Invalid(message) = error else { panic!("not `Invalid`: {error:?}") };
    message
}

/// The message of an error that must be [`StoreError::Unavailable`].
#[track_caller]
pub(crate) fn unavailable(error: StoreError) -> String {
    let StoreError::Unavailable(message) = error else { panic!("not `Unavailable`: {error:?}") };
    message
}

/// The message of an error that must be [`StoreError::Corrupt`].
#[track_caller]
pub(crate) fn corrupt(error: StoreError) -> String {
    let StoreError::Corrupt(message) = error else { panic!("not `Corrupt`: {error:?}") };
    message
}

/// Fails the test instead of waiting forever.
pub(crate) async fn with_timeout<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(90), future).await.expect("it happens in time")
}

pub(crate) async fn wait_until(condition: impl Fn() -> bool) {
    with_timeout(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

/// Waits for `wanted` and returns the events that came before it.
pub(crate) async fn events_until(store: &dyn Store, wanted: &StoreEvent) -> Vec<StoreEvent> {
    let events = stream::repeat(()).then(|()| store.next_event());
    with_timeout(events.take_while(|event| std::future::ready(event != wanted)).collect()).await
}
