//! Wires up the receiving side of a bot: gateway → dispatcher → queue → forwarder → host.

use std::sync::Arc;

use reqwest::Method;
use thinkd_channel::{Host, net};

use crate::{
    commands, dispatch::Dispatcher, error::ApiError, forwarder::Forwarder, gateway::Gateway,
    health::HealthReporter, interaction::InteractionHandler, open_interactions::OpenInteractions,
    position_store::PositionStore, queue::EventQueue, resolver::EventResolver,
};

/// Receives events until an error that only a config change can fix, and returns its description.
pub(crate) async fn run(
    resolver: Arc<EventResolver>,
    open_interactions: Arc<OpenInteractions>,
    host: Arc<dyn Host>,
) -> String {
    let (queue, receiver) = EventQueue::new();
    let health = HealthReporter::new(&*host);
    let interactions = InteractionHandler::new(
        resolver.clone(),
        host.clone(),
        queue.clone(),
        open_interactions.clone(),
    );
    let dispatcher =
        Dispatcher { resolver: resolver.clone(), queue, interactions, open_interactions };
    let gateway =
        Gateway { rest: &resolver.rest, host: &*host, health: &health, dispatcher: &dispatcher };
    let forward = async {
        let positions = PositionStore::load(&*host, &health).await;
        let forwarder = Forwarder::new(&resolver, &*host, &health, &positions, receiver);
        tokio::join!(forwarder.run(), positions.save_changes());
    };
    let background = async {
        tokio::join!(forward, register(&resolver, &*host));
        std::future::pending().await
    };
    tokio::select! {
        biased;
        reason = gateway.run() => reason,
        never = background => never,
    }
}

/// Once the bot is logged in, tells the host who it is and registers its slash commands.
async fn register(resolver: &EventResolver, host: &dyn Host) {
    let me = resolver.bot_user.wait().await;
    host.connected(me.identity()).await;
    let path = format!("applications/{}/commands", me.application);
    let commands = commands::payload(&host.commands(), &host.translated_commands());
    let on_error = |error: &ApiError| {
        tracing::warn!(account = %resolver.account, "cannot register the slash commands: {error}");
        error.retry_after()
    };
    net::retry(|| resolver.rest.send(Method::PUT, &path, &commands), on_error).await.ok();
}
