use serde_json::json;

use super::*;

fn overrides(stored: serde_json::Value) -> Overrides {
    serde_json::from_value(stored).unwrap()
}

#[test]
fn every_suggested_value_can_be_set_stored_and_cleared() {
    for &setting in Setting::ALL {
        for value in setting.suggestions() {
            let mut set = Overrides::default();
            assert!(set.set(setting, &value), "/{setting} {value}");
            assert_eq!(set.get(setting).as_ref(), Some(&value));
            assert_eq!(overrides(json!({ setting.field(): value })), set);
            assert_eq!(overrides(json!(set)), set);
            set.clear(setting);
            assert_eq!(json!(set), json!({}));
        }
    }
}

#[test]
fn an_invalid_value_leaves_the_override_unchanged() {
    let mut stored = overrides(json!({ "fast": "on" }));
    assert!(!stored.set(Setting::Fast, "sideways"));
    assert_eq!(json!(stored), json!({ "fast": "on" }));
}

#[test]
fn a_turn_follows_the_session_only_in_live_settings_that_it_did_not_set_inline() {
    let admitted = json!({ "model": "a/b", "thinking": "low", "verbose": "full", "trace": "on" });
    let current = json!({
        "thinking": "high", "fast": "on", "reasoning": "stream", "verbose": "off", "usage": "on",
    });
    assert_eq!(
        json!(overrides(admitted).with_live(&overrides(current), &[Setting::Verbose])),
        json!({
            "model": "a/b", "thinking": "low", "reasoning": "stream", "verbose": "full",
            "usage": "on",
        })
    );
}
