//! Many callers at once.

use std::sync::Arc;

use futures_util::future::join_all;
use thinkd::store::List::{Log, Queue};
use thinkd::store::ValueChange::{Add, Expect};
use thinkd::store::{Commit, CommitOutcome, SEEN_IDS, SessionChange, Store};
use tokio::task::JoinSet;

use crate::helpers::*;

/// Appends to the log, replaces the queue and counts, trying again after each conflict.
async fn append(store: Arc<dyn Store>, key: String, counters: [&str; 2]) {
    loop {
        let version = store.load(&key).await.unwrap().map_or(0, |record| record.version);
        let put = [Log, Queue].map(|list| (list, version, version.to_string().into())).into();
        let remove = vec![(Queue, 0..u64::MAX)];
        let session = Some(SessionChange { put, remove, ..listed(&key, version, version) });
        let commit = Commit { session, ..values(counters.map(|key| Add(key.into(), 1))) };
        if store.commit(commit).await.unwrap() == CommitOutcome::Done {
            return;
        }
    }
}

pub(crate) async fn racing_writers_lose_no_update(backend: &Backend) {
    let store = backend.open().await;
    let writers = (0..120).map(|number| {
        let counters = if number % 2 == 0 { ["x", "y"] } else { ["y", "x"] };
        append(store.clone(), format!("s{}", number % 5), counters)
    });
    writers.collect::<JoinSet<_>>().join_all().await;
    for key in ["s0", "s1", "s2", "s3", "s4"] {
        let all: Vec<_> = (0..24).map(|index| index.to_string()).collect();
        assert_eq!(texts(&*store, key, Log).await, all);
        assert_eq!(texts(&*store, key, Queue).await, ["23"]);
    }
    assert_eq!(store.scan("").await.unwrap(), ["x", "y"].map(|key| (key.into(), "120".into())));
}

pub(crate) async fn one_of_many_copies_of_a_request_is_stored(backend: &Backend) {
    let store = backend.open().await;
    for (commit, others) in [
        (with_request_id("id", session(change("a", 0, ""))), CommitOutcome::Repeat),
        (session(change("b", 0, "")), CommitOutcome::Conflict),
        (values([Expect("owner".into(), None), put("owner", "me")]), CommitOutcome::Conflict),
    ] {
        let outcomes = join_all((0..40).map(|_| store.commit(commit.clone()))).await;
        let count = |wanted| outcomes.iter().filter(|outcome| **outcome == Ok(wanted)).count();
        assert_eq!((count(CommitOutcome::Done), count(others)), (1, 39));
    }
}

pub(crate) async fn readers_never_see_half_a_commit(backend: &Backend) {
    const LAST: u8 = 60;
    let content = |round: u8| vec![round; 5000 + usize::from(round % 7) * 9000];
    let store = backend.open().await;
    let write = async |round: u8| {
        let put = vec![(Log, 0, content(round)), (Log, 1, content(round))];
        let change = SessionChange { put, ..change("a", round.into(), content(round)) };
        commit_ok(&*store, session(change)).await;
    };
    write(0).await;
    let reader = |store: Arc<dyn Store>| async move {
        let mut round = 0;
        while round < LAST {
            let record = store.load("a").await.unwrap().unwrap();
            assert!(record.bytes == content(record.version as u8 - 1));
            let items = store.items("a", Log, 0..2).await.unwrap();
            round = items[0][0];
            assert!(round >= record.bytes[0] && items == [content(round), content(round)]);
            tokio::task::yield_now().await;
        }
    };
    let readers: JoinSet<_> = (0..3).map(|_| reader(store.clone())).collect();
    for round in 1..=LAST {
        write(round).await;
    }
    readers.join_all().await;
}

pub(crate) async fn only_the_latest_ids_are_remembered(backend: &Backend) {
    const EXTRA: u64 = 1500;
    let store = &*backend.open().await;
    let request = |number: u64| with_request_id(&number.to_string(), Commit::default());
    commit_all_ok(store, (0..EXTRA).map(request)).await;
    commit_all_ok(store, (EXTRA..EXTRA + SEEN_IDS).map(request)).await;
    assert_eq!(store.seen("0").await, Ok(false));

    let (mut after, mut remembered) = (0, Vec::new());
    while let page @ [.., (last, _)] = &store.seen_after(after).await.unwrap()[..] {
        remembered.extend(page.iter().map(|(_, id)| id.parse::<u64>().unwrap()));
        after = *last;
    }
    assert_eq!(remembered.iter().filter(|id| **id >= EXTRA).count() as u64, SEEN_IDS);
    assert_eq!(store.commit(request(EXTRA)).await, Ok(CommitOutcome::Repeat));
}
