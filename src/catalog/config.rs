//! The keys that name providers and models.

use std::{collections::BTreeMap, num::NonZeroU64};

use indexmap::IndexMap;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Map, Value};

pub use super::profile_config::{FastConfig, ProfileConfig, Sampling};
use crate::{
    keyword::keyword_enum,
    level::{Level, Thinking},
    overrides::values::Fast,
};

/// Providers, and profiles of your own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelsConfig {
    /// Providers by name. A built-in one needs no more than its key.
    pub providers: IndexMap<String, ProviderConfig>,
    /// Profiles by name. One with a built-in profile's name changes that profile.
    pub profiles: IndexMap<String, ProfileConfig>,
}

/// A server or a program that runs models.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProviderConfig {
    /// Where its API is.
    pub base_url: Option<String>,
    /// Its wire format; `openai-completions` for a custom provider unless set.
    pub api: Option<Api>,
    /// Its key; a built-in provider's usual variable unless set.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// Whether the key goes in `Authorization: Bearer` where the format has another header.
    pub auth_header: bool,
    /// More headers for each request.
    #[schemars(with = "BTreeMap<String, String>")]
    pub headers: BTreeMap<String, SecretString>,
    /// The AWS region, for Bedrock; `AWS_REGION` unless set.
    pub region: Option<String>,
    /// How long it may send nothing before the call is tried again; 300 unless set.
    #[serde(alias = "timeoutSeconds")]
    pub idle_timeout_seconds: Option<NonZeroU64>,
    /// The program that runs its models, if not thinkd's own loop.
    pub agent_runtime: Option<AgentRuntime>,
    /// That program's path, if it is not on `PATH`.
    pub command: Option<String>,
    /// More arguments for that program.
    pub args: Vec<String>,
    /// More environment variables for that program.
    pub env: BTreeMap<String, String>,
    /// The models that `/model` offers.
    pub models: Vec<ModelEntry>,
}

keyword_enum! {
    /// A wire format.
    pub enum Api {
        /// Chat Completions.
        Completions = "openai-completions",
        /// OpenAI's Responses.
        Responses = "openai-responses",
        /// Anthropic's Messages.
        Messages = "anthropic-messages",
        /// Gemini.
        Gemini = "google-generative-ai",
        /// Ollama's own.
        Ollama = "ollama",
        /// Bedrock's ConverseStream.
        Bedrock = "bedrock-converse-stream",
    }
}

/// Which program runs a model.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentRuntime {
    /// The program.
    pub id: RuntimeId,
}

keyword_enum! {
    /// A program that runs models.
    pub enum RuntimeId {
        /// thinkd's own loop.
        Own = "thinkd" | "openclaw" | "pi" | "auto",
        /// `codex app-server`.
        Codex = "codex",
        /// The `claude` program.
        Claude = "claude-cli" | "claude",
    }
}

/// One model of a provider.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelEntry {
    /// The provider's name for it.
    pub id: String,
    /// A name for your own use.
    pub name: Option<String>,
    /// Whether it reasons. A model that the catalog does not know is taken not to.
    pub reasoning: Option<bool>,
    /// The name of its profile, or the `provider/model` whose levels it shares.
    pub profile: Option<String>,
    /// What it reads.
    pub input: Option<Vec<Input>>,
    /// The most tokens that it reads.
    pub context_window: Option<NonZeroU64>,
    /// The most tokens that it may write in one call.
    pub max_tokens: Option<NonZeroU64>,
    /// The program that runs it, if not thinkd's own loop.
    pub agent_runtime: Option<AgentRuntime>,
    /// How its server differs from others.
    pub compat: Compat,
    /// Whether only its server named it, so that `/model` does not offer it.
    #[serde(skip)]
    pub unlisted: bool,
}

keyword_enum! {
    /// Something that a model reads.
    pub enum Input {
        /// Text.
        Text = "text",
        /// Pictures.
        Image = "image",
    }
}

/// How a model's server differs from others.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Compat {
    /// Whether it takes `reasoning_effort`; true unless set.
    pub supports_reasoning_effort: Option<bool>,
    /// The efforts that it takes. Those above high are offered too.
    pub supported_reasoning_efforts: Vec<Level>,
    /// How it is told to think, if not by `reasoning_effort`.
    pub thinking_format: Option<ThinkingFormat>,
    /// Whether it can call tools; true unless set.
    pub supports_tools: Option<bool>,
    /// What it calls the output limit; `max_tokens` unless set.
    pub max_tokens_field: Option<String>,
}

keyword_enum! {
    /// A dialect of Chat Completions.
    pub enum ThinkingFormat {
        /// `reasoning_effort`.
        Generic = "generic" | "openai",
        /// `chat_template_kwargs.enable_thinking`, for llama.cpp and vLLM.
        QwenChatTemplate = "qwen-chat-template",
        /// DeepSeek's.
        Deepseek = "deepseek",
        /// Z.AI's.
        Zai = "zai",
        /// OpenRouter's.
        Openrouter = "openrouter",
    }
}

/// An alias and parameters for one model.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct NamedModel {
    /// A short name for `/model` and for the config.
    pub alias: Option<String>,
    /// The program that runs it, if not thinkd's own loop.
    pub agent_runtime: Option<AgentRuntime>,
    /// Its defaults, and what each request carries.
    pub params: Params,
}

/// A model's defaults, and what each request to it carries.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Params {
    /// Its thinking level, unless the agent, the chat or the session sets one.
    pub thinking: Option<Thinking>,
    /// Its fast mode, likewise.
    pub fast_mode: Option<Fast>,
    /// How long `/fast auto` stays on in a turn; 60 unless set.
    pub fast_auto_on_seconds: Option<u64>,
    /// A service tier that holds whatever fast mode says.
    #[serde(alias = "service_tier")]
    pub service_tier: Option<String>,
    /// The temperature. It is left out where the model would refuse it.
    pub temperature: Option<f64>,
    /// The most tokens that it may write in one call.
    pub max_tokens: Option<NonZeroU64>,
    /// More fields for each request. The level's own fields win.
    #[serde(alias = "extra_body")]
    pub extra_body: Map<String, Value>,
}
