//! The HTTP routes.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Extension, Json, Router,
    body::Bytes,
    extract::{
        DefaultBodyLimit, FromRequest, Path, Request, State, WebSocketUpgrade,
        ws::rejection::WebSocketUpgradeRejection,
    },
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use thinkd_channel::{Account, Webhook, WebhookStatus};

use super::{
    CLIENT_TIMEOUT, Gateway, auth::PageOrigin, metrics, page, read_limit::ReadLimit, socket,
};
use crate::{
    engine::Ingress,
    protocol::{Ack, ErrorCode, GatewayError, MAX_PAYLOAD, MAX_UPLOAD_PAYLOAD},
};

/// The initial size of a socket's read buffer. The library's default is 128 KiB.
const READ_BUFFER: usize = 4 << 10;

type GatewayState = State<Arc<Gateway>>;
type PeerIp = Extension<IpAddr>;

pub(super) fn router(gateway: Arc<Gateway>) -> Router {
    Router::new()
        .route("/", get(root))
        .route("/{file}", get(async |uri: Uri, headers| page::file(&uri.path()[1..], &headers)))
        .route("/healthz", get(health))
        .route("/metrics", get(serve_metrics))
        .route("/webhooks/{channel}/{account}", post(webhook))
        .layer(DefaultBodyLimit::max(MAX_PAYLOAD))
        .with_state(gateway)
}

async fn root(
    State(gateway): GatewayState,
    Extension(peer): PeerIp,
    Extension(read_limit): Extension<ReadLimit>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let upgrade = match upgrade {
        Ok(upgrade) => upgrade,
        Err(rejection) if headers.contains_key(header::SEC_WEBSOCKET_KEY) => {
            return rejection.into_response();
        }
        Err(_) => return page::file("index.html", &headers),
    };
    let host = text(&headers, header::HOST).unwrap_or_default();
    let page = text(&headers, header::ORIGIN).map(|origin| PageOrigin { origin, host });
    if page.as_ref().is_some_and(|page| !gateway.auth.borrow().allows(page)) {
        let why = "this page's origin is not listed in gateway.controlUi.allowedOrigins\n";
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    let Ok(permit) = gateway.socket_permits.clone().try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, "too many sockets are open\n").into_response();
    };
    let limited = upgrade.max_message_size(MAX_UPLOAD_PAYLOAD).max_frame_size(MAX_UPLOAD_PAYLOAD);
    limited.read_buffer_size(READ_BUFFER).on_upgrade(async move |socket| {
        gateway.sockets.track_future(socket::serve(&gateway, socket, read_limit, peer, page)).await;
        drop(permit);
    })
}

async fn health(
    State(gateway): GatewayState,
    Extension(peer): PeerIp,
    headers: HeaderMap,
) -> Result<Response, GatewayError> {
    let health = gateway.health();
    let status = if health.ok { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let Some(token) = bearer(&headers) else {
        return Ok((status, Json(Ack { ok: health.ok })).into_response());
    };
    gateway.log_in(peer, &token)?;
    Ok((status, Json(health)).into_response())
}

async fn serve_metrics(
    State(gateway): GatewayState,
    Extension(peer): PeerIp,
    headers: HeaderMap,
) -> Result<Response, GatewayError> {
    gateway.log_in(peer, &bearer(&headers).unwrap_or_default())?;
    Ok(([(header::CONTENT_TYPE, metrics::MEDIA_TYPE)], gateway.metrics().await).into_response())
}

/// Needs no token, because the adapter checks the platform's own secret.
async fn webhook(
    State(gateway): GatewayState,
    Path((channel, id)): Path<(String, String)>,
    headers: HeaderMap,
    request: Request,
) -> Result<StatusCode, StatusCode> {
    let bot = gateway.engine.config.snapshot().bot(&Account::new(channel, id)).cloned();
    let bot = bot.ok_or(StatusCode::NOT_FOUND)?;
    let body = tokio::time::timeout(CLIENT_TIMEOUT, Bytes::from_request(request, &())).await;
    let body = body.map_err(|_| StatusCode::REQUEST_TIMEOUT)?.map_err(|error| error.status())?;
    let headers: Vec<_> =
        headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
    let request = Webhook { headers: &headers, body: &body };
    Ok(match bot.channel.webhook(Ingress::new(&gateway.engine, &bot), request).await {
        WebhookStatus::Taken => StatusCode::OK,
        WebhookStatus::Unauthorized => StatusCode::UNAUTHORIZED,
        WebhookStatus::NotFound => StatusCode::NOT_FOUND,
        WebhookStatus::Later => StatusCode::SERVICE_UNAVAILABLE,
    })
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<String> {
    headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into())
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let value = text(headers, header::AUTHORIZATION)?;
    let (scheme, token) = value.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.into())
}

impl IntoResponse for GatewayError {
    fn into_response(self) -> Response {
        let status = match self.code {
            ErrorCode::InvalidRequest => StatusCode::BAD_REQUEST,
            ErrorCode::Unauthorized => StatusCode::UNAUTHORIZED,
            ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            ErrorCode::Forbidden => StatusCode::FORBIDDEN,
            ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, [(header::WWW_AUTHENTICATE, "Bearer")], Json(self)).into_response()
    }
}
