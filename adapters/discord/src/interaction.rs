//! Starts a task for each slash command, button press and autocomplete request.

use std::{sync::Arc, time::Duration};

use thinkd_channel::Host;
use tokio::{
    sync::{Semaphore, oneshot},
    time::timeout,
};

use crate::{
    invocation::{Action, Invocation},
    open_interactions::OpenInteractions,
    payload,
    queue::{EventQueue, QueueEntry, QueuedEvent},
    resolver::EventResolver,
    responder::{self, Responder},
};

/// Past this many interactions in progress, Discord tells the person that the bot did not respond.
const MAX_INTERACTIONS: usize = 1024;
const CHOICES_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct InteractionHandler {
    resolver: Arc<EventResolver>,
    host: Arc<dyn Host>,
    queue: EventQueue,
    open_interactions: Arc<OpenInteractions>,
    private_commands: Vec<&'static str>,
    permits: Arc<Semaphore>,
}

impl InteractionHandler {
    pub(crate) fn new(
        resolver: Arc<EventResolver>,
        host: Arc<dyn Host>,
        queue: EventQueue,
        open_interactions: Arc<OpenInteractions>,
    ) -> Self {
        let private = host.commands().into_iter().filter(|command| command.is_private);
        let private_commands = private.map(|command| command.name).collect();
        let permits = Arc::new(Semaphore::new(MAX_INTERACTIONS));
        Self { resolver, host, queue, open_interactions, private_commands, permits }
    }

    /// Responds in a separate task, so that neither the gateway nor the host can delay the response.
    pub(crate) fn handle(&self, invocation: Invocation) {
        let Ok(permit) = self.permits.clone().try_acquire_owned() else { return };
        let (resolver, host) = (self.resolver.clone(), self.host.clone());
        let is_private = match &invocation.action {
            Action::Command { name, .. } => self.private_commands.contains(&name.as_str()),
            Action::Press { .. } => false,
            Action::Autocomplete { name, typed } => {
                let (name, typed) = (name.clone(), typed.clone());
                tokio::spawn(async move {
                    autocomplete(&resolver, &*host, &invocation, &name, &typed).await;
                    drop(permit);
                });
                return;
            }
        };

        let responder = Arc::new(Responder::new(&invocation, is_private));
        if !self.open_interactions.insert(responder.clone()) {
            return;
        }
        let (sender, receipt) = oneshot::channel();
        // A full queue drops the sender, and the task then responds that the bot is busy.
        self.queue
            .push(QueueEntry::Event(QueuedEvent::Interaction(invocation.into(), sender)))
            .ok();
        tokio::spawn(async move {
            responder.run(&resolver.rest, &*host, receipt).await;
            drop(permit);
        });
    }
}

async fn autocomplete(
    resolver: &EventResolver,
    host: &dyn Host,
    invocation: &Invocation,
    command: &str,
    typed: &str,
) {
    let choices = timeout(CHOICES_TIMEOUT, async {
        Some(host.choices(&resolver.invoker(invocation).await?, command).await)
    });
    let choices = choices.await.ok().flatten().unwrap_or_default();
    let response = payload::autocomplete(&choices, typed);
    responder::respond(&resolver.rest, invocation.id, &invocation.token, &response).await;
}
