//! A damaged folder opens complete or not at all, and a salvage says what it lacks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use thinkd::store::List::Log;
use thinkd::store::sled::SledStore;
use thinkd::store::{SessionChange, Store};

use crate::helpers::*;

type Files = BTreeMap<PathBuf, Vec<u8>>;

const SESSIONS: usize = 100;

/// A store's export, and its files after a kill and after a clean stop.
async fn used_store() -> (String, [Files; 2]) {
    let folder = TempDir::new().unwrap();
    let store = SledStore::open(folder.path()).unwrap();
    for round in 0..3 {
        let commits = (0..SESSIONS).map(|number| {
            let key = format!("agent:main:{number}");
            let put = vec![(Log, round, format!("{key} says {round}. ").repeat(number).into())];
            let change = SessionChange { put, ..listed(&key, round, round) };
            with_request_id(&format!("{key}/{round}"), session(change))
        });
        commit_all_ok(&store, commits).await;
    }
    commit_ok(&store, values([put("last", "change")])).await;
    let (export, killed) = (exported(&store).await, files(folder.path()));
    store.close().await;
    (export, [killed, files(folder.path())])
}

/// Copies of `sound` with a bit flipped at evenly spread places, and with a file cut in half.
fn damaged(sound: &Files) -> impl Iterator<Item = Files> {
    let places = [("tree-1/db", 8), ("tree-1/journal", 2)].into_iter();
    let places = places.flat_map(|(name, flips)| (0..=flips).map(move |flip| (name, flip, flips)));
    places.map(|(name, flip, flips)| {
        let mut files = sound.clone();
        let file = files.get_mut(Path::new(name)).unwrap();
        let (length, at) = (file.len(), 5 + flip * file.len() / flips);
        match file.get_mut(at) {
            Some(byte) => *byte ^= 16,
            None => file.truncate(length / 2),
        }
        files
    })
}

#[tokio::test]
async fn a_damaged_store_opens_complete_or_is_refused_and_left_as_it_is() {
    let (export, states) = used_store().await;
    for sound in &states {
        let folder = folder_with(sound);
        assert!(exported(&SledStore::open(folder.path()).unwrap()).await == export);
        let mut refusals = 0;
        for (case, damaged) in damaged(sound).enumerate() {
            let folder = folder_with(&damaged);
            match SledStore::open(folder.path()) {
                Ok(store) => assert!(exported(&store).await == export, "case {case}"),
                Err(error) => {
                    assert!(corrupt(error).contains("thinkd store salvage"));
                    assert!(files(folder.path()) == damaged, "case {case}");
                    refusals += 1;
                }
            }
        }
        assert!(refusals > 3, "{refusals}");
    }
}

async fn salvage(store: &Files) -> (String, Vec<String>) {
    let (folder, scratch) = (folder_with(store), TempDir::new().unwrap());
    let (salvaged, losses) = SledStore::salvage(folder.path(), scratch.path()).unwrap();
    assert!(files(folder.path()) == *store);
    (exported(&salvaged).await, losses)
}

#[tokio::test]
async fn a_salvage_reads_past_the_damage_and_is_silent_only_if_nothing_is_missing() {
    let (export, [killed, stopped]) = used_store().await;
    for sound in [&killed, &stopped] {
        assert!(salvage(sound).await == (export.clone(), Vec::new()));
    }
    for (case, damaged) in damaged(&stopped).enumerate() {
        let (salvaged, losses) = salvage(&damaged).await;
        assert!(salvaged == export || !losses.is_empty(), "case {case}");
        let is_cut = damaged[Path::new("tree-1/db")].len() < stopped[Path::new("tree-1/db")].len();
        let sessions = salvaged.matches(r#"{"session":"#).count();
        assert!(is_cut || sessions > SESSIONS * 3 / 4, "case {case}: {sessions}");
    }
}

/// Small entries are the worst case for the size, and their copy needs sled's cleaning.
#[tokio::test]
async fn a_compacted_store_of_many_small_entries_is_small_and_can_be_salvaged() {
    let folder = TempDir::new().unwrap();
    let store = SledStore::open(folder.path()).unwrap();
    let thousand =
        |start| Vec::from_iter((start..start + 1000).map(|n| put(&format!("{n:040}"), "")));
    commit_all_ok(&store, (0..30).map(|number| values(thousand(number * 1000)))).await;
    store.compact().await.unwrap();
    let export = exported(&store).await;
    store.close().await;
    let compacted = files(folder.path());
    let bytes = compacted.values().map(Vec::len).sum::<usize>();
    assert!(bytes < 3 * 30_000 * 40 + 10_000_000, "{bytes}");
    assert!(salvage(&compacted).await == (export, Vec::new()));
}

#[tokio::test]
async fn a_salvage_names_a_lost_session() {
    let folder = TempDir::new().unwrap();
    let store = SledStore::open(folder.path()).unwrap();
    for (key, record) in [("a", "first"), ("b", "HERON"), ("c", "third")] {
        let change = SessionChange { updated_at: Some(1), ..change(key, 0, record) };
        commit_ok(&store, session(change)).await;
    }
    store.close().await;
    let mut damaged = files(folder.path());
    let log = damaged.get_mut(Path::new("tree-1/db")).unwrap();
    while let Some(at) = log.windows(5).position(|text| text == b"HERON") {
        log[at] = 0;
    }
    let (salvaged, losses) = salvage(&damaged).await;
    let counts = "Some sessions are missing or out of date: 3 were stored, 2 were found.";
    assert_eq!(losses, [counts, "The session b is lost."]);
    assert!(salvaged.contains("first") && salvaged.contains("third"));
}
