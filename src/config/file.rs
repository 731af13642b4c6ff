//! The file as it is written, in any of its formats.

use std::{collections::BTreeMap, fs, path::Path};

use config::FileFormat;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    Binding, ChannelConfig, ConfigError, Environment, LoadContext,
    agents::AgentsConfig,
    decode, duplicate_keys,
    gateway::GatewayConfig,
    models::ModelsConfig,
    people::{CommandsConfig, SessionConfig},
    tools::{McpConfig, ToolsConfig},
};

/// The most bytes that a config file may have.
const MAX_BYTES: u64 = 4 << 20;

/// The config of thinkd. Every key is optional.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ConfigFile {
    /// Where an editor finds this file's JSON Schema.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The agents and their shared defaults.
    pub agents: AgentsConfig,
    /// Which agent answers where. The most specific match wins.
    pub bindings: Vec<Binding>,
    /// The chat platforms.
    #[schemars(with = "BTreeMap<String, ChannelConfig>")]
    pub channels: BTreeMap<String, Map<String, Value>>,
    /// Owners, and who may change a group's settings.
    pub commands: CommandsConfig,
    /// The web page, the WebSocket and webhooks.
    pub gateway: GatewayConfig,
    /// MCP servers.
    pub mcp: McpConfig,
    /// How messages are queued.
    pub messages: super::MessagesConfig,
    /// Providers and their models.
    pub models: ModelsConfig,
    /// Which direct chats share a session.
    pub session: SessionConfig,
    /// Where sessions are kept.
    pub store: StoreConfig,
    /// Who gets which tools.
    pub tools: ToolsConfig,
    /// The `agents` section as it is written, which stored defaults are merged into.
    #[serde(skip)]
    pub(super) agents_tree: Value,
}

/// Where sessions are kept.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StoreConfig {
    /// A `postgres://` URL, for several replicas. Without one, the state folder holds the store.
    #[schemars(with = "Option<String>")]
    pub url: Option<SecretString>,
}

impl ConfigFile {
    /// Reads the file of `load_context`; without one, every key is unset.
    pub fn read(load_context: &LoadContext) -> Result<Self, ConfigError> {
        let tree = match &load_context.file {
            Some(path) => Self::parse(path)?,
            None => Value::Object(Map::new()),
        };
        Self::from_tree(tree, &load_context.environment)
    }

    /// Parses a file in the format that its extension names, without validating its keys.
    pub fn parse(path: &Path) -> Result<Value, ConfigError> {
        let error = |problem: String| ConfigError::new(path.display().to_string(), problem);
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match ending.to_str() {
            Some("toml") => FileFormat::Toml,
            Some("json" | "json5") => FileFormat::Json5,
            Some("yaml" | "yml") => FileFormat::Yaml,
            _ => return Err(error("the name must end in .toml, .json, .json5 or .yaml".into())),
        };
        if fs::metadata(path).is_ok_and(|file| file.len() > MAX_BYTES) {
            return Err(error(format!("the file is larger than {} MiB", MAX_BYTES >> 20)));
        }
        let bytes = fs::read(path).map_err(|cause| error(cause.to_string()))?;
        let text = &crate::encoding::decode(&bytes)
            .ok_or_else(|| error("it is not a text file".into()))?;
        if text.trim().is_empty() {
            return Ok(Value::Object(Map::new()));
        }
        if format == FileFormat::Json5 {
            duplicate_keys::check(text).map_err(|cause| error(cause.to_string()))?;
        }
        config::Config::builder()
            .add_source(config::File::from_str(text, format))
            .build()
            .and_then(config::Config::try_deserialize)
            .map_err(|cause| error(without_source_lines(&cause.to_string())))
    }

    /// Expands `${VAR}` in the values of `tree`, and deserializes it.
    pub fn from_tree(mut tree: Value, environment: &Environment) -> Result<Self, ConfigError> {
        prepare(&mut tree, "", environment)?;
        let agents_tree = tree["agents"].clone();
        Ok(Self { agents_tree, ..decode(tree, "", Vec::new)? })
    }

    /// Lists each model name outside the `models` tables as (key path, name).
    pub fn mentioned_models(&self) -> Vec<(String, String)> {
        self.agents.mentioned_models()
    }
}

/// Removes the source lines that parsers quote in an error, because they may contain a secret.
fn without_source_lines(message: &str) -> String {
    let in_gutter = |line: &&str| {
        line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|')
    };
    let lines = message.lines().filter(|line| !in_gutter(line) && !line.trim().is_empty());
    let message = lines.map(str::trim).collect::<Vec<_>>().join(": ");
    match message.strip_suffix(" at line 1 column 1") {
        Some(located) if located.contains(" line ") => located.into(),
        _ => message,
    }
}

/// Expands variables and handles null values, which YAML gives to keys without a value. A null
/// config key is treated as unset. A null under an id or a model name becomes an empty table.
fn prepare(value: &mut Value, path: &str, environment: &Environment) -> Result<(), ConfigError> {
    match value {
        Value::String(text) if text.contains("${") => {
            *text = expand(text, environment).map_err(|problem| ConfigError::new(path, problem))?;
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                prepare(item, &format!("{path}[{index}]"), environment)?;
            }
        }
        Value::Object(table) => {
            table.retain(|key, value| {
                !value.is_null() || !key.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
            });
            for (key, value) in table {
                if value.is_null() {
                    *value = Value::Object(Map::new());
                }
                prepare(value, format!("{path}.{key}").trim_start_matches('.'), environment)?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Replaces each `${NAME}`; `$${` stands for `${`.
fn expand(mut text: &str, environment: &Environment) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${") {
        expanded.push_str(before);
        if before.ends_with('$') {
            expanded.push('{');
            text = after;
            continue;
        }
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let (name, rest) = after.split_once('}').filter(|(name, _)| is_name(name)).ok_or(
            "`${` must be followed by a variable's name and `}`; write `$${` for the characters themselves",
        )?;
        let value = environment.get(name).filter(|value| !value.is_empty());
        expanded
            .push_str(value.ok_or_else(|| format!("the environment variable {name} is not set"))?);
        text = rest;
    }
    Ok(expanded + text)
}
