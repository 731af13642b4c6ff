//! What a commit does, one at a time.

use futures_util::FutureExt;
use thinkd::store::List::{Log, Outbox, Queue};
use thinkd::store::ValueChange::{Add, Expect, Remove};
use thinkd::store::{Commit, CommitOutcome, MAX_KEY_BYTES, Record, SessionChange, SessionQuery};

use crate::helpers::*;

pub(crate) async fn a_commit_needs_the_current_version(backend: &Backend) {
    let store = &*backend.open().await;
    assert_eq!(store.load("a").await, Ok(None));
    commit_ok(store, session(change("a", 0, "one"))).await;
    commit_ok(store, session(change("a", 1, "two"))).await;
    for stale in [0, 1, 3, u64::MAX] {
        assert_eq!(
            store.commit(session(change("a", stale, "x"))).await,
            Ok(CommitOutcome::Conflict)
        );
    }
    assert_eq!(store.commit(session(change("b", 1, "x"))).await, Ok(CommitOutcome::Conflict));
    assert_eq!(store.load("a").await, Ok(Some(Record { version: 2, bytes: "two".into() })));
}

pub(crate) async fn a_refused_commit_changes_nothing(backend: &Backend) {
    let store = &*backend.open().await;
    commit_ok(store, values([put("word", "many")])).await;
    let ending_in = |last| Commit {
        session: Some(SessionChange { put: vec![(Log, 0, "x".into())], ..listed("a", 0, 1) }),
        ..with_request_id("id", values([put("new", "x"), last]))
    };
    let conflict = store.commit(ending_in(Expect("word".into(), None))).await;
    assert_eq!(conflict, Ok(CommitOutcome::Conflict));
    let error = store.commit(ending_in(Add("word".into(), 1))).await.unwrap_err();
    assert!(invalid(error.clone()).contains("no counter"), "{error}");

    assert_eq!(store.load("a").await, Ok(None));
    assert_eq!(store.items("a", Log, 0..9).await, Ok(vec![]));
    assert_eq!(store.get("new").await, Ok(None));
    assert_eq!(store.seen("id").await, Ok(false));
    assert_eq!(store.list(&SessionQuery::default()).await.unwrap().total, 0);
    commit_ok(store, ending_in(Expect("word".into(), Some("many".into())))).await;
}

pub(crate) async fn a_repeat_takes_precedence_over_a_conflict(backend: &Backend) {
    let store = &*backend.open().await;
    commit_ok(store, with_request_id("id", session(change("a", 0, "one")))).await;
    for version in [0, 1] {
        let again = with_request_id("id", session(change("a", version, "two")));
        assert_eq!(store.commit(again).await, Ok(CommitOutcome::Repeat));
    }
    assert_eq!(store.load("a").await.unwrap().unwrap().bytes, b"one");
    assert_eq!((store.seen("id").await, store.seen("i").await), (Ok(true), Ok(false)));
}

pub(crate) async fn items_are_removed_and_then_put(backend: &Backend) {
    let store = &*backend.open().await;
    let put = [256, 0, 1, 2, 3].map(|index| (Log, index, index.to_string().into_bytes()));
    let put = [&put[..], &[(Queue, 1, "q".into())]].concat();
    commit_ok(store, session(SessionChange { put, ..change("a", 0, "") })).await;
    let backwards = std::ops::Range { start: 300, end: 0 };
    let remove = vec![(Log, 1..3), (Log, backwards.clone()), (Outbox, 0..u64::MAX)];
    let put = vec![(Log, 2, "early".into()), (Log, 2, "new".into())];
    commit_ok(store, session(SessionChange { remove, put, ..change("a", 1, "") })).await;

    assert_eq!(texts(store, "a", Log).await, ["0", "new", "3", "256"]);
    assert_eq!(texts(store, "a", Queue).await, ["q"]);
    assert_eq!(store.items("a", Log, 2..256).await, Ok(vec!["new".into(), "3".into()]));
    assert_eq!(store.items("a", Log, backwards).await, Ok(vec![]));
}

pub(crate) async fn removing_a_session_removes_only_its_own_lists(backend: &Backend) {
    let store = &*backend.open().await;
    let keys = ["a", "a\0", "a\0\0", "ab", "A", "ä'\\"];
    for key in keys {
        let put = vec![(Log, 0, key.into()), (Outbox, 7, key.into())];
        commit_ok(store, session(SessionChange { put, ..change(key, 0, key) })).await;
    }
    commit_ok(store, session(SessionChange { put: vec![(Log, 1, "x".into())], ..removal("a", 1) }))
        .await;
    assert_eq!(store.load("a").await, Ok(None));
    commit_ok(store, session(change("a", 0, "anew"))).await;
    for list in [Log, Outbox] {
        assert_eq!(texts(store, "a", list).await, [""; 0]);
        for key in &keys[1..] {
            assert_eq!(texts(store, key, list).await, [*key]);
        }
    }
}

pub(crate) async fn values_change_in_order(backend: &Backend) {
    let store = &*backend.open().await;
    commit_ok(store, values(["p:ü", "p:b", "p:B", "p;", "p", "p:gone"].map(|key| put(key, key))))
        .await;
    let changes = [
        Remove("p:gone".into()),
        Expect("p:gone".into(), None),
        put("p:", ""),
        Expect("p:".into(), Some(vec![])),
        Add("p:n".into(), 40),
        Add("p:n".into(), 2),
        Add("max".into(), u64::MAX),
        Add("max".into(), 1),
    ];
    commit_ok(store, values(changes)).await;
    let expected = [("p:", ""), ("p:B", "p:B"), ("p:b", "p:b"), ("p:n", "42"), ("p:ü", "p:ü")];
    assert_eq!(store.scan("p:").await.unwrap(), expected.map(|(k, v)| (k.into(), v.into())));
    assert_eq!(store.get("max").await, Ok(Some(u64::MAX.to_string().into())));
    assert_eq!(store.scan("").await.unwrap().len(), 8);
}

pub(crate) async fn content_of_any_size_comes_back_exactly(backend: &Backend) {
    let store = &*backend.open().await;
    for (version, length) in (0..).zip([4096, 3_000_000, 4097, 0, 8192, 200_000, 4095]) {
        let content = random_bytes(length);
        let items = vec![(Log, 0, content.clone())];
        let change = SessionChange { put: items, ..change("a", version, content.clone()) };
        commit_ok(store, Commit { session: Some(change), ..values([put("v", content.clone())]) })
            .await;
        assert!(store.load("a").await.unwrap().unwrap().bytes == content, "{length}");
        assert!(store.items("a", Log, 0..2).await.unwrap() == [&content[..]], "{length}");
        assert!(store.scan("v").await.unwrap() == [("v".into(), content)], "{length}");
    }
}

pub(crate) async fn a_commit_past_a_limit_is_refused(backend: &Backend) {
    let store = &*backend.open().await;
    let (longest, long) = ("\u{1}".repeat(MAX_KEY_BYTES), "k".repeat(MAX_KEY_BYTES + 1));
    let far = SessionChange { put: vec![(Log, u64::MAX, vec![])], ..change("a", 0, "") };
    for (commit, expected) in [
        (session(change(&long, 0, "")), "1 to 512 bytes"),
        (session(change("", 0, "")), "1 to 512 bytes"),
        (values([put(&long, "")]), "1 to 512 bytes"),
        (with_request_id(&long, Commit::default()), "1 to 512 bytes"),
        (session(far), "index or time"),
        (session(listed("a", 0, u64::MAX)), "index or time"),
    ] {
        let error = store.commit(commit).await.unwrap_err();
        assert!(invalid(error.clone()).contains(expected), "{error}");
    }
    commit_ok(store, with_request_id(&longest, session(listed(&longest, 0, 1)))).await;
    assert_eq!(store.load(&long.repeat(200)).await, Ok(None));
    assert_eq!(store.health(), Ok(()));
}

pub(crate) async fn everything_is_there_after_reopening(backend: &Backend) {
    let first = backend.open().await;
    let change = SessionChange { put: vec![(Log, 5, random_bytes(300_000))], ..listed("a", 0, 7) };
    commit_ok(&*first, with_request_id("id", session(change.clone()))).await;
    commit_ok(&*first, values([put("v", "1")])).await;
    first.close().await;
    assert!(
        unavailable(first.commit(values([put("v", "2")])).await.unwrap_err()).contains("closed")
    );
    let name = first.replica().to_owned();
    drop(first);

    let store = backend.open().await;
    assert_ne!(store.replica(), name);
    assert!(session_after(&*store, "").await == Some(change));
    assert_eq!(store.get("v").await, Ok(Some("1".into())));
    assert_eq!(store.seen("id").await, Ok(true));
    assert_eq!(store.list(&SessionQuery::default()).await.unwrap().total, 1);
}

pub(crate) async fn unfinished_work_is_reported_after_reopening(backend: &Backend) {
    let first = backend.open().await;
    let holder = first.next_holder();
    assert_eq!(holder, first.replica());
    let started = ["finished", "removed", "unfinished"].map(|key| held(key, 0, &holder));
    for change in started.into_iter().chain([change("finished", 1, ""), removal("removed", 1)]) {
        commit_ok(&*first, session(change)).await;
    }
    assert_eq!(first.next_event().now_or_never(), None);
    first.close().await;
    drop(first);

    let store = backend.open().await;
    let unfinished = abandoned("unfinished", &holder);
    assert_eq!(with_timeout(store.next_event()).await, unfinished);
    assert!(store.next_event().now_or_never().is_none_or(|again| again == unfinished));
}

pub(crate) async fn a_role_can_be_taken_again(backend: &Backend) {
    let store = backend.open().await;
    drop(with_timeout(store.lead("bot")).await);
    let lead = with_timeout(store.lead("bot")).await;
    assert_eq!(lead.lost().now_or_never(), None);
    assert!(store.holds_lease());
}
