//! The config keys whose values may be stored.

use serde_json::{Map, Value};

use crate::{
    config::ConfigError,
    keyword::unknown,
    overrides::{Setting, camel_case, setting_fields},
};

const MODEL: &str = "model";
/// The long form of [`MODEL`], which leaves room for the fallbacks.
const PRIMARY_MODEL: &str = "model.primary";
const FALLBACKS: &str = "model.fallbacks";
const HEARTBEAT_MODEL: &str = "heartbeat.model";
pub(super) const CAP: &str = "thinkingMax";
pub const HEARTBEAT_EVERY: &str = "heartbeat.every";

/// A key that needs another comes after it.
const ONLY_FOR_AGENTS: [&str; 18] = [
    FALLBACKS,
    "budget.dailyUsd.perSender",
    "budget.dailyUsd.total",
    "budget.monthlyUsd.perSender",
    "budget.monthlyUsd.total",
    "budget.dailyTokens.perSender",
    "budget.dailyTokens.total",
    HEARTBEAT_EVERY,
    "heartbeat.target",
    "heartbeat.accountId",
    "heartbeat.to",
    HEARTBEAT_MODEL,
    "heartbeat.activeHours",
    "heartbeat.pauseAfterIdle",
    "heartbeat.prompt",
    "heartbeat.includeReasoning",
    "heartbeat.isolatedSession",
    "heartbeat.ackMaxChars",
];

/// Declares the constant `$name`, with each default's config key and its field in `Overrides`.
macro_rules! keys_and_fields {
    ([$($doc:literal $key:ident $field:ident $type:ident;)+] $name:ident) => {
        const $name: &[(&str, &str)] = &[$((stringify!($key), stringify!($field))),+];
    };
}
setting_fields!(agent_keys => keys_and_fields, AGENT_DEFAULTS);
setting_fields!(chat_keys => keys_and_fields, CHAT_DEFAULTS);

/// A key in the table of an agent or a group.
#[derive(Clone, Debug)]
pub struct DefaultKey {
    /// Its path in that table, such as `budget.dailyUsd.total`.
    pub name: String,
    /// The setting whose default it is.
    pub setting: Option<Setting>,
}

impl DefaultKey {
    pub(super) fn of_agents() -> Vec<Self> {
        let mut keys = Self::with_defaults(AGENT_DEFAULTS);
        keys.extend(ONLY_FOR_AGENTS.map(|name| Self { name: name.into(), setting: None }));
        keys
    }

    pub(super) fn of_groups() -> Vec<Self> {
        Self::with_defaults(CHAT_DEFAULTS)
    }

    fn with_defaults(defaults: &[(&str, &str)]) -> Vec<Self> {
        let default = |(key, field): &(&str, &str)| Self {
            name: camel_case(key),
            setting: Setting::ALL.iter().copied().find(|setting| setting.field() == *field),
        };
        let model = Self { name: MODEL.into(), setting: Some(Setting::Model) };
        let cap = Self { name: CAP.into(), setting: None };
        [model].into_iter().chain(defaults.iter().map(default)).chain([cap]).collect()
    }

    pub fn is_cap(&self) -> bool {
        self.name == CAP
    }

    /// Whether its value is a model's name, or a list of them.
    pub(super) fn names_models(&self) -> bool {
        [MODEL, FALLBACKS, HEARTBEAT_MODEL].contains(&self.name.as_str())
    }

    /// Its path in a table that has been through [`with_long_model`].
    pub(super) fn agent_path(&self) -> impl Iterator<Item = &str> {
        (if self.name == MODEL { PRIMARY_MODEL } else { &self.name }).split('.')
    }
}

/// An agent's `table`, with `model: "a/b"` written as `model: {primary: "a/b"}`.
pub(super) fn with_long_model(table: Option<&Value>) -> Value {
    let mut table = table.and_then(Value::as_object).cloned().unwrap_or_default();
    if let Some(model) = table.get_mut(MODEL).filter(|model| model.is_string()) {
        *model = serde_json::json!({ "primary": model.take() });
    }
    table.into()
}

/// Finds each of `values` among `keys`. `None` clears the key.
pub(super) fn flatten(
    values: &Map<String, Value>,
    keys: &[DefaultKey],
) -> Result<Vec<(DefaultKey, Option<Value>)>, ConfigError> {
    let mut pending: Vec<_> = values.iter().map(|(name, value)| (name.clone(), value)).collect();
    let mut changes = Vec::new();
    while let Some((path, value)) = pending.pop() {
        let (name, prefix) =
            (if path == PRIMARY_MODEL { MODEL } else { &path }, format!("{path}."));
        let inside: Vec<_> = keys.iter().filter(|key| key.name.starts_with(&prefix)).collect();
        match (keys.iter().find(|key| key.name == name), value) {
            (_, Value::Object(table)) if !inside.is_empty() => {
                pending
                    .extend(table.iter().map(|(name, value)| (format!("{prefix}{name}"), value)));
            }
            (Some(key), _) => {
                changes.push((key.clone(), (!value.is_null()).then(|| value.clone())))
            }
            (None, _) if inside.is_empty() => {
                let valid: Vec<_> = keys.iter().map(|key| key.name.as_str()).collect();
                return Err(ConfigError::new(format!("{path:.64}"), unknown("key", name, &valid)));
            }
            (None, Value::Null) => {
                changes.extend(inside.into_iter().map(|key| (key.clone(), None)))
            }
            (None, _) => return Err(ConfigError::new(&path, "must be a table of keys")),
        }
    }
    match changes.is_empty() {
        true => Err(ConfigError::new("the patch", "it needs a key, such as thinkingDefault")),
        false => Ok(changes),
    }
}
