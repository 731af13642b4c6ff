//! The keys of the gateway.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::Url;

use super::ConfigError;
use crate::{keyword::keyword_enum, protocol::OperatorScope};

const DEFAULT_PORT: u16 = 18789;
/// The minimum length of a token when other machines can reach the gateway.
const MIN_TOKEN_LENGTH: usize = 24;
/// The minimum number of different characters in such a token.
const MIN_DISTINCT_CHARS: usize = 8;

/// The web page, the WebSocket and webhooks.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GatewayConfig {
    /// The port. The default is 18789, and 0 picks a free one.
    pub port: Option<u16>,
    /// Where to listen: `loopback` (the default), `lan` for every IPv4 address, or one IP address.
    #[schemars(with = "Option<String>")]
    pub bind: Option<Bind>,
    /// The tokens with which clients authenticate.
    pub auth: AuthConfig,
    /// The web page.
    pub control_ui: ControlUiConfig,
}

/// An address to listen on.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Bind(IpAddr);

impl TryFrom<String> for Bind {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.trim().to_ascii_lowercase().as_str() {
            "loopback" | "localhost" => Ok(Ipv4Addr::LOCALHOST.into()),
            "lan" => Ok(Ipv4Addr::UNSPECIFIED.into()),
            address => address.trim_matches(['[', ']']).parse(),
        }
        .map(Self)
        .map_err(|_| "must be loopback, lan or an IP address, without a port")
    }
}

/// The tokens with which clients authenticate.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AuthConfig {
    /// How clients authenticate.
    pub mode: Option<AuthMode>,
    /// The token that has every scope. Without one, the daemon keeps its own in the state folder.
    #[schemars(with = "Option<String>")]
    pub token: Option<SecretString>,
    /// More tokens, each with its own scopes.
    pub tokens: Vec<ScopedToken>,
    /// A token that opens only `/metrics` and the details of `/healthz`, for monitoring.
    #[schemars(with = "Option<String>")]
    pub metrics_token: Option<SecretString>,
}

keyword_enum! {
    /// How clients authenticate.
    pub enum AuthMode {
        /// With a token. Authentication cannot be turned off.
        Token = "token",
    }
}

/// A token with its own scopes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopedToken {
    /// The token.
    #[schemars(with = "String")]
    pub token: SecretString,
    /// The scopes that the token grants.
    pub scopes: Vec<OperatorScope>,
    /// The name under which its client's notes and budget are kept. The default is derived from the
    /// token, and `/whoami` shows it.
    pub id: Option<String>,
}

impl ScopedToken {
    /// The id of the token that has every scope, when a client asks for fewer.
    pub const MAIN_ID: &str = "main";

    pub fn id(&self) -> String {
        self.id.clone().unwrap_or_else(|| {
            let digest = Sha256::digest(self.token.expose_secret().trim());
            digest[..4].iter().map(|byte| format!("{byte:02x}")).collect()
        })
    }
}

/// The web page.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ControlUiConfig {
    /// Other origins whose pages may open a WebSocket, such as `https://bot.example.org`.
    #[schemars(with = "Vec<String>")]
    pub allowed_origins: Vec<AllowedOrigin>,
}

/// A web page's origin, spelt as a browser sends it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct AllowedOrigin(pub String);

impl TryFrom<String> for AllowedOrigin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&text).ok().filter(|url| url.origin().is_tuple());
        let url = url.filter(|_| !text.contains('*'));
        url.map(|url| Self(url.origin().ascii_serialization()))
            .ok_or("must be one origin, as in https://bot.example.org")
    }
}

impl GatewayConfig {
    /// Where to listen.
    pub fn address(&self) -> SocketAddr {
        let ip = self.bind.map_or(Ipv4Addr::LOCALHOST.into(), |bind| bind.0);
        SocketAddr::new(ip, self.port.unwrap_or(DEFAULT_PORT))
    }

    /// The token that has every scope, if the config names one.
    pub fn token(&self) -> Option<&str> {
        self.auth.token.as_ref().map(|token| token.expose_secret().trim())
    }

    pub(super) fn check(&self) -> Result<(), ConfigError> {
        self.check_tokens(self.address().ip())
    }

    /// Refuses tokens that are empty, repeated, without scopes, or too weak for listening on `ip`.
    pub fn check_tokens(&self, ip: IpAddr) -> Result<(), ConfigError> {
        let mut earlier = Vec::from_iter(self.token());
        if let Some(token) = self.token() {
            check_token("gateway.auth.token", token, ip)?;
        }
        let mut ids = vec![ScopedToken::MAIN_ID.to_owned()];
        for (index, scoped) in self.auth.tokens.iter().enumerate() {
            let path = |key: &str| format!("gateway.auth.tokens[{index}].{key}");
            let token = scoped.token.expose_secret().trim();
            check_token(&path("token"), token, ip)?;
            if earlier.contains(&token) {
                return Err(ConfigError::new(path("token"), "is the same as an earlier token"));
            }
            if scoped.scopes.is_empty() {
                return Err(ConfigError::new(path("scopes"), "is empty; try operator.read"));
            }
            let id = scoped.id();
            let is_plain =
                id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            if !is_plain || !(1..=64).contains(&id.len()) || ids.contains(&id) {
                let rule = "must be 1 to 64 letters, digits, - and _, and be neither `main` nor another token's id";
                return Err(ConfigError::new(path("id"), rule));
            }
            ids.push(id);
            earlier.push(token);
        }
        if let Some(token) = &self.auth.metrics_token {
            let (path, token) = ("gateway.auth.metricsToken", token.expose_secret().trim());
            check_token(path, token, ip)?;
            if earlier.contains(&token) {
                return Err(ConfigError::new(path, "is the same as another token"));
            }
        }
        Ok(())
    }
}

/// Whether `token` is long and varied enough for a gateway that other machines can reach.
pub fn is_strong(token: &str) -> bool {
    let variety = token.chars().collect::<std::collections::BTreeSet<_>>().len();
    token.chars().count() >= MIN_TOKEN_LENGTH && variety >= MIN_DISTINCT_CHARS
}

/// Refuses the token at `path` if it is empty, or too weak for listening on `ip`.
pub fn check_token(path: &str, token: &str, ip: IpAddr) -> Result<(), ConfigError> {
    let problem = if token.is_empty() {
        "is empty".into()
    } else if !is_strong(token) && !ip.is_loopback() {
        format!(
            "is too weak for a gateway that other machines can reach; it needs {MIN_TOKEN_LENGTH} \
             characters or more, {MIN_DISTINCT_CHARS} of them different, as from `openssl rand -hex 24`"
        )
    } else {
        return Ok(());
    };
    Err(ConfigError::new(path, problem))
}
