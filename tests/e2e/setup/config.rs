//! `thinkd config check`, and the example configs.

use thinkd::config::ConfigFile;

use super::*;

const FORMATS: [&str; 3] = ["toml", "json5", "yaml"];

fn example(format: &str) -> PathBuf {
    in_project(&format!("config/thinkd.example.{format}"))
}

#[test]
fn the_example_says_the_same_in_each_format() {
    let [toml, json5, yaml] = FORMATS.map(|format| {
        let mut tree = ConfigFile::parse(&example(format)).unwrap();
        tree.as_object_mut().unwrap().remove("$schema");
        tree
    });
    assert_eq!((&json5, &yaml), (&toml, &toml));
}

#[test]
fn the_example_is_found_and_valid_as_windows_saves_it() {
    for format in FORMATS {
        let mut fixture = unconfigured();
        let text = fs::read_to_string(example(format)).unwrap();
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("pairing", "Pairing"));
        fixture.write(Path::new(USUAL).with_extension(format), text);
        assert_has(thinkd(&fixture, "config check").failed(), "TELEGRAM_BOT_TOKEN is not set");
        fixture.set("TELEGRAM_BOT_TOKEN", "1:canary");
        let checked = thinkd(&fixture, "config check --json").json();
        assert_eq!(checked["agents"][0]["model"], "anthropic/claude-sonnet-5-6", "{format}");
        assert_eq!(checked["bots"], json!(["telegram"]), "{format}");
    }
}

#[test]
fn a_config_error_names_the_path_of_its_key() {
    let fixture = Fixture::new(json!({"channels": {"telegram": {"apiRot": "canary"}}}));
    let output = thinkd(&fixture, "config check --json");
    let error = json!({"path": "channels.telegram.apiRot", "problem": "unknown key; did you mean apiRoot?"});
    assert_eq!(output.stdout.parse::<Value>().unwrap()["error"], error);
    assert_has(output.failed(), "channels.telegram.apiRot");
}

#[test]
fn the_image_s_config_is_valid() {
    let mut fixture = Fixture::new(json!({}));
    fixture.set("THINKD_CONFIG", in_project("config/container.toml").display());
    assert_has(thinkd(&fixture, "config check").ok(), "is valid");
}

#[test]
fn a_named_file_is_checked_in_place_of_the_usual_one() {
    let fixture = Fixture::new(json!({}));
    fixture.write("next.toml", "[gateway]\nprot = 1");
    let file = fixture.path("next.toml");
    let checked = fixture.run(&["config", "check", file.to_str().unwrap()]);
    assert_has(checked.failed(), "did you mean port?");
}

#[test]
fn a_chats_model_and_history_limit_are_validated() {
    for (room, key) in
        [(json!({"model": "nobody/m"}), "model"), (json!({"historyLimit": 1001}), "historyLimit")]
    {
        let groups = json!({"-1": {"topics": {"2": room}}});
        let fixture = Fixture::new(json!({"channels": {"telegram": {"groups": groups}}}));
        let path = format!("channels.telegram.groups.-1.topics.2.{key}");
        assert_has(thinkd(&fixture, "config check").failed(), &path);
    }
}

#[test]
fn a_misspelt_tool_is_named_in_whichever_list_it_stands() {
    let fixture = Fixture::new(json!({
        "tools": {"deny": ["exec", "exce"]},
        "agents": {"entries": {"main": {"tools": {"deny": ["wirte"]}}}},
        "channels": {"telegram": {"groups": {"-1": {"tools": {"allow": ["raed"]}}}}},
    }));
    let warnings = thinkd(&fixture, "config check --json").json()["warnings"].clone();
    let keys: Vec<_> =
        items(&warnings).iter().filter_map(|it| it.as_str()?.split(':').next()).collect();
    let of_group = "channels.telegram.groups.-1.tools.allow[0]";
    assert_eq!(keys, ["tools.deny[1]", "agents.entries.main.tools.deny[0]", of_group]);
}

#[test]
fn the_guides_configs_are_valid_and_give_no_warning() {
    for guide in ["personal-assistant", "community-bot"] {
        let text = fs::read_to_string(in_project(&format!("docs/{guide}.md"))).unwrap();
        let (config, _) = text.split_once("```toml").unwrap().1.split_once("```").unwrap();
        let mut fixture = unconfigured();
        fixture.write(Path::new(USUAL).with_extension("toml"), config);
        fixture.set("TELEGRAM_BOT_TOKEN", "1:canary");
        fixture.set("DISCORD_BOT_TOKEN", Discord::TOKEN);
        assert_eq!(
            thinkd(&fixture, "config check --json").json()["warnings"],
            json!([]),
            "{guide}"
        );
    }
}
