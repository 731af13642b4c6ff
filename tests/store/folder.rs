//! sled's folder: who may open it, and what happens when it is damaged.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use thinkd::store::List::Log;
use thinkd::store::sled::SledStore;
use thinkd::store::{SessionChange, StoreError};

use crate::helpers::*;

fn open_error(folder: &Path) -> StoreError {
    SledStore::open(folder).err().expect("it is refused")
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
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
    let cases: [(&str, Damage, &str); 8] = [
        ("journal", |_| None, "damaged"),
        ("format", |_| Some("2\n".into()), "format 2, from a newer thinkd"),
        ("format", |_| Some("?".into()), "damaged"),
        ("conf", |_| Some(random_bytes(100)), "damaged"),
        ("db", |_| None, "damaged"),
        ("db", |_| Some(vec![]), "damaged"),
        ("db", |log| Some(random_bytes(log.len())), "damaged"),
        ("db", |log| Some(vec![0; log.len()]), "damaged"),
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
    assert_eq!(fs::read_dir(folder.path().join("blobs")).unwrap().count(), 0);
}

/// A power cut leaves the journal, which is synced, and sled's log as it was at some earlier time.
#[tokio::test]
async fn commits_that_only_the_journal_has_are_recovered_once() {
    let [folder, cut] = [(); 2].map(|()| TempDir::new().unwrap());
    let copy = |name: &str| fs::copy(folder.path().join(name), cut.path().join(name)).unwrap();
    let store = SledStore::open(folder.path()).unwrap();
    for name in ["db", "conf", "format"] {
        copy(name);
    }
    for version in 0..10 {
        commit_ok(&store, session(change("a", version, random_bytes(5000)))).await;
    }
    copy("journal");
    for version in [10, 11] {
        let recovered = SledStore::open(cut.path()).unwrap();
        commit_ok(&recovered, session(change("a", version, "later"))).await;
        drop(recovered);
        copy("journal");
    }
}

/// A kill or a full disk can end a start in the middle of either file.
#[tokio::test]
async fn an_interrupted_start_does_not_break_the_next() {
    let folder = TempDir::new().unwrap();
    let settings = "segment_size: 524288\nuse_compression: false\nversion: 0.34\n";
    fs::write(folder.path().join("conf"), settings).unwrap();
    for (version, snapshot) in (0..).zip([vec![], random_bytes(100), vec![]]) {
        let store = SledStore::open(folder.path()).unwrap();
        commit_ok(&store, session(change("a", version, "kept"))).await;
        drop(store);
        fs::write(folder.path().join("snap.00000000FFFFFFFF.generating"), snapshot).unwrap();
    }
}
