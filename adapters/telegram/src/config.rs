//! The keys of `channels.telegram` that only Telegram has.

use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use thinkd_channel::net::Proxy;
use url::Url;

/// How to reach one Telegram bot.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "TelegramConfig")]
pub struct Config {
    /// The token that @BotFather gave you.
    #[schemars(with = "String")]
    #[serde(skip_serializing)]
    pub bot_token: SecretString,
    /// The Bot API server, if not `https://api.telegram.org`.
    pub api_root: Option<String>,
    /// The proxy for all of this bot's connections, in place of the proxy variables.
    #[schemars(with = "Option<String>")]
    #[serde(skip_serializing)]
    pub proxy: Option<Proxy>,
    /// Whether answers with tables or formulas are sent as rich messages. Some clients show those
    /// blank.
    pub rich_messages: bool,
    /// How long one poll waits for messages, from 1 to 50; 30 if unset. A poll that takes five
    /// seconds longer counts as dead and is made again.
    pub poll_timeout_seconds: Option<u32>,
    /// A public HTTPS address that leads to the daemon's `/webhooks/telegram/<account id>`. With
    /// it, Telegram delivers messages there and the daemon does not poll.
    pub webhook_url: Option<String>,
    /// Proves that a webhook request is Telegram's: 1 to 256 letters, digits, `_` or `-`. Needed
    /// with `webhookUrl`.
    #[schemars(with = "Option<String>")]
    #[serde(skip_serializing)]
    pub webhook_secret: Option<SecretString>,
}

/// How updates arrive.
pub(crate) enum UpdateMode {
    Poll { seconds: u32 },
    Webhook { url: Url, secret: SecretString },
}

impl Config {
    pub(crate) fn token(&self) -> Result<&str, String> {
        let token = self.bot_token.expose_secret().trim();
        match token.split_once(':') {
            Some((id, secret)) if id.parse::<u64>().is_ok() && is_word(secret) => Ok(token),
            _ => Err("botToken is not a Telegram token, which is digits, a colon and then \
                      letters; copy all of it from @BotFather"
                .to_owned()),
        }
    }

    pub(crate) fn update_mode(&self) -> Result<UpdateMode, String> {
        let Some(url) = &self.webhook_url else {
            return match self.poll_timeout_seconds.unwrap_or(30) {
                seconds @ 1..=50 => Ok(UpdateMode::Poll { seconds }),
                _ => Err("pollTimeoutSeconds must be from 1 to 50".to_owned()),
            };
        };
        let url =
            Url::parse(url).map_err(|error| format!("webhookUrl is not a valid URL: {error}"))?;
        let secret = self.webhook_secret.as_ref().map_or("", |s| s.expose_secret().trim());
        if !is_word(secret) || secret.len() > 256 {
            return Err(
                "webhookUrl needs a webhookSecret of 1 to 256 letters, digits, _ or -".into()
            );
        }
        Ok(UpdateMode::Webhook { url, secret: secret.into() })
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    fn open(config: Value) -> Result<(), String> {
        let account = thinkd_channel::Account::new(crate::PLATFORM.name, "default");
        crate::open(account, serde_json::from_value(config).unwrap()).map(drop)
    }

    #[test]
    fn a_pasted_token_may_carry_white_space() {
        assert_eq!(open(json!({"botToken": " 1:canary\n"})), Ok(()));
    }

    #[test]
    fn a_bad_value_is_named_and_never_quoted() {
        for (key, value) in [
            ("botToken", json!("canary")),
            ("botToken", json!("1:canary/x")),
            ("apiRoot", json!("mailto:canary")),
            ("pollTimeoutSeconds", json!(0)),
            ("webhookUrl", json!("https://bot.example/canary")),
        ] {
            let mut config = json!({"botToken": "1:canary"});
            config[key] = value;
            let error = open(config).unwrap_err();
            assert!(error.contains(key) && !error.contains("canary"), "{error}");
        }
    }
}
