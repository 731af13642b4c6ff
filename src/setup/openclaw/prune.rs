//! Reduces a config to what thinkd accepts. It removes the keys that the schema lacks, and then
//! each value that the loader rejects.

use serde_json::{Value, json};

use super::{ImportReport, children, variables};
use crate::{
    agent::AgentRunner,
    config::{Config, ConfigError, ConfigFile, LoadContext},
    setup::schema,
};

pub(super) const NO_SUCH_KEY: &str = "thinkd has no such key";

/// What to do about keys that thinkd lacks.
const ADVICE: [(&str, &str); 5] = [
    ("auth", "stored credentials are not imported; set each provider's key variable"),
    ("cron", "jobs need no setup; add them with `thinkd cron add`"),
    (
        "skills",
        "every folder in the workspace's skills folder is a skill; put the variables that they need in tools.exec.env",
    ),
    ("memory", "the memory tool needs no setup, and searches only the notes that it saves"),
    (
        "agents.defaults.memorySearch",
        "the memory tool needs no setup, and searches only the notes that it saves",
    ),
];

/// The most values that are left out one by one, since each takes another pass of the loader.
const MAX_REJECTED_VALUES: usize = 500;

/// OpenClaw's other spellings of our keys.
const KEY_ALIASES: [(&str, &str); 4] = [
    ("extra_body", "extraBody"),
    ("service_tier", "serviceTier"),
    ("timeoutSeconds", "idleTimeoutSeconds"),
    ("type", "transport"),
];

pub(super) fn until_valid(
    mut tree: Value,
    load_context: &LoadContext,
    report: &mut ImportReport,
) -> Result<(Value, Config), ConfigError> {
    if let Some(theirs) = tree.get_mut("$schema") {
        report.leave_out(theirs, "$schema", "it describes OpenClaw's file");
    }
    let schema = schema();
    remove_unknown_keys(&mut tree, "", &schema, &schema["$defs"], report);
    let mut load_context = load_context.clone();
    for name in variables::needed(&tree) {
        // The placeholder is valid as a key, a strong token and a URL. It is only used for
        // validation.
        let placeholder = format!("http://127.0.0.1/a-stand-in-until-it-is-set/{name}");
        load_context.environment.entry(name).or_insert(placeholder);
    }
    let mut rejections = 0..MAX_REJECTED_VALUES;
    loop {
        let mut config = without_nulls(&tree);
        if let Some(sections) = config.as_object_mut() {
            sections.retain(|_, section| *section != json!({}) && *section != json!([]));
        }
        let file = ConfigFile::from_tree(config.clone(), &load_context.environment);
        let loaded = file.and_then(|file| Config::new(file, &load_context));
        let error = match loaded.and_then(|it| AgentRunner::check(&it.mcp).map(|()| it)) {
            Ok(loaded) => return Ok((config, loaded)),
            Err(error) => error,
        };
        if rejections.next().is_none() || !remove_rejected(&mut tree, &error, report) {
            return Err(error);
        }
    }
}

fn remove_unknown_keys(
    value: &mut Value,
    path: &str,
    schema: &Value,
    defs: &Value,
    report: &mut ImportReport,
) {
    let Some(schema) = variant_for(schema, defs, if value.is_array() { "array" } else { "object" })
    else {
        return;
    };
    if let Some(table) = value.as_object_mut() {
        for (theirs, ours) in
            KEY_ALIASES.iter().filter(|(_, ours)| schema["properties"][ours].is_object())
        {
            table.remove(*theirs).map(|value| table.entry(*ours).or_insert(value));
        }
    }
    for (key, path, inner) in children(Some(value), path) {
        let rest = schema.get("items").unwrap_or(&schema["additionalProperties"]);
        match schema["properties"].get(&key).unwrap_or(rest) {
            Value::Bool(false) => {
                let advice = ADVICE.iter().find(|(known, _)| *known == path);
                report.leave_out(inner, &path, advice.map_or(NO_SUCH_KEY, |(_, advice)| advice));
            }
            schema => remove_unknown_keys(inner, &path, schema, defs, report),
        }
    }
}

/// The alternative of `schema` that describes values of the JSON type `kind`.
fn variant_for<'a>(schema: &'a Value, defs: &'a Value, kind: &str) -> Option<&'a Value> {
    if let Some(reference) = schema["$ref"].as_str() {
        return variant_for(&defs[reference.rsplit('/').next()?], defs, kind);
    }
    match schema["anyOf"].as_array() {
        Some(forms) => forms.iter().find_map(|form| variant_for(form, defs, kind)),
        None => (schema["type"] == kind || schema["type"][0] == kind).then_some(schema),
    }
}

/// `value` without what was left out.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => {
            items.iter().filter(|item| !item.is_null()).map(without_nulls).collect()
        }
        Value::Object(table) => {
            let entries = table.iter().filter(|(_, inner)| !inner.is_null());
            entries.map(|(key, inner)| (key.clone(), without_nulls(inner))).collect()
        }
        other => other.clone(),
    }
}

/// Removes the invalid value, along with anything whose meaning would change without it. Returns
/// whether the value was found.
fn remove_rejected(tree: &mut Value, error: &ConfigError, report: &mut ImportReport) -> bool {
    let steps: Vec<_> = error.path.split('.').collect();
    let last = steps[steps.len() - 1];
    let whole = match steps[..] {
        ["channels", ..] if is_preference(last) => steps.len(),
        ["channels", ..] => 2,
        ["commands", "allowFrom", ..] => return false,
        [first, ..] if first.starts_with("bindings[") => 1,
        ["models", "providers", .., "api" | "baseUrl"] => steps.len() - 1,
        _ => steps.len(),
    };
    let target = steps[..whole.min(steps.len())].join(".");
    let (path, value) = locate(tree, &target, "", "");
    if path.is_empty() {
        return false;
    }
    let (path, value) = match value["primary"].is_string() && last == "model" {
        true => (path + ".primary", &mut value["primary"]),
        false => (path, value),
    };
    let is_model = last == "model" || last.starts_with("fallbacks[");
    let model = value.as_str().filter(|_| is_model).map(|name| format!("{name}: "));
    let reason = match error.path[target.len()..].trim_start_matches('.') {
        "" => model.unwrap_or_default() + &error.problem,
        within => format!("{within}: {}", error.problem),
    };
    report.leave_out(value, &path, &reason);
    // Without a table, a token in the environment would start the bot under the default policies.
    if steps[0] == "channels" && whole == 2 {
        *value = json!({ "enabled": false });
    }
    true
}

/// Whether a key of a bot or a room has no bearing on who is admitted.
fn is_preference(key: &str) -> bool {
    matches!(key, "streaming" | "model" | "historyLimit" | "systemPrompt")
        || key.ends_with("Default")
}

/// Returns the innermost value along `target`, and its path in the source. `target` and `seen` are
/// the loader's paths, whose indexes skip the omitted items.
fn locate<'a>(
    value: &'a mut Value,
    target: &str,
    seen: &str,
    path: &str,
) -> (String, &'a mut Value) {
    let leads_there = |seen: &String| {
        target
            .strip_prefix(seen)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let is_list = value.is_array();
    let present = children(Some(value), path).into_iter().enumerate();
    let present = present.filter(|(_, (.., inner))| !inner.is_null()).enumerate();
    let steps = present.map(|(index, (position, (key, ..)))| {
        let step = if is_list { format!("{seen}[{index}]") } else { format!("{seen}.{key}") };
        (step.trim_start_matches('.').to_owned(), position)
    });
    match steps.filter(|(seen, _)| leads_there(seen)).max_by_key(|(seen, _)| seen.len()) {
        Some((seen, position)) => {
            let (_, path, inner) = children(Some(value), path).swap_remove(position);
            locate(inner, target, &seen, &path)
        }
        None => (path.into(), value),
    }
}
