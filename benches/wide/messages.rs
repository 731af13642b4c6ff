//! Measures the time until the reply to a single message is complete, on each surface.

use std::time::Duration;

use crate::{
    client::{Client, Surface},
    harness::*,
    measure::{heading, median, row},
    seed::Seed,
};

const END: &str = "Finis";
const MARKDOWN: &str = "## A part\n\nSome **bold** words, `code` and a [link](https://example.org).\n\n\
    - one\n- two\n\n```rust\nlet less = 1 < 2 && true;\n```\n\n";
/// The history lengths to measure. Each length is also the id of the user who has that history.
const HISTORIES: [usize; 2] = [1000, 10_000];

pub(crate) fn run() {
    let fixture = crate::fixture(json!({
        "channels": {"discord": {}},
        "agents": {"defaults": {"reasoningDefault": "stream"}},
    }));
    let mut seed = Seed::default();
    for (surface, size) in
        Surface::ALL.into_iter().flat_map(|surface| HISTORIES.map(|size| (surface, size)))
    {
        seed.session(&surface.session(size as u64), size);
    }
    seed.import(&fixture);
    let mut sampler = Sampler { client: Client::open(fixture), users: 100_000 };
    heading(&["Message", "Telegram", "Discord", "Gateway", "CLI"]);
    row("`/t high`", sampler.each(101, "/t high", &[], "high"));
    row("a turn", sampler.each(101, "hello", &[say(END)], END));
    let call = tool("memory", json!({"action": "list"}));
    row("a turn with a tool", sampler.each(21, "hello", &[call, say(END)], END));
    let delegate =
        (0..4).fold(Script::default(), |all, _| all.tool("subagent", json!({"task": "Look"})));
    let subagents =
        [delegate].into_iter().chain(vec![say("Seen.").pause(1000); 4]).chain([say(END)]);
    row("four sub-agents of 1 s", sampler.each(1, "hello", &subagents.collect::<Vec<_>>(), END));
    for kb in [20, 200] {
        let thought = "Thinking. ".chars().cycle().take(kb * 1000);
        let script = thought.fold(Script::default(), |all, c| all.think(&c.to_string())).say(END);
        row(
            &format!("{kb} KB of reasoning, a character a piece"),
            sampler.each(3, "hello", &[script], END),
        );
    }
    for kb in [10, 100] {
        let answer = MARKDOWN.repeat(kb * 1000 / MARKDOWN.len());
        let pieces = answer.split_inclusive(' ');
        let script = pieces.fold(Script::default(), Script::say).say(END);
        row(&format!("a {kb} KB answer, a word a piece"), sampler.each(5, "hello", &[script], END));
    }
    for (name, sign) in [("slashes", "/"), ("backticks", "`")] {
        for kb in [10, 100] {
            let text = sign.repeat(kb * 1000);
            row(&format!("{kb} KB of {name}"), sampler.each(9, &text, &[say(END)], END));
        }
    }
    HISTORIES.into_iter().for_each(|size| sampler.with_history(size));
}

struct Sampler {
    client: Client,
    users: u64,
}

impl Sampler {
    /// The median time on each surface. Every round uses a new session.
    fn each(&mut self, rounds: usize, text: &str, scripts: &[Script], end: &str) -> [f64; 4] {
        Surface::ALL.map(|surface| {
            median(rounds, || {
                self.users += 1;
                self.sample(surface, self.users, text, scripts, end)
            })
        })
    }

    fn sample(
        &mut self,
        surface: Surface,
        user: u64,
        text: &str,
        scripts: &[Script],
        end: &str,
    ) -> Duration {
        for script in scripts {
            self.client.fixture.model.next(script.clone());
        }
        // Lets the previous round's delivery receipts be written first.
        std::thread::sleep(Duration::from_millis(5));
        self.client.ask(surface, user, text, end)
    }

    fn with_history(&mut self, size: usize) {
        let times = Surface::ALL.map(|surface| {
            median(5, || self.sample(surface, size as u64, "hello", &[say(END)], END))
        });
        row(&format!("a turn after {size} messages"), times);
        let model = &self.client.fixture.model;
        let (url, last) = (format!("{}/v1/chat/completions", model.url()), model.last());
        assert!(last.messages().len() > size);
        let send =
            || crate::measure::timed(|| http("POST", &url, &[], &last.body.to_string()).unwrap());
        row("…and a bare client sending that context", [median(5, send)]);
    }
}
