//! Who may come in: tokens and origins.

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

const OWN_TOKEN_LENGTH: usize = 40;

/// The tokens and origins of one config.
pub struct Authenticator {
    /// The one that has every scope comes first.
    tokens: Vec<(SecretString, OperatorScope)>,
    origins: Vec<String>,
    loopback: bool,
}

impl Authenticator {
    /// The gate of a gateway that listens on `ip`, whatever `config` now says about that. Without a
    /// token in the config, it has the one in the folder `state`, which is made if need be.
    pub fn new(config: &GatewayConfig, ip: IpAddr, state: &Path) -> Result<Self, ConfigError> {
        config.check_tokens(ip)?;
        let main = match config.token() {
            Some(token) => token.into(),
            None => {
                let path = state.join(TOKEN_FILE).display().to_string();
                let token = own_token(state).map_err(|fault| ConfigError::new(&path, fault))?;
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

    /// The token that has every scope.
    pub fn token(&self) -> &SecretString {
        &self.tokens[0].0
    }

    /// The widest scope of the token `shown`, if it is one.
    pub(super) fn scope_of(&self, shown: &str) -> Option<OperatorScope> {
        let matching = self.tokens.iter().filter(|(token, _)| {
            token.expose_secret().as_bytes().ct_eq(shown.trim().as_bytes()).into()
        });
        matching.map(|(_, scope)| *scope).max()
    }

    /// Whether `page` may open a socket.
    pub(super) fn allows(&self, page: &PageOrigin) -> bool {
        let is_own = |url: Url| {
            // Anyone can point a name of theirs at loopback, so there a name proves nothing.
            let named = matches!(url.host(), Some(Host::Domain(name)) if name != "localhost");
            url.authority().eq_ignore_ascii_case(&page.host) && !(named && self.loopback)
        };
        self.origins.contains(&page.origin) || Url::parse(&page.origin).is_ok_and(is_own)
    }
}

/// The web page that a browser opens a socket for.
pub(super) struct PageOrigin {
    /// The `Origin` header.
    pub(super) origin: String,
    /// The `Host` header: the gateway, as the browser knows it.
    pub(super) host: String,
}

impl Gateway {
    /// The widest scope of the token that `peer` shows.
    pub(super) fn log_in(&self, peer: IpAddr, shown: &str) -> Result<OperatorScope, GatewayError> {
        let check = || self.gate.borrow().scope_of(shown);
        let fault = match self.guesses.attempt(peer, shown, check) {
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
        self.counters.failed_log_ins.inc();
        Err(fault)
    }
}

/// It is not synced: a token that power loss takes away is simply made again.
fn own_token(state: &Path) -> io::Result<String> {
    let path = state.join(TOKEN_FILE);
    match fs::read_to_string(&path) {
        Ok(token) if !token.trim().is_empty() => return Ok(token.trim().into()),
        Err(fault) if fault.kind() != io::ErrorKind::NotFound => return Err(fault),
        _ => {}
    }
    let token = Alphanumeric.sample_string(&mut rand::rng(), OWN_TOKEN_LENGTH);
    write_private(state, TOKEN_FILE, &token)?;
    Ok(token)
}

/// Writes a line that only this user can read, and that nobody sees half-written.
pub(super) fn write_private(folder: &Path, name: &str, line: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{line}")?;
    file.persist(folder.join(name))?;
    Ok(())
}
