//! Prints the messages that arrive in a chat's session from elsewhere: heartbeat alerts, reminders
//! and answers to other clients.

use std::time::Duration;

use rustyline::ExternalPrinter;
use tokio::{task::block_in_place, time::sleep};

use super::output::sanitize;
use crate::{
    client::{Client, ClientError},
    config::LoadContext,
    protocol::{ChatPart, ChatState, GatewayEvent, RunEvent, Subscribe},
    setup::connect,
};

const RECONNECT_DELAY: Duration = Duration::from_secs(2);

/// Prints the answers in the session `key`, except for runs whose ids start with `own_prefix`.
pub(super) async fn print_incoming(
    key: String,
    own_prefix: String,
    mut printer: impl ExternalPrinter + Send + 'static,
    load_context: LoadContext,
) -> anyhow::Result<()> {
    let mut client = subscribe(&key, &load_context).await?;
    tokio::spawn(async move {
        loop {
            match client.event().await {
                Ok(GatewayEvent::Chat(RunEvent {
                    run_id,
                    what: ChatState::Final { message, .. },
                    ..
                })) if !run_id.starts_with(&own_prefix) => {
                    for part in message.content {
                        if let ChatPart::Text(text) = part {
                            let _ = block_in_place(|| printer.print(sanitize(&text) + "\n"));
                        }
                    }
                }
                Ok(_) => {}
                Err(_) => match reconnect(&key, &load_context).await {
                    Some(next) => client = next,
                    None => return,
                },
            }
        }
    });
    Ok(())
}

/// Reconnects once the daemon is back. Gives up if the token is refused.
async fn reconnect(key: &str, load_context: &LoadContext) -> Option<Client> {
    loop {
        sleep(RECONNECT_DELAY).await;
        match subscribe(key, load_context).await {
            Ok(client) => return Some(client),
            Err(error) => match error.downcast_ref() {
                Some(ClientError::Down | ClientError::Broken(_)) => {}
                _ => return None,
            },
        }
    }
}

async fn subscribe(key: &str, load_context: &LoadContext) -> anyhow::Result<Client> {
    let mut client = connect(load_context).await?;
    client.call(Subscribe { session_keys: vec![key.into()] }).await?;
    Ok(client)
}
