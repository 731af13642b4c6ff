//! Several replicas on one database.

use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::mpsc;

use futures_util::FutureExt;
use thinkd::store::postgres::PostgresStore;
use thinkd::store::{Store, StoreEvent};
use tokio::runtime::{Builder, Runtime};

use crate::helpers::*;
use crate::postgres::{PASSWORD, Postgres};

async fn join(server: &Postgres) -> PostgresStore {
    PostgresStore::open(&server.url()).await.unwrap()
}

fn holders(store: &dyn Store) -> BTreeSet<String> {
    (0..4).map(|_| store.next_holder()).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn other_replicas_are_notified_of_changes_and_work_is_spread() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    commit_ok(&a, session(held("s\0'", 0, b.replica()))).await;
    assert_eq!(events_until(&b, &StoreEvent::Session("s\0'".into())).await, []);
    commit_ok(&b, values([put("v", "")])).await;
    assert_eq!(events_until(&a, &StoreEvent::Value("v".into())).await, []);
    wait_until(|| holders(&a) == [a.replica().into(), b.replica().into()].into()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn closing_hands_over_without_waiting_for_the_lease() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    commit_ok(&a, session(held("s", 0, a.replica()))).await;
    a.close().await;
    assert!(lead.lost().now_or_never().is_some() && !a.holds_lease());
    assert_eq!(server.sql("SELECT name FROM thinkd_replicas"), b.replica());
    events_until(&b, &abandoned("s", a.replica())).await;
    with_timeout(b.lead("bot")).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_role_passes_on_only_when_it_is_dropped() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    let mut waiting = pin!(b.lead("bot"));
    assert!(waiting.as_mut().now_or_never().is_none());
    // The renewal that grants the second role has also tried the first.
    with_timeout(b.lead("another bot")).await;
    assert!(waiting.as_mut().now_or_never().is_none());
    drop(lead);
    with_timeout(waiting).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_dead_replicas_work_is_reported_until_another_takes_it() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    commit_ok(&a, session(held("s", 0, a.replica()))).await;
    let event = abandoned("s", a.replica());
    drop(a);

    let _lead = with_timeout(b.lead("bot")).await;
    assert!(lead.lost().now_or_never().is_some());
    assert_eq!(holders(&b), [b.replica().into()].into());
    events_until(&b, &event).await;
    events_until(&b, &event).await;
    commit_ok(&b, session(held("s", 1, b.replica()))).await;
    commit_ok(&b, session(held("later", 0, "gone"))).await;
    events_until(&b, &abandoned("later", "gone")).await;
    while b.next_event().now_or_never().is_some() {}
    assert!(!events_until(&b, &abandoned("later", "gone")).await.contains(&event));
}

/// Stops everything on a runtime with one worker, until the result is dropped.
fn pause(runtime: &Runtime) -> mpsc::Sender<()> {
    let (resume, resumed) = mpsc::channel();
    runtime.spawn(async move { resumed.recv() });
    resume
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_paused_replica_knows_that_it_lost_its_lease_and_catches_up() {
    let server = Postgres::start();
    let runtime = || Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let (paused_runtime, running_runtime) = (runtime(), runtime());
    let a = paused_runtime.block_on(join(&server));
    let lead = paused_runtime.block_on(a.lead("bot"));
    running_runtime.block_on(async {
        let b = join(&server).await;
        for key in ["kept", "taken"] {
            commit_ok(&b, session(held(key, 0, a.replica()))).await;
        }
        let paused = pause(&paused_runtime);
        let taken_over = with_timeout(b.lead("bot")).await;
        assert!(!a.holds_lease() && a.health().is_err());
        events_until(&b, &abandoned("taken", a.replica())).await;
        commit_ok(&b, session(held("taken", 1, b.replica()))).await;
        while a.next_event().now_or_never().is_some() {}

        drop(paused);
        with_timeout(lead.lost()).await;
        events_until(&a, &StoreEvent::Missed).await;
        events_until(&a, &StoreEvent::Session("kept".into())).await;
        wait_until(|| a.holds_lease()).await;
        assert!(taken_over.lost().now_or_never().is_none());
    });
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn nothing_is_confirmed_or_lost_while_the_database_is_down() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    commit_ok(&a, session(held("s", 0, a.replica()))).await;
    server.crash();

    let error = unavailable(a.commit(session(change("s", 1, "lost"))).await.unwrap_err());
    assert!(error.contains("PostgreSQL") && !error.contains(PASSWORD), "{error}");
    with_timeout(lead.lost()).await;
    assert!(!a.holds_lease() && unavailable(a.health().unwrap_err()).contains("PostgreSQL"));

    server.resume();
    wait_until(|| a.holds_lease() && a.health().is_ok() && b.holds_lease()).await;
    assert_eq!(events_until(&a, &StoreEvent::Session("s".into())).await, [StoreEvent::Missed]);
    with_timeout(a.lead("bot")).await;
    commit_ok(&a, values([put("v", "")])).await;
    let before = events_until(&b, &StoreEvent::Value("v".into())).await;
    assert!(!before.contains(&abandoned("s", a.replica())));
    commit_ok(&b, session(change("s", 1, "next"))).await;
}
