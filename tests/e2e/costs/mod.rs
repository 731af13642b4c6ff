//! The ledger, prices, and budgets in dollars.

mod budgets;
mod ledger;
mod reports;

use crate::harness::*;

/// A daemon whose `fake/m1` costs `dollars` for the default reply of 10 tokens in and 5 out.
fn priced(dollars: f64, patch: Value) -> (Fixture, Daemon) {
    let cost = json!({"input": dollars * 50_000.0, "output": dollars * 100_000.0});
    let models = json!([{"id": "m1", "reasoning": true, "cost": cost}, {"id": "plain"}]);
    let fixture = Fixture::new(json!({
        "models": {"providers": {"fake": {"models": models}}},
        "channels": {"telegram": {"streaming": "off"}},
    }));
    fixture.configure(patch);
    let daemon = fixture.start();
    (fixture, daemon)
}

fn with_budget(dollars: f64, budget: Value) -> (Fixture, Daemon) {
    priced(dollars, json!({"agents": {"defaults": {"budget": budget}}}))
}

fn calls(daemon: &Daemon) -> Vec<Value> {
    items(&daemon.socket().call("usage.calls", json!({}))["calls"]).to_vec()
}

/// Each call's purpose, level and status.
fn kinds(daemon: &Daemon) -> Vec<String> {
    let words = |call: &Value| {
        ["purpose", "level", "status"].map(|key| call[key].as_str().unwrap()).join(" ")
    };
    calls(daemon).iter().map(words).collect()
}
