//! The committed schema and the reference of keys are what the program says. To write them anew:
//! `THINKD_UPDATE=1 cargo test --test e2e setup::reference`.

use std::collections::BTreeMap;

use thinkd::overrides::Setting;

use super::*;

/// What follows this line in `docs/config.md` is generated.
const MARK: &str =
    "<!-- Generated from the schema: THINKD_UPDATE=1 cargo test --test e2e reference -->\n";

#[track_caller]
fn assert_current(path: &str, expected: &str) {
    if std::env::var_os("THINKD_UPDATE").is_some() {
        fs::write(in_project(path), expected).unwrap();
    }
    let current = fs::read_to_string(in_project(path)).unwrap() == expected;
    assert!(current, "{path} is stale; run THINKD_UPDATE=1 cargo test --test e2e reference");
}

#[test]
fn the_committed_schema_is_the_program_s() {
    assert_current("config/thinkd.schema.json", &thinkd(&unconfigured(), "config schema").ok());
}

#[test]
fn the_page_has_a_picker_for_every_setting() {
    let mut module = String::from(
        "// Generated from src/overrides/table.rs: THINKD_UPDATE=1 cargo test --test e2e reference\n\n\
         export const SETTINGS = /** @type {const} */ ({\n",
    );
    for setting in Setting::ALL {
        let (descriptor, field) = (setting.descriptor(), setting.patch_key());
        let (title, scope) =
            (descriptor.label, if descriptor.admin_only { "admin" } else { "write" });
        module += &format!(
            "  {setting}: {{ title: {title:?}, field: {field:?}, scope: \"operator.{scope}\" }},\n"
        );
    }
    assert_current("web/settings.js", &(module + "});\n"));
}

#[test]
fn the_schema_takes_a_boolean_where_the_program_does() {
    let schema = thinkd(&unconfigured(), "config schema").json();
    let takes = |name: &str, switch: bool| {
        items(&schema["$defs"][name]["oneOf"]).iter().any(|form| form["const"] == switch)
    };
    assert!(takes("Fast", true) && takes("Fast", false) && takes("Verbose", true));
    assert!(!takes("DmPolicy", true));
}

#[test]
fn the_reference_has_every_key() {
    let schema = thinkd(&unconfigured(), "config schema").json();
    let page = fs::read_to_string(in_project("docs/config.md")).unwrap();
    let text = page.split_once(MARK).unwrap().0.to_owned() + MARK;
    let mut reference = Reference { defs: &schema["$defs"], text, tables: BTreeMap::new() };
    for (name, section) in keys(&schema).filter(|(name, _)| *name != "$schema") {
        let about = meaning(section);
        reference.text +=
            &format!("\n### {name}\n\n{about}\n\n| Key | Value | Meaning |\n|---|---|---|\n");
        reference.within(section, name);
    }
    assert_current("docs/config.md", &reference.text);
}

struct Reference<'a> {
    defs: &'a Value,
    text: String,
    /// Where each named table was spelled out.
    tables: BTreeMap<&'a str, String>,
}

impl<'a> Reference<'a> {
    /// Adds a row for each key under `schema`, which is at `path`.
    fn within(&mut self, schema: &'a Value, path: &str) {
        if let Some(name) = named(schema) {
            if self.defs[name]["properties"].is_object() {
                if self.tables.contains_key(name) {
                    return;
                }
                self.tables.insert(name, path.into());
            }
            return self.within(&self.defs[name], path);
        }
        items(&schema["anyOf"]).iter().for_each(|form| self.within(form, path));
        schema.get("items").inspect(|item| self.within(item, &format!("{path}[]")));
        schema.get("additionalProperties").inspect(|it| self.within(it, &format!("{path}.<id>")));
        for (key, inner) in keys(schema) {
            if path == "channels.discord"
                && self.defs["TelegramConfig"]["properties"][key] == *inner
            {
                continue;
            }
            let path = format!("{path}.{key}");
            self.text += &format!("| `{path}` | {} | {} |\n", self.value(inner), meaning(inner));
            self.within(inner, &path);
        }
    }

    /// What `schema` takes, in a few words.
    fn value(&self, schema: &Value) -> String {
        if let Some(name) = named(schema) {
            let earlier = self.tables.get(name).map(|path| format!("table like `{path}`"));
            return earlier.unwrap_or_else(|| self.value(&self.defs[name]));
        }
        let word = |word: &Value| format!("`{}`", word.to_string().trim_matches('"'));
        let own = items(&schema["oneOf"]).iter().map(|form| &form["const"]);
        let words: Vec<_> = own.chain(items(&schema["enum"])).map(word).collect();
        if !words.is_empty() {
            return words.join(", ");
        }
        let entry = &schema["additionalProperties"];
        let kind = |kind: &Value| match kind.as_str()? {
            "null" => None,
            "array" if schema["items"].is_null() => Some("list".into()),
            "array" => Some(format!("list: {}", self.value(&schema["items"]))),
            "object" if entry.is_object() => Some(format!("by id: {}", self.value(entry))),
            "object" => Some("table".into()),
            other => Some(other.into()),
        };
        let kinds = items(&schema["type"]).iter().chain([&schema["type"]]).filter_map(kind);
        let forms = items(&schema["anyOf"]).iter().map(|form| self.value(form));
        kinds.chain(forms.filter(|form| !form.is_empty())).collect::<Vec<_>>().join(" or ")
    }
}

fn named(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn keys(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn meaning(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|")
}
