//! Receives a platform's events, applies the access rules, and turns what passes into requests.

mod event;
mod owners;
mod sender;

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use thinkd_channel::{
    AdapterReply, BotHealth, Choice, CommandInfo, Host, HostError, Identity, Inbound, InboundEvent,
    Origin, Receipt, TranslatedCommands,
};

use self::sender::ResolvedSender;
use super::{BotHandle, Engine};
use crate::{
    access::AccessDecision,
    directive::Command,
    present,
    settings::Setting,
    store::{
        StoreError,
        table::{Table, TableId},
    },
    text::{self, Language},
};

/// The engine, as the adapter of one bot sees it.
#[derive(Clone)]
pub struct Ingress {
    engine: Arc<Engine>,
    bot: Arc<BotHandle>,
}

impl Ingress {
    pub fn new(engine: &Arc<Engine>, bot: &Arc<BotHandle>) -> Arc<Self> {
        Arc::new(Self { engine: engine.clone(), bot: bot.clone() })
    }

    /// Handles the events of one chat in order. Each event comes with its place in the batch.
    async fn receive_chat(
        self,
        events: Vec<(usize, Inbound)>,
    ) -> Result<Vec<(usize, Receipt)>, StoreError> {
        let (mut receipts, mut batch) = (Vec::new(), event::ChatBatch::default());
        for (index, inbound) in events {
            let receipt = event::handle(&self.engine, &self.bot, inbound, &mut batch).await?;
            receipts.push((index, receipt));
        }
        self.engine.background.store(&mut batch.background).await;
        Ok(receipts)
    }

    /// The adapters' own values, and the prefix of this bot's keys among them.
    fn adapter_state(&self) -> (Table<String>, String) {
        (self.engine.tables.table(TableId::AdapterState), format!("{}/", self.bot.account))
    }
}

fn host_error(error: impl ToString) -> HostError {
    HostError(error.to_string())
}

#[async_trait]
impl Host for Ingress {
    /// Different chats are handled concurrently, so that their commits share one sync.
    async fn receive(&self, events: Vec<Inbound>) -> Result<Vec<Receipt>, HostError> {
        let mut receipts = vec![Receipt::Ignored; events.len()];
        let mut chats: HashMap<String, Vec<_>> = HashMap::new();
        for (index, inbound) in events.into_iter().enumerate() {
            let address = &inbound.origin.address;
            match &inbound.event {
                // A move is stored first, because the events after it carry the new chat id.
                InboundEvent::Moved { chat } => {
                    self.engine.moved_chats.record(address, chat).await.map_err(host_error)?;
                }
                _ => chats.entry(address.chat.clone()).or_default().push((index, inbound)),
            }
        }
        let spawn = |events| self.engine.shutdown.tasks.spawn(self.clone().receive_chat(events));
        for task in futures_util::future::join_all(chats.into_values().map(spawn)).await {
            for (index, receipt) in task.map_err(host_error)?.map_err(host_error)? {
                receipts[index] = receipt;
            }
        }
        Ok(receipts)
    }

    fn commands(&self) -> Vec<CommandInfo> {
        present::commands::menu(self.engine.config.snapshot().config.messages.language)
    }

    fn translated_commands(&self) -> Vec<TranslatedCommands> {
        let translate = |language: Language| TranslatedCommands {
            language: language.tag(),
            commands: present::commands::menu(language),
        };
        Language::all().map(translate).collect()
    }

    fn reply_text(&self, reply: AdapterReply, language: &str) -> String {
        let text = match reply {
            AdapterReply::Busy => text::adapter_busy(),
            AdapterReply::Ignored => text::adapter_ignored(),
        };
        let default = self.engine.config.snapshot().config.messages.language;
        text.render(Language::find(language).unwrap_or(default))
    }

    async fn choices(&self, origin: &Origin, command: &str) -> Vec<Choice> {
        if Command::parse(command) == Some(Command::Language) {
            return present::language::choices();
        }
        let is_retry = Command::parse(command) == Some(Command::Retry);
        let setting = is_retry.then_some(Setting::Thinking).or(Setting::parse(command));
        let snapshot = self.engine.config.snapshot();
        let sender = ResolvedSender::resolve(&self.engine, &snapshot.config, origin.clone()).await;
        let (Some(setting), Ok(Some(sender))) = (setting, sender) else { return Vec::new() };
        let (AccessDecision::Admitted { .. }, Ok(view)) =
            (sender.access, self.engine.sessions.view(&sender.route.session).await)
        else {
            return Vec::new();
        };
        let scope = snapshot.scope(&view.key, Some(&sender.chat), sender.status.owner);
        let mut choices =
            scope.choices(setting, &view.session.settings_for(&sender.route.person, scope));
        for choice in &mut choices {
            choice.label = text::value_name(&choice.label).render(sender.language);
        }
        choices.push(Choice {
            label: text::button_default().render(sender.language),
            value: "default".into(),
        });
        choices
    }

    async fn connected(&self, identity: Identity) {
        self.bot.set_identity(identity);
    }

    fn report(&self, health: BotHealth) {
        self.bot.set_health(health);
    }

    async fn save_state(&self, key: &str, value: Option<&str>) -> Result<(), HostError> {
        let (table, prefix) = self.adapter_state();
        let change = match value {
            Some(value) => table.put(&(prefix + key), &value.into()),
            None => table.remove(&(prefix + key)),
        };
        table.commit([change]).await.map(drop).map_err(host_error)
    }

    async fn load_state(&self) -> Result<Vec<(String, String)>, HostError> {
        let (table, prefix) = self.adapter_state();
        let rows = table.scan(&prefix).await.map_err(host_error)?.into_iter();
        Ok(rows.filter_map(|(key, value)| Some((key, value.ok()?))).collect())
    }
}
