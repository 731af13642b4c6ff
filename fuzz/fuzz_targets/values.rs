//! A duration, a time zone or an amount of money reads back as it was written.
#![no_main]

use serde_json::Value;
use thinkd::{
    money::Usd,
    overrides::values::TimeLimit,
    time::{Interval, Zone},
};

fn check(text: &str) {
    if let Ok(interval) = Interval::try_from(Value::from(text)) {
        assert_eq!(Interval::try_from(Value::from(String::from(interval))), Ok(interval));
    }
    if let Ok(limit) = TimeLimit::try_from(Value::from(text)) {
        assert_eq!(TimeLimit::try_from(Value::from(limit.to_string())), Ok(limit));
    }
    if let Some(zone) = Zone::find(text) {
        assert!(Zone::try_from(String::from(zone.clone())).is_ok_and(|read| read == zone));
    }
    if let Some(amount) = text.parse().ok().and_then(Usd::from_dollars) {
        let shown: f64 = amount.to_string().trim_start_matches('$').parse().unwrap();
        assert!((shown - amount.dollars()).abs() <= amount.dollars() * 0.051);
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| check(text));
