//! The handshake: the server's challenge, the client's `connect` and the server's `hello-ok`.

use std::net::IpAddr;

use axum::extract::ws::close_code;

use super::{
    TICK_INTERVAL,
    frames::{CloseReason, FrameSocket, RequestFrame},
};
use crate::{
    clock::now_ms,
    gateway::{Gateway, VERSION},
    protocol::{
        Connect, Features, GatewayError, GatewayEvent, GrantedAuth, Hello, MAX_PAYLOAD,
        MAX_UPLOAD_PAYLOAD, Method, MethodCall, OperatorScope, PROTOCOL, ServerInfo, SocketPolicy,
    },
    text::Language,
};

/// A client that has presented a valid token.
pub(super) struct AuthenticatedClient {
    /// The id of its `connect` request, which has no response yet.
    pub(super) request: String,
    pub(super) token: String,
    /// Who it is while it lacks the admin scope.
    pub(super) person: String,
    /// The widest scope that it asked for and its token allows.
    pub(super) scope: Option<OperatorScope>,
    /// The language that it asked for, or English.
    pub(super) locale: Language,
}

pub(super) async fn log_in(
    gateway: &Gateway,
    frames: &mut FrameSocket,
    peer: IpAddr,
) -> Result<AuthenticatedClient, CloseReason> {
    let nonce = format!("{:032x}", rand::random::<u128>());
    frames.send_event(GatewayEvent::Challenge { nonce, ts: now_ms() }).await?;
    let request = frames.request().await?;
    let id = request.id.clone();
    match check(gateway, request, peer) {
        Ok(login) => Ok(login),
        Err(error) => {
            frames.respond::<()>(id, Err(error)).await?;
            Err(CloseReason(close_code::POLICY, "connect failed"))
        }
    }
}

fn check(
    gateway: &Gateway,
    request: RequestFrame,
    peer: IpAddr,
) -> Result<AuthenticatedClient, GatewayError> {
    if request.method != Connect::NAME {
        return Err(GatewayError::invalid("the first request must be connect"));
    }
    // serde's error message is not passed on, because it may quote a misplaced token.
    let connect = Connect::read(request.params).map_err(|_| {
        GatewayError::invalid("connect takes {minProtocol, maxProtocol, scopes, auth: {token}}")
    })?;
    if !(connect.min_protocol..=connect.max_protocol).contains(&PROTOCOL) {
        return Err(GatewayError::invalid(format!(
            "protocol mismatch: this gateway speaks {PROTOCOL}"
        )));
    }
    let token = connect.auth.token.unwrap_or_default();
    let grant = gateway.log_in(peer, &token)?;
    let allowed = grant.scope.ok_or_else(|| GatewayError::missing(OperatorScope::Read))?;
    let asked = connect.scopes.iter().filter_map(|scope| OperatorScope::parse(scope)).max();
    Ok(AuthenticatedClient {
        request: request.id,
        token,
        person: grant.person,
        scope: asked.min(Some(allowed)),
        locale: connect.locale.as_deref().and_then(Language::find).unwrap_or_default(),
    })
}

pub(super) fn hello(scope: Option<OperatorScope>) -> Hello {
    let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
    let scopes = OperatorScope::ALL.iter().copied().filter(|one| Some(*one) <= scope).collect();
    let may_write = scope >= Some(OperatorScope::Write);
    Hello {
        protocol: PROTOCOL,
        server: ServerInfo { version: VERSION.into() },
        features: Features {
            methods: names(MethodCall::NAMES),
            events: names(GatewayEvent::NAMES),
        },
        auth: GrantedAuth { role: "operator".into(), scopes },
        policy: SocketPolicy {
            max_payload: if may_write { MAX_UPLOAD_PAYLOAD } else { MAX_PAYLOAD },
            tick_interval_ms: TICK_INTERVAL.as_secs() * 1000,
        },
    }
}
