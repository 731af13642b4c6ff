//! Several replicas on one database.

use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::mpsc;

use futures_util::FutureExt;
use thinkd::store::postgres::PostgresStore;
use thinkd::store::{Store, StoreEvent};
use tokio::runtime::{Builder, Runtime};

use crate::kit::*;
use crate::postgres::{PASSWORD, Postgres};

async fn join(server: &Postgres) -> PostgresStore {
    PostgresStore::open(&server.url()).await.unwrap()
}

fn holders(store: &dyn Store) -> BTreeSet<String> {
    (0..4).map(|_| store.next_holder()).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn changes_are_hinted_to_the_others_and_work_is_spread() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    done(&a, session(held("s\0'", 0, b.replica()))).await;
    assert_eq!(hinted(&b, &StoreEvent::Session("s\0'".into())).await, []);
    done(&b, values([put("v", "")])).await;
    assert_eq!(hinted(&a, &StoreEvent::Value("v".into())).await, []);
    until(|| holders(&a) == [a.replica().into(), b.replica().into()].into()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn closing_hands_over_without_waiting_for_the_lease() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    done(&a, session(held("s", 0, a.replica()))).await;
    a.close().await;
    assert!(lead.lost().now_or_never().is_some() && !a.holds_lease());
    assert_eq!(server.sql("SELECT name FROM thinkd_replicas"), b.replica());
    hinted(&b, &abandoned("s", a.replica())).await;
    soon(b.lead("bot")).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_role_passes_on_only_when_it_is_dropped() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    let mut waiting = pin!(b.lead("bot"));
    assert!(waiting.as_mut().now_or_never().is_none());
    // The beat that grants the later claim has tried the earlier one too.
    soon(b.lead("another bot")).await;
    assert!(waiting.as_mut().now_or_never().is_none());
    drop(lead);
    soon(waiting).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_dead_replicas_work_is_hinted_until_someone_takes_it() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    done(&a, session(held("s", 0, a.replica()))).await;
    let next_event = abandoned("s", a.replica());
    drop(a);

    let _lead = soon(b.lead("bot")).await;
    assert!(lead.lost().now_or_never().is_some());
    assert_eq!(holders(&b), [b.replica().into()].into());
    hinted(&b, &next_event).await;
    hinted(&b, &next_event).await;
    done(&b, session(held("s", 1, b.replica()))).await;
    done(&b, session(held("later", 0, "gone"))).await;
    hinted(&b, &abandoned("later", "gone")).await;
    while b.next_event().now_or_never().is_some() {}
    assert!(!hinted(&b, &abandoned("later", "gone")).await.contains(&next_event));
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
    let (sleepy, awake) = (runtime(), runtime());
    let a = sleepy.block_on(join(&server));
    let lead = sleepy.block_on(a.lead("bot"));
    awake.block_on(async {
        let b = join(&server).await;
        for key in ["kept", "taken"] {
            done(&b, session(held(key, 0, a.replica()))).await;
        }
        let paused = pause(&sleepy);
        let taken_over = soon(b.lead("bot")).await;
        assert!(!a.holds_lease() && a.health().is_err());
        hinted(&b, &abandoned("taken", a.replica())).await;
        done(&b, session(held("taken", 1, b.replica()))).await;
        while a.next_event().now_or_never().is_some() {}

        drop(paused);
        soon(lead.lost()).await;
        hinted(&a, &StoreEvent::Missed).await;
        hinted(&a, &StoreEvent::Session("kept".into())).await;
        until(|| a.holds_lease()).await;
        assert!(taken_over.lost().now_or_never().is_none());
    });
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn nothing_is_confirmed_or_lost_while_the_database_is_down() {
    let server = Postgres::start();
    let (a, b) = (join(&server).await, join(&server).await);
    let lead = a.lead("bot").await;
    done(&a, session(held("s", 0, a.replica()))).await;
    server.crash();

    let error = a.commit(session(change("s", 1, "lost"))).await.unwrap_err().to_string();
    assert!(error.contains("PostgreSQL") && !error.contains(PASSWORD), "{error}");
    soon(lead.lost()).await;
    assert!(!a.holds_lease() && a.health().unwrap_err().to_string().contains("PostgreSQL"));

    server.resume();
    until(|| a.holds_lease() && a.health().is_ok() && b.holds_lease()).await;
    assert_eq!(hinted(&a, &StoreEvent::Session("s".into())).await, [StoreEvent::Missed]);
    soon(a.lead("bot")).await;
    done(&a, values([put("v", "")])).await;
    let before = hinted(&b, &StoreEvent::Value("v".into())).await;
    assert!(!before.contains(&abandoned("s", a.replica())));
    done(&b, session(change("s", 1, "next"))).await;
}
