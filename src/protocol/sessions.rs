//! Sessions and their settings.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use crate::overrides::{Setting, setting_fields};

/// Asks for a page of sessions, the latest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListSessions {
    /// The most to give.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// Text that the key or a name must hold, in any letter case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<String>,
    /// Where the page before ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
}

/// A page of sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SessionList {
    /// How many this page has.
    pub count: usize,
    /// How many there are in all, whatever the search.
    pub total: u64,
    /// Where the next page starts, if there may be one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// What a new session of the default agent has.
    pub defaults: ModelOptions,
    /// The sessions.
    pub sessions: Vec<SessionInfo>,
}

/// One session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    /// Its full key.
    pub key: String,
    /// The name that it was given, or else its person's, its group's, or the start of its first
    /// question. It is one line of other people's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// `direct` or `group` for a platform's chat, and otherwise `web`.
    pub kind: String,
    /// Whether the config no longer has its agent. It can then only be deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub agent_removed: bool,
    /// When it was last used; 0 if never.
    pub updated_at: u64,
    /// Whether a message is being answered.
    pub running: bool,
    /// Its model, and what that offers.
    #[serde(flatten)]
    pub offering: ModelOptions,
    #[serde(flatten)]
    pub overrides: StoredOverrides,
    /// Each setting, by the name of its directive, as it holds for the session's own person.
    pub settings: IndexMap<String, SettingInfo>,
}

/// The model in force, and what it offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ModelOptions {
    /// Its provider, unless no model is set up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_provider: Option<String>,
    /// Its name there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The levels that the client may choose.
    pub thinking_levels: Vec<ChoiceInfo>,
    /// Their labels.
    pub thinking_options: Vec<String>,
    /// The level that holds without an override.
    pub thinking_default: String,
    /// Whether `auto` may be chosen too.
    pub thinking_auto: bool,
    /// Whether fast mode has an effect.
    pub fast_tier: bool,
}

/// One setting of a session. The values are ids; a model that is not set up is empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SettingInfo {
    /// What is in force.
    pub value: String,
    /// Where that comes from.
    pub source: String,
    /// Whether the person's cap has lowered it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub capped: bool,
    /// The override.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<String>,
    /// What holds without the override.
    pub inherited: String,
}

/// A value that may be chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChoiceInfo {
    /// What a patch names.
    pub id: String,
    /// What a person reads.
    pub label: String,
}

/// A setting's value. A switch may be a boolean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string, a boolean or null")]
pub enum OverrideValue {
    /// On or off.
    Switch(bool),
    /// As it would be typed.
    Text(String),
}

/// Asks for one session, which need not be in use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DescribeSession {
    /// Its key.
    pub key: String,
}

/// Stops a session's work, and removes it with its history, files and settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DeleteSession {
    pub key: String,
}

/// One session, and what may be chosen there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SessionDetails {
    /// The session.
    pub session: SessionInfo,
    /// The values of each setting.
    pub choices: IndexMap<String, Vec<ChoiceInfo>>,
}

macro_rules! declare_setting_fields {
    ($($variant:ident $patch:ident $row:ident;)+) => {
        /// The overrides that a session has stored.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        pub struct StoredOverrides {
            $(
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $row: Option<OverrideValue>,
            )+
        }

        impl StoredOverrides {
            pub fn from_fn(value: impl Fn(Setting) -> Option<OverrideValue>) -> Self {
                Self { $($row: value(Setting::$variant),)+ }
            }
        }

        /// Stores all of these overrides, or none. A null (`Some(None)`) clears an override.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        pub struct PatchSession {
            /// The session's key.
            pub key: String,
            /// Renames the session. A null brings its own name back.
            #[serde(default, deserialize_with = "present")]
            #[serde(skip_serializing_if = "Option::is_none")]
            pub display_name: Option<Option<String>>,
            $(
                #[serde(default, deserialize_with = "present")]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $patch: Option<Option<OverrideValue>>,
            )+
        }

        impl PatchSession {
            pub fn field_mut(&mut self, setting: Setting) -> &mut Option<Option<OverrideValue>> {
                match setting {
                    $(Setting::$variant => &mut self.$patch,)+
                }
            }
        }
    };
}
setting_fields!(protocol => declare_setting_fields);

impl PatchSession {
    /// Builds a patch that sets each setting to a value as a person would type it.
    pub fn new(key: String, values: impl IntoIterator<Item = (Setting, String)>) -> Self {
        let mut patch = Self { key, ..Self::default() };
        for (setting, text) in values {
            *patch.field_mut(setting) = Some(Some(OverrideValue::Text(text)));
        }
        patch
    }
}

/// Tells a null from an absent field.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(from).map(Some)
}

/// A session after a patch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PatchResult {
    /// Always true.
    pub ok: bool,
    /// Its full key.
    pub key: String,
    /// The confirmation that the same directives would get in a chat.
    pub text: String,
    /// The session.
    pub entry: SessionInfo,
    /// What is now in force.
    pub resolved: ResolvedModel,
}

/// The model and level in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResolvedModel {
    /// The provider, unless no model is set up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_provider: Option<String>,
    /// The model's name there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The level.
    pub thinking_level: String,
    /// The levels that the client may choose.
    pub thinking_levels: Vec<ChoiceInfo>,
}
