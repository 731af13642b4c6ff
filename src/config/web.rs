//! The keys of the tools that reach the web.

use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::{Host, Url};

use super::ConfigError;
use crate::{catalog::Environment, keyword::keyword_enum};

/// The tools that reach the web.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct WebConfig {
    /// The `web_fetch` tool.
    pub fetch: FetchConfig,
    /// The `web_search` tool.
    pub search: SearchConfig,
}

/// A search service for every model. Without one, a model provider's own search tool is used.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchConfig {
    /// The service. By default, it is the first whose variable is set: `BRAVE_API_KEY`,
    /// `TAVILY_API_KEY` or `SEARXNG_BASE_URL`.
    pub provider: Option<SearchProvider>,
    /// The key for Brave or Tavily. The default is the service's variable.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// The service's address, without the path of its API. SearXNG needs it.
    #[schemars(with = "Option<String>")]
    pub base_url: Option<SecretString>,
}

keyword_enum! {
    /// A search service.
    pub enum SearchProvider {
        /// Brave Search.
        Brave = "brave",
        /// Tavily.
        Tavily = "tavily",
        /// A SearXNG instance.
        Searxng = "searxng",
    }
}

/// A search service with all that a request needs.
#[derive(Clone, Debug)]
pub struct SearchService {
    pub provider: SearchProvider,
    /// It has no trailing slash, and may hold a password.
    pub base: SecretString,
    pub key: Option<SecretString>,
    /// Whether the config file chose it, and not only a variable.
    pub is_in_file: bool,
}

impl SearchProvider {
    fn variable(self) -> &'static str {
        match self {
            Self::Brave => "BRAVE_API_KEY",
            Self::Tavily => "TAVILY_API_KEY",
            Self::Searxng => "SEARXNG_BASE_URL",
        }
    }
}

impl SearchConfig {
    pub(super) fn service(
        &self,
        environment: &Environment,
    ) -> Result<Option<SearchService>, ConfigError> {
        fn nonblank(text: &str) -> Option<&str> {
            Some(text.trim()).filter(|text| !text.is_empty())
        }
        let error =
            |key, problem: &str| ConfigError::new(format!("tools.web.search.{key}"), problem);
        let variable = |provider: SearchProvider| nonblank(environment.get(provider.variable())?);
        let [key, base] =
            [&self.api_key, &self.base_url].map(|value| nonblank(value.as_ref()?.expose_secret()));
        let by_variable =
            || SearchProvider::ALL.iter().copied().find(|provider| variable(*provider).is_some());
        if self.provider.is_none() && key.or(base).is_some() {
            return Err(error("provider", "is needed beside apiKey or baseUrl"));
        }
        let Some(provider) = self.provider.or_else(by_variable) else { return Ok(None) };
        let missing =
            |key| error(key, &format!("is needed, unless {} is set", provider.variable()));
        let needed_key = || key.or(variable(provider)).map(Some).ok_or_else(|| missing("apiKey"));
        let (base, key) = match provider {
            SearchProvider::Brave => {
                (base.unwrap_or("https://api.search.brave.com"), needed_key()?)
            }
            SearchProvider::Tavily => (base.unwrap_or("https://api.tavily.com"), needed_key()?),
            SearchProvider::Searxng => {
                (base.or(variable(provider)).ok_or_else(|| missing("baseUrl"))?, None)
            }
        };
        if !Url::parse(base).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            return Err(error("baseUrl", "must be an http:// or https:// address"));
        }
        let (base, key) = (base.trim_end_matches('/').into(), key.map(Into::into));
        Ok(Some(SearchService { provider, base, key, is_in_file: self.provider.is_some() }))
    }
}

/// What `web_fetch` may reach.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct FetchConfig {
    /// Hosts that may be fetched although their address is not public, each as `host` or
    /// `host:port`. Everyone who has the tool can read them.
    #[schemars(with = "Vec<String>")]
    pub allow_hosts: Vec<AllowedHost>,
}

/// An entry of `tools.web.fetch.allowHosts`. Without a port, it matches every port.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct AllowedHost {
    host: Host,
    port: Option<u16>,
}

impl AllowedHost {
    pub fn matches(&self, url: &Url) -> bool {
        url.host().is_some_and(|host| host.to_owned() == self.host)
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

impl TryFrom<String> for AllowedHost {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        const EXPECTED: &str = "must be a host or host:port, such as wiki.lan or [fd00::1]:8080";
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| EXPECTED)?)),
            None => (text.as_str(), None),
        };
        let host = Host::parse(host).ok().filter(|_| !host.contains('*')).ok_or(EXPECTED)?;
        Ok(Self { host, port })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_variable_switches_a_service_on_and_a_missing_value_is_named() {
        let environment = Environment::from([("TAVILY_API_KEY".into(), "key".into())]);
        let service =
            |keys| serde_json::from_value::<SearchConfig>(keys).unwrap().service(&environment);
        for (keys, is_in_file) in [(json!({}), false), (json!({"provider": "tavily"}), true)] {
            let found = service(keys).unwrap().unwrap();
            assert_eq!((found.provider, found.is_in_file), (SearchProvider::Tavily, is_in_file));
            assert_eq!(found.key.unwrap().expose_secret(), "key");
        }
        for (keys, named) in [
            (json!({"provider": "brave"}), "search.apiKey"),
            (json!({"provider": "searxng"}), "search.baseUrl"),
            (json!({"provider": "searxng", "baseUrl": "searx.lan"}), "search.baseUrl"),
            (json!({"apiKey": "key"}), "search.provider"),
        ] {
            assert!(service(keys).unwrap_err().to_string().contains(named), "{named}");
        }
    }

    #[test]
    fn an_entry_matches_its_own_host_and_port() {
        for (entry, url, expected) in [
            ("Wiki.lan", "http://wiki.lan:81/a", true),
            ("wiki.lan", "http://a.wiki.lan", false),
            ("wiki.lan:443", "https://wiki.lan", true),
            ("wiki.lan:443", "http://wiki.lan", false),
            ("[fd00::1]", "http://[fd00:0::1]:81", true),
            ("[fd00::1]:80", "http://[fd00::1]:81", false),
        ] {
            let entry = AllowedHost::try_from(entry.to_owned()).unwrap();
            assert_eq!(entry.matches(&url.parse().unwrap()), expected, "{entry:?} {url}");
        }
        for entry in ["", "http://wiki.lan", "*.lan", "10.0.0.0/8", "wiki.lan:", "fd00::1"] {
            assert!(AllowedHost::try_from(entry.to_owned()).is_err(), "{entry}");
        }
    }
}
