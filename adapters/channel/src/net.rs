//! Outgoing connections and retries. Every HTTP client and WebSocket in thinkd is made here.

mod api_client;
mod http2;
mod proxy;
mod socket;
mod tls;

use std::{error::Error, time::Duration};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder, Retryable};
use reqwest::{Client, ClientBuilder, Response, redirect::Policy};
use url::Url;

use self::proxy::Routes;
pub use self::{
    api_client::{ApiClient, ApiClientOptions},
    proxy::{Proxy, proxy_variables},
    socket::{WebSocket, websocket},
    tls::{Trust, tls_config},
};
use crate::SendError;

/// How long one call may take, unless it is a long poll or a download.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a download may take.
pub const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMED_OUT: &str = "no answer in time";

/// Builds an HTTP/1.1 client with the defaults of [`client_builder`].
pub fn client(user_agent: &str, proxy: Option<&Proxy>) -> Result<Client, String> {
    let built = client_builder(user_agent, proxy)?.build();
    built.map_err(|error| format!("cannot set up HTTP: {}", cause(&error)))
}

/// Prepares a client that connects through `proxy`, or else as the proxy variables say, and accepts
/// the authorities of [`Trust::System`]. It follows no redirect, since requests carry tokens.
pub fn client_builder(user_agent: &str, proxy: Option<&Proxy>) -> Result<ClientBuilder, String> {
    let routes = Routes::new(proxy)?;
    // With a custom proxy, reqwest parses each request's URL twice more.
    let builder = match routes.is_direct() {
        true => Client::builder().no_proxy(),
        false => Client::builder()
            .proxy(reqwest::Proxy::custom(move |url| routes.proxy_for(url).cloned())),
    };
    Ok(builder
        .use_preconfigured_tls(
            tls_config(Trust::System).map_err(|error| format!("cannot set up TLS: {error}"))?,
        )
        .user_agent(user_agent)
        .redirect(Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_max_idle_per_host(32))
}

/// Reads the `apiRoot` setting, without any slash at its end.
pub fn api_root(configured: &str) -> Result<Url, String> {
    Url::parse(configured.trim().trim_end_matches('/'))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| "apiRoot must be an http:// or https:// address".to_owned())
}

/// Why a request failed, without its URL, which may hold a token.
pub fn cause(error: &reqwest::Error) -> String {
    // The libraries' proxy errors are private types, which only their text identifies.
    let is_proxy_error = sources(error)
        .map(ToString::to_string)
        .any(|text| text.starts_with("tunnel error") || text.ends_with("socks proxy"));
    match sources(error).last() {
        _ if error.is_timeout() => TIMED_OUT.to_owned(),
        Some(root) if is_proxy_error => format!("the proxy failed: {root}"),
        Some(root) if root.to_string().ends_with("UnknownIssuer") => {
            format!("{root}; to trust a private authority, name its certificate in SSL_CERT_FILE")
        }
        Some(root) => root.to_string(),
        None => error.status().map_or("the request failed".to_owned(), |s| format!("HTTP {s}")),
    }
}

fn sources(error: &impl Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |error| (*error).source())
}

/// Reads a body, and fails as soon as it exceeds `limit` bytes.
pub async fn body(mut response: Response, limit: u64) -> Result<Vec<u8>, SendError> {
    within(response.content_length(), limit)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|e| SendError::Transient(cause(&e)))? {
        within(Some((body.len() + chunk.len()) as u64), limit)?;
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Downloads the file at `url`, of at most `limit` bytes.
pub async fn download(client: &Client, url: Url, limit: u64) -> Result<Vec<u8>, SendError> {
    let sent = client.get(url).timeout(DOWNLOAD_TIMEOUT).send().await;
    let response = sent.map_err(|error| SendError::Transient(cause(&error)))?;
    let status = response.status();
    let reason = format!("the download failed with HTTP {status}");
    match status.as_u16() {
        200 => body(response, limit).await,
        429 | 500.. => Err(SendError::Transient(reason)),
        _ => Err(SendError::Rejected(reason)),
    }
}

/// Refuses a size that is known to be over `limit`.
pub fn within(size: Option<u64>, limit: u64) -> Result<(), SendError> {
    if size.is_some_and(|size| size > limit) {
        return Err(SendError::Rejected(format!("it is larger than {limit} bytes")));
    }
    Ok(())
}

/// The iterator that [`retry_delays`] returns, named so that a struct can hold it.
pub type RetryDelays = ExponentialBackoff;

/// The delays between attempts: 250 ms, doubling up to 30 s. The iterator never ends.
pub fn retry_delays() -> RetryDelays {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_delay(Duration::from_secs(30))
        .without_max_times()
        .build()
}

/// Repeats `call` after each of the [`retry_delays`]. `on_error` returns the least delay before the
/// next attempt, or `None` to give up with that error.
pub async fn retry<T, E, F>(
    call: impl FnMut() -> F,
    mut on_error: impl FnMut(&E) -> Option<Duration>,
) -> Result<T, E>
where
    F: Future<Output = Result<T, E>>,
{
    call.retry(retry_delays()).adjust(|error, delay| Some(on_error(error)?.max(delay?))).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_delays_double_up_to_half_a_minute_and_stay_there() {
        let first: Vec<_> = retry_delays().take(9).map(|delay| delay.as_millis()).collect();
        assert_eq!(first, [250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
        assert_eq!(retry_delays().nth(10_000), Some(Duration::from_secs(30)));
    }
}
