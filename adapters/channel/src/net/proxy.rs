//! Decides which proxy, if any, a connection goes through.

use std::fmt;

use hyper_util::client::proxy::matcher::Matcher;
use serde::Deserialize;
use url::{Host, Url};

const SCHEMES: [&str; 4] = ["http", "https", "socks5", "socks5h"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1";
const EXPECTED: &str = "must be an http://, https://, socks5:// or socks5h:// address";

/// The address of a proxy. It may hold a password, so `Debug` and errors never show it.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Proxy(Url);

impl Proxy {
    /// The whole address, with its password.
    pub fn expose_secret(&self) -> &Url {
        &self.0
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Proxy").finish_non_exhaustive()
    }
}

impl TryFrom<String> for Proxy {
    type Error = &'static str;

    /// Like curl, it takes `host:port` for an HTTP proxy. GNOME writes `socks://` for SOCKS5.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let address = match text.trim().split_once("://") {
            Some(("socks", rest)) => format!("socks5h://{rest}"),
            Some((scheme, rest)) => format!("{scheme}://{rest}"),
            None => format!("http://{}", text.trim()),
        };
        let url = Url::parse(&address).map_err(|_| EXPECTED)?;
        // reqwest would connect directly if it could not parse the address.
        let is_usable = Matcher::builder().all(url.as_str()).build_strict().is_ok();
        if is_usable && url.has_host() && SCHEMES.contains(&url.scheme()) {
            Ok(Self(url))
        } else {
            Err(EXPECTED)
        }
    }
}

/// The proxy settings of one client.
pub(super) enum Routes {
    /// A `proxy` key, which applies to every destination.
    Key(Proxy),
    Variables {
        http: Option<Proxy>,
        https: Option<Proxy>,
        no_proxy: String,
    },
}

impl Routes {
    pub(super) fn new(key: Option<&Proxy>) -> Result<Self, String> {
        match key {
            Some(proxy) => Ok(Self::Key(proxy.clone())),
            None => Self::from_variables(|name| std::env::var(name).ok()),
        }
    }

    fn from_variables(read: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let variable = |name: &str| variable(&read, name);
        let proxy = |own| {
            let set = [own, "ALL_PROXY"].into_iter().find_map(|name| Some((name, variable(name)?)));
            set.map(|(name, value)| Proxy::try_from(value).map_err(|why| format!("{name} {why}")))
                .transpose()
        };
        Ok(Self::Variables {
            http: proxy("HTTP_PROXY")?,
            https: proxy("HTTPS_PROXY")?,
            no_proxy: variable("NO_PROXY").unwrap_or_default(),
        })
    }

    /// Whether every destination is reached without a proxy.
    pub(super) fn is_direct(&self) -> bool {
        matches!(self, Self::Variables { http: None, https: None, .. })
    }

    /// The proxy for an `http` or `https` destination.
    pub(super) fn proxy_for(&self, destination: &Url) -> Option<&Url> {
        let (http, https, no_proxy) = match self {
            Self::Key(proxy) => return Some(&proxy.0),
            Self::Variables { .. } if is_loopback(destination) => return None,
            Self::Variables { http, https, no_proxy } => (http, https, no_proxy),
        };
        let Proxy(proxy) = if destination.scheme() == "https" { https } else { http }.as_ref()?;
        let matcher = Matcher::builder().all(proxy.as_str()).no(no_proxy).build_lossy();
        matcher.intercept(&destination.as_str().parse().ok()?).map(|_| proxy)
    }
}

/// The variables that make a child process choose proxies as thinkd does, given a `proxy` key.
pub fn proxy_variables(key: Option<&Proxy>) -> Vec<(String, String)> {
    child_variables(key, |name| std::env::var(name).ok())
}

fn child_variables(
    key: Option<&Proxy>,
    read: impl Fn(&str) -> Option<String>,
) -> Vec<(String, String)> {
    let value = |name| key.map(|proxy| proxy.0.to_string()).or_else(|| variable(&read, name));
    let names = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"].into_iter();
    let mut set: Vec<_> = names.filter_map(|name| Some((name, value(name)?))).collect();
    if key.is_none() && !set.is_empty() {
        let exceptions = match variable(&read, "NO_PROXY") {
            // Many programs take `*` as a wildcard only if it is the whole list.
            Some(list) if list.trim() == "*" => list,
            Some(list) => format!("{list},{LOOPBACK}"),
            None => LOOPBACK.to_owned(),
        };
        set.push(("NO_PROXY", exceptions));
    }
    let both_cases = |(name, value): (&str, String)| {
        [(name.to_owned(), value.clone()), (name.to_lowercase(), value)]
    };
    set.into_iter().flat_map(both_cases).collect()
}

/// Reads a variable in upper case, or else in lower case. An empty one counts as unset.
fn variable(read: &impl Fn(&str) -> Option<String>, name: &str) -> Option<String> {
    let values = [read(name), read(&name.to_lowercase())];
    values.into_iter().flatten().find(|value| !value.trim().is_empty())
}

/// `0.0.0.0` counts, because people reuse a server's listening address as its URL.
fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => {
            address.to_canonical().is_loopback() || address.is_unspecified()
        }
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn routes(variables: &[(&str, &str)]) -> Result<Routes, String> {
        Routes::from_variables(|wanted| {
            variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_string())
        })
    }

    fn proxy_port(routes: &Routes, destination: &str) -> Option<u16> {
        routes.proxy_for(&destination.parse().unwrap()).and_then(Url::port)
    }

    #[test]
    fn each_scheme_has_its_own_variable_and_falls_back_to_all_proxy() {
        let all = ("all_proxy", "socks://127.0.0.1:3");
        for (variables, http, https) in [
            (&[][..], None, None),
            (&[("HTTPS_PROXY", "127.0.0.1:2")], None, Some(2)),
            (&[("http_proxy", "http://127.0.0.1:1"), all], Some(1), Some(3)),
            (&[("HTTPS_PROXY", ""), all], Some(3), Some(3)),
            (&[("NO_PROXY", "other.test, .example.test"), all], None, None),
            (&[("no_proxy", "*"), all], None, None),
            (&[("NO_PROXY", "ample.test"), all], Some(3), Some(3)),
        ] {
            let routes = routes(variables).unwrap();
            let found = ["http://api.example.test", "https://api.example.test"]
                .map(|destination| proxy_port(&routes, destination));
            assert_eq!(found, [http, https], "{variables:?}");
        }
    }

    #[test]
    fn loopback_goes_direct_unless_a_key_names_a_proxy() {
        let variables = routes(&[("ALL_PROXY", "127.0.0.1:3")]).unwrap();
        let key = Routes::Key("127.0.0.1:4".to_owned().try_into().unwrap());
        for host in ["localhost", "app.localhost", "127.0.0.2", "[::1]", "0.0.0.0"] {
            let destination = format!("http://{host}:11434");
            assert_eq!(proxy_port(&variables, &destination), None, "{host}");
            assert_eq!(proxy_port(&key, &destination), Some(4), "{host}");
        }
        assert_eq!(proxy_port(&variables, "http://localhost.example.test"), Some(3));
    }

    #[test]
    fn a_child_process_gets_the_key_or_else_the_variables_with_loopback_exempt() {
        let read = |name: &str| match name {
            "http_proxy" => Some("127.0.0.1:1".to_owned()),
            "NO_PROXY" => Some("example.test".to_owned()),
            _ => None,
        };
        let inherited: HashMap<_, _> = child_variables(None, read).into_iter().collect();
        assert_eq!(inherited["HTTP_PROXY"], "127.0.0.1:1");
        assert_eq!(inherited["no_proxy"], "example.test,localhost,127.0.0.1,::1");
        let key = Proxy::try_from("127.0.0.1:2".to_owned()).unwrap();
        let configured = child_variables(Some(&key), read);
        assert_eq!(
            Vec::from_iter(configured.iter().map(|(_, value)| value)),
            ["http://127.0.0.1:2/"; 6]
        );
        assert_eq!(child_variables(None, |_| None), []);
    }

    #[test]
    fn a_bad_address_is_an_error_that_names_the_variable_and_hides_the_password() {
        for address in ["ftp://me:canary@127.0.0.1", "http://me:canary@", "socks5://"] {
            let error = routes(&[("https_proxy", address)]).err().unwrap();
            assert_eq!(error, format!("HTTPS_PROXY {EXPECTED}"));
        }
        let proxy = Proxy::try_from("http://me:canary@127.0.0.1".to_owned()).unwrap();
        assert!(!format!("{proxy:?}").contains("canary"));
    }
}
