//! The challenge, the client's `connect`, and the welcome.

use std::net::IpAddr;

use axum::extract::ws::close_code;

use super::{
    TICK,
    wire::{End, Request, Wire},
};
use crate::{
    engine::now_ms,
    gateway::{Gateway, VERSION},
    protocol::{
        Call, Connect, Event, Fault, Features, Granted, Hello, MAX_PAYLOAD, Method, PROTOCOL,
        Policy, Scope, Server,
    },
};

/// A client that has shown a token.
pub(super) struct Login {
    /// The id of its `connect`, which is yet to be answered.
    pub(super) request: String,
    pub(super) token: String,
    /// The widest scope that it asked for and its token allows.
    pub(super) scope: Option<Scope>,
}

pub(super) async fn log_in(gateway: &Gateway, wire: &mut Wire, peer: IpAddr) -> Result<Login, End> {
    let nonce = format!("{:032x}", rand::random::<u128>());
    wire.tell(Event::Challenge { nonce, ts: now_ms() }).await?;
    let request = wire.request().await?;
    let id = request.id.clone();
    match check(gateway, request, peer) {
        Ok(login) => Ok(login),
        Err(fault) => {
            wire.answer::<()>(id, Err(fault)).await?;
            Err(End(close_code::POLICY, "connect failed"))
        }
    }
}

fn check(gateway: &Gateway, request: Request, peer: IpAddr) -> Result<Login, Fault> {
    if request.method != Connect::NAME {
        return Err(Fault::invalid("the first request must be connect"));
    }
    // serde's own wording is left out, because it may quote a misplaced token.
    let connect = Connect::read(request.params).map_err(|_| {
        Fault::invalid("connect takes {minProtocol, maxProtocol, scopes, auth: {token}}")
    })?;
    if !(connect.min_protocol..=connect.max_protocol).contains(&PROTOCOL) {
        return Err(Fault::invalid(format!("protocol mismatch: this gateway speaks {PROTOCOL}")));
    }
    let token = connect.auth.token.unwrap_or_default();
    let allowed = gateway.log_in(peer, &token)?;
    let asked = connect.scopes.iter().filter_map(|scope| Scope::parse(scope)).max();
    Ok(Login { request: request.id, token, scope: asked.min(Some(allowed)) })
}

pub(super) fn hello(scope: Option<Scope>) -> Hello {
    let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
    let scopes = Scope::ALL.iter().copied().filter(|one| Some(*one) <= scope).collect();
    Hello {
        protocol: PROTOCOL,
        server: Server { version: VERSION.into() },
        features: Features { methods: names(Call::NAMES), events: names(Event::NAMES) },
        auth: Granted { role: "operator".into(), scopes },
        policy: Policy { max_payload: MAX_PAYLOAD, tick_interval_ms: TICK.as_secs() * 1000 },
    }
}
