//! One client's socket, from the challenge to the close.

mod changes;
mod frames;
mod handshake;

use std::{net::IpAddr, sync::Arc, time::Duration};

use axum::extract::ws::{WebSocket, close_code};
use tokio::{
    sync::broadcast::{Receiver, error::RecvError},
    time::{Instant, MissedTickBehavior},
};

use self::{
    changes::ChangeNotifier,
    frames::{CloseReason, FrameSocket, RequestFrame},
};
use super::{CLIENT_TIMEOUT, Gateway, auth::PageOrigin, events, methods::ClientState};
use crate::{
    engine::{self, Engine, now_ms},
    protocol::{GatewayEvent, MethodCall, OperatorScope},
};

const TICK: Duration = Duration::from_secs(15);

/// Serves `socket` until either side ends it.
pub(super) async fn attend(
    gateway: &Gateway,
    socket: WebSocket,
    peer: IpAddr,
    page: Option<PageOrigin>,
) {
    let mut wire = FrameSocket::new(socket);
    let Err(end) = converse(gateway, &mut wire, peer, page).await;
    if end == CloseReason::SLOW {
        gateway.counters.slow_clients.inc();
    }
    wire.close(end).await;
}

async fn converse(
    gateway: &Gateway,
    wire: &mut FrameSocket,
    peer: IpAddr,
    page: Option<PageOrigin>,
) -> Result<std::convert::Infallible, CloseReason> {
    let mut gates = gateway.gate.subscribe();
    let login = tokio::time::timeout(CLIENT_TIMEOUT, handshake::log_in(gateway, wire, peer)).await;
    let login = login.map_err(|_| CloseReason(close_code::POLICY, "no connect request came"))??;
    // Before the welcome, so that the client misses nothing that happens after it.
    let events = gateway.engine.events();
    let mut changes = ChangeNotifier::new(gateway.engine.changed_values());
    wire.answer(login.request, Ok(handshake::hello(login.scope))).await?;

    let mut socket = ClientSocket {
        wire,
        engine: &gateway.engine,
        events,
        client: ClientState::new(gateway, login.scope),
    };
    let mut ticks = tokio::time::interval_at(Instant::now() + TICK, TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            request = socket.wire.request() => socket.answer(request?).await?,
            event = socket.events.recv() => socket.relay(event).await?,
            Some(Ok((id, run))) = socket.client.by_hand.join_next() => {
                socket.wire.answer(id, run).await?;
            }
            events = changes.next(), if login.scope == Some(OperatorScope::Admin) => {
                socket.wire.tell_all(events).await?;
            }
            _ = gates.changed() => {
                let allowed = {
                    let gate = gates.borrow_and_update();
                    gate.scope_of(&login.token) >= login.scope.max(Some(OperatorScope::Read))
                        && page.as_ref().is_none_or(|page| gate.allows(page))
                };
                if !allowed {
                    return Err(CloseReason(close_code::POLICY, "the config no longer allows this client"));
                }
                socket.wire.tell(GatewayEvent::ConfigChanged {}).await?;
            }
            _ = ticks.tick() => socket.wire.tell(GatewayEvent::Tick { ts: now_ms() }).await?,
            () = gateway.closed.cancelled() => {
                socket.catch_up().await?;
                return Err(CloseReason(close_code::AWAY, "the daemon is shutting down"));
            }
        }
    }
}

/// A socket past its handshake.
struct ClientSocket<'a> {
    wire: &'a mut FrameSocket,
    engine: &'a Engine,
    events: Receiver<Arc<engine::Event>>,
    client: ClientState<'a>,
}

impl ClientSocket<'_> {
    async fn answer(
        &mut self,
        RequestFrame { id, method, params }: RequestFrame,
    ) -> Result<(), CloseReason> {
        // What an answer shows must not be followed by the older events that led to it.
        self.catch_up().await?;
        let result = match MethodCall::read(&method, params, self.client.scope) {
            // Boxed, so that an idle socket stays small.
            Ok(call) => Box::pin(self.client.call(&id, call)).await,
            Err(fault) => Err(fault),
        };
        let before = std::mem::take(&mut self.client.before_answer);
        self.wire.tell_all(before).await?;
        if let Some(result) = result.transpose() {
            self.wire.answer(id, result).await?;
        }
        self.wire.tell_all(std::mem::take(&mut self.client.after_answer)).await
    }

    async fn catch_up(&mut self) -> Result<(), CloseReason> {
        for _ in 0..self.events.len() {
            let event = self.events.recv().await;
            self.relay(event).await?;
        }
        Ok(())
    }

    async fn relay(
        &mut self,
        event: Result<Arc<engine::Event>, RecvError>,
    ) -> Result<(), CloseReason> {
        let event = event.map_err(|_| CloseReason::SLOW)?;
        self.pass_on(&event).await?;
        // After a fault of the store, the session's next change brings another look.
        let ended = Box::pin(self.client.runs.ended_elsewhere(self.engine, &event)).await;
        for event in ended.unwrap_or_default() {
            self.pass_on(&event).await?;
        }
        Ok(())
    }

    async fn pass_on(&mut self, event: &engine::Event) -> Result<(), CloseReason> {
        let mut ending = self.client.runs.ending(event);
        if self.client.follows(event) {
            let delta = ending.as_mut().and_then(|ending| ending.delta.take());
            self.wire
                .tell_all(delta.into_iter().chain(events::of_session(event)).collect())
                .await?;
        }
        match ending {
            Some(ending) => self.wire.answer(ending.request, ending.result).await,
            None => Ok(()),
        }
    }
}
