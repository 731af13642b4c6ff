//! Measures what grows in a bot with many people: a group's chatter, and the ledger.

use jiff::ToSpan;
use thinkd::usage::{Group, Purpose, Totals, today};

use crate::{
    client::{self, Client},
    harness::*,
    measure::{cpu, heading, median, memory, ms, scaling_rows, timed},
    seed::Seed,
};

pub(crate) fn run() {
    heading(&["1,000 and 10,000 messages in a group, then a question", "Small", "Large", "Ratio"]);
    let names = ["until the answer, ms", "CPU, ms", "peak memory, MB"];
    for platform in ["telegram", "discord"] {
        let names = names.map(|name| format!("{platform}: {name}"));
        scaling_rows(names.each_ref().map(String::as_str), 1000, |count| group(platform, count));
    }
    heading(&["100,000 and 1,000,000 calls in the ledger", "Small", "Large", "Ratio"]);
    let names = [
        "`usage.report` of 30 days, ms",
        "`usage.report` of 400 days, ms",
        "`thinkd usage`, ms",
        "`people.list`, ms",
        "a turn, ms",
    ];
    scaling_rows(names, 100_000, ledger);
}

fn group(platform: &str, count: usize) -> [f64; 3] {
    let client = Client::open(crate::fixture(json!({"channels": {"discord": {}}})));
    let Fixture { telegram, discord, model, .. } = &client.fixture;
    let platform: &dyn Platform = if platform == "telegram" { telegram } else { discord };
    platform.group(100, 7).ask_bot("hello");
    let before = cpu(&client.daemon);
    let took = timed(|| {
        for number in 0..count {
            let member = platform.group(100, 10 + number as u64 % 200);
            member.say(&format!("Remark {number} on the plan for Saturday"));
        }
        platform.group(100, 7).ask_bot("What did I miss?")
    });
    assert_has(model.last().text(), &format!("Remark {} ", count - 1));
    [ms(took), ms(cpu(&client.daemon) - before), memory(&client.daemon, "VmHWM")]
}

/// Each person makes 12 calls on each of 400 days. Such calls are stored as sums.
fn ledger(calls: usize) -> [f64; 5] {
    let (fixture, mut seed) = (crate::fixture(json!({})), Seed::default());
    for person in (0..calls.div_ceil(12 * 400)).map(|id| format!("telegram:{id}")) {
        let sum = |level: &str| {
            let (agent, model, purpose) = ("main".into(), "fake/m1".into(), Some(Purpose::Answer));
            let group =
                Group { agent, person: person.clone(), model, level: level.into(), purpose };
            (group, Totals { calls: 4, tokens: 9000, ms: 20_000, ..Totals::default() })
        };
        let row = json!({"name": "A person", "groups": (["low", "medium", "high"].map(sum))});
        for day in today().series(-1.day()).take(400) {
            seed.value(&format!("ledger/days/{day}/{person}"), &row.to_string());
        }
    }
    seed.import(&fixture);
    let mut client = Client::open(fixture);
    let mut report = |days| client.call("usage.report", json!({"by": "person", "days": days}));
    [
        median(5, || report(30)),
        median(3, || report(400)),
        median(5, || client::run(&client.fixture, &["usage", "--by", "level"], "medium")),
        median(5, || client.call("people.list", json!({}))),
        median(21, || client.ask(client::Surface::Telegram, 7, "hello", "ok")),
    ]
}
