//! Serves one client's WebSocket, from the handshake until it closes.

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
use super::{
    CLIENT_TIMEOUT, Gateway, auth::PageOrigin, events, methods::ClientState, read_limit::ReadLimit,
};
use crate::{
    clock::now_ms,
    engine::{self, Engine},
    protocol::{GatewayEvent, MethodCall, OperatorScope},
};

const TICK_INTERVAL: Duration = Duration::from_secs(15);

/// Serves `socket` until either side closes it.
pub(super) async fn serve(
    gateway: &Gateway,
    socket: WebSocket,
    read_limit: ReadLimit,
    peer: IpAddr,
    page: Option<PageOrigin>,
) {
    let mut frames = FrameSocket::new(socket, read_limit);
    let Err(end) = serve_until_closed(gateway, &mut frames, peer, page).await;
    if end == CloseReason::SLOW {
        gateway.counters.slow_clients.inc();
    }
    frames.close(end).await;
}

async fn serve_until_closed(
    gateway: &Gateway,
    frames: &mut FrameSocket,
    peer: IpAddr,
    page: Option<PageOrigin>,
) -> Result<std::convert::Infallible, CloseReason> {
    let mut auth_changes = gateway.auth.subscribe();
    let login =
        tokio::time::timeout(CLIENT_TIMEOUT, handshake::log_in(gateway, frames, peer)).await;
    let login = login.map_err(|_| CloseReason(close_code::POLICY, "no connect request came"))??;
    // Subscribe before sending `hello-ok`, so that the client misses no event that follows it.
    let events = gateway.engine.events.subscribe();
    let mut changes = ChangeNotifier::new(gateway.engine.tables.subscribe());
    let mut defaults = gateway.engine.defaults.subscribe();
    let hello = handshake::hello(login.scope);
    frames.allow(hello.policy.max_payload);
    frames.respond(login.request, Ok(hello)).await?;

    let mut socket = ClientSocket {
        frames,
        engine: &gateway.engine,
        events,
        client: ClientState::new(gateway, login.scope, &login.person, login.locale),
    };
    Box::pin(socket.client.update_language()).await;
    let mut ticks = tokio::time::interval_at(Instant::now() + TICK_INTERVAL, TICK_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            request = socket.frames.request() => socket.handle_request(request?).await?,
            event = socket.events.recv() => socket.handle_event(event).await?,
            Some(Ok((id, run))) = socket.client.manual_runs.join_next() => {
                socket.frames.respond(id, run).await?;
            }
            events = changes.next(), if login.scope == Some(OperatorScope::Admin) => {
                socket.frames.send_events(events).await?;
            }
            _ = auth_changes.changed() => {
                let allowed = {
                    let auth = auth_changes.borrow_and_update();
                    let grant = auth.grant_of(&login.token).filter(|grant| grant.person == login.person);
                    grant.and_then(|grant| grant.scope) >= login.scope.max(Some(OperatorScope::Read))
                        && page.as_ref().is_none_or(|page| auth.allows(page))
                };
                if !allowed {
                    return Err(CloseReason(close_code::POLICY, "the config no longer allows this client"));
                }
                socket.frames.send_event(GatewayEvent::ConfigChanged {}).await?;
            }
            _ = defaults.changed() => socket.frames.send_event(GatewayEvent::ConfigChanged {}).await?,
            _ = ticks.tick() => socket.frames.send_event(GatewayEvent::Tick { ts: now_ms() }).await?,
            () = gateway.closed.cancelled() => {
                socket.flush_events().await?;
                return Err(CloseReason(close_code::AWAY, "the daemon is shutting down"));
            }
        }
    }
}

/// A socket that has completed the handshake.
struct ClientSocket<'a> {
    frames: &'a mut FrameSocket,
    engine: &'a Engine,
    events: Receiver<Arc<engine::SessionEvent>>,
    client: ClientState<'a>,
}

impl ClientSocket<'_> {
    async fn handle_request(
        &mut self,
        RequestFrame { id, method, params }: RequestFrame,
    ) -> Result<(), CloseReason> {
        // Send pending events first, so that a response is never followed by events older than it.
        self.flush_events().await?;
        let result = match MethodCall::read(&method, params, self.client.scope) {
            // Boxed, so that an idle socket stays small.
            Ok(call) => Box::pin(self.client.call(&id, call)).await,
            Err(error) => Err(error),
        };
        let before = std::mem::take(&mut self.client.before_response);
        self.frames.send_events(before).await?;
        if let Some(result) = result.transpose() {
            self.frames.respond(id, result).await?;
        }
        self.frames.send_events(std::mem::take(&mut self.client.after_response)).await
    }

    async fn flush_events(&mut self) -> Result<(), CloseReason> {
        for _ in 0..self.events.len() {
            let event = self.events.recv().await;
            self.handle_event(event).await?;
        }
        Ok(())
    }

    async fn handle_event(
        &mut self,
        event: Result<Arc<engine::SessionEvent>, RecvError>,
    ) -> Result<(), CloseReason> {
        let event = event.map_err(|_| CloseReason::SLOW)?;
        self.send_session_event(&event).await?;
        // If the store fails here, the session's next change triggers another check.
        let language = self.client.language;
        let ended = Box::pin(self.client.runs.ended_elsewhere(self.engine, &event, language)).await;
        for event in ended.unwrap_or_default() {
            self.send_session_event(&event).await?;
        }
        Ok(())
    }

    async fn send_session_event(
        &mut self,
        event: &engine::SessionEvent,
    ) -> Result<(), CloseReason> {
        let mut ending = self.client.runs.completion(event, self.client.language);
        if self.client.follows(event) {
            let delta = ending.as_mut().and_then(|ending| ending.delta.take());
            self.frames
                .send_events(
                    delta
                        .into_iter()
                        .chain(events::from_session_event(event, self.client.language))
                        .collect(),
                )
                .await?;
        }
        match ending {
            Some(ending) => self.frames.respond(ending.request, ending.result).await,
            None => Ok(()),
        }
    }
}
