//! OpenClaw's ways to keep a value elsewhere: its `env` section, `${NAME}` and secret references.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{ImportReport, anywhere, children};
use crate::{catalog::Vendor, config::LoadContext};

/// Inlines the values that `env` defines, and rewrites other variable references in thinkd's
/// syntax.
pub(super) fn resolve(tree: &mut Value, load_context: &LoadContext, report: &mut ImportReport) {
    let tables = [&tree["env"], &tree["env"]["vars"]].into_iter().filter_map(Value::as_object);
    let defined = tables.flatten().filter_map(|(name, value)| Some((name, value.as_str()?)));
    let defined: BTreeMap<_, _> = defined.map(|(name, text)| (name.clone(), text.into())).collect();
    for (provider, vendor) in Vendor::all() {
        if let Some(name) = vendor.keys.iter().find(|name| defined.contains_key(*name)) {
            let key = json!({ "providers": { provider: { "apiKey": reference(name) } } });
            fill(tree, "models", key);
        }
    }
    for platform in &load_context.platforms {
        let used = tree["channels"][platform.name].is_object();
        if used && defined.contains_key(platform.token_variable) {
            let token = reference(platform.token_variable);
            fill(tree, "channels", json!({ platform.name: { platform.token_key: token } }));
        }
    }
    for service in ["brave", "tavily"] {
        let name = format!("{}_API_KEY", service.to_uppercase());
        if defined.contains_key(&name) {
            let plugin = json!({ "config": { "webSearch": { "apiKey": reference(&name) } } });
            fill(tree, "plugins", json!({ "entries": { service: plugin } }));
        }
    }
    if let Some(section) = tree.get_mut("env") {
        report.leave_out(
            section,
            "env",
            "the values that thinkd uses were copied to the keys that need them",
        );
    }
    rewrite(tree, "", &defined, report);
}

/// Fills the gaps in a section from `defaults`.
pub(super) fn fill(tree: &mut Value, section: &str, mut defaults: Value) {
    if tree[section].is_object() {
        json_patch::merge(&mut defaults, &tree[section]);
    }
    tree[section] = defaults;
}

fn rewrite(
    value: &mut Value,
    path: &str,
    defined: &BTreeMap<String, String>,
    report: &mut ImportReport,
) {
    match (value["source"].as_str(), value["id"].as_str()) {
        (Some("env"), Some(name)) => *value = reference(name).into(),
        (Some(_), Some(_)) => {
            let reason =
                "thinkd cannot read OpenClaw's secret store; give the value, or ${VARIABLE}";
            report.leave_out(value, path, reason);
        }
        _ => {}
    }
    if let Value::String(text) = value {
        *text = substitute(text, |name| defined.get(name).map(|text| text.replace("${", "$${")));
    }
    for (_, path, inner) in children(Some(value), path) {
        rewrite(inner, &path, defined, report);
    }
}

/// Replaces the variables that `lookup` knows. They are written `${NAME}` or `${env.NAME}`, in upper
/// case. Any other `${` is escaped.
fn substitute(text: &str, mut lookup: impl FnMut(&str) -> Option<String>) -> String {
    let in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let mut pieces = text.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.strip_prefix("env.").unwrap_or(piece).split_once('}');
        let name = name.filter(|(name, _)| name.chars().all(in_name));
        result += &match name.filter(|(name, _)| !name.is_empty()) {
            _ if result.ends_with('$') => format!("${{{piece}"),
            Some((name, rest)) => lookup(name).unwrap_or_else(|| reference(name)) + rest,
            None => format!("$${{{piece}"),
        };
    }
    result
}

/// How a config refers to the variable `name`.
pub(super) fn reference(name: &str) -> String {
    format!("${{{name}}}")
}

/// The variables that `config` refers to.
pub(super) fn needed(config: &Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    anywhere(config, &mut |_, value| {
        substitute(value.as_str().unwrap_or_default(), |name| {
            names.insert(name.into());
            None
        });
        false
    });
    names
}
