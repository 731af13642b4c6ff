//! sled's folder: who may open it, and what happens when it is damaged.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;
use thinkd::store::List::Log;
use thinkd::store::sled::SledStore;
use thinkd::store::{SessionChange, StoreError};

use crate::helpers::*;

fn open_error(folder: &Path) -> StoreError {
    SledStore::open(folder).err().expect("it is refused")
}

#[test]
fn only_the_owner_and_one_process_can_open_the_folder() {
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("state/store");
    let store = SledStore::open(&folder).unwrap();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(unavailable(open_error(&folder)).contains("another thinkd is running"));
    drop(store);
    SledStore::open(&folder).unwrap();
}

#[test]
fn a_file_in_the_folders_place_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = invalid(open_error(file.path()));
    assert!(error.contains("cannot be read") && error.contains(file.path().to_str().unwrap()));
}

#[tokio::test]
async fn a_damaged_or_newer_store_is_refused_and_left_as_it_is() {
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let cases: [(&str, Damage, &str); 11] = [
        ("tree-1/journal", |file| Some(file[..file.len() / 2].into()), "damaged"),
        ("tree-1/db", |log| Some(log[..log.len() / 2].into()), "damaged"),
        ("format", |_| Some("1\n".into()), "damaged"),
        ("tree-1/journal", |_| None, "damaged"),
        ("format", |_| Some("3\n".into()), "format 3, from a newer thinkd"),
        ("format", |_| Some("?".into()), "damaged"),
        ("tree-1/conf", |_| Some(random_bytes(100)), "damaged"),
        ("tree-1/db", |_| None, "damaged"),
        ("tree-1/db", |_| Some(vec![]), "damaged"),
        ("tree-1/db", |log| Some(random_bytes(log.len())), "damaged"),
        ("tree-1/db", |log| Some(vec![0; log.len()]), "damaged"),
    ];
    for (case, (file, damage, expected)) in cases.into_iter().enumerate() {
        let folder = TempDir::new().unwrap();
        let store = SledStore::open(folder.path()).unwrap();
        for number in 0..20 {
            commit_ok(&store, session(change(&format!("s{number}"), 0, random_bytes(900)))).await;
        }
        drop(store);
        let path = folder.path().join(file);
        match damage(fs::read(&path).unwrap()) {
            Some(content) => fs::write(path, content).unwrap(),
            None => fs::remove_file(path).unwrap(),
        }
        let before = files(folder.path());
        let error = open_error(folder.path());
        let error = if expected == "damaged" { corrupt(error) } else { invalid(error) };
        assert!(error.contains(expected), "case {case}: {error}");
        assert!(files(folder.path()) == before, "case {case}");
    }
}

#[tokio::test]
async fn nothing_lands_in_the_files_that_sled_never_syncs() {
    let folder = TempDir::new().unwrap();
    let store = SledStore::open(folder.path()).unwrap();
    let key = "k".repeat(thinkd::store::MAX_KEY_BYTES);
    let mut put: Vec<_> = (0..100).map(|index| (Log, index, random_bytes(5000))).collect();
    put.push((Log, 100, random_bytes(2_000_000)));
    commit_ok(&store, session(SessionChange { put, ..change(&key, 0, random_bytes(500_000)) }))
        .await;
    assert_eq!(fs::read_dir(folder.path().join("tree-1/blobs")).unwrap().count(), 0);
}

/// A power cut leaves the journal, which is synced, and sled's log as it was at some earlier time.
#[tokio::test]
async fn commits_that_only_the_journal_has_are_recovered() {
    let folder = TempDir::new().unwrap();
    let store = SledStore::open(folder.path()).unwrap();
    let mut cut = files(folder.path());
    for version in 0..10 {
        commit_ok(&store, session(change("a", version, random_bytes(5000)))).await;
    }
    cut.extend(files(folder.path()).remove_entry(Path::new("tree-1/journal")));
    let cut = folder_with(&cut);
    for version in [10, 11] {
        let recovered = SledStore::open(cut.path()).unwrap();
        commit_ok(&recovered, session(change("a", version, "later"))).await;
    }
}

/// A kill or a full disk can end a start or a compaction in the middle of any file.
#[tokio::test]
async fn an_interrupted_start_or_compaction_does_not_break_the_next_start() {
    let mut left = [("tree-1/conf".into(), "segment_size: 52".into())].into();
    for version in 0..3 {
        let folder = folder_with(&left);
        let store = SledStore::open(folder.path()).unwrap();
        commit_ok(&store, session(change("a", version, "kept"))).await;
        left = files(folder.path());
        let logs: Vec<_> = left.keys().filter(|file| file.ends_with("db")).collect();
        let [log] = logs[..] else { panic!("{logs:?}") };
        left.insert(log.with_file_name("snap.00000000FFFFFFFF.generating"), random_bytes(100));
        left.insert("tree-90/db".into(), random_bytes(5000));
    }
}

#[tokio::test]
async fn a_lost_format_number_is_written_again() {
    let folder = TempDir::new().unwrap();
    commit_ok(&SledStore::open(folder.path()).unwrap(), session(change("a", 0, "kept"))).await;
    fs::remove_file(folder.path().join("format")).unwrap();
    commit_ok(&SledStore::open(folder.path()).unwrap(), session(change("a", 1, "kept"))).await;
    assert_eq!(fs::read_to_string(folder.path().join("format")).unwrap(), "2\n");
}
