//! The JSON Schema of the config file.

use serde_json::{Map, Value, json};

use crate::{config::ConfigFile, daemon::platforms};

/// The schema, in which each platform's table has the common keys and its adapter's own.
pub fn schema() -> Value {
    let mut schema = schemars::schema_for!(ConfigFile).to_value();
    let common =
        schema["$defs"].as_object_mut().and_then(|defs| defs.shift_remove("ChannelConfig"));
    let common = common.expect("`channels` refers to it");
    let mut channels = Map::new();
    for adapter in platforms::ALL {
        let own = (adapter.schema)().to_value();
        let name = own["title"].as_str().unwrap_or(adapter.platform.name);
        let reference = json!({ "$ref": format!("#/$defs/{name}") });
        let mut table = common.clone();
        json_patch::merge(&mut table, &json!({ "properties": own["properties"] }));
        table["additionalProperties"] = false.into();
        table["properties"]["accounts"]["additionalProperties"] = reference.clone();
        schema["$defs"][name] = table;
        channels.insert(adapter.platform.name.into(), reference);
    }
    schema["title"] = "thinkd".into();
    schema["properties"]["channels"]["properties"] = channels.into();
    schema["properties"]["channels"]["additionalProperties"] = false.into();
    schema
}
