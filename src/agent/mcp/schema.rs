//! Converts the schema of an MCP tool to the part of JSON Schema that every provider accepts.
//!
//! A provider refuses the whole request if one tool's schema is invalid, in an older draft, or
//! anything but a plain object at its root. The server checks the arguments itself, so a schema
//! may become less strict.

use serde_json::{Map, Value, json};

use crate::agent::text::safe_name;

const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// Claude takes names of arguments up to this length.
const NAME_LIMIT: usize = 64;
/// Deeper schemas accept any value.
const MAX_DEPTH: usize = 16;
/// The most subschemas of one tool. References can multiply them.
const MAX_SUBSCHEMAS: usize = 2000;

/// A tool's arguments, as models see them.
pub(super) struct Arguments {
    pub(super) schema: Value,
    /// The arguments that had to be renamed: the name that models see, and the server's.
    pub(super) renamed: Vec<(String, String)>,
}

pub(super) fn convert(original: Value) -> Arguments {
    let mut converter = Converter { root: &original, open: vec!["#"], subschemas: 0 };
    let root = converter.convert(&original, 0);
    let (mut fields, mut renamed) = (Map::new(), Vec::new());
    let mut required = collect_arguments(&root, &mut fields);
    let mut properties = Map::new();
    for (name, field) in &fields {
        let is_valid = (1..=NAME_LIMIT).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
        let mut shown = name.clone();
        if !is_valid {
            shown = format!("{:.55}_{:08x}", safe_name(name), crc32fast::hash(name.as_bytes()));
            required
                .iter_mut()
                .filter(|item| *item == name)
                .for_each(|item| *item = shown.as_str().into());
            renamed.push((shown.clone(), name.clone()));
        }
        properties.insert(shown, field.clone());
    }
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    if let Some(more) = root.get("additionalProperties") {
        schema["additionalProperties"] = more.clone();
    }
    Arguments { schema, renamed }
}

/// Adds the properties of `schema` and of its alternatives to `fields`. Returns the names that
/// every alternative requires.
fn collect_arguments(schema: &Value, fields: &mut Map<String, Value>) -> Vec<Value> {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        match fields.get_mut(name) {
            Some(earlier) if earlier == field => {}
            Some(earlier) => match earlier.get_mut("anyOf").and_then(Value::as_array_mut) {
                Some(alternatives) => alternatives.push(field.clone()),
                None => *earlier = json!({ "anyOf": [earlier.take(), field] }),
            },
            None => _ = fields.insert(name.clone(), field.clone()),
        }
    }
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    for keyword in COMBINATORS {
        let parts = schema[keyword].as_array().into_iter().flatten();
        let lists: Vec<_> = parts.map(|part| collect_arguments(part, fields)).collect();
        for name in lists.iter().flatten() {
            let is_needed = keyword == "allOf" || lists.iter().all(|list| list.contains(name));
            if is_needed && !required.contains(name) {
                required.push(name.clone());
            }
        }
    }
    required
}

struct Converter<'a> {
    root: &'a Value,
    /// The references that are being replaced by their targets. One that recurs accepts any value.
    open: Vec<&'a str>,
    subschemas: usize,
}

impl<'a> Converter<'a> {
    /// Keeps the known keywords of `schema` that have valid values.
    fn convert(&mut self, schema: &'a Value, depth: usize) -> Value {
        self.subschemas += 1;
        let is_small = depth < MAX_DEPTH && self.subschemas < MAX_SUBSCHEMAS;
        let Some(keywords) = schema.as_object().filter(|_| is_small) else { return json!({}) };
        let mut converted = self.referenced(schema, depth).unwrap_or_else(|| json!({}));
        for (keyword, value) in keywords {
            if let Some((keyword, value)) = self.keyword(keyword, value, depth + 1) {
                converted[keyword] = value;
            }
        }
        let names =
            converted["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut required: Vec<String> = Vec::new();
        for name in names.filter(|name| converted["properties"].get(name).is_some()) {
            if !required.iter().any(|earlier| earlier == name) {
                required.push(name.into());
            }
        }
        let required = (!required.is_empty()).then_some(required);
        json_patch::merge(&mut converted, &json!({ "required": required }));
        let kind = &converted["type"];
        let is_list =
            kind == "array" || kind.as_array().is_some_and(|kinds| kinds.contains(&"array".into()));
        if is_list && converted.get("items").is_none() {
            converted["items"] = json!({});
        }
        converted
    }

    fn referenced(&mut self, schema: &'a Value, depth: usize) -> Option<Value> {
        let reference =
            schema["$ref"].as_str().filter(|reference| !self.open.contains(reference))?;
        let target = self.root.pointer(reference.strip_prefix('#')?)?;
        self.open.push(reference);
        let converted = self.convert(target, depth + 1);
        self.open.pop();
        Some(converted)
    }

    fn keyword(
        &mut self,
        name: &'a str,
        value: &'a Value,
        depth: usize,
    ) -> Option<(&'a str, Value)> {
        let mut each = |schemas: &'a [Value]| -> Value {
            schemas.iter().map(|schema| self.convert(schema, depth)).collect()
        };
        let is_type = |kind: &Value| TYPES.iter().any(|known| kind == known);
        let converted = match (name, value) {
            ("allOf" | "anyOf" | "oneOf", Value::Array(parts)) if !parts.is_empty() => each(parts),
            // Providers do not agree on a form for tuples.
            ("items" | "prefixItems", Value::Array(parts)) if !parts.is_empty() => {
                return Some(("items", json!({ "anyOf": each(parts) })));
            }
            ("items" | "additionalProperties", Value::Object(_)) => self.convert(value, depth),
            ("properties", Value::Object(fields)) => fields
                .iter()
                .map(|(name, field)| (name.as_str(), self.convert(field, depth)))
                .collect(),
            ("const", _) => return Some(("enum", json!([value]))),
            ("type", Value::Array(kinds)) if !kinds.is_empty() && kinds.iter().all(is_type) => {
                value.clone()
            }
            ("type", _) if is_type(value) => value.clone(),
            ("enum" | "required", Value::Array(values)) if !values.is_empty() => value.clone(),
            ("pattern", Value::String(pattern)) if is_plain(pattern) => value.clone(),
            ("minLength" | "maxLength" | "minItems" | "maxItems", _) if value.is_u64() => {
                value.clone()
            }
            ("title" | "description" | "format", Value::String(_))
            | ("additionalProperties" | "uniqueItems", Value::Bool(_))
            | ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", Value::Number(_))
            | ("default", _) => value.clone(),
            _ => return None,
        };
        Some((name, converted))
    }
}

/// llama.cpp takes only anchored patterns, and OpenAI none with lookaround or Unicode classes.
fn is_plain(pattern: &str) -> bool {
    pattern.starts_with('^')
        && pattern.ends_with('$')
        && !["(?", "\\p", "\\P", "\\0"].iter().any(|part| pattern.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_at_the_root_become_one_object() {
        let action = |name: &str, field: &str| {
            let properties = json!({ "action": { "const": name }, field: { "type": "string" } });
            json!({ "properties": properties, "required": ["action", field] })
        };
        let original = json!({ "oneOf": [action("add", "text"), { "$ref": "#/definitions/remove" }], "definitions": { "remove": action("remove", "id") } });
        let properties = json!({
            "action": { "anyOf": [{ "enum": ["add"] }, { "enum": ["remove"] }] },
            "text": { "type": "string" },
            "id": { "type": "string" },
        });
        let expected =
            json!({ "type": "object", "properties": properties, "required": ["action"] });
        assert_eq!(convert(original).schema, expected);
    }

    #[test]
    fn what_some_provider_refuses_is_replaced_or_left_out() {
        let number = json!({ "type": "number" });
        let cases = [
            (
                json!({ "type": "array", "items": [number] }),
                json!({ "type": "array", "items": { "anyOf": [number] } }),
            ),
            (json!({ "type": "array" }), json!({ "type": "array", "items": {} })),
            (json!({ "type": "int", "required": true, "description": null }), json!({})),
            (json!({ "minimum": 1, "exclusiveMinimum": true }), json!({ "minimum": 1 })),
            (json!({ "pattern": "^(?!x)\\p{L}$" }), json!({})),
            (json!({ "$ref": "#/$defs/missing" }), json!({})),
            (json!({ "$ref": "#", "description": "A child" }), json!({ "description": "A child" })),
            (json!(true), json!({})),
        ];
        for (field, expected) in cases {
            let original = json!({ "properties": { "a": field }, "required": ["a", "a", "ghost"] });
            let expected =
                json!({ "type": "object", "properties": { "a": expected }, "required": ["a"] });
            assert_eq!(convert(original).schema, expected);
        }
    }

    #[test]
    fn an_argument_with_an_invalid_name_is_renamed() {
        let original = json!({ "properties": { "$filter": {} }, "required": ["$filter"] });
        let Arguments { schema, renamed } = convert(original);
        let [(shown, name)] = &renamed[..] else { panic!("{renamed:?}") };
        assert!(shown.starts_with("_filter_") && name == "$filter");
        assert_eq!(
            schema,
            json!({ "type": "object", "properties": { shown: {} }, "required": [shown] })
        );
    }

    #[test]
    fn references_that_multiply_give_a_schema_of_bounded_size() {
        let level = |n: usize| json!({ "anyOf": vec![json!({ "$ref": format!("#/$defs/{}", n + 1) }); 30] });
        let definitions: Map<_, _> = (0..30).map(|n| (n.to_string(), level(n))).collect();
        let original = json!({ "properties": { "a": level(0) }, "$defs": definitions });
        assert!(convert(original).schema.to_string().len() < 50_000);
    }
}
