//! Writes a commit in one round trip and then notifies the other replicas.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::ReplicaState;
use super::connection::{QUERY_TIMEOUT, QueryParams, single_row};
use super::peers::PeerNotification;
use super::pool::ConnectionPool;
use super::read::signed;
use crate::store::search::SEPARATOR;
use crate::store::{Commit, CommitOutcome, SEEN_IDS, SessionChange, StoreError, ValueChange, fold};

const SQL: &str = "SELECT thinkd_commit(
    $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)";

pub(super) async fn run(
    replica: Arc<ReplicaState>,
    commit: Commit,
) -> Result<CommitOutcome, StoreError> {
    #[cfg(debug_assertions)]
    let crash_after = commit.session.is_some() && crate::store::crash::before_write();
    let outcome = write(&replica.pool, &commit).await;
    #[cfg(debug_assertions)]
    if crash_after {
        std::process::abort();
    }
    match outcome {
        Ok(CommitOutcome::Done) => replica.peers.announce(notifications(commit)),
        Ok(CommitOutcome::Conflict | CommitOutcome::Repeat) => {}
        // The commit may have been applied despite the error.
        Err(_) => replica.peers.announce([PeerNotification::Missed]),
    }
    outcome
}

async fn write(pool: &ConnectionPool, commit: &Commit) -> Result<CommitOutcome, StoreError> {
    let none = SessionChange::default();
    let change = commit.session.as_ref().unwrap_or(&none);
    let key = commit.session.as_ref().map(|change| change.key.as_bytes());
    let searchable =
        [&change.key, &change.names].map(|text| fold(text).into_bytes()).join(&SEPARATOR);
    let removed = change.remove.iter();
    let (remove_lists, starts, ends): (Vec<_>, Vec<_>, Vec<_>) = removed
        .map(|(list, range)| (*list as i16, signed(range.start), signed(range.end)))
        .collect();
    // One statement may write a row only once, so only the last item for each index is sent.
    let put: BTreeMap<_, _> =
        change.put.iter().map(|(list, index, item)| ((*list, *index), item)).collect();
    let (put_lists, indexes, items): (Vec<_>, Vec<_>, Vec<_>) =
        put.into_iter().map(|((list, index), item)| (list as i16, signed(index), item)).collect();
    let (kinds, keys, values): (Vec<_>, Vec<_>, Vec<_>) =
        commit.values.iter().map(columns).collect();
    let params: QueryParams = &[
        &key,
        &searchable,
        &signed(change.version),
        &change.record,
        &change.updated_at.map(signed),
        &change.holder,
        &remove_lists,
        &starts,
        &ends,
        &put_lists,
        &indexes,
        &items,
        &kinds,
        &keys,
        &values,
        &commit.seen.as_deref().map(str::as_bytes),
        &signed(SEEN_IDS),
    ];
    let one_second_per_megabyte = Duration::from_micros(commit.bytes() as u64);
    let rows = pool.query(QUERY_TIMEOUT + one_second_per_megabyte, SQL, params).await?;
    Ok(match single_row(&rows)?.try_get(0)? {
        "done" => CommitOutcome::Done,
        "repeat" => CommitOutcome::Repeat,
        _ => CommitOutcome::Conflict,
    })
}

fn columns(change: &ValueChange) -> (&'static str, &[u8], Option<Vec<u8>>) {
    let (kind, value) = match change {
        ValueChange::Put(_, value) => ("set", Some(value.clone())),
        ValueChange::Remove(_) => ("set", None),
        ValueChange::Add(_, amount) => ("add", Some(amount.to_string().into_bytes())),
        ValueChange::Expect(_, value) => ("expect", value.clone()),
    };
    (kind, change.key().as_bytes(), value)
}

fn notifications(commit: Commit) -> impl Iterator<Item = PeerNotification> {
    let changed = commit.values.into_iter().filter(|it| !matches!(it, ValueChange::Expect(..)));
    let values = changed.map(|change| PeerNotification::Value(change.key().to_owned()));
    commit.session.map(|change| PeerNotification::Session(change.key)).into_iter().chain(values)
}
