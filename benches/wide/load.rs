//! Many people at once.

use std::{
    fs,
    ops::Range,
    os::unix::fs::MetadataExt,
    time::{Duration, Instant},
};

use crate::{
    door::{Door, House},
    harness::*,
    meter::{cpu, growth, heading, median, memory, ms, row, timed},
    postgres::Postgres,
};

fn write_all(stage: &Stage, users: Range<u64>, text: &str) {
    for user in users {
        stage.telegram.direct(user).say(text);
    }
}

/// Waits until so many chats have had a message.
fn answered(stage: &Stage, chats: u64) {
    eventually("the answers", || {
        stage.telegram.screen().read(|it| it.chats.len() as u64 >= chats).then_some(())
    });
}

/// Replies that all stand half written at one moment.
pub(crate) fn streams() {
    heading(&["500 and 5,000 streams at once", "Small", "Large", "Ratio"]);
    let names =
        ["until all stream, ms", "until all are answered, ms", "CPU, ms", "peak memory, MB"];
    growth(names, 500, |count| {
        let stage = crate::stage(json!({"agents": {"defaults": {"reasoningDefault": "stream"}}}));
        let (daemon, gate) = (stage.start(), Gate::new());
        let script = think("Thinking it over.").hold(&gate).say("Done.");
        stage.model.always(move |_| script.clone());
        let begun = timed(|| {
            write_all(&stage, 10..10 + count as u64, "hello");
            stage.model.request(count - 1)
        });
        let ended = timed(|| {
            gate.open();
            answered(&stage, count as u64)
        });
        [ms(begun), ms(ended), ms(cpu(&daemon)), memory(&daemon, "VmHWM")]
    });
}

/// The two backends, side by side.
pub(crate) fn stores() {
    const TURNS: u64 = 5000;
    let database = Postgres::start();
    heading(&[
        "Store",
        "A directive, ms",
        "A turn, ms",
        "Turns a second",
        "CPU a turn, ms",
        "Memory at rest, MB",
    ]);
    for (name, store) in [("sled", json!({})), ("PostgreSQL", json!({"url": database.url()}))] {
        let mut house = House::open(crate::stage(json!({"store": store})));
        let directive = median(201, || house.ask(Door::Telegram, 7, "/t high", "high"));
        let turn = median(21, || house.ask(Door::Telegram, 7, "hello", "ok"));
        let (rest, before) = (memory(&house.daemon, "VmRSS"), cpu(&house.daemon));
        let all = timed(|| {
            for first in (0..TURNS).step_by(500) {
                write_all(&house.stage, 10 + first..510 + first, "hello");
                answered(&house.stage, first + 400);
            }
            answered(&house.stage, TURNS + 1);
        });
        let spent = ms(cpu(&house.daemon) - before) / TURNS as f64;
        row(name, [directive, turn, TURNS as f64 / all.as_secs_f64(), spent, rest]);
    }
}

/// A quarter of an hour of directives, turns and `/new`, at 250 messages a second.
pub(crate) fn soak() {
    const PEOPLE: Range<u64> = 10..60;
    let stage = crate::stage(json!({}));
    let (daemon, began) = (stage.start(), Instant::now());
    let mut texts =
        ["/t high", "hello", "/t low", "/status", "/t high and again", "/new"].iter().cycle();
    let mut rounds = 0;
    heading(&["Minute", "Messages", "Memory, MB", "Store, MB"]);
    for minute in 1..=15 {
        while began.elapsed() < Duration::from_secs(60 * minute) {
            write_all(&stage, PEOPLE, texts.next().unwrap());
            PEOPLE.for_each(|user| drop(stage.telegram.direct(user).next()));
            stage.telegram.screen().change(|screen| {
                screen.calls.clear();
                screen.chats.clear();
            });
            stage.model.forget();
            rounds += 1;
            std::thread::sleep(
                (Duration::from_millis(200) * rounds).saturating_sub(began.elapsed()),
            );
        }
        let files = fs::read_dir(stage.path("state/store")).unwrap();
        let blocks: u64 = files.map(|file| file.unwrap().metadata().unwrap().blocks()).sum();
        let messages = f64::from(rounds) * PEOPLE.count() as f64;
        row(&minute.to_string(), [messages, memory(&daemon, "VmRSS"), blocks as f64 / 2048.0]);
    }
}
