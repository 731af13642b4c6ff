//! What providers' listings and rejections change.

use super::*;
use crate::catalog::{config::Api, listing::parse};

/// The models of `config` when the provider of `name` lists that model as `published`.
fn listed(config: Value, name: &str, published: PublishedModel) -> Arc<Model> {
    let config = testing::check(config, &testing::load_context()).unwrap();
    let (provider, id) = name.split_once('/').unwrap();
    let mut sources = config.models.listing_sources().iter();
    let key = sources.find(|source| source.provider == provider).unwrap().key();
    let listing = Listing { fetched_at: 0, models: [(id.to_owned(), published)].into() };
    let learned = Learned { listings: [(key, Arc::new(listing))].into(), ..Learned::default() };
    config.with_learned(&Arc::new(learned)).unwrap().models.find(name, Reach::Any).unwrap()
}

fn routed(id: &str, entry: Value, item: &Value) -> Arc<Model> {
    let mut entries = json!([entry]);
    entries[0]["id"] = id.into();
    let config = providers(json!({ "openrouter": { "apiKey": "key", "models": entries } }));
    listed(config, &format!("openrouter/{id}"), parse::openrouter(item, Api::Completions))
}

#[test]
fn the_config_wins_then_a_pinned_row_then_the_provider() {
    let item = json!({ "reasoning": { "supported_efforts": ["max", "low"], "mandatory": true } });
    for (id, entry, levels, origin) in [
        ("acme/new", json!({}), "low max", Origin::Provider),
        ("acme/new", json!({ "reasoning": true }), "low max", Origin::Provider),
        ("acme/new", json!({ "reasoning": false }), "off", Origin::Config),
        ("acme/new", json!({ "profile": "zai" }), "off on", Origin::Config),
        ("anthropic/claude-opus-9", json!({}), "low adaptive max", Origin::Provider),
        ("openai/gpt-9", json!({}), "low max ultra", Origin::Provider),
        ("openrouter/hunter-alpha", json!({}), "off", Origin::Catalog),
        (
            "deepseek/deepseek-v4-pro",
            json!({}),
            "off minimal low medium high xhigh",
            Origin::Catalog,
        ),
    ] {
        let model = routed(id, entry, &item);
        assert_eq!((labels(&model).as_str(), model.origin), (levels, origin), "{id}");
    }
}

#[test]
fn a_modified_built_in_profile_wins_over_the_provider() {
    let mut config = providers(json!({ "openrouter": { "apiKey": "key" } }));
    config["models"]["profiles"] = json!({ "openrouter": { "offers": ["high"] } });
    let model = listed(config, "openrouter/a/b", parse::openrouter(&json!({}), Api::Completions));
    assert_eq!((labels(&model).as_str(), model.origin), ("high", Origin::Config));
}

#[test]
fn openrouter_says_which_levels_a_model_has() {
    for (item, levels) in [
        (json!({ "reasoning": { "mandatory": false } }), "off minimal low medium high"),
        (
            json!({ "reasoning": { "mandatory": true, "supported_efforts": null } }),
            "minimal low medium high",
        ),
        (
            json!({ "reasoning": { "supported_efforts": ["high", null, "vast", "none"] } }),
            "off high",
        ),
        (json!({ "supported_parameters": ["tools"] }), "off"),
        (json!({ "supported_parameters": ["reasoning"] }), "off minimal low medium high"),
    ] {
        assert_eq!(labels(&routed("acme/new", json!({}), &item)), levels, "{item}");
    }
}

#[test]
fn limits_inputs_and_prices_come_from_the_provider_unless_configured() {
    let mut item = json!({
        "context_length": 500_000,
        "architecture": { "input_modalities": ["text"] },
        "pricing": { "prompt": "0.0000011", "completion": "0.000005", "input_cache_read": "0.00000005",
            "overrides": [{ "min_prompt_tokens": 272_000, "prompt": "0.0000022" }, { "utc_start": 100, "prompt": "0" }] },
    });
    let model = routed("acme/new", json!({}), &item);
    assert_eq!((model.context_window, model.sees_images), (500_000, false));
    let rates = Rates { input: 1.1, output: 5.0, cache_read: Some(0.05), cache_write: None };
    let long_prompts = vec![(272_000, Rates { input: 2.2, ..rates })];
    assert_eq!(model.price, Some(Price { rates, long_prompts }));
    assert_eq!(model.working_context(), 272_000);

    item["pricing"]["prompt"] = "-1".into();
    let model = routed("acme/new", json!({ "contextWindow": 9000, "input": ["image"] }), &item);
    assert_eq!((model.context_window, model.sees_images, &model.price), (9000, true, &None));
}

#[test]
fn anthropic_says_how_a_model_thinks_and_stops() {
    let supported = |names: &str| -> Value {
        names.split(' ').map(|name| (name, json!({ "supported": true }))).collect()
    };
    for (types, levels, lowest) in [
        ("adaptive", "minimal low high adaptive", "output_config.effort=low"),
        ("adaptive disabled", "off minimal low high adaptive", "thinking.type=disabled"),
        ("adaptive between_tools", "off minimal low high adaptive", "thinking.type=between_tools"),
        ("enabled disabled", "off minimal low medium high", "thinking.type=disabled"),
        ("disabled", "off", "nothing"),
    ] {
        let thinking = json!({ "types": supported(types) });
        let item =
            json!({ "capabilities": { "thinking": thinking, "effort": supported("low high") } });
        let config = providers(json!({ "anthropic": { "apiKey": "key" } }));
        let model = listed(config, "anthropic/claude-opus-9", parse::anthropic(&item));
        assert_eq!(labels(&model), levels);
        assert!(model.on_the_wire(Level::Off, None).ends_with(lowest), "{types}");
    }
}

#[test]
fn llama_cpp_takes_the_levels_that_its_template_reads() {
    for (template, levels) in [
        ("{% if enable_thinking %}", "off on"),
        ("Reasoning: {{ reasoning_effort }}", "low medium high"),
        ("{{ messages }}", "off"),
    ] {
        let props =
            json!({ "default_generation_settings": { "n_ctx": 4096 }, "chat_template": template });
        let config = providers(json!({ "own": { "baseUrl": "http://127.0.0.1:1/v1" } }));
        let model = listed(config, "own/m", parse::llama_cpp(&props, Api::Completions).unwrap());
        assert_eq!((labels(&model).as_str(), model.context_window), (levels, 4096));
    }
}

fn built_in(name: &str) -> Model {
    Model::clone(&Models::built_in().find(name, Reach::Any).unwrap())
}

#[test]
fn a_rejected_level_takes_the_levels_with_the_same_request_along_but_never_the_last() {
    let model = built_in("deepseek/deepseek-v4-pro").without(&Rejected::Level(Level::Low));
    assert_eq!(labels(&model), "off xhigh max");
    assert_eq!(model.profile.default_level(), Level::Xhigh);
    assert_eq!(labels(&built_in("moonshot/kimi-k3").without(&Rejected::Level(Level::Max))), "max");
}

#[test]
fn a_rejected_field_leaves_the_levels_and_the_body() {
    let field = |path: &str| Rejected::Field(path.into());
    let model = built_in("openai/gpt-5.2").without(&field("reasoning.summary"));
    assert_eq!(model.on_the_wire(Level::High, None), "reasoning.effort=high");
    let model = model.without(&field("reasoning.effort")).without(&field("cache.ttl"));
    assert_eq!(model.profile.remap(Level::High).caveat, Some(Caveat::NotSent));
    let mut body = json!({ "model": "m", "cache": { "ttl": 1 } });
    model.remove_rejected_fields(&mut body);
    assert_eq!(body, json!({ "model": "m" }));
}

#[test]
fn the_row_or_the_name_says_whether_a_model_reasons_in_tags() {
    for (name, tags) in [
        ("anthropic/claude-opus-4-6", ReasoningTags::Never),
        ("openrouter/openai/gpt-5.2", ReasoningTags::Never),
        ("openrouter/openai/gpt-oss-120b", ReasoningTags::Maybe),
        ("ollama/qwen3", ReasoningTags::Maybe),
        ("ollama/deepseek-r1:8b", ReasoningTags::Always),
    ] {
        assert_eq!(built_in(name).reasoning_tags, tags, "{name}");
    }
}
