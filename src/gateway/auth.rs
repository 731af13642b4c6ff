//! Authentication: checks tokens and the origins of web pages.

use std::{
    fs,
    io::{self, Write},
    net::IpAddr,
    path::Path,
};

use rand::distr::{Alphanumeric, SampleString};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;
use url::{Host, Url};

use super::Gateway;
use crate::{
    config::{
        ConfigError,
        gateway::{GatewayConfig, check_token},
    },
    protocol::{ErrorCode, GatewayError, OperatorScope, TOKEN_FILE},
};

const GENERATED_TOKEN_LENGTH: usize = 40;

/// Checks tokens and origins against one version of the config.
pub struct Authenticator {
    /// The admin token comes first.
    tokens: Vec<(SecretString, OperatorScope)>,
    origins: Vec<String>,
    loopback: bool,
}

impl Authenticator {
    /// `ip` is the address that the gateway is bound to, which a reload cannot change. If the
    /// config has no token, the one in the `state` folder is used, and generated if it is missing.
    pub fn new(config: &GatewayConfig, ip: IpAddr, state: &Path) -> Result<Self, ConfigError> {
        config.check_tokens(ip)?;
        let main = match config.token() {
            Some(token) => token.into(),
            None => {
                let path = state.join(TOKEN_FILE).display().to_string();
                let token = load_or_generate_token(state)
                    .map_err(|error| ConfigError::new(&path, error))?;
                check_token(&path, &token, ip)?;
                token.into()
            }
        };
        let scoped = config.auth.tokens.iter().filter_map(|scoped| {
            Some((scoped.token.expose_secret().trim().into(), *scoped.scopes.iter().max()?))
        });
        let origins = &config.control_ui.allowed_origins;
        Ok(Self {
            tokens: [(main, OperatorScope::Admin)].into_iter().chain(scoped).collect(),
            origins: origins.iter().map(|origin| origin.0.clone()).collect(),
            loopback: ip.is_loopback(),
        })
    }

    /// The admin token.
    pub fn token(&self) -> &SecretString {
        &self.tokens[0].0
    }

    /// The widest scope that `presented` grants, or `None` if it is not a valid token.
    pub(super) fn scope_of(&self, presented: &str) -> Option<OperatorScope> {
        let matching = self.tokens.iter().filter(|(token, _)| {
            token.expose_secret().as_bytes().ct_eq(presented.trim().as_bytes()).into()
        });
        matching.map(|(_, scope)| *scope).max()
    }

    /// Whether `page` may open a socket.
    pub(super) fn allows(&self, page: &PageOrigin) -> bool {
        let is_same_origin = |url: Url| {
            // Anyone can point a DNS name at loopback (DNS rebinding), so a name proves nothing
            // there.
            let named = matches!(url.host(), Some(Host::Domain(name)) if name != "localhost");
            url.authority().eq_ignore_ascii_case(&page.host) && !(named && self.loopback)
        };
        self.origins.contains(&page.origin) || Url::parse(&page.origin).is_ok_and(is_same_origin)
    }
}

/// The headers that identify the web page behind a WebSocket request.
pub(super) struct PageOrigin {
    /// The `Origin` header.
    pub(super) origin: String,
    /// The `Host` header: the gateway's address as the browser sees it.
    pub(super) host: String,
}

impl Gateway {
    /// Checks the token from `peer`, subject to the rate limit, and returns its widest scope.
    pub(super) fn log_in(
        &self,
        peer: IpAddr,
        presented: &str,
    ) -> Result<OperatorScope, GatewayError> {
        let check = || self.auth.borrow().scope_of(presented);
        let error = match self.login_limiter.attempt(peer, presented, check) {
            Ok(Some(scope)) => return Ok(scope),
            Ok(None) => GatewayError::new(
                ErrorCode::Unauthorized,
                "the token is missing or wrong; `thinkd open` gives the address with the token",
            ),
            Err(wait) => GatewayError::new(
                ErrorCode::RateLimited,
                format!("too many wrong tokens; try again in {} s", wait.as_secs() + 1),
            ),
        };
        self.counters.failed_logins.inc();
        Err(error)
    }
}

/// Reads or generates the gateway's token. The file is not synced to disk, because a token that is
/// lost in a power failure is generated again.
fn load_or_generate_token(state: &Path) -> io::Result<String> {
    let path = state.join(TOKEN_FILE);
    match fs::read_to_string(&path) {
        Ok(token) if !token.trim().is_empty() => return Ok(token.trim().into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let token = Alphanumeric.sample_string(&mut rand::rng(), GENERATED_TOKEN_LENGTH);
    write_private(state, TOKEN_FILE, &token)?;
    Ok(token)
}

/// Atomically writes a one-line file that only this user can read.
pub(super) fn write_private(folder: &Path, name: &str, line: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{line}")?;
    file.persist(folder.join(name))?;
    Ok(())
}
