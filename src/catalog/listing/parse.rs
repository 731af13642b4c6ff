//! Reads each provider's description of a model. A field that is missing or odd is left unknown.

use serde_json::Value;

use super::{Price, PublishedModel, Rates};
use crate::{catalog::config::Api, level::Level};

/// The largest context that Ollama is asked for by default, since each token takes memory.
const OLLAMA_MAX_CONTEXT: u64 = 16_384;
/// The levels that providers name as efforts.
const EFFORTS: [Level; 6] =
    [Level::Minimal, Level::Low, Level::Medium, Level::High, Level::Xhigh, Level::Max];

/// An item of OpenRouter's `GET /models`.
pub fn openrouter(model: &Value, api: Api) -> PublishedModel {
    let (reasoning, parameters) = (&model["reasoning"], &model["supported_parameters"]);
    let mut levels = efforts_in(&reasoning["supported_efforts"]);
    if levels.is_empty() {
        levels = Level::BASE[1..].into();
    }
    levels.extend((reasoning["mandatory"] != true).then_some(Level::Off));
    // A router takes the parameter, but has no levels of its own.
    let is_router = !reasoning.is_object() && has(parameters, "reasoning") == Some(true);
    PublishedModel {
        reasoning: (!is_router).then_some(reasoning.is_object()),
        profile: (api == Api::Completions).then(|| "openrouter".into()),
        levels,
        default: reasoning["default_effort"].as_str().and_then(Level::parse),
        context: tokens(&model["context_length"]),
        images: has(&model["architecture"]["input_modalities"], "image"),
        tools: has(parameters, "tools"),
        price: price(&model["pricing"]),
        ..PublishedModel::default()
    }
}

fn price(pricing: &Value) -> Option<Price> {
    let rates = |own: &Value| {
        let rate = |key: &str| {
            let per_token: f64 = own.get(key).or(pricing.get(key))?.as_str()?.parse().ok()?;
            // Rounding removes the binary fraction's error. A router's price is given as -1.
            Some((per_token * 1e12).round() / 1e6).filter(|rate| rate.is_finite() && *rate >= 0.0)
        };
        Some(Rates {
            input: rate("prompt")?,
            output: rate("completion")?,
            cache_read: rate("input_cache_read"),
            cache_write: rate("input_cache_write"),
        })
    };
    let at_any_time = |step: &&Value| step["utc_start"].is_null() && step["utc_days"].is_null();
    let steps = pricing["overrides"].as_array().into_iter().flatten().filter(at_any_time);
    let step = |step: &Value| Some((step["min_prompt_tokens"].as_f64()? as u64, rates(step)?));
    Some(Price { rates: rates(pricing)?, long_prompts: steps.filter_map(step).collect() })
}

/// An item of Anthropic's `GET /v1/models`.
pub fn anthropic(model: &Value) -> PublishedModel {
    let capabilities = &model["capabilities"];
    let types = &capabilities["thinking"]["types"];
    let thinks = |kind: &str| types[kind]["supported"] == true;
    let profile = match (thinks("adaptive"), thinks("disabled"), thinks("between_tools")) {
        (true, true, _) => Some("claude-5"),
        (true, false, true) => Some("claude-sonnet-5.5"),
        (true, false, false) => Some("claude-always"),
        (false, ..) => thinks("enabled").then_some("claude-budget"),
    };
    let has_level = |level: &Level| match level {
        Level::Off => thinks("disabled") || thinks("between_tools"),
        Level::Adaptive => true,
        Level::Minimal => capabilities["effort"]["low"]["supported"] == true,
        _ => capabilities["effort"][level.word()]["supported"] == true,
    };
    let levels = Level::ALL.iter().copied().filter(|level| thinks("adaptive") && has_level(level));
    let described = types.is_object() || capabilities["thinking"]["supported"] == false;
    PublishedModel {
        reasoning: described.then_some(profile.is_some()),
        profile: profile.map(Into::into),
        levels: levels.collect(),
        context: tokens(&model["max_input_tokens"]),
        output: tokens(&model["max_tokens"]),
        images: capabilities["image_input"]["supported"].as_bool(),
        ..PublishedModel::default()
    }
}

/// Ollama's `POST /api/show`. Returns `None` for a model that cannot chat.
pub fn ollama(model: &Value) -> Option<PublishedModel> {
    let can = |ability| has(&model["capabilities"], ability) == Some(true);
    let info = model["model_info"].as_object().into_iter().flatten();
    let trained = info
        .filter(|(key, _)| key.ends_with(".context_length"))
        .find_map(|(_, length)| tokens(length));
    (!can("embedding")).then(|| PublishedModel {
        reasoning: Some(can("thinking")),
        context: trained.map(|trained| trained.min(OLLAMA_MAX_CONTEXT)),
        images: Some(can("vision")),
        tools: Some(can("tools")),
        ..PublishedModel::default()
    })
}

/// An item of LM Studio's `GET /api/v1/models`. Returns `None` for a model that cannot chat.
pub fn lm_studio(model: &Value) -> Option<PublishedModel> {
    let capabilities = &model["capabilities"];
    let options = &capabilities["reasoning"]["allowed_options"];
    let mut levels = efforts_in(options);
    let on_only = levels.is_empty() && has(options, "on") == Some(true);
    levels.extend(on_only.then_some(Level::Low));
    let reasoning = Some(!levels.is_empty());
    levels.extend((has(options, "off") == Some(true)).then_some(Level::Off));
    let loaded = tokens(&model["loaded_instances"][0]["config"]["context_length"]);
    (model["type"] != "embedding").then(|| PublishedModel {
        reasoning,
        levels,
        on_only,
        default: capabilities["reasoning"]["default"].as_str().and_then(Level::parse),
        context: loaded.or(tokens(&model["max_context_length"])),
        images: capabilities["vision"].as_bool(),
        ..PublishedModel::default()
    })
}

/// llama.cpp's `GET /props`. Returns `None` unless it describes a loaded model.
pub fn llama_cpp(props: &Value, api: Api) -> Option<PublishedModel> {
    let context = tokens(&props["default_generation_settings"]["n_ctx"])?;
    // The server passes a level on to the chat template, so the template decides which work.
    let template = props["chat_template"].as_str().filter(|_| api == Api::Completions);
    let variables =
        [("enable_thinking", "qwen-chat-template"), ("reasoning_effort", "effort-chat-template")];
    let read = variables.iter().find(|(name, _)| template.is_some_and(|text| text.contains(name)));
    Some(PublishedModel {
        reasoning: read.map(|_| true),
        profile: read.map(|(_, profile)| (*profile).into()),
        context: Some(context),
        images: props["modalities"]["vision"].as_bool(),
        ..PublishedModel::default()
    })
}

/// An item of llama.cpp's or vLLM's `GET /v1/models`. Returns `None` if it gives no context.
pub fn self_hosted(model: &Value) -> Option<PublishedModel> {
    let context = tokens(&model["meta"]["n_ctx"]).or(tokens(&model["max_model_len"]))?;
    Some(PublishedModel { context: Some(context), ..PublishedModel::default() })
}

/// Whether `list` holds `word`, or `None` if it is not a list.
fn has(list: &Value, word: &str) -> Option<bool> {
    Some(list.as_array()?.iter().any(|item| item == word))
}

fn efforts_in(list: &Value) -> Vec<Level> {
    EFFORTS.into_iter().filter(|effort| has(list, effort.word()) == Some(true)).collect()
}

fn tokens(count: &Value) -> Option<u64> {
    count.as_u64().filter(|count| *count > 0)
}
