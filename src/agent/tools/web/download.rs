//! Downloads a URL from a public address, within limits on size, time and redirects.

use std::{net::SocketAddr, time::Duration};

use reqwest::{
    Response,
    header::{ACCEPT, ACCEPT_ENCODING, CONTENT_TYPE, HeaderName, LOCATION},
};
use thinkd_channel::net;
use tokio::{
    net::lookup_host,
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};
use url::{Host, Url};

use super::{USER_AGENT, address::is_public};
use crate::{agent::ToolError, config::web::AllowedHost, text};

const MAX_BYTES: u64 = 5_000_000;
const MAX_REDIRECTS: usize = 5;
pub(super) const MAX_URL_BYTES: usize = 2_000;
/// For the whole download, with its redirects and its wait for a permit.
pub(super) const TIMEOUT: Duration = Duration::from_secs(30);

/// Bounds the memory of all downloads together.
static PERMITS: Semaphore = Semaphore::const_new(32);

pub(super) struct Download {
    /// The URL after redirects.
    pub(super) url: Url,
    /// The `Content-Type` header in lower case. It is empty if there was none.
    pub(super) content_type: String,
    pub(super) body: Vec<u8>,
    _permit: SemaphorePermit<'static>,
}

/// Where a redirect may lead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Redirects {
    Anywhere,
    /// For a URL that the model composed. Many sites redirect to any address that a URL names.
    SameHost,
}

/// Refuses a URL that can be ruled out without looking up its host.
pub(super) fn check(url: &Url, allowed: &[AllowedHost]) -> Result<(), ToolError> {
    let has_credentials = !url.username().is_empty() || url.password().is_some();
    if !matches!(url.scheme(), "http" | "https")
        || has_credentials
        || url.as_str().len() > MAX_URL_BYTES
    {
        return Err(failed(format!(
            "A URL must be http or https, with no user name and at most {MAX_URL_BYTES} bytes."
        )));
    }
    let is_private = match url.host() {
        Some(Host::Ipv4(address)) => !is_public(address.into()),
        Some(Host::Ipv6(address)) => !is_public(address.into()),
        _ => false,
    };
    if is_private && !is_listed(url, allowed) { Err(not_public()) } else { Ok(()) }
}

pub(super) async fn download(
    url: Url,
    allowed: &[AllowedHost],
    redirects: Redirects,
) -> Result<Download, ToolError> {
    check(&url, allowed)?;
    let outcome = timeout(TIMEOUT, follow_redirects(url, allowed, redirects)).await;
    outcome.map_err(|_| failed(format!("It took more than {} seconds.", TIMEOUT.as_secs())))?
}

async fn follow_redirects(
    mut url: Url,
    allowed: &[AllowedHost],
    redirects: Redirects,
) -> Result<Download, ToolError> {
    let _permit = PERMITS.acquire().await.map_err(failed)?;
    for _ in 0..=MAX_REDIRECTS {
        let response = get(&url, allowed).await?;
        let status = response.status();
        match header(&response, LOCATION) {
            Some(location) if status.is_redirection() => {
                let next =
                    url.join(&location).map_err(|_| failed("It redirects to an invalid URL."))?;
                check(&next, allowed)?;
                if redirects == Redirects::SameHost && site(&next) != site(&url) {
                    return Err(failed(format!(
                        "It redirects to another site. Fetch {next} instead."
                    )));
                }
                url = next;
            }
            _ if !status.is_success() => return Err(failed(format!("HTTP {status}"))),
            _ => {
                let content_type =
                    header(&response, CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
                let body = net::body(response, MAX_BYTES).await.map_err(failed)?;
                return Ok(Download { url, content_type, body, _permit });
            }
        }
    }
    Err(failed(format!("It redirects more than {MAX_REDIRECTS} times.")))
}

fn site(url: &Url) -> &str {
    url.authority().trim_start_matches("www.")
}

/// Each request has its own client, which is given the addresses that were checked. A second
/// lookup could return different ones.
async fn get(url: &Url, allowed: &[AllowedHost]) -> Result<Response, ToolError> {
    let mut client = net::client_builder(USER_AGENT, None).map_err(failed)?;
    if let Some(name) = url.domain().filter(|_| !is_listed(url, allowed)) {
        client = client.resolve_to_addrs(name, &public_addresses(name).await?);
    }
    let request = client.build().map_err(|error| failed(net::cause(&error)))?.get(url.clone());
    let request = request
        .header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.5")
        .header(ACCEPT_ENCODING, "identity");
    request.send().await.map_err(|error| failed(net::cause(&error)))
}

/// The addresses have port 0, which stands for the URL's port.
async fn public_addresses(name: &str) -> Result<Vec<SocketAddr>, ToolError> {
    let found: Vec<_> = lookup_host((name, 0)).await.into_iter().flatten().collect();
    if found.is_empty() {
        return Err(failed("The host's name could not be resolved."));
    }
    if found.iter().all(|address| is_public(address.ip())) { Ok(found) } else { Err(not_public()) }
}

fn is_listed(url: &Url, allowed: &[AllowedHost]) -> bool {
    allowed.iter().any(|entry| entry.matches(url))
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()).into_owned())
}

fn not_public() -> ToolError {
    ToolError::new(
        text::address_not_public(),
        "An owner can list it in tools.web.fetch.allowHosts.",
    )
}

pub(super) fn failed(detail: impl ToString) -> ToolError {
    ToolError::new(text::fetch_failed(), detail)
}
