use serde_json::{Value, json};

use super::*;
use crate::{
    config::{Config, testing},
    level::{Level, Thinking},
};

fn config(defaults: Value, agent: Value) -> Config {
    testing::config(json!({ "agents": { "defaults": defaults, "entries": { "main": agent } } }))
}

fn scope(config: &Config) -> SettingsScope<'_> {
    SettingsScope::new(config, config.default_agent(), false)
}

fn apply(scope: SettingsScope<'_>, directives: &[(Setting, &str)]) -> Result<Overrides, Refusal> {
    let directives: Vec<_> =
        directives.iter().map(|(setting, value)| Directive::set(*setting, *value)).collect();
    scope.apply(&Overrides::default(), &directives).map(|changed| changed.overrides)
}

#[test]
fn each_source_gives_way_to_the_one_before() {
    let effort = |scope: SettingsScope<'_>, overrides: &Overrides| {
        let effort = scope.resolve(overrides).effort;
        (effort.level, effort.asked.source)
    };
    let none = Overrides::default();
    let mut defaults = json!({});
    assert_eq!(
        effort(scope(&config(defaults.clone(), json!({}))), &none),
        (Level::Medium, Source::BuiltIn)
    );
    defaults["thinkingDefault"] = json!("low");
    assert_eq!(
        effort(scope(&config(defaults.clone(), json!({}))), &none),
        (Level::Low, Source::Global)
    );
    defaults["models"] = json!({ "test/base": { "params": { "thinking": "minimal" } } });
    assert_eq!(
        effort(scope(&config(defaults.clone(), json!({}))), &none),
        (Level::Minimal, Source::Model)
    );
    let config = config(defaults, json!({ "thinkingDefault": "high" }));
    let mut scope = scope(&config);
    assert_eq!(effort(scope, &none), (Level::High, Source::Agent));
    scope.chat.thinking = Some(Thinking::Level(Level::Medium));
    assert_eq!(effort(scope, &none), (Level::Medium, Source::Chat));
    let off = apply(scope, &[(Setting::Thinking, "off")]).unwrap();
    assert_eq!(effort(scope, &off), (Level::Off, Source::Session));
}

#[test]
fn a_level_is_checked_against_the_model_named_beside_it() {
    let config = config(json!({}), json!({}));
    let refusal = apply(scope(&config), &[(Setting::Thinking, "xhigh")]).unwrap_err();
    assert!(matches!(refusal.reason, RefusalReason::Lacking(Some(_))));
    assert_eq!(refusal.options, ["off", "minimal", "low", "medium", "high", "auto"]);
    let both =
        apply(scope(&config), &[(Setting::Thinking, "xhigh"), (Setting::Model, "wide")]).unwrap();
    assert_eq!(scope(&config).resolve(&both).effort.level, Level::Xhigh);

    let back = scope(&config).resolve(&Overrides { model: None, ..both });
    assert_eq!((back.effort.level, back.replaced_level()), (Level::High, Some(Level::Xhigh)));
}

#[test]
fn a_cap_binds_all_but_owners() {
    let config = config(json!({ "thinkingMax": "low" }), json!({}));
    let refusal = apply(scope(&config), &[(Setting::Thinking, "high")]).unwrap_err();
    assert_eq!(
        (refusal.reason, refusal.options.join(" ")),
        (RefusalReason::Capped(Level::Low), "off minimal low auto".into())
    );
    let stored =
        apply(SettingsScope { owner: true, ..scope(&config) }, &[(Setting::Thinking, "high")])
            .unwrap();
    let effort = scope(&config).resolve(&stored).effort;
    assert_eq!((effort.level, effort.capped), (Level::Low, true));
}

#[test]
fn auto_falls_back_to_the_inherited_level() {
    let config = config(json!({ "thinkingDefault": "low" }), json!({}));
    let effort = scope(&config)
        .resolve(&apply(scope(&config), &[(Setting::Thinking, "auto")]).unwrap())
        .effort;
    assert_eq!((effort.asked.value, effort.level), (Thinking::Auto, Level::Low));
    assert!(
        apply(scope(&config), &[(Setting::Model, "plain"), (Setting::Thinking, "auto")]).is_err()
    );
}

#[test]
fn the_last_of_a_repeat_wins_and_clearing_removes_the_override() {
    let config = config(json!({}), json!({}));
    let directives = [(Setting::Fast, "on"), (Setting::Verbose, "yes"), (Setting::Fast, "UNPIN")];
    let expected = Overrides { verbose: Some(Verbose::On), ..Overrides::default() };
    assert_eq!(apply(scope(&config), &directives), Ok(expected));
}
