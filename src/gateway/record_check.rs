//! The check of an export or an import, which knows the rows of the tables too.

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{
    approvals::Approval,
    config::StoredDefault,
    engine::BackgroundMessage,
    people::{Grant, GroupAccess, LanguagePreference, PairingRequest},
    scheduler::{HeartbeatState, Job},
    session::{DeliveryReport, Name, Recipient, TurnReport},
    store::{
        table::TableId,
        transfer::{RecordCheck, RecordKind},
    },
};

/// Accepts the sessions, items and rows that this version can read.
pub const RECORD_CHECK: RecordCheck = RecordCheck(|kind, content| match kind {
    RecordKind::Value(key) => TableId::of_key(key).is_none_or(|table| is_row(table, content)),
    _ => RecordCheck::READABLE.0(kind, content),
});

fn is_row(table: TableId, content: &[u8]) -> bool {
    match table {
        TableId::AdapterState
        | TableId::HeartbeatScratch
        | TableId::MovedChats
        | TableId::OwnerCode => is::<String>(content),
        TableId::Approvals => is::<Approval>(content),
        TableId::TokensByLevel | TableId::TokensSpent | TableId::UsdSpent => is::<u64>(content),
        TableId::BackgroundMessages => is::<BackgroundMessage>(content),
        TableId::BlockedPeople | TableId::DeniedPeople => is::<u64>(content),
        TableId::GroupAccess => is::<GroupAccess>(content),
        TableId::Defaults => is::<StoredDefault>(content),
        TableId::DeliveryReports => is::<DeliveryReport>(content),
        TableId::Heartbeats => is::<HeartbeatState>(content),
        TableId::Jobs => is::<Job>(content),
        TableId::Languages => is::<LanguagePreference>(content),
        TableId::LastOwner => is::<Recipient>(content),
        TableId::Names => is::<Name>(content),
        TableId::Owners | TableId::PairedPeople => is::<Grant>(content),
        TableId::PairingRequests => is::<PairingRequest>(content),
        TableId::TurnReports => is::<TurnReport>(content),
        _ => is::<IgnoredAny>(content),
    }
}

fn is<T: DeserializeOwned>(content: &[u8]) -> bool {
    serde_json::from_slice::<T>(content).is_ok()
}
