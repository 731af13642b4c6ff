//! The config keys for providers and models. Plugins import them as `config::models`.

use std::{collections::BTreeMap, num::NonZeroU64};

use indexmap::IndexMap;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Map, Value};
use thinkd_channel::net::Proxy;

pub use super::profile_config::{FastConfig, ProfileConfig, Sampling};
use crate::{
    keyword::keyword_enum,
    level::{Level, Thinking},
    money::Dollars,
    overrides::values::Fast,
};

/// Model providers and custom profiles.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelsConfig {
    /// Providers by name. A built-in provider needs only its API key.
    pub providers: IndexMap<String, ProviderConfig>,
    /// Profiles by name. A profile that has a built-in profile's name modifies that profile.
    pub profiles: IndexMap<String, ProfileConfig>,
}

/// A server or a program that runs models.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProviderConfig {
    /// The base URL of the provider's API.
    pub base_url: Option<String>,
    /// The wire format. The default for a custom provider is `openai-completions`.
    pub api: Option<Api>,
    /// The API key. A built-in provider reads its usual environment variable by default.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// Whether to send the key as `Authorization: Bearer` instead of in the format's usual header.
    pub auth_header: bool,
    /// More headers for each request.
    #[schemars(with = "BTreeMap<String, String>")]
    pub headers: BTreeMap<String, SecretString>,
    /// The proxy for this provider's connections, in place of the proxy variables.
    #[schemars(with = "Option<String>")]
    pub proxy: Option<Proxy>,
    /// The AWS region for Bedrock. The default is `AWS_REGION`.
    pub region: Option<String>,
    /// How many seconds the provider may stay silent before the request is retried. The default is
    /// 300.
    #[serde(alias = "timeoutSeconds")]
    pub idle_timeout_seconds: Option<NonZeroU64>,
    /// An external program that runs the provider's models instead of thinkd's agent loop.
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
    /// The provider's id for the model.
    pub id: String,
    /// A name for your own use.
    pub name: Option<String>,
    /// Whether the model reasons. The default is false for a model that nothing describes.
    pub reasoning: Option<bool>,
    /// The name of the model's profile, or a `provider/model` that has the same levels.
    pub profile: Option<String>,
    /// The kinds of input that the model accepts.
    pub input: Option<Vec<Input>>,
    /// The context window in tokens.
    pub context_window: Option<NonZeroU64>,
    /// The maximum number of output tokens per request.
    pub max_tokens: Option<NonZeroU64>,
    /// The model's price, in place of the provider's or the built-in one.
    pub cost: Option<CostConfig>,
    /// An external program that runs the model instead of thinkd's agent loop.
    pub agent_runtime: Option<AgentRuntime>,
    /// Compatibility options for the model's server.
    pub compat: Compat,
}

/// US dollars per million tokens.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CostConfig {
    /// Dollars per million tokens of the prompt.
    pub input: Dollars,
    /// Dollars per million tokens of thinking and answer.
    pub output: Dollars,
    /// Dollars per million tokens that are read from the prompt cache. The default is `input`.
    pub cache_read: Option<Dollars>,
    /// Dollars per million tokens that are written to the prompt cache. The default is `input`.
    pub cache_write: Option<Dollars>,
}

keyword_enum! {
    /// A kind of input.
    pub enum Input {
        /// Text.
        Text = "text",
        /// Pictures.
        Image = "image",
        /// PDF files. Without it, the model gets their text.
        Pdf = "pdf",
    }
}

/// Compatibility options for a model's server.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Compat {
    /// Whether the server accepts `reasoning_effort`. The default is true.
    pub supports_reasoning_effort: Option<bool>,
    /// The efforts that the server accepts. Any above high are added to the menu.
    pub supported_reasoning_efforts: Vec<Level>,
    /// How requests set the thinking level, if not with `reasoning_effort`.
    pub thinking_format: Option<ThinkingFormat>,
    /// Whether the model can call tools. The default is true.
    pub supports_tools: Option<bool>,
    /// The request field for the output limit. The default is `max_tokens`.
    pub max_tokens_field: Option<String>,
    /// Whether the model writes its reasoning into its text, between tags such as `<think>`.
    pub reasoning_tags: Option<ReasoningTags>,
}

keyword_enum! {
    /// Whether a model writes its reasoning into its text.
    pub enum ReasoningTags {
        /// It never does, so a tag in its text is part of the answer.
        Never = "never",
        /// It may.
        Maybe = "maybe",
        /// Its text starts inside an open tag, unless the server has taken the reasoning out.
        Always = "always",
    }
}

keyword_enum! {
    /// A dialect of Chat Completions.
    pub enum ThinkingFormat {
        /// `reasoning_effort`.
        Generic = "generic" | "openai",
        /// `enable_thinking`, for Alibaba's Qwen API.
        Qwen = "qwen",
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
    /// An external program that runs the model instead of thinkd's agent loop.
    pub agent_runtime: Option<AgentRuntime>,
    /// The model's default settings and request parameters.
    pub params: Params,
}

/// A model's default settings and request parameters.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Params {
    /// The thinking level, unless the agent, the chat or the session sets one.
    pub thinking: Option<Thinking>,
    /// Fast mode, unless the agent, the chat or the session sets it.
    pub fast_mode: Option<Fast>,
    /// How many seconds `/fast auto` stays on in a turn. The default is 60.
    pub fast_auto_on_seconds: Option<u64>,
    /// A service tier that is always sent, regardless of fast mode.
    #[serde(alias = "service_tier")]
    pub service_tier: Option<String>,
    /// The temperature. It is left out where the model would refuse it.
    pub temperature: Option<f64>,
    /// The maximum number of output tokens per request.
    pub max_tokens: Option<NonZeroU64>,
    /// Extra fields for each request. The thinking level's fields take precedence.
    #[serde(alias = "extra_body")]
    pub extra_body: Map<String, Value>,
}
