//! Opens WebSockets through the HTTP client, so that they use the same proxies and certificates.

use std::io;

use reqwest::{
    Method, RequestBuilder, Response, StatusCode, Upgraded,
    header::{CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE},
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{
        handshake::{client::generate_key, derive_accept_key},
        protocol::{Role, WebSocketConfig},
    },
};
use url::Url;

use super::{Proxy, Routes, cause, client, sources};

pub type WebSocket = WebSocketStream<Upgraded>;

/// Connects to a `ws://` or `wss://` URL. The caller sets the timeout.
pub async fn websocket(
    url: &Url,
    proxy: Option<&Proxy>,
    config: Option<WebSocketConfig>,
) -> io::Result<WebSocket> {
    let mut http_url = url.clone();
    let scheme = match url.scheme() {
        "ws" => "http",
        "wss" => "https",
        _ => return Err(io::Error::other("the address must start with ws:// or wss://")),
    };
    http_url.set_scheme(scheme).ok();
    let routes = Routes::new(proxy).map_err(io::Error::other)?;
    let client = client("thinkd", proxy).map_err(io::Error::other)?;

    // reqwest tunnels only HTTPS through an HTTP proxy, and many proxies drop a plain `Upgrade`.
    // `CONNECT` needs a port, which a `Url` does not keep if it is 80.
    let route = routes.proxy_for(&http_url).filter(|_| scheme == "http" && url.port().is_some());
    if route.is_some_and(|proxy| proxy.scheme().starts_with("http")) {
        let request = client.request(Method::CONNECT, http_url);
        let tunnel = upgrade(send(request, StatusCode::OK).await?).await?;
        let opened = client_async_with_config(url.as_str(), tunnel, config).await;
        return Ok(opened.map_err(io::Error::other)?.0);
    }

    let key = generate_key();
    let request = client
        .get(http_url)
        .header(CONNECTION, "Upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_VERSION, "13")
        .header(SEC_WEBSOCKET_KEY, &key);
    let response = send(request, StatusCode::SWITCHING_PROTOCOLS).await?;
    let accept = response.headers().get(SEC_WEBSOCKET_ACCEPT);
    if accept.is_none_or(|accept| *accept != derive_accept_key(key.as_bytes())) {
        return Err(io::Error::other("the server did not accept the WebSocket handshake"));
    }
    Ok(WebSocketStream::from_raw_socket(upgrade(response).await?, Role::Client, config).await)
}

async fn send(request: RequestBuilder, expected: StatusCode) -> io::Result<Response> {
    let response = request.send().await.map_err(io_error)?;
    match response.status() {
        status if status == expected => Ok(response),
        status => Err(io::Error::other(format!("HTTP {status}"))),
    }
}

async fn upgrade(response: Response) -> io::Result<Upgraded> {
    response.upgrade().await.map_err(io_error)
}

fn io_error(error: reqwest::Error) -> io::Error {
    let kind = sources(&error)
        .filter_map(|source| source.downcast_ref::<io::Error>())
        .last()
        .map(io::Error::kind);
    io::Error::new(kind.unwrap_or(io::ErrorKind::Other), cause(&error))
}
