//! Where a provider's requests go, and how they are authorised.

use std::collections::BTreeMap;

use secrecy::{ExposeSecret, SecretString};
use thinkd_channel::net::Proxy;
use url::Url;

use super::{
    CatalogError, Environment, Vendor,
    config::{Api, ProviderConfig},
};

/// How Anthropic's OAuth tokens begin.
const OAUTH_PREFIX: &str = "sk-ant-oat";
/// API paths that people often paste at the end of a base URL.
const API_PATHS: [&str; 4] = ["/chat/completions", "/responses", "/v1/messages", "/api/chat"];

/// A provider's server.
#[derive(Debug)]
pub struct Endpoint {
    pub api: Api,
    /// The base URL, without a trailing slash.
    pub base: String,
    /// Whether the base URL is on the vendor's default host.
    pub at_home: bool,
    /// What authorises a request.
    pub credential: Credential,
    pub headers: BTreeMap<String, SecretString>,
    pub proxy: Option<Proxy>,
}

/// What authorises a request.
#[derive(Debug)]
pub enum Credential {
    /// The server needs no credential.
    None,
    /// The vendor needs a key, but this environment variable is not set.
    Missing(&'static str),
    /// A key, in the format's own header.
    Key(SecretString),
    /// A token, in `Authorization`.
    Bearer(SecretString),
    /// An AWS access key, which signs each request.
    Aws {
        id: String,
        secret: SecretString,
        /// The token of a temporary key.
        session: Option<SecretString>,
        region: String,
    },
}

impl Endpoint {
    /// Builds the endpoint of the provider `name` from its config, its vendor and the environment.
    pub fn new(
        name: &str,
        config: &ProviderConfig,
        env: &Environment,
    ) -> Result<Self, CatalogError> {
        let vendor = Vendor::named(name);
        let error =
            |problem| CatalogError::new(format!("models.providers.{name}.baseUrl"), problem);
        let api = config.api.or(vendor.and_then(|vendor| vendor.api)).unwrap_or(Api::Completions);
        let region = region(config, env);
        let home = vendor.and_then(|vendor| vendor.base_url.as_ref());
        let home = home.map(|url| url.replace("{region}", &region));
        let moved = vendor.and_then(|vendor| variable(env, vendor.url_variable.as_ref()?));
        let moved =
            moved.map(|host| if api == Api::Ollama { ollama_url(host) } else { host.into() });
        let base = config.base_url.clone().or(moved).or(home.clone());
        let base =
            base.ok_or_else(|| error("this provider has no default address, so it needs one"))?;
        let url =
            Url::parse(base.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| error("must be an http:// or https:// address"))?;
        if url.query().or(url.fragment()).is_some() {
            return Err(error("must end with its path, without `?` or `#`"));
        }
        let path = vendor.and_then(|vendor| vendor.path.as_deref()).filter(|_| url.path() == "/");
        let base = &format!("{}{}", url.as_str().trim_end_matches('/'), path.unwrap_or_default());
        let at_home = home.and_then(|home| Url::parse(&home).ok());
        let at_home = at_home.is_some_and(|home| home.origin() == url.origin());
        let needs_key =
            vendor.filter(|vendor| at_home && !vendor.keyless && config.headers.is_empty());
        let credential = key(config, vendor, env)
            .or_else(|| aws(env, region).filter(|_| api == Api::Bedrock))
            .or_else(|| Some(Credential::Missing(needs_key?.keys.first()?)));
        Ok(Self {
            api,
            base: API_PATHS.iter().find_map(|call| base.strip_suffix(call)).unwrap_or(base).into(),
            at_home,
            credential: credential.unwrap_or(Credential::None),
            headers: config.headers.clone(),
            proxy: config.proxy.clone(),
        })
    }

    /// Whether the credential is an OAuth token of Anthropic's.
    pub fn is_oauth(&self) -> bool {
        matches!(&self.credential, Credential::Bearer(token) if token.expose_secret().starts_with(OAUTH_PREFIX))
    }

    /// Each word of the credential and of the configured headers, for redacting error messages.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let own = match &self.credential {
            Credential::None | Credential::Missing(_) => [None, None],
            Credential::Key(key) | Credential::Bearer(key) => [Some(key), None],
            Credential::Aws { secret, session, .. } => [Some(secret), session.as_ref()],
        };
        let secrets = own.into_iter().flatten().chain(self.headers.values());
        let password = self.proxy.as_ref().and_then(|proxy| proxy.expose_secret().password());
        secrets.flat_map(|secret| secret.expose_secret().split_whitespace()).chain(password)
    }
}

fn variable<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}

/// The key in the config, or in one of the vendor's variables.
pub(super) fn key(
    config: &ProviderConfig,
    vendor: Option<&Vendor>,
    env: &Environment,
) -> Option<Credential> {
    let first = |names: &[String]| names.iter().find_map(|name| variable(env, name));
    let configured = config.api_key.as_ref().map(|key| key.expose_secret().trim());
    match configured.filter(|key| !key.is_empty()).or_else(|| first(&vendor?.keys)) {
        Some(key) if config.auth_header || key.starts_with(OAUTH_PREFIX) => {
            Some(Credential::Bearer(key.into()))
        }
        Some(key) => Some(Credential::Key(key.into())),
        None => first(&vendor?.tokens).map(|token| Credential::Bearer(token.into())),
    }
}

fn aws(env: &Environment, region: String) -> Option<Credential> {
    Some(Credential::Aws {
        id: variable(env, "AWS_ACCESS_KEY_ID")?.into(),
        secret: variable(env, "AWS_SECRET_ACCESS_KEY")?.into(),
        session: variable(env, "AWS_SESSION_TOKEN").map(Into::into),
        region,
    })
}

fn region(config: &ProviderConfig, env: &Environment) -> String {
    let in_url = || config.base_url.as_ref()?.split_once("bedrock-runtime.")?.1.split('.').next();
    let region = config.region.as_deref().or_else(in_url);
    let region = region.or(variable(env, "AWS_REGION")).or(variable(env, "AWS_DEFAULT_REGION"));
    region.unwrap_or("us-east-1").into()
}

/// `OLLAMA_HOST` may lack the scheme, and then also the host or the port.
fn ollama_url(host: &str) -> String {
    match host.rsplit_once(':') {
        _ if host.contains("://") => host.into(),
        Some(("", port)) => format!("http://127.0.0.1:{port}"),
        Some((_, port)) if !port.ends_with(']') => format!("http://{host}"),
        _ => format!("http://{}:11434", host.trim_end_matches('/')),
    }
}
