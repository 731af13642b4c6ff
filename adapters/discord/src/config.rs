//! The keys of `channels.discord` that only Discord has.

use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use thinkd_channel::net::Proxy;

/// How to reach one Discord bot.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "DiscordConfig")]
pub struct Config {
    /// The token from the Bot page of the Discord Developer Portal.
    #[schemars(with = "String")]
    #[serde(skip_serializing)]
    pub token: SecretString,
    /// The server under which `/api/v10` lies, if not `https://discord.com`. With another server,
    /// nothing goes to Discord itself.
    pub api_root: Option<String>,
    /// The proxy for all of this bot's connections, in place of the proxy variables.
    #[schemars(with = "Option<String>")]
    #[serde(skip_serializing)]
    pub proxy: Option<Proxy>,
}

impl Config {
    pub(crate) fn token(&self) -> Result<&str, String> {
        let pasted = self.token.expose_secret().trim();
        let token = pasted.strip_prefix("Bot ").unwrap_or(pasted).trim_start();
        let is_word = |word: &str| {
            !word.is_empty()
                && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-=".contains(&b))
        };
        if token.split('.').count() == 3 && token.split('.').all(is_word) {
            return Ok(token);
        }
        Err("token is not a Discord bot token, which has three parts joined by dots; copy it from \
             the Bot page of the Discord Developer Portal"
            .to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_trimmed_and_a_bad_one_never_quoted() {
        let config = |token: &str| Config { token: token.into(), ..Config::default() };
        assert_eq!(config(" Bot a.b.canary\n").token(), Ok("a.b.canary"));
        for bad in ["canary", "a..canary", "a.b.can ary"] {
            assert!(!config(bad).token().unwrap_err().contains("ary"));
        }
    }
}
