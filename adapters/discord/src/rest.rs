//! Calls to Discord's REST API.

use std::time::Duration;

use reqwest::{
    Client, Method, RequestBuilder,
    header::{AUTHORIZATION, CONTENT_LENGTH, HeaderValue, RETRY_AFTER},
};
use serde::Serialize;
use serde_json::Value;
use thinkd_channel::{SendError, net};
use url::Url;

use crate::{Config, fault::Fault};

/// Discord blocks any other form.
const USER_AGENT: &str = concat!("DiscordBot (thinkd, ", env!("CARGO_PKG_VERSION"), ")");
const DOMAINS: [&str; 4] = ["discord.com", "discord.gg", "discordapp.com", "discordapp.net"];
/// The most bytes in an answer or a gateway frame.
pub(crate) const MAX_BODY: usize = 16 << 20;
/// How long a call may take that other things wait for.
const QUICK_DEADLINE: Duration = Duration::from_secs(4);

/// One bot's way to the REST API. Paths hold only ids and tokens that were checked when read.
pub(crate) struct Rest {
    client: Client,
    base: String,
    /// Whether `apiRoot` names another server than Discord's.
    elsewhere: bool,
    token: String,
    authorization: HeaderValue,
}

impl Rest {
    pub(crate) fn new(config: &Config) -> Result<Self, String> {
        let token = config.token()?.to_owned();
        let root = net::api_root(config.api_root.as_deref().unwrap_or("https://discord.com"))?;
        let mut authorization =
            HeaderValue::try_from(format!("Bot {token}")).map_err(|error| error.to_string())?;
        authorization.set_sensitive(true);
        let base = format!("{}/api/v10", root.as_str().trim_end_matches('/'));
        Ok(Self {
            client: net::client(USER_AGENT)?,
            base,
            elsewhere: !is_discord(&root),
            token,
            authorization,
        })
    }

    pub(crate) fn token(&self) -> &str {
        &self.token
    }

    pub(crate) async fn get(&self, path: &str) -> Result<Value, Fault> {
        self.call(Method::GET, path).await
    }

    /// Makes a quick call without a body.
    pub(crate) async fn call(&self, method: Method, path: &str) -> Result<Value, Fault> {
        let needs_length = method == Method::POST;
        let request = self.request(method, path).timeout(QUICK_DEADLINE);
        answer(if needs_length { request.header(CONTENT_LENGTH, 0) } else { request }).await
    }

    pub(crate) async fn send(
        &self,
        method: Method,
        path: &str,
        body: &(impl Serialize + Sync),
    ) -> Result<Value, Fault> {
        answer(self.request(method, path).timeout(net::CALL_DEADLINE).json(body)).await
    }

    /// Fetches an attachment. Its address is signed, so the token stays at home.
    pub(crate) async fn download(&self, address: &str, limit: u64) -> Result<Vec<u8>, SendError> {
        net::download(&self.client, self.vetted(address)?, limit).await
    }

    /// Reads an address that the server named, and refuses Discord's own when `apiRoot` is not.
    pub(crate) fn vetted(&self, address: &str) -> Result<Url, SendError> {
        let refusal = match Url::parse(address) {
            Ok(url) if !(self.elsewhere && is_discord(&url)) => return Ok(url),
            Ok(_) => "the server at apiRoot points to Discord itself, where nothing may go",
            Err(_) => "Discord named an address that is none",
        };
        Err(SendError::Rejected(refusal.to_owned()))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}/{path}", self.base));
        request.header(AUTHORIZATION, self.authorization.clone())
    }
}

async fn answer(request: RequestBuilder) -> Result<Value, Fault> {
    let response = request.send().await.map_err(|error| Fault::unreached(&net::cause(&error)))?;
    let status = response.status();
    let wait =
        response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let body = net::body(response, MAX_BODY as u64).await?;
    match serde_json::from_slice(&body) {
        body if !status.is_success() => {
            Err(Fault::refused(status.as_u16(), &body.unwrap_or_default(), wait))
        }
        Ok(body) => Ok(body),
        Err(_) if body.is_empty() => Ok(Value::Null),
        Err(_) => Err(Fault::unreached("the answer is not JSON")),
    }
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
            Rest::new(&Config { token: "a.b.c".into(), api_root: root.map(Into::into) }).unwrap()
        };
        let (real, local) = (rest(None), rest(Some("http://127.0.0.1:1/")));
        for address in ["wss://gateway.discord.gg", "https://cdn.discordapp.com/a.png"] {
            assert!(real.vetted(address).is_ok() && local.vetted(address).is_err());
        }
        assert!(local.vetted("ws://127.0.0.1:2").is_ok());
        assert_eq!(local.base, "http://127.0.0.1:1/api/v10");
    }
}
