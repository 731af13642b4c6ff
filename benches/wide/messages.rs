//! One message at a time, through each door: the milliseconds until its reply is whole.

use std::time::Duration;

use crate::{
    door::{Door, House},
    harness::*,
    meter::{heading, median, row},
    seed::Seed,
};

const END: &str = "Finis";
const MARKDOWN: &str = "## A part\n\nSome **bold** words, `code` and a [link](https://example.org).\n\n\
    - one\n- two\n\n```rust\nlet less = 1 < 2 && true;\n```\n\n";
/// The sizes of histories, each of which has the user with that id.
const HISTORIES: [usize; 2] = [1000, 10_000];

pub(crate) fn run() {
    let stage = crate::stage(json!({
        "channels": {"discord": {}},
        "agents": {"defaults": {"reasoningDefault": "stream"}},
    }));
    let mut seed = Seed::default();
    for (door, size) in Door::ALL.into_iter().flat_map(|door| HISTORIES.map(|size| (door, size))) {
        seed.session(&door.session(size as u64), size);
    }
    seed.plant(&stage);
    let mut visits = Visits { house: House::open(stage), users: 100_000 };
    heading(&["Message", "Telegram", "Discord", "Gateway", "CLI"]);
    row("`/t high`", visits.each(101, "/t high", &[], "high"));
    row("a turn", visits.each(101, "hello", &[say(END)], END));
    let call = tool("memory", json!({"action": "list"}));
    row("a turn with a tool", visits.each(21, "hello", &[call, say(END)], END));
    let delegate =
        (0..4).fold(Script::default(), |all, _| all.tool("subagent", json!({"task": "Look"})));
    let helpers = [delegate].into_iter().chain(vec![say("Seen.").pause(1000); 4]).chain([say(END)]);
    row("four sub-agents of 1 s", visits.each(1, "hello", &helpers.collect::<Vec<_>>(), END));
    for kb in [20, 200] {
        let thought = "Thinking. ".chars().cycle().take(kb * 1000);
        let script = thought.fold(Script::default(), |all, c| all.think(&c.to_string())).say(END);
        row(
            &format!("{kb} KB of reasoning, a character a piece"),
            visits.each(3, "hello", &[script], END),
        );
    }
    for kb in [10, 100] {
        let answer = MARKDOWN.repeat(kb * 1000 / MARKDOWN.len());
        let pieces = answer.split_inclusive(' ');
        let script = pieces.fold(Script::default(), Script::say).say(END);
        row(&format!("a {kb} KB answer, a word a piece"), visits.each(5, "hello", &[script], END));
    }
    for (name, sign) in [("slashes", "/"), ("backticks", "`")] {
        for kb in [10, 100] {
            let text = sign.repeat(kb * 1000);
            row(&format!("{kb} KB of {name}"), visits.each(9, &text, &[say(END)], END));
        }
    }
    HISTORIES.into_iter().for_each(|size| visits.with_history(size));
}

struct Visits {
    house: House,
    users: u64,
}

impl Visits {
    /// The median at each door, each round in a session of its own.
    fn each(&mut self, rounds: usize, text: &str, scripts: &[Script], end: &str) -> [f64; 4] {
        Door::ALL.map(|door| {
            median(rounds, || {
                self.users += 1;
                self.visit(door, self.users, text, scripts, end)
            })
        })
    }

    fn visit(
        &mut self,
        door: Door,
        user: u64,
        text: &str,
        scripts: &[Script],
        end: &str,
    ) -> Duration {
        for script in scripts {
            self.house.stage.model.next(script.clone());
        }
        // Lets the receipts of the round before be written.
        std::thread::sleep(Duration::from_millis(5));
        self.house.ask(door, user, text, end)
    }

    fn with_history(&mut self, size: usize) {
        let times = Door::ALL
            .map(|door| median(5, || self.visit(door, size as u64, "hello", &[say(END)], END)));
        row(&format!("a turn after {size} messages"), times);
        let model = &self.house.stage.model;
        let (url, last) = (format!("{}/v1/chat/completions", model.url()), model.last());
        assert!(last.messages().len() > size);
        let send =
            || crate::meter::timed(|| http("POST", &url, &[], &last.body.to_string()).unwrap());
        row("…and a bare client sending that context", [median(5, send)]);
    }
}
