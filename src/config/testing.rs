//! Configs for unit tests.

use serde_json::{Value, json};

use super::{Config, ConfigError, ConfigFile, LoadContext};

pub(crate) fn load_context() -> LoadContext {
    let platforms = vec![thinkd_telegram::PLATFORM, thinkd_discord::PLATFORM];
    let file = Some("/etc/thinkd/thinkd.toml".into());
    LoadContext { file, state: "/var/thinkd".into(), platforms, ..LoadContext::default() }
}

pub(crate) fn check(tree: Value, load_context: &LoadContext) -> Result<Config, ConfigError> {
    Config::new(ConfigFile::from_tree(tree, &load_context.environment)?, load_context)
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
    check(tree, &load_context()).unwrap()
}
