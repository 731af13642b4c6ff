//! Derives a tool's argument schema from the type that its arguments are read into.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};

use crate::provider::ToolSpec;

/// Keywords that cost tokens in every request and tell a model nothing that it needs.
const OMITTED: [&str; 5] = ["title", "format", "minimum", "maximum", "default"];
/// The order of keywords, which is fixed so that a schemars upgrade does not change requests.
const ORDER: [&str; 6] = ["type", "enum", "description", "items", "properties", "required"];

/// Builds the spec of a tool whose arguments are read into `A`.
///
/// The doc comments on the fields of `A` become the descriptions that the model reads. `A` is a
/// struct, or an enum with `#[serde(tag = "...")]` for a tool that has several actions.
pub fn tool_spec<A: JsonSchema>(name: &str, description: &str) -> ToolSpec {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.meta_schema = None;
        settings.inline_subschemas = true;
    });
    let generator = settings.with_transform(RecursiveTransform(compact)).into_generator();
    let mut schema = generator.into_root_schema_for::<A>();
    schema.ensure_object().shift_remove("description");
    let parameters = match schema.remove("oneOf") {
        Some(Value::Array(variants)) => merge_variants(&variants),
        _ => schema.to_value(),
    };
    ToolSpec { name: name.into(), description: description.into(), parameters }
}

/// Removes the [`OMITTED`] keywords, and the `null` that an optional argument allows.
fn compact(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|keyword, _| !OMITTED.contains(&keyword.as_str()));
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if types.len() == 1 {
            schema["type"] = types.remove(0);
        }
    }
    for keyword in ORDER {
        if let Some(value) = schema.shift_remove(keyword) {
            schema.insert(keyword.into(), value);
        }
    }
}

/// Merges the variants of a tagged enum into one object in which only the tag is required, because
/// providers refuse `oneOf` at the top level. Of two fields with one name, the first is kept.
fn merge_variants(variants: &[Value]) -> Value {
    let fields = variants.iter().filter_map(|variant| variant["properties"].as_object()).flatten();
    let (tags, fields): (Vec<_>, Vec<_>) =
        fields.partition(|(_, field)| field.get("const").is_some());
    let tag = tags.first().map(|(name, _)| *name);
    let actions: Vec<_> = tags.iter().map(|(_, field)| &field["const"]).collect();
    let mut properties = Map::new();
    properties.extend(tag.map(|tag| (tag.clone(), json!({ "type": "string", "enum": actions }))));
    for (name, field) in fields {
        properties.entry(name).or_insert_with(|| field.clone());
    }
    json!({ "type": "object", "properties": properties, "required": tag.as_slice() })
}

#[cfg(test)]
#[expect(dead_code, reason = "only the schemas of the types are used")]
mod tests {
    use super::*;

    fn assert_schema<A: JsonSchema>(properties: Value, required: &[&str]) {
        let expected = json!({ "type": "object", "properties": properties, "required": required });
        assert_eq!(tool_spec::<A>("t", "").parameters.to_string(), expected.to_string());
    }

    #[test]
    fn a_struct_gives_only_types_descriptions_and_required_names() {
        /// This comment is not for the model.
        #[derive(JsonSchema)]
        struct Arguments {
            title: String,
            /// How many
            count: Option<u8>,
            format: Vec<u32>,
        }
        let properties = json!({
            "title": { "type": "string" },
            "count": { "type": "integer", "description": "How many" },
            "format": { "type": "array", "items": { "type": "integer" } },
        });
        assert_schema::<Arguments>(properties, &["title", "format"]);
    }

    #[test]
    fn a_tagged_enum_gives_one_flat_object() {
        #[derive(JsonSchema)]
        #[serde(tag = "action", rename_all = "camelCase")]
        enum Action {
            Add {
                /// The item
                text: String,
            },
            List,
            Remove {
                text: String,
                id: u32,
            },
        }
        let properties = json!({
            "action": { "type": "string", "enum": ["add", "list", "remove"] },
            "text": { "type": "string", "description": "The item" },
            "id": { "type": "integer" },
        });
        assert_schema::<Action>(properties, &["action"]);
    }
}
