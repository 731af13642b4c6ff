//! Configs for unit tests.

use serde_json::{Value, json};

use super::{Config, ConfigError, ConfigFile, Platform, Surroundings};

pub(crate) fn surroundings() -> Surroundings {
    let platforms = vec![
        Platform { name: "telegram", token_key: "botToken", token_variable: "TELEGRAM_BOT_TOKEN" },
        Platform { name: "discord", token_key: "token", token_variable: "DISCORD_BOT_TOKEN" },
    ];
    let file = Some("/etc/thinkd/thinkd.toml".into());
    Surroundings { file, state: "/var/thinkd".into(), platforms, ..Surroundings::default() }
}

pub(crate) fn check(tree: Value, surroundings: &Surroundings) -> Result<Config, ConfigError> {
    Config::new(ConfigFile::from_tree(tree, &surroundings.environment)?, surroundings)
}

/// `tree`, with the provider `test`: `base` (the default), `wide` (also xhigh) and `plain` (off).
pub(crate) fn config(mut tree: Value) -> Config {
    tree["models"] = json!({ "providers": { "test": {
        "baseUrl": "http://127.0.0.1:1/v1",
        "api": "openai-completions",
        "models": [
            { "id": "base", "reasoning": true },
            { "id": "wide", "reasoning": true, "compat": { "supportedReasoningEfforts": ["xhigh"] } },
            { "id": "plain", "reasoning": false },
        ],
    } } });
    tree["agents"]["defaults"]["model"] = json!("test/base");
    check(tree, &surroundings()).unwrap()
}
