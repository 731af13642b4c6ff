use std::sync::Arc;

use super::{roll_up::KEPT_CALLS, *};
use crate::{
    clock::now_ms,
    conversation::Usage,
    money::Usd,
    protocol::UsageGrouping,
    store::{Store, sled::SledStore},
};

const DAY_MS: u64 = 24 * 3600 * 1000;

fn call(index: u64, days_ago: u64) -> Call {
    let person = format!("telegram:{}", [1, 12, 7][index as usize % 3]);
    let group = Group {
        agent: "main".into(),
        person,
        model: format!("a/m{}", index % 2),
        level: "low".into(),
        purpose: Some(Purpose::Answer),
    };
    Call {
        at: now_ms() - days_ago * DAY_MS,
        name: format!("Name of {}", group.person),
        group,
        session: "agent:main:main".into(),
        run: index.to_string(),
        status: CallStatus::Completed,
        estimated: index.is_multiple_of(7),
        usage: Usage { input: index, output: 5, ..Usage::default() },
        ms: 100,
        cost: index.is_multiple_of(2).then_some(Usd(index)),
    }
}

async fn reports(ledger: &Ledger) -> Vec<Vec<ReportRow>> {
    let mut reports = Vec::new();
    for &by in UsageGrouping::ALL {
        for person in [None, Some("telegram:1")] {
            reports.push(ledger.report(by, days_back(60), person).await.unwrap());
        }
    }
    reports
}

#[tokio::test]
async fn two_roll_ups_at_once_shrink_the_ledger_and_change_no_report() {
    let folder = tempfile::tempdir().unwrap();
    let store: Arc<dyn Store> = Arc::new(SledStore::open(folder.path()).unwrap());
    let tables = Tables::new(store);
    let (ledger, other_replica) = (Ledger::new(&tables), Ledger::new(&tables));
    let recent = (0..KEPT_CALLS as u64 + 1200).map(|index| call(index, index % 5));
    let calls = recent.chain([call(1, 45), call(2, u64::from(KEPT_DAYS) + 1)]);
    tables.commit(calls.map(|call| ledger.add(&call)).collect()).await.unwrap();
    let before = reports(&ledger).await;
    assert_eq!(before[0].iter().map(|row| row.totals.calls).sum::<u64>(), KEPT_CALLS as u64 + 1201);

    tokio::try_join!(ledger.roll_up(), other_replica.roll_up()).unwrap();
    let days = ledger.days.all().await.unwrap().len();
    ledger.remove_expired().await.unwrap();
    assert_eq!(ledger.days.all().await.unwrap().len(), days - 1);
    assert_eq!(ledger.latest_calls().await.unwrap().len(), KEPT_CALLS);
    assert_eq!(reports(&ledger).await, before);
}

#[tokio::test]
async fn forgetting_a_person_keeps_the_sums_and_nothing_of_them_however_old() {
    let folder = tempfile::tempdir().unwrap();
    let store: Arc<dyn Store> = Arc::new(SledStore::open(folder.path()).unwrap());
    let tables = Tables::new(store.clone());
    let ledger = Ledger::new(&tables);
    let calls = [0, 45, KEPT_DAYS.into()].map(|ago| (0..9).map(move |index| call(index, ago)));
    tables
        .commit(calls.into_iter().flatten().map(|call| ledger.add(&call)).collect())
        .await
        .unwrap();
    ledger.roll_up().await.unwrap();
    let report = async |by| ledger.report(by, days_back(60), None).await.unwrap();
    let before = report(UsageGrouping::Model).await;

    for person in ["telegram:7", "telegram:12", "telegram:7"] {
        ledger.anonymize(person).await.unwrap();
    }
    assert_eq!(report(UsageGrouping::Model).await, before);
    let people = report(UsageGrouping::Person).await;
    let people: Vec<_> = people.iter().map(|row| (&*row.key, row.totals.calls)).collect();
    assert_eq!(people, [("(forgotten)", 12), ("telegram:1", 6)]);
    for (key, row) in store.scan("ledger/").await.unwrap() {
        let stored = key + str::from_utf8(&row).unwrap();
        assert!(!stored.contains("telegram:7") && !stored.contains("telegram:12"), "{stored}");
    }
}
