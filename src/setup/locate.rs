//! Finds the running daemon.

use std::{fs, io};

use anyhow::{Context, anyhow};
use serde_json::json;

use crate::{
    client::{Client, ClientError, GatewayTarget},
    config::{ConfigError, ConfigFile, LoadContext},
    protocol::{ADDRESS_FILE, ErrorCode, LOCAL_TOKEN_FILE, TOKEN_FILE},
};

const TOKEN_HINT: &str = "give the daemon's --config, or set THINKD_GATEWAY_TOKEN";

/// The gateway that the environment names, or else the one that the state folder does.
pub fn gateway(load_context: &LoadContext) -> anyhow::Result<GatewayTarget> {
    let variable =
        |name| load_context.environment.get(name).filter(|text| !text.is_empty()).cloned();
    let in_state = |name| {
        let file = load_context.state.join(name);
        match fs::read_to_string(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            text => text.map(Some).with_context(|| format!("{} cannot be read", file.display())),
        }
    };
    let (url, token) = (variable("THINKD_GATEWAY_URL"), variable("THINKD_GATEWAY_TOKEN"));
    let url = match url {
        // This machine's token is not for another gateway.
        Some(_) if token.is_none() => {
            anyhow::bail!("THINKD_GATEWAY_URL needs THINKD_GATEWAY_TOKEN")
        }
        Some(url) => url.strip_prefix("http").map_or(url.clone(), |rest| format!("ws{rest}")),
        None => in_state(ADDRESS_FILE)?.ok_or(ClientError::Down)?,
    };
    let token = match token {
        Some(token) => token,
        None => match only(&["gateway", "auth", "token"], load_context) {
            Ok(config) => match config.gateway.token() {
                Some(token) => token.into(),
                None => in_state(TOKEN_FILE)?.ok_or(anyhow!("there is no token; {TOKEN_HINT}"))?,
            },
            Err(unreadable) => in_state(LOCAL_TOKEN_FILE)?.ok_or(unreadable)?,
        },
    };
    Ok(GatewayTarget { url: url.trim().into(), token: token.trim().into() })
}

/// Connects to the running daemon.
pub async fn connect(load_context: &LoadContext) -> anyhow::Result<Client> {
    gateway(load_context)?.connect().await.map_err(|error| match error {
        ClientError::Refused(error) if error.code == ErrorCode::Unauthorized => {
            anyhow!("the daemon refused the token; {TOKEN_HINT}")
        }
        other => other.into(),
    })
}

/// Like [`connect`], but returns `None` if no local daemon is running.
pub async fn connect_if_up(load_context: &LoadContext) -> anyhow::Result<Option<Client>> {
    let local = load_context.environment.get("THINKD_GATEWAY_URL").is_none_or(String::is_empty);
    match connect(load_context).await {
        Err(error) if local && matches!(error.downcast_ref(), Some(ClientError::Down)) => Ok(None),
        connected => connected.map(Some),
    }
}

/// Loads only the key at `path`. The rest of the config may need variables that only the daemon
/// has.
pub fn only(path: &[&str], load_context: &LoadContext) -> Result<ConfigFile, ConfigError> {
    let tree = load_context.file.as_deref().map(ConfigFile::parse).transpose()?.unwrap_or_default();
    let value = path.iter().fold(&tree, |table, key| &table[key]).clone();
    let tree = path.iter().rfold(value, |inner, key| json!({ *key: inner }));
    ConfigFile::from_tree(tree, &load_context.environment)
}
