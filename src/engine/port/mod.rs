//! The engine as an adapter's host.

mod door;

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use thinkd_channel::{
    BotHealth, Choice, CommandInfo, Host, HostError, Identity, Inbound, InboundEvent, Origin,
    Receipt,
};

use super::{BotHandle, Engine, values::put};
use crate::{
    access::AccessDecision,
    directive::{Command, MENU},
    settings::Setting,
    store::{StoreError, ValueChange},
};

/// The host of one bot.
#[derive(Clone)]
struct Port {
    engine: Arc<Engine>,
    link: Arc<BotHandle>,
}

impl Engine {
    /// The host that the adapter of `link` hands its events to.
    pub fn host(self: &Arc<Self>, link: &Arc<BotHandle>) -> Arc<dyn Host> {
        Arc::new(Port { engine: self.clone(), link: link.clone() })
    }
}

fn unavailable(fault: impl ToString) -> HostError {
    HostError(fault.to_string())
}

impl Port {
    fn memory_key(&self, key: &str) -> String {
        format!("adapters/{}/{key}", self.link.account)
    }

    async fn take_in_order(
        self,
        events: Vec<(usize, Inbound)>,
    ) -> Result<Vec<(usize, Receipt)>, StoreError> {
        let mut receipts = Vec::new();
        for (index, event) in events {
            receipts.push((index, self.take(event).await?));
        }
        Ok(receipts)
    }
}

#[async_trait]
impl Host for Port {
    /// Chats are taken side by side, so that they share a sync.
    async fn receive(&self, events: Vec<Inbound>) -> Result<Vec<Receipt>, HostError> {
        let mut receipts = vec![Receipt::Ignored; events.len()];
        let mut chats: HashMap<String, Vec<_>> = HashMap::new();
        let mut moves = Vec::new();
        for (index, event) in events.into_iter().enumerate() {
            match event.event {
                // A move goes first: what follows it comes under another chat id.
                InboundEvent::Moved { chat } => moves.push((event.origin.address, chat)),
                _ => {
                    chats.entry(event.origin.address.chat.clone()).or_default().push((index, event))
                }
            }
        }
        for (old, new) in moves {
            self.engine.note_move(&old, &new).await.map_err(unavailable)?;
        }
        let tasks = chats
            .into_values()
            .map(|events| self.engine.tasks.spawn(self.clone().take_in_order(events)));
        for taken in futures_util::future::join_all(tasks).await {
            for (index, receipt) in taken.map_err(unavailable)?.map_err(unavailable)? {
                receipts[index] = receipt;
            }
        }
        Ok(receipts)
    }

    fn commands(&self) -> Vec<CommandInfo> {
        MENU.into()
    }

    async fn choices(&self, origin: &Origin, command: &str) -> Vec<Choice> {
        let setup = self.engine.setup();
        let Ok(Some(visitor)) = self.visitor(&setup, origin.clone()).await else {
            return Vec::new();
        };
        let (AccessDecision::Admitted { .. }, Ok(view)) =
            (visitor.admission, self.engine.view(&visitor.route.session).await)
        else {
            return Vec::new();
        };
        let scope = setup.scope(&view.key, Some(&visitor.chat), visitor.standing.owner);
        let retry = (Command::parse(command) == Some(Command::Retry)).then_some(Setting::Thinking);
        let Some(setting) = retry.or(Setting::parse(command)) else { return Vec::new() };
        let mut choices = scope.choices(setting, &scope.resolve(&view.session.overrides));
        choices.push(Choice { label: "default".into(), value: "default".into() });
        choices
    }

    async fn connected(&self, identity: Identity) {
        if self.link.identity.borrow().as_ref() != Some(&identity) {
            tracing::info!(bot = %self.link.account, "connected as {}", identity.name);
            self.link.identity.send_replace(Some(identity));
        }
    }

    fn report(&self, health: BotHealth) {
        self.link.report(health);
    }

    async fn save_state(&self, key: &str, value: Option<&str>) -> Result<(), HostError> {
        let key = self.memory_key(key);
        let change = match value {
            Some(value) => put(key, &value),
            None => ValueChange::Remove(key),
        };
        self.engine.write(vec![change]).await.map(drop).map_err(unavailable)
    }

    async fn load_state(&self) -> Result<Vec<(String, String)>, HostError> {
        self.engine.values(&self.memory_key("")).await.map_err(unavailable)
    }
}
