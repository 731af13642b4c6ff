//! Generates `web/protocol.d.ts` from the JSON Schemas of the protocol's types.

use std::{collections::BTreeMap, env, fmt::Write, fs};

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::Value;

use super::{Connect, Frame, GatewayEvent, Method, methods::declare_methods};

const UPDATE: &str = "THINKD_UPDATE=1 cargo test --lib protocol::typescript";

/// Which side sends a type. The server omits an optional field, but a client may also send null.
#[derive(Clone, Copy)]
enum Direction {
    FromClient,
    FromServer,
}

/// Collects the protocol's methods and the types that they refer to.
pub(super) struct Declarations {
    params: SchemaGenerator,
    results: SchemaGenerator,
    methods: String,
}

impl Declarations {
    pub(super) fn add_method<M: Method<Result: JsonSchema> + JsonSchema>(&mut self) {
        let render = |schema: Schema, direction| typescript(schema.as_value(), direction);
        let params = render(self.params.subschema_for::<M>(), Direction::FromClient);
        let result = render(self.results.subschema_for::<M::Result>(), Direction::FromServer);
        writeln!(self.methods, "  {:?}(params: {params}): {result};", M::NAME).unwrap();
    }
}

fn generate() -> String {
    let mut all = Declarations {
        params: SchemaSettings::default().for_deserialize().into_generator(),
        results: SchemaSettings::default().for_serialize().into_generator(),
        methods: String::new(),
    };
    all.add_method::<Connect>();
    declare_methods(&mut all);
    all.results.subschema_for::<Frame>();
    all.results.subschema_for::<GatewayEvent>();

    // A type that both sides send is declared as the server sends it, which a client may send too.
    let mut types = BTreeMap::new();
    for (generator, direction) in
        [(&all.params, Direction::FromClient), (&all.results, Direction::FromServer)]
    {
        let definitions = generator.definitions().iter();
        types.extend(definitions.map(|(name, schema)| (name, typescript(schema, direction))));
    }

    let mut file = format!("// Generated from src/protocol. To update it, run:\n// {UPDATE}\n\n");
    writeln!(file, "export interface Methods {{\n{}}}\n", all.methods).unwrap();
    file += "export type Events = { [E in GatewayEvent as E[\"event\"]]: E[\"payload\"] };\n";
    for (name, definition) in types {
        writeln!(file, "\nexport type {name} = {definition};").unwrap();
    }
    file
}

/// The TypeScript type of the values that `schema` accepts.
fn typescript(schema: &Value, direction: Direction) -> String {
    if let Some(value) = schema.get("const") {
        return value.to_string();
    }
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
    }
    let nested = |schema: &Value| typescript(schema, direction);
    let mut parts = Vec::new();
    parts.extend(schema["$ref"].as_str().map(|path| path.replace("#/$defs/", "")));
    let kinds = match &schema["type"] {
        Value::Array(kinds) => kinds.iter().collect(),
        kind => vec![kind],
    };
    let kinds = kinds.into_iter().filter_map(Value::as_str).map(|kind| match kind {
        "integer" => "number".into(),
        "array" => format!("Array<{}>", nested(&schema["items"])),
        "object" => object(schema, direction),
        primitive => primitive.into(),
    });
    let kinds: Vec<_> = kinds.collect();
    parts.extend((!kinds.is_empty()).then(|| kinds.join(" | ")));
    let members =
        |keyword: &str| schema[keyword].as_array().map(|members| members.iter().map(nested));
    for union in ["oneOf", "anyOf"].into_iter().filter_map(members) {
        parts.push(union.collect::<Vec<_>>().join(" | "));
    }
    parts.extend(members("allOf").into_iter().flatten());
    match parts.len() {
        0 => "unknown".into(),
        1 => parts.remove(0),
        _ => format!("({})", parts.join(") & (")),
    }
}

fn object(schema: &Value, direction: Direction) -> String {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let mut fields = String::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let field = typescript(field, direction).replace('\n', "\n  ");
        let (mark, field) = match (required.contains(&name.as_str().into()), direction) {
            (true, _) => ("", &*field),
            (false, Direction::FromClient) => ("?", &*field),
            (false, Direction::FromServer) => ("?", field.trim_end_matches(" | null")),
        };
        writeln!(fields, "  {name}{mark}: {field};").unwrap();
    }
    let others = schema.get("additionalProperties").filter(|others| **others != false);
    let others = others.map(|others| format!("Record<string, {}>", typescript(others, direction)));
    match others {
        Some(others) if fields.is_empty() => others,
        Some(others) => format!("{{\n{fields}}} & {others}"),
        None if fields.is_empty() => "{}".into(),
        None => format!("{{\n{fields}}}"),
    }
}

#[test]
fn the_committed_declarations_match_the_rust_types() {
    let (path, expected) = (concat!(env!("CARGO_MANIFEST_DIR"), "/web/protocol.d.ts"), generate());
    if env::var_os("THINKD_UPDATE").is_some() {
        fs::write(path, &expected).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == expected;
    assert!(is_current, "web/protocol.d.ts is stale; run {UPDATE}");
}
