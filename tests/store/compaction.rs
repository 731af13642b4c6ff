//! Erasure, and the size of sled's files.

use std::path::Path;

use tempfile::TempDir;
use thinkd::store::List::Log;
use thinkd::store::sled::SledStore;
use thinkd::store::{SessionChange, Store};

use crate::helpers::*;

fn has_secret(folder: &Path) -> bool {
    files(folder).values().any(|file| file.windows(7).any(|text| text == b"PELICAN"))
}

/// A store whose only conversation has been cleared.
async fn cleared_store(folder: &Path) -> SledStore {
    let store = SledStore::open(folder).unwrap();
    let put = vec![(Log, 0, "PELICAN PELICAN".into())];
    commit_ok(&store, session(SessionChange { put, ..change("a", 0, "") })).await;
    commit_ok(&store, session(SessionChange { remove: vec![(Log, 0..1)], ..change("a", 1, "") }))
        .await;
    assert!(has_secret(folder));
    store
}

#[tokio::test]
async fn cleared_text_is_erased_on_request_and_at_a_stop() {
    let [compacted, stopped] = [(); 2].map(|()| TempDir::new().unwrap());
    let store = cleared_store(compacted.path()).await;
    store.compact().await.unwrap();
    assert!(!has_secret(compacted.path()));
    cleared_store(stopped.path()).await.close().await;
    assert!(!has_secret(stopped.path()));
}

#[tokio::test]
async fn cleared_text_is_erased_at_the_start_after_a_kill() {
    let folder = TempDir::new().unwrap();
    let _killed = cleared_store(folder.path()).await;
    let folder = folder_with(&files(folder.path()));
    let store = SledStore::open(folder.path()).unwrap();
    wait_until(|| !has_secret(folder.path())).await;
    assert_eq!(store.load("a").await.unwrap().unwrap().version, 2);
}

pub(crate) async fn compaction_keeps_what_is_committed_meanwhile(backend: &Backend) {
    const SESSIONS: u64 = 600;
    let key = |number: u64| format!("s{:03}", number * 7 % SESSIONS);
    let store = backend.open().await;
    commit_all_ok(&*store, (0..SESSIONS).map(|number| session(listed(&key(number), 0, 1)))).await;
    let change_all = async {
        for number in 0..SESSIONS / 3 {
            let key = key(number);
            let change = if number % 2 == 0 { removal(&key, 1) } else { listed(&key, 1, 2) };
            commit_ok(&*store, session(change)).await;
        }
    };
    let (compacted, ()) = tokio::join!(store.compact(), change_all);
    compacted.unwrap();
    store.close().await;
    let store = backend.open().await;
    for number in 0..SESSIONS {
        let expected = if number < SESSIONS / 3 { (number % 2 == 1).then_some(2) } else { Some(1) };
        assert_eq!(store.load(&key(number)).await.unwrap().map(|it| it.version), expected);
    }
}

#[tokio::test]
async fn the_files_shrink_by_themselves_after_their_content_has() {
    let folder = TempDir::new().unwrap();
    let size = || files(folder.path()).values().map(Vec::len).sum::<usize>();
    let store = SledStore::open(folder.path()).unwrap();
    let content = random_bytes(500_000);
    for number in 0..16 {
        commit_ok(&store, values([put(&number.to_string(), content.clone())])).await;
    }
    assert!(size() > 8_000_000);
    for number in 0..16 {
        commit_ok(&store, values([put(&number.to_string(), "")])).await;
    }
    wait_until(|| size() < 6_000_000).await;
}
