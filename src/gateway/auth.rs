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
        gateway::{GatewayConfig, ScopedToken, check_token, is_strong},
    },
    protocol::{ErrorCode, GatewayError, OperatorScope, TOKEN_FILE},
};

const GENERATED_TOKEN_LENGTH: usize = 40;

/// A client without the admin scope acts as this person, followed by a colon and its token's id.
pub const CLIENT_PREFIX: &str = "gateway:client";

/// What a valid token grants.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct TokenGrant {
    /// The widest scope. The metrics token has none.
    pub(super) scope: Option<OperatorScope>,
    /// Who its client is while it lacks the admin scope.
    pub(super) person: String,
}

impl TokenGrant {
    fn new(scope: Option<OperatorScope>, id: &str) -> Self {
        Self { scope, person: format!("{CLIENT_PREFIX}:{id}") }
    }
}

/// Checks tokens and origins against one version of the config.
pub struct Authenticator {
    /// The admin token comes first.
    tokens: Vec<(SecretString, TokenGrant)>,
    /// Grants what the admin token does. It comes from the listener, not from the config.
    pub(super) local_token: Option<SecretString>,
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
        let scoped = config.auth.tokens.iter().map(|scoped| {
            (&scoped.token, TokenGrant::new(scoped.scopes.iter().copied().max(), &scoped.id()))
        });
        let metrics =
            config.auth.metrics_token.iter().map(|token| (token, TokenGrant::new(None, "")));
        let others = scoped
            .chain(metrics)
            .map(|(token, grant)| (token.expose_secret().trim().into(), grant));
        let admin = TokenGrant::new(Some(OperatorScope::Admin), ScopedToken::MAIN_ID);
        let origins = &config.control_ui.allowed_origins;
        Ok(Self {
            tokens: [(main, admin)].into_iter().chain(others).collect(),
            local_token: None,
            origins: origins.iter().map(|origin| origin.0.clone()).collect(),
            loopback: ip.is_loopback(),
        })
    }

    /// The admin token.
    pub fn token(&self) -> &SecretString {
        &self.tokens[0].0
    }

    /// The people that clients with the write scope can be.
    pub fn writers(&self) -> Vec<&str> {
        let grants = self.tokens.iter().map(|(_, grant)| grant);
        let writers = grants.filter(|grant| grant.scope >= Some(OperatorScope::Write));
        writers.map(|grant| grant.person.as_str()).collect()
    }

    /// What `presented` grants, or `None` if it is not a valid token.
    pub(super) fn grant_of(&self, presented: &str) -> Option<TokenGrant> {
        let local = self.local_token.iter().map(|token| (token, &self.tokens[0].1));
        let tokens = self.tokens.iter().map(|(token, grant)| (token, grant)).chain(local);
        let matching = tokens.filter(|(token, _)| {
            token.expose_secret().as_bytes().ct_eq(presented.trim().as_bytes()).into()
        });
        matching.map(|(_, grant)| grant).max_by_key(|grant| grant.scope).cloned()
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
    /// Checks the token from `peer`, subject to the rate limit, and returns what it grants.
    pub(super) fn log_in(&self, peer: IpAddr, presented: &str) -> Result<TokenGrant, GatewayError> {
        let grant = self.auth.borrow().grant_of(presented);
        // A strong token cannot be guessed at any rate, so other people's failures do not lock it out.
        if let Some(grant) = grant.as_ref().filter(|_| is_strong(presented.trim())) {
            return Ok(grant.clone());
        }
        let error = match self.login_limiter.attempt(peer, presented, || grant) {
            Ok(Some(grant)) => return Ok(grant),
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
    let token = generate_token();
    write_private(state, TOKEN_FILE, &token)?;
    Ok(token)
}

pub(super) fn generate_token() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), GENERATED_TOKEN_LENGTH)
}

/// Atomically writes a one-line file that only this user can read.
pub(super) fn write_private(folder: &Path, name: &str, line: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{line}")?;
    file.persist(folder.join(name))?;
    Ok(())
}
