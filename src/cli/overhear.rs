//! Shows what is said in a chat's session without being asked there: heartbeat alerts, reminders,
//! and the answers to other clients.

use std::time::Duration;

use rustyline::ExternalPrinter;
use tokio::{task::block_in_place, time::sleep};

use super::output::inert;
use crate::{
    client::{Client, ClientError},
    config::LoadContext,
    protocol::{ChatPart, ChatState, GatewayEvent, RunEvent, Subscribe},
    setup::connect,
};

/// How long to wait before looking for a daemon that has gone.
const PAUSE: Duration = Duration::from_secs(2);

/// Prints the answers in the session `key`, but for those of runs whose ids start with `own`.
pub(super) async fn overhear(
    key: String,
    own: String,
    mut printer: impl ExternalPrinter + Send + 'static,
    load_context: LoadContext,
) -> anyhow::Result<()> {
    let mut client = subscribed(&key, &load_context).await?;
    tokio::spawn(async move {
        loop {
            match client.event().await {
                Ok(GatewayEvent::Chat(RunEvent {
                    run_id,
                    what: ChatState::Final { message, .. },
                    ..
                })) if !run_id.starts_with(&own) => {
                    for part in message.content {
                        if let ChatPart::Text(text) = part {
                            let _ = block_in_place(|| printer.print(inert(&text) + "\n"));
                        }
                    }
                }
                Ok(_) => {}
                Err(_) => match again(&key, &load_context).await {
                    Some(next) => client = next,
                    None => return,
                },
            }
        }
    });
    Ok(())
}

/// Waits for the daemon to be back. A token that it refuses is not tried twice.
async fn again(key: &str, load_context: &LoadContext) -> Option<Client> {
    loop {
        sleep(PAUSE).await;
        match subscribed(key, load_context).await {
            Ok(client) => return Some(client),
            Err(error) => match error.downcast_ref() {
                Some(ClientError::Down | ClientError::Broken(_)) => {}
                _ => return None,
            },
        }
    }
}

async fn subscribed(key: &str, load_context: &LoadContext) -> anyhow::Result<Client> {
    let mut client = connect(load_context).await?;
    client.call(Subscribe { session_keys: vec![key.into()] }).await?;
    Ok(client)
}
