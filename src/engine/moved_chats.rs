//! Chats to which their platform has given a new id. They keep their session and their rules.

use thinkd_channel::Address;

use crate::{
    config::Bot,
    store::{
        StoreError,
        table::{Table, TableId, Tables},
    },
};

/// The former id of each such chat, keyed by platform and new id.
#[derive(Clone)]
pub struct MovedChats(Table<String>);

impl MovedChats {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(tables.table(TableId::MovedChats))
    }

    pub(super) async fn record(&self, old: &Address, new_id: &str) -> Result<(), StoreError> {
        tracing::info!(bot = %old.account, "the chat {} has the new id {new_id}", old.chat);
        self.0.commit([self.0.put(&key(&old.account.channel, new_id), &old.chat)]).await.map(drop)
    }

    pub(super) async fn former_id(&self, address: &Address) -> Result<Option<String>, StoreError> {
        self.0.get(&key(&address.account.channel, &address.chat)).await
    }

    /// The id under which the rules of the group `id` are kept. That is its former one, until the
    /// config names the new one.
    pub async fn id_for_rules(&self, bot: &Bot, id: &str) -> Result<String, StoreError> {
        let former = self.0.get(&key(&bot.account.channel, id)).await?;
        Ok(id_for_rules(bot, id, former.as_deref()).into())
    }
}

/// See [`MovedChats::id_for_rules`].
pub(super) fn id_for_rules<'a>(bot: &Bot, id: &'a str, former: Option<&'a str>) -> &'a str {
    former.filter(|_| !bot.config.groups.contains_key(id)).unwrap_or(id)
}

fn key(channel: &str, chat: &str) -> String {
    format!("{channel}/{chat}")
}
