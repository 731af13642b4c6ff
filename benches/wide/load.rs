//! Many people at once.

use std::{
    fs,
    ops::Range,
    os::unix::fs::MetadataExt,
    time::{Duration, Instant},
};

use crate::{
    client::{Client, Surface},
    harness::*,
    measure::{cpu, heading, median, memory, ms, row, scaling_rows, timed},
    postgres::Postgres,
};

fn write_all(fixture: &Fixture, users: Range<u64>, text: &str) {
    for user in users {
        fixture.telegram.direct(user).say(text);
    }
}

/// Waits until this many chats have received a message.
fn await_answers(fixture: &Fixture, chats: u64) {
    eventually("the answers", || {
        fixture.telegram.state().read(|it| it.chats.len() as u64 >= chats).then_some(())
    });
}

/// Measures many replies that are all streaming at the same time.
pub(crate) fn streams() {
    heading(&["500 and 5,000 streams at once", "Small", "Large", "Ratio"]);
    let names =
        ["until all stream, ms", "until all are answered, ms", "CPU, ms", "peak memory, MB"];
    scaling_rows(names, 500, |count| {
        let fixture =
            crate::fixture(json!({"agents": {"defaults": {"reasoningDefault": "stream"}}}));
        let (daemon, gate) = (fixture.start(), Gate::new());
        let script = think("Thinking it over.").hold(&gate).say("Done.");
        fixture.model.always(move |_| script.clone());
        let all_started = timed(|| {
            write_all(&fixture, 10..10 + count as u64, "hello");
            fixture.model.request(count - 1)
        });
        let ended = timed(|| {
            gate.open();
            await_answers(&fixture, count as u64)
        });
        [ms(all_started), ms(ended), ms(cpu(&daemon)), memory(&daemon, "VmHWM")]
    });
}

/// Compares the two store backends.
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
        let mut client = Client::open(crate::fixture(json!({"store": store})));
        let directive = median(201, || client.ask(Surface::Telegram, 7, "/t high", "high"));
        let turn = median(21, || client.ask(Surface::Telegram, 7, "hello", "ok"));
        let (rest, before) = (memory(&client.daemon, "VmRSS"), cpu(&client.daemon));
        let all = timed(|| {
            for first in (0..TURNS).step_by(500) {
                write_all(&client.fixture, 10 + first..510 + first, "hello");
                await_answers(&client.fixture, first + 400);
            }
            await_answers(&client.fixture, TURNS + 1);
        });
        let spent = ms(cpu(&client.daemon) - before) / TURNS as f64;
        row(name, [directive, turn, TURNS as f64 / all.as_secs_f64(), spent, rest]);
    }
}

/// A quarter of an hour of directives, turns and `/new`, at 250 messages a second.
pub(crate) fn soak() {
    const PEOPLE: Range<u64> = 10..60;
    let fixture = crate::fixture(json!({}));
    let (daemon, started) = (fixture.start(), Instant::now());
    let mut texts =
        ["/t high", "hello", "/t low", "/status", "/t high and again", "/new"].iter().cycle();
    let mut rounds = 0;
    heading(&["Minute", "Messages", "Memory, MB", "Store, MB"]);
    for minute in 1..=15 {
        while started.elapsed() < Duration::from_secs(60 * minute) {
            write_all(&fixture, PEOPLE, texts.next().unwrap());
            PEOPLE.for_each(|user| drop(fixture.telegram.direct(user).next()));
            fixture.telegram.state().change(|state| {
                state.calls.clear();
                state.chats.clear();
            });
            fixture.model.forget();
            rounds += 1;
            std::thread::sleep(
                (Duration::from_millis(200) * rounds).saturating_sub(started.elapsed()),
            );
        }
        let blocks = blocks(&fixture.path("state/store"));
        let messages = f64::from(rounds) * PEOPLE.count() as f64;
        row(&minute.to_string(), [messages, memory(&daemon, "VmRSS"), blocks as f64 / 2048.0]);
    }
}

/// The disk blocks of everything at `path`. A compaction may remove files meanwhile.
fn blocks(path: &std::path::Path) -> u64 {
    let below = fs::read_dir(path).into_iter().flatten().flatten().map(|it| blocks(&it.path()));
    path.metadata().map_or(0, |file| file.blocks()) + below.sum::<u64>()
}
