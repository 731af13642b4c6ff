//! Times the real program between the fakes of the end-to-end tests, through each way in, at a
//! large size and at ten times that. It prints Markdown tables.
//!
//! `cargo bench` runs the usual parts, and `cargo bench -- PART...` those that are named.
#![allow(clippy::unwrap_used, reason = "a failed step ends the benchmark")]

mod door;
#[path = "../../tests/e2e/harness/mod.rs"]
mod harness;
mod load;
mod messages;
mod meter;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/postgres.rs"]
mod postgres;
mod scale;
mod seed;

use harness::{Stage, Value, json};

const USUAL: [(&str, fn()); 3] =
    [("messages", messages::run), ("scale", scale::run), ("streams", load::streams)];
/// These need PostgreSQL, or a quarter of an hour.
const ON_REQUEST: [(&str, fn()); 2] = [("stores", load::stores), ("soak", load::soak)];

fn main() {
    // `cargo test --all-targets` starts this too, without the flag.
    if std::env::args().all(|word| word != "--bench") {
        return;
    }
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let all = || USUAL.iter().chain(&ON_REQUEST);
    if let Some(unknown) = named.iter().find(|name| all().all(|(part, _)| part != name)) {
        let parts: Vec<_> = all().map(|(part, _)| *part).collect();
        panic!("there is no part {unknown}; the parts are {}", parts.join(", "));
    }
    meter::raise_file_limit();
    match named.is_empty() {
        true => USUAL.iter().for_each(|(_, run)| run()),
        false => {
            all().filter(|(part, _)| named.iter().any(|it| it == part)).for_each(|(_, run)| run())
        }
    }
}

/// A stage with the usual logging, and a model whose context holds any history.
fn stage(patch: Value) -> Stage {
    let model = json!({"id": "m1", "reasoning": true, "contextWindow": 10_000_000});
    let mut stage = Stage::new(json!({"models": {"providers": {"fake": {"models": [model]}}}}));
    stage.configure(patch);
    stage.env.remove("THINKD_LOG");
    stage
}
