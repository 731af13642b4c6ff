//! Starts a task for each slash command, button press and autocomplete request.

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use thinkd_channel::Host;
use tokio::{
    sync::{Semaphore, oneshot},
    time::timeout,
};

use crate::{
    event::{self, AUTOCOMPLETE, SLASH_COMMAND},
    payload,
    pending::PendingCommands,
    queue::{EventQueue, QueueEntry, RawEvent},
    resolver::EventResolver,
    response::Interaction,
};

/// Past this many interactions in progress, Discord tells the person that the bot did not respond.
const MAX_INTERACTIONS: usize = 1024;
const CHOICES_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct InteractionHandler {
    resolver: Arc<EventResolver>,
    host: Arc<dyn Host>,
    queue: EventQueue,
    pending_commands: Arc<PendingCommands>,
    permits: Arc<Semaphore>,
}

impl InteractionHandler {
    pub(crate) fn new(
        resolver: Arc<EventResolver>,
        host: Arc<dyn Host>,
        queue: EventQueue,
        pending_commands: Arc<PendingCommands>,
    ) -> Self {
        let permits = Arc::new(Semaphore::new(MAX_INTERACTIONS));
        Self { resolver, host, queue, pending_commands, permits }
    }

    /// Responds in a separate task, so that neither the gateway nor the host can delay the response.
    pub(crate) fn handle(&self, raw: Value) {
        let (Some(interaction), Ok(permit)) =
            (Interaction::read(&raw), self.permits.clone().try_acquire_owned())
        else {
            return;
        };
        let resolver = self.resolver.clone();
        if interaction.kind == AUTOCOMPLETE {
            let host = self.host.clone();
            tokio::spawn(async move {
                autocomplete(&resolver, &*host, &interaction, &raw).await;
                drop(permit);
            });
            return;
        }

        let (interaction, pending_commands) =
            (Arc::new(interaction), self.pending_commands.clone());
        if interaction.kind == SLASH_COMMAND {
            pending_commands.insert(interaction.clone());
        }
        let (sender, receipt) = oneshot::channel();
        // A full queue drops the sender, and the task then responds that the bot is busy.
        self.queue
            .push(QueueEntry::Event(RawEvent { json: raw, receipt_sender: Some(sender) }))
            .ok();
        let host = self.host.clone();
        tokio::spawn(async move {
            interaction.run(&resolver.rest, &*host, receipt).await;
            pending_commands.remove(&interaction);
            drop(permit);
        });
    }
}

async fn autocomplete(
    resolver: &EventResolver,
    host: &dyn Host,
    interaction: &Interaction,
    raw: &Value,
) {
    let choices = timeout(CHOICES_TIMEOUT, async {
        let origin = resolver.parser_for(raw).await?.origin(raw)?;
        Some(host.choices(&origin, raw["data"]["name"].as_str()?).await)
    });
    let choices = choices.await.ok().flatten().unwrap_or_default();
    let response = payload::autocomplete(&choices, event::slash_value(raw));
    interaction.respond(&resolver.rest, &response).await;
}
