//! What each level and fast mode put in a request, for every row of the catalog.

use super::*;
use crate::catalog::{Vendor, describe};

const PROMPT: [&str; 6] =
    ["system", "instructions", "systemInstruction", "messages", "input", "contents"];

/// The fields of a request, but for the prompt.
fn fields(model: &Arc<Model>, level: Level, fast: Option<bool>) -> Vec<String> {
    let mut sent = match model.endpoint {
        Some(_) => body(&ModelRequest { fast, ..request(model, level) }),
        None => model.patch(level, fast),
    };
    sent.as_object_mut().unwrap().retain(|key, _| !PROMPT.contains(&key.as_str()));
    describe(&sent).split(", ").filter(|field| *field != "nothing").map(Into::into).collect()
}

/// What every request to `model` has, then what each level and fast mode add to that.
fn table(model: &Arc<Model>) -> String {
    let (offers, default) = (model.profile.offers(), model.profile.default_level());
    let each: Vec<_> = offers.iter().map(|offer| fields(model, offer.level, None)).collect();
    let mut always = each[0].clone();
    always.retain(|field| each.iter().all(|fields| fields.contains(field)));
    let line = |name: String, mut fields: Vec<String>, known: &[String]| {
        fields.retain(|field| !known.contains(field));
        format!("  {name:9} {}", fields.join(" ")).trim_end().to_owned() + "\n"
    };
    let mut text = format!("{} ({})\n", model.id, model.context_window);
    text += &line("always".into(), always.clone(), &[]);
    for (offer, mut fields) in offers.iter().zip(each) {
        fields.extend(offer.caveat.map(|caveat| format!("({caveat:?})")));
        let mark = if offer.level == default { "*" } else { "" };
        text += &line(format!("{}{mark}", offer.label()), fields, &always);
    }
    let usual = fields(model, default, None);
    for (name, fast) in [("fast on", Some(true)), ("fast off", Some(false))] {
        let mut fields = fields(model, default, fast);
        fields.extend(model.fast_headers(fast).map(|(name, value)| format!("[{name}: {value}]")));
        if fields != usual {
            text += &line(name.into(), fields, &usual);
        }
    }
    text
}

#[test]
fn every_row_at_every_level() {
    for (name, vendor) in Vendor::all() {
        let ids = vendor.closed.iter().chain(&vendor.models);
        let tables: String = ids.map(|id| table(&model(&format!("{name}/{id}")))).collect();
        if !tables.is_empty() {
            insta::assert_snapshot!(name, tables);
        }
    }
}

#[test]
fn every_kind_of_custom_model_at_every_level() {
    let compat = |compat| ("openai-completions", json!({ "reasoning": true, "compat": compat }));
    let dialects = ["qwen", "qwen-chat-template", "deepseek", "zai", "openrouter"];
    let cases = Api::ALL.iter().map(|api| (api.word(), json!({ "reasoning": true })));
    let cases =
        cases.chain(dialects.map(|name| compat(json!({ "thinkingFormat": name })))).chain([
            compat(json!({ "supportedReasoningEfforts": ["low", "high", "xhigh", "max"] })),
            compat(json!({ "supportsReasoningEffort": false })),
            ("openai-completions", json!({})),
            ("ollama", json!({ "reasoning": false })),
            ("openai-completions", json!({ "profile": "anthropic/claude-opus-4-7" })),
        ]);
    let tables = cases.map(|(api, mut entry)| {
        let heading = format!("{api} {entry}");
        entry["id"] = "m".into();
        let provider = json!({ "api": api, "baseUrl": "http://127.0.0.1:1", "models": [entry] });
        let model = model_in(json!({ "models": { "providers": { "own": provider } } }), "own/m");
        format!("{heading}: {}", table(&model))
    });
    insta::assert_snapshot!("custom", tables.collect::<String>());
}

fn with_params(name: &str, params: Value) -> Arc<Model> {
    model_in(
        json!({ "agents": { "defaults": { "models": { name: { "params": params } } } } }),
        name,
    )
}

#[test]
fn the_output_limit_is_above_the_budget_and_within_what_the_model_takes() {
    for (limit, expected) in [(20_000, 20_000), (4096, 20_480), (16_384, 32_000), (99_000, 32_000)]
    {
        let model = with_params("anthropic/claude-opus-4-1", json!({ "maxTokens": limit }));
        assert_eq!(body(&request(&model, Level::High))["max_tokens"], expected);
    }
}

#[test]
fn sampling_is_left_out_where_the_model_would_refuse_it() {
    for (name, level, is_sent) in [
        ("anthropic/claude-opus-4-6", Level::Off, true),
        ("anthropic/claude-opus-4-6", Level::Low, false),
        ("anthropic/claude-opus-4-7", Level::Off, false),
        ("openai/gpt-5.2", Level::High, false),
        ("moonshot/kimi-k3", Level::Max, false),
        ("zai/glm-5.2", Level::Max, true),
    ] {
        let model = with_params(name, json!({ "temperature": 0.5, "extraBody": { "top_p": 0.9 } }));
        let body = body(&request(&model, level));
        assert_eq!([body["temperature"] == 0.5, body["top_p"] == 0.9], [is_sent; 2], "{name}");
    }
}

#[test]
fn a_forced_tool_choice_becomes_auto_only_while_moonshot_would_refuse_it() {
    let tools = &[&ToolSpec { name: "a".into(), description: "b".into(), parameters: json!({}) }];
    for (name, level, asked, expected) in [
        ("moonshot/kimi-k2.6", Level::Low, "required", "auto"),
        ("moonshot/kimi-k2.6", Level::Low, "none", "none"),
        ("moonshot/kimi-k2.6", Level::Off, "required", "required"),
        ("moonshot/kimi-k3", Level::Max, "required", "required"),
    ] {
        let model = with_params(name, json!({ "extraBody": { "tool_choice": asked } }));
        assert_eq!(
            body(&ModelRequest { tools, ..request(&model, level) })["tool_choice"],
            expected
        );
    }
}

#[test]
fn the_level_beats_extra_fields_and_an_explicit_tier_beats_fast_mode() {
    let extra = json!({ "reasoning": { "effort": "low" }, "seed": 7 });
    let model =
        with_params("openai/gpt-5.2", json!({ "service_tier": "flex", "extraBody": extra }));
    let body = body(&ModelRequest { fast: Some(true), ..request(&model, Level::High) });
    let sent = json!([body["reasoning"]["effort"], body["seed"], body["service_tier"]]);
    assert_eq!(sent, json!(["high", 7, "flex"]));
    assert!(!model.has_fast_tier());
}
