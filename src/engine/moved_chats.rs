//! Chats to which their platform has given a new id. They keep their session and their rules.

use thinkd_channel::Address;

use crate::store::{
    StoreError,
    table::{Table, TableId, Tables},
};

/// The former id of each such chat, keyed by platform and new id.
#[derive(Clone)]
pub(super) struct MovedChats(Table<String>);

impl MovedChats {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(tables.table(TableId::MovedChats))
    }

    pub(super) async fn record(&self, old: &Address, new_id: &str) -> Result<(), StoreError> {
        tracing::info!(bot = %old.account, "the chat {} has the new id {new_id}", old.chat);
        self.0.commit([self.0.put(&key(old, new_id), &old.chat)]).await.map(drop)
    }

    pub(super) async fn former_id(&self, address: &Address) -> Result<Option<String>, StoreError> {
        self.0.get(&key(address, &address.chat)).await
    }
}

fn key(address: &Address, chat: &str) -> String {
    format!("{}/{chat}", address.account.channel)
}
