mod learned;
mod manual;
mod providers;

use serde_json::{Value, json};

use super::*;
use crate::{
    config::{ConfigError, LoadContext, testing},
    level::Level,
};

fn models_in(config: Value, env: &[(&str, &str)]) -> Result<Arc<Models>, ConfigError> {
    let environment = env.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Ok(testing::check(config, &LoadContext { environment, ..testing::load_context() })?.models)
}

/// The model `name` under `config`.
pub(crate) fn model_in(config: Value, name: &str) -> Arc<Model> {
    models_in(config, &[]).unwrap().find(name, Reach::Any).unwrap()
}

fn providers(providers: Value) -> Value {
    json!({ "models": { "providers": providers } })
}

fn labels(model: &Model) -> String {
    model.profile.offers().iter().map(Offer::label).collect::<Vec<_>>().join(" ")
}

/// The snapshots and the manual list these models, so this makes them cover the catalog.
#[test]
fn every_row_has_a_model_to_show() {
    for (name, vendor) in Vendor::all() {
        for row in 0..vendor.rows.len() {
            assert!(
                vendor.models.iter().chain(&vendor.closed).any(|id| vendor.row_of(id) == Some(row)),
                "{name} {row}"
            );
        }
    }
}

#[test]
fn a_model_gets_its_familys_row_however_it_is_spelled() {
    for (profile, names) in [
        (
            "claude-budget",
            "anthropic/claude-sonnet-4-5-20250929 anthropic/claude-sonnet-4-20250514",
        ),
        ("claude-budget", "anthropic/claude-3-7-sonnet-latest anthropic/claude-4.5-sonnet"),
        ("claude-budget", "amazon-bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("claude-4.6", "amazon-bedrock/us.anthropic.claude-opus-4-6-v1 anthropic/Claude-4.6-Opus"),
        ("claude-4.7", "anthropic/claude-opus-4-8 openrouter/anthropic/claude-opus-4.8"),
        ("claude-5", "anthropic/claude-haiku-5-5 anthropic/claude-sonnet-5-20260601"),
        ("claude-always", "anthropic/claude-fable-5-1 anthropic/claude-sonnet-5-6"),
        (
            "claude-always",
            "anthropic/claude-mythos-5 anthropic/claude-opus-7 anthropic/claude-haiku-6",
        ),
        ("openai-o", "openai/o4-mini openai/o3-pro"),
        ("gpt-5", "openai/gpt-5-mini openai/gpt-5-2025-08-07"),
        ("gpt-5.2", "openai/gpt-5.3-codex openai/gpt-5.4-nano openai/gpt-5.4"),
        ("gpt-5.6", "openai/gpt-6-sol openai/gpt-6-luna openai/gpt-6.1-terra"),
        ("gpt-always", "openai/gpt-6-astra openai/gpt-6.2-sol openai/gpt-7"),
        ("gpt-always", "openai/gpt-5.6-cyber openai/gpt-7-luna openai/gpt-6.2-terra openai/o5"),
        ("gpt-always", "openai/chat-latest openai/gpt-10 azure/gpt-7 openrouter/openai/gpt-7"),
        ("gemini-3", "google/gemini-3.1-flash-lite google/gemini-3.6-flash"),
        ("gemini-from-low", "google/gemini-3.1-pro-preview google/gemini-4-carbon"),
        ("gemini-to-xhigh", "google/gemini-4-neon google/gemini-5 google/gemini-10-flash"),
        ("gemma-4", "google/gemma-4-26b-a4b-it google/gemma-5"),
        ("deepseek-with-low", "deepseek/deepseek-flash deepseek/deepseek-v5"),
        ("zai", "zai/glm-4.7 zai/GLM-5"),
        ("kimi-for-coding", "kimi/kimi-for-coding-highspeed"),
        ("glm-5.3", "zai/glm-5.3-flash zai/glm-6"),
        ("kimi-k2-code", "moonshot/kimi-k2.7-code-highspeed"),
        ("kimi-k3.1", "moonshot/kimi-k3.1-highspeed moonshot/kimi-k5"),
        ("kimi-code-k3.1", "kimi/k3.2-flash kimi/k5"),
        ("grok", "xai/grok-4.5 xai/grok-5"),
        ("qwen-4", "qwen/qwen4-35b-a3b qwen/qwen5-max"),
        ("codex-to-max", "openai-codex/gpt-6-luna openai-codex/gpt-7"),
        ("minimax-m2", "minimax/MiniMax-M2.7-highspeed"),
        ("minimax-m4", "minimax/MiniMax-M4-Highspeed minimax/MiniMax-M5"),
    ] {
        for name in names.split(' ') {
            let (vendor, id) = name.split_once('/').unwrap();
            assert_eq!(Vendor::named(vendor).unwrap().profile_of(id), Some(profile), "{name}");
        }
    }
}

#[test]
fn on_a_binary_profile_every_base_level_but_off_means_on() {
    let profile = Models::built_in().find("zai/glm-5.1", Reach::Any).unwrap().profile.clone();
    let accepted = Level::ALL.iter().map(|level| profile.accept(*level).map_or("-", Offer::label));
    assert_eq!(accepted.collect::<Vec<_>>().join(" "), "off on on on on - - - -");
}

#[test]
fn a_model_is_found_by_its_name_its_alias_or_an_id_that_only_it_has() {
    let listing = |ids: Value| json!({ "baseUrl": "http://127.0.0.1:1", "models": ids });
    let (one, two) = (json!([{ "id": "m" }, { "id": "org/Big" }]), json!([{ "id": "m" }]));
    let mut config = providers(json!({ "one": listing(one), "two": listing(two) }));
    config["agents"] = json!({ "defaults": { "models": { "two/m": { "alias": "Small" } } } });
    let models = models_in(config, &[]).unwrap();
    let find = |name, reach| models.find(name, reach).map(|model| model.id.to_string());
    for (name, id) in [(" ONE/m ", "one/m"), ("small", "two/m"), ("org/big", "one/org/Big")] {
        assert_eq!(find(name, Reach::Offered).as_deref(), Ok(id));
    }
    assert!(matches!(find("m", Reach::Any), Err(NoSuchModel::Ambiguous(ids)) if ids.len() == 2));
    assert_eq!(find("one/other", Reach::Offered), Err(NoSuchModel::Unknown));
    assert_eq!(find("one/other", Reach::Any).as_deref(), Ok("one/other"));
    assert_eq!(find("openai/gpt-5", Reach::Any), Err(NoSuchModel::Unknown));
}

#[test]
fn a_proxy_of_claude_has_claudes_levels_but_no_fast_tier() {
    let proxy = json!({ "baseUrl": "http://127.0.0.1:1", "api": "anthropic-messages" });
    let config = providers(json!({ "proxy": proxy, "anthropic": proxy }));
    let own = Models::built_in().find("anthropic/claude-opus-5", Reach::Any).unwrap();
    for name in ["proxy/claude-opus-5", "anthropic/claude-opus-5"] {
        let model = model_in(config.clone(), name);
        for level in Level::ALL {
            assert_eq!(model.patch(*level, Some(true)), own.patch(*level, None), "{name}");
        }
    }
}

#[test]
fn a_config_changes_a_built_in_profile_and_those_that_extend_it() {
    let mut config = providers(json!({ "openai": {} }));
    config["models"]["profiles"] = json!({ "gpt-5.1": { "levels": { "minimal": "minimal" } } });
    for name in ["openai/gpt-5.1", "openai/gpt-5.6-sol"] {
        let patch = model_in(config.clone(), name).patch(Level::Minimal, None);
        assert_eq!(patch["reasoning"], json!({ "summary": "auto", "effort": "minimal" }));
    }
}

#[test]
fn a_profile_that_cannot_work_is_refused_with_the_reason() {
    for (profile, expected) in [
        (json!({}), "at least one level"),
        (json!({ "levels": { "low": 1 } }), "needs a `field`"),
        (json!({ "extends": "zai", "offers": ["max"] }), "max is on offer"),
        (json!({ "extends": "generik" }), "generic"),
        (json!({ "extends": "mine" }), "in a circle"),
    ] {
        let config = json!({ "models": { "profiles": { "mine": profile } } });
        let error = models_in(config, &[]).unwrap_err();
        assert_eq!(error.path, "models.profiles.mine");
        assert!(error.problem.contains(expected), "{error}");
    }
}

#[test]
fn a_conversation_stays_below_the_price_step_unless_a_context_is_configured() {
    let models = json!([{ "id": "gpt-6-sol", "contextWindow": 900_000 }]);
    let config = providers(json!({ "openai": { "models": models }, "anthropic": {} }));
    let names =
        ["openai/gpt-6.1-terra", "openai/gpt-4o", "openai/gpt-6-sol", "anthropic/claude-opus-5"];
    let contexts = names.map(|name| model_in(config.clone(), name).working_context());
    assert_eq!(contexts, [272_000, 128_000, 900_000, 1_000_000]);
}
