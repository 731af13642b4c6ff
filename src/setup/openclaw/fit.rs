//! Cuts a config down to what thinkd accepts: first the keys that the schema lacks, then each value
//! that the loader refuses.

use serde_json::{Value, json};

use super::{Report, children, variables};
use crate::{
    agent::AgentRunner,
    config::{Config, ConfigError, ConfigFile, LoadContext},
    setup::schema,
};

pub(super) const NO_SUCH_KEY: &str = "thinkd has no such key";

/// The most values that are left out one by one, since each takes another pass of the loader.
const MAX_REFUSALS: usize = 500;

/// OpenClaw's other spellings of our keys.
const SPELLINGS: [(&str, &str); 4] = [
    ("extra_body", "extraBody"),
    ("service_tier", "serviceTier"),
    ("timeoutSeconds", "idleTimeoutSeconds"),
    ("type", "transport"),
];

pub(super) fn fit(
    mut tree: Value,
    load_context: &LoadContext,
    report: &mut Report,
) -> Result<Value, ConfigError> {
    if let Some(theirs) = tree.get_mut("$schema") {
        report.leave_out(theirs, "$schema", "it describes OpenClaw's file");
    }
    let schema = schema();
    prune(&mut tree, "", &schema, &schema["$defs"], report);
    let mut load_context = load_context.clone();
    for name in variables::needed(&tree) {
        // It passes for a key, a strong token and an address, and is never used as any.
        let stand_in = format!("http://127.0.0.1/a-stand-in-until-it-is-set/{name}");
        load_context.environment.entry(name).or_insert(stand_in);
    }
    let mut refusals = 0..MAX_REFUSALS;
    loop {
        let mut config = kept(&tree);
        if let Some(sections) = config.as_object_mut() {
            sections.retain(|_, section| *section != json!({}) && *section != json!([]));
        }
        let file = ConfigFile::from_tree(config.clone(), &load_context.environment);
        let loaded = file.and_then(|file| Config::new(file, &load_context));
        let Err(fault) = loaded.and_then(|loaded| AgentRunner::check(&loaded.mcp)) else {
            return Ok(config);
        };
        if refusals.next().is_none() || !refuse(&mut tree, &fault, report) {
            return Err(fault);
        }
    }
}

fn prune(value: &mut Value, path: &str, schema: &Value, defs: &Value, report: &mut Report) {
    let Some(schema) = shape(schema, defs, if value.is_array() { "array" } else { "object" })
    else {
        return;
    };
    if let Some(table) = value.as_object_mut() {
        for (theirs, ours) in
            SPELLINGS.iter().filter(|(_, ours)| schema["properties"][ours].is_object())
        {
            table.remove(*theirs).map(|value| table.entry(*ours).or_insert(value));
        }
    }
    for (key, path, inner) in children(Some(value), path) {
        let rest = schema.get("items").unwrap_or(&schema["additionalProperties"]);
        match schema["properties"].get(&key).unwrap_or(rest) {
            Value::Bool(false) => report.leave_out(inner, &path, NO_SUCH_KEY),
            schema => prune(inner, &path, schema, defs, report),
        }
    }
}

/// The alternative of `schema` that describes values of the JSON type `kind`.
fn shape<'a>(schema: &'a Value, defs: &'a Value, kind: &str) -> Option<&'a Value> {
    if let Some(reference) = schema["$ref"].as_str() {
        return shape(&defs[reference.rsplit('/').next()?], defs, kind);
    }
    match schema["anyOf"].as_array() {
        Some(forms) => forms.iter().find_map(|form| shape(form, defs, kind)),
        None => (schema["type"] == kind || schema["type"][0] == kind).then_some(schema),
    }
}

/// `value` without what was left out.
fn kept(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(kept).collect(),
        Value::Object(table) => {
            let entries = table.iter().filter(|(_, inner)| !inner.is_null());
            entries.map(|(key, inner)| (key.clone(), kept(inner))).collect()
        }
        other => other.clone(),
    }
}

/// Leaves out the value at fault, with whatever would mean something else without it. Returns
/// whether it found one.
fn refuse(tree: &mut Value, fault: &ConfigError, report: &mut Report) -> bool {
    let steps: Vec<_> = fault.path.split('.').collect();
    let last = steps[steps.len() - 1];
    let whole = match steps[..] {
        ["channels", ..] if last == "streaming" || last.ends_with("Default") => steps.len(),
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
    let why = match fault.path[target.len()..].trim_start_matches('.') {
        "" => fault.problem.clone(),
        within => format!("{within}: {}", fault.problem),
    };
    report.leave_out(value, &path, &why);
    // Without a table, a token in the environment would start the bot under the default policies.
    if steps[0] == "channels" && whole == 2 {
        *value = json!({ "enabled": false });
    }
    true
}

/// The innermost value on the way to `target`, and its path. The loader, whose paths `target` and
/// `seen` are, does not count the items that were left out.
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
