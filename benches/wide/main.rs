//! Benchmarks the real program against the fakes of the end-to-end tests, on each surface, at a
//! large size and at ten times that size. It prints Markdown tables.
//!
//! `cargo bench` runs the default parts, and `cargo bench -- PART...` runs the named ones.
#![allow(clippy::unwrap_used, reason = "a failed step ends the benchmark")]

mod client;
mod community;
mod files;
#[path = "../../tests/e2e/harness/mod.rs"]
mod harness;
mod load;
mod measure;
mod messages;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/postgres.rs"]
mod postgres;
mod scale;
mod seed;

use harness::{Fixture, Value, json};

const DEFAULT_PARTS: [(&str, fn()); 5] = [
    ("messages", messages::run),
    ("files", files::run),
    ("scale", scale::run),
    ("community", community::run),
    ("streams", load::streams),
];
/// These need PostgreSQL, the previous release, or a quarter of an hour.
const OPTIONAL_PARTS: [(&str, fn()); 3] =
    [("stores", load::stores), ("migration", scale::migration), ("soak", load::soak)];

fn main() {
    // `cargo test --all-targets` starts this too, without the flag.
    if std::env::args().all(|word| word != "--bench") {
        return;
    }
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let all = || DEFAULT_PARTS.iter().chain(&OPTIONAL_PARTS);
    if let Some(unknown) = named.iter().find(|name| all().all(|(part, _)| part != name)) {
        let parts: Vec<_> = all().map(|(part, _)| *part).collect();
        panic!("there is no part {unknown}; the parts are {}", parts.join(", "));
    }
    measure::raise_file_limit();
    match named.is_empty() {
        true => DEFAULT_PARTS.iter().for_each(|(_, run)| run()),
        false => {
            all().filter(|(part, _)| named.iter().any(|it| it == part)).for_each(|(_, run)| run())
        }
    }
}

/// A fixture with the default log level and a model whose context window fits any history.
fn fixture(patch: Value) -> Fixture {
    let model = json!({"id": "m1", "reasoning": true, "contextWindow": 10_000_000});
    let mut fixture = Fixture::new(json!({
        "models": {"providers": {"fake": {"models": [model]}}},
        "agents": {"defaults": {"compaction": {"maxContextTokens": 10_000_000}}},
    }));
    fixture.configure(patch);
    fixture.env.remove("THINKD_LOG");
    fixture
}
