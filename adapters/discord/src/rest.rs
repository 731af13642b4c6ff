//! Calls to Discord's REST API.

use std::time::Duration;

use parking_lot::Mutex;
use reqwest::{
    Method, RequestBuilder,
    header::{AUTHORIZATION, CONTENT_LENGTH, HeaderValue, RETRY_AFTER},
    multipart::Form,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use serenity::model::id::{ChannelId, MessageId};
use thinkd_channel::{SendError, net};
use tokio::time::Instant;
use url::Url;

use crate::{
    config::Config,
    decode::decode,
    error::ApiError,
    rate_limit::{RateLimits, Route},
};

/// Discord demands a URL and a version. thinkd has no web site, so the URL is a reserved one.
const USER_AGENT: &str =
    concat!("DiscordBot (https://thinkd.invalid, ", env!("CARGO_PKG_VERSION"), ")");
const DOMAINS: [&str; 4] = ["discord.com", "discord.gg", "discordapp.com", "discordapp.net"];
/// The size limit, in bytes, of a response or a gateway frame.
pub(crate) const MAX_BODY: usize = 16 << 20;
/// The timeout of calls that delay other work. It leaves room for a name server that is down.
const QUICK_TIMEOUT: Duration = Duration::from_secs(15);
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(300);
/// The timeout of the typing indicator, for which a finished answer waits.
const TYPING_TIMEOUT: Duration = Duration::from_secs(4);

/// The REST client of one bot. Paths hold only ids and tokens that were validated when they were
/// parsed.
pub(crate) struct Rest {
    client: net::ApiClient,
    proxy: Option<net::Proxy>,
    base: String,
    /// Whether `apiRoot` names another server than Discord's.
    has_custom_root: bool,
    token: String,
    authorization: HeaderValue,
    rate_limits: Mutex<RateLimits>,
}

impl Rest {
    pub(crate) fn new(config: &Config) -> Result<Self, String> {
        let token = config.token()?.to_owned();
        let root = net::api_root(config.api_root.as_deref().unwrap_or("https://discord.com"))?;
        let mut authorization =
            HeaderValue::try_from(format!("Bot {token}")).map_err(|error| error.to_string())?;
        authorization.set_sensitive(true);
        let base = format!("{}/api/v10", root.as_str().trim_end_matches('/'));
        let options = net::ApiClientOptions::bot(USER_AGENT, config.proxy.as_ref());
        Ok(Self {
            client: net::ApiClient::new(&root, &options)?,
            proxy: config.proxy.clone(),
            base,
            has_custom_root: !is_discord(&root),
            token,
            authorization,
            rate_limits: Mutex::default(),
        })
    }

    pub(crate) fn token(&self) -> &str {
        &self.token
    }

    pub(crate) fn proxy(&self) -> Option<&net::Proxy> {
        self.proxy.as_ref()
    }

    pub(crate) async fn get(&self, path: &str) -> Result<Value, ApiError> {
        self.call(Method::GET, path).await
    }

    pub(crate) async fn fetch<T: DeserializeOwned>(&self, path: &str) -> Result<T, ApiError> {
        decode(self.get(path).await?).ok_or_else(ApiError::unreadable)
    }

    /// Makes a quick call without a body.
    pub(crate) async fn call(&self, method: Method, path: &str) -> Result<Value, ApiError> {
        self.call_within(method, path, QUICK_TIMEOUT).await
    }

    pub(crate) async fn typing(&self, channel: ChannelId) -> Result<(), ApiError> {
        let path = format!("channels/{channel}/typing");
        self.call_within(Method::POST, &path, TYPING_TIMEOUT).await.map(drop)
    }

    pub(crate) async fn send(
        &self,
        method: Method,
        path: &str,
        body: &(impl Serialize + Sync),
    ) -> Result<Value, ApiError> {
        let route = Route::new(&method, path);
        self.execute(route, self.request(method, path).timeout(net::CALL_TIMEOUT).json(body)).await
    }

    pub(crate) async fn upload(&self, path: &str, form: Form) -> Result<(), ApiError> {
        let request = self.request(Method::POST, path).timeout(UPLOAD_TIMEOUT).multipart(form);
        self.execute(Route::new(&Method::POST, path), request).await.map(drop)
    }

    /// Creates or edits a message, and returns its id.
    pub(crate) async fn write_message(
        &self,
        method: Method,
        path: &str,
        body: &(impl Serialize + Sync),
    ) -> Result<MessageId, ApiError> {
        created_id(self.send(method, path, body).await?)
    }

    /// Downloads an attachment. Its URL is signed, so the token is not sent.
    pub(crate) async fn download(&self, address: &str, limit: u64) -> Result<Vec<u8>, SendError> {
        net::download(self.client.http1(), self.parse_url(address)?, limit).await
    }

    /// Parses a URL that the server sent. With a custom `apiRoot`, Discord's own domains are
    /// rejected.
    pub(crate) fn parse_url(&self, address: &str) -> Result<Url, SendError> {
        let problem = match Url::parse(address) {
            Ok(url) if !(self.has_custom_root && is_discord(&url)) => return Ok(url),
            Ok(_) => {
                "the server at apiRoot points to Discord itself, which is not contacted while apiRoot is set"
            }
            Err(_) => "Discord sent an invalid URL",
        };
        Err(SendError::Rejected(problem.to_owned()))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.http1().request(method, format!("{}/{path}", self.base));
        request.header(AUTHORIZATION, self.authorization.clone())
    }

    async fn call_within(
        &self,
        method: Method,
        path: &str,
        timeout: Duration,
    ) -> Result<Value, ApiError> {
        let route = Route::new(&method, path);
        let needs_length = method == Method::POST || method == Method::PUT;
        let request = self.request(method, path).timeout(timeout);
        let request = if needs_length { request.header(CONTENT_LENGTH, 0) } else { request };
        self.execute(route, request).await
    }

    /// A call that would exceed a rate limit is not made, and fails as if it had got a 429.
    async fn execute(&self, route: Route, request: RequestBuilder) -> Result<Value, ApiError> {
        if let Some(delay) = self.rate_limits.lock().delay(&route, Instant::now()) {
            return Err(SendError::RateLimited(delay).into());
        }
        let response =
            self.client.send(request).await.map_err(|cause| ApiError::transport(&cause))?;
        let (status, headers) = (response.status(), response.headers());
        self.rate_limits.lock().update(&route, headers, Instant::now());
        let wait = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let is_global = headers.contains_key("x-ratelimit-global");
        let body = net::body(response, MAX_BODY as u64).await?;
        match serde_json::from_slice::<Value>(&body) {
            json if !status.is_success() => {
                let json = json.unwrap_or_default();
                let error = ApiError::from_response(status.as_u16(), &json, wait);
                if let ApiError::Other(SendError::RateLimited(delay)) = &error
                    && (is_global || json["global"] == true)
                {
                    self.rate_limits.lock().pause_all(Instant::now() + *delay);
                }
                Err(error)
            }
            Ok(json) => Ok(json),
            Err(_) if body.is_empty() => Ok(Value::Null),
            Err(_) => Err(ApiError::transport("the response is not JSON")),
        }
    }
}

/// Reads only the id of what a call has created, so that no other field can fail the call.
pub(crate) fn created_id<T: DeserializeOwned>(response: Value) -> Result<T, ApiError> {
    T::deserialize(&response["id"]).map_err(|_| ApiError::unreadable())
}

fn is_discord(url: &Url) -> bool {
    let host = format!(".{}", url.host_str().unwrap_or_default().trim_end_matches('.'));
    DOMAINS.iter().any(|domain| host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_api_root_rules_out_discords_own_addresses() {
        let rest = |root: Option<&str>| {
            Rest::new(&Config {
                token: "a.b.c".into(),
                api_root: root.map(Into::into),
                proxy: None,
            })
            .unwrap()
        };
        let (real, local) = (rest(None), rest(Some("http://127.0.0.1:1/")));
        for address in ["wss://gateway.discord.gg", "https://cdn.discordapp.com/a.png"] {
            assert!(real.parse_url(address).is_ok() && local.parse_url(address).is_err());
        }
        assert!(local.parse_url("ws://127.0.0.1:2").is_ok());
        assert_eq!(local.base, "http://127.0.0.1:1/api/v10");
    }
}
