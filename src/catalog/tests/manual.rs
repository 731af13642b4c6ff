//! Keeps `docs/models.md` true. `THINKD_UPDATE=1` rewrites its tables.

use std::fs;

use indexmap::IndexMap;

use super::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/models.md");

fn code(words: impl IntoIterator<Item = impl fmt::Display>) -> String {
    words.into_iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

fn keys_table() -> String {
    let mut table = "| Provider | Key | Model with only a key |\n|---|---|---|\n".to_owned();
    for (name, vendor) in Vendor::all().filter(|(_, vendor)| vendor.default.is_some()) {
        let keys = code(vendor.keys.iter().chain(&vendor.tokens));
        let url = vendor.url_variable.iter().filter(|_| vendor.needs_url());
        let url: String = url.map(|variable| format!(", with the URL in `{variable}`")).collect();
        table += &format!("| `{name}` | {keys}{url} | {} |\n", code(&vendor.default));
    }
    table
}

/// A model's levels and its fast mode.
fn cells(model: &Model) -> String {
    let offers = model.profile.offers();
    let level = |offer: &Offer| {
        let label = match offer.caveat {
            Some(Caveat::RunsAs(other)) => format!("{}→{other}", offer.label()),
            Some(_) => format!("{}†", offer.label()),
            None => offer.label().into(),
        };
        if offer.level == model.profile.default_level() { format!("**{label}**") } else { label }
    };
    let levels: Vec<_> = offers.iter().map(level).collect();
    let fast = code(model.fast_fields().as_ref().map(describe));
    format!("{} | {fast}", levels.join(" "))
}

fn levels_table() -> String {
    let mut rows = IndexMap::<_, Vec<_>>::new();
    for model in Models::built_in().offered() {
        let row = rows.entry((model.id.provider.clone(), cells(model))).or_default();
        row.push(model.id.name.clone());
    }
    let head = "| Provider | Models such as | Levels | Fast mode sends |\n|---|---|---|---|\n";
    let row = |((provider, cells), ids)| format!("| `{provider}` | {} | {cells} |\n", code(ids));
    head.to_owned() + &rows.into_iter().map(row).collect::<String>()
}

#[test]
fn the_tables_are_the_catalogs() {
    let written = fs::read_to_string(PATH).unwrap();
    let mut manual = written.clone();
    for (name, table) in [("keys", keys_table()), ("levels", levels_table())] {
        let mark = format!("<!-- generated: {name} -->\n");
        let (before, rest) = manual.split_once(&mark).unwrap();
        let after = &rest[rest.find("<!-- end -->").unwrap()..];
        manual = format!("{before}{mark}\n{table}\n{after}");
    }
    if std::env::var_os("THINKD_UPDATE").is_some() {
        return fs::write(PATH, manual).unwrap();
    }
    assert!(manual == written, "docs/models.md is stale; run `THINKD_UPDATE=1 cargo test catalog`");
}

#[test]
fn the_examples_are_valid_configs_that_do_what_is_said() {
    let manual = fs::read_to_string(PATH).unwrap();
    let mut config = json!({});
    for example in manual.split("```toml\n").skip(1) {
        let example = toml::from_str(example.split_once("```").unwrap().0).unwrap();
        json_patch::merge(&mut config, &example);
    }
    let models = models_in(config, &[("PROXY_KEY", "key")]).unwrap();
    let find = |name| models.find(name, Reach::Offered).unwrap();
    assert_eq!(labels(&find("local/qwen3")), "off on");
    assert_eq!(labels(&find("proxy/smart")), labels(&find("opus")));
    assert_eq!(labels(&find("lab/seed")), "off low high");
    let sent = find("lab/seed").on_the_wire(Level::High, None);
    assert_eq!(sent, "chat_template_kwargs.thinking_budget=8192");
}
