//! Measures how costs grow with the number of sessions, notes and jobs.

use std::{
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

use crate::{
    client::{self, Client, Surface},
    harness::*,
    measure::{cpu, heading, median, memory, ms, scaling_rows, timed},
    seed::Seed,
};

pub(crate) fn run() {
    heading(&["10,000 and 100,000 sessions", "Small", "Large", "Ratio"]);
    let names = [
        "start to first reply, ms",
        "memory, MB",
        "a directive, ms",
        "a page of `sessions.list`, ms",
        "a search for one name, ms",
        "`chat.history` of 2,000 messages, ms",
        "`thinkd status`, ms",
    ];
    scaling_rows(names, 10_000, sessions);
    heading(&["1,000 and 10,000 notes or jobs", "Small", "Large", "Ratio"]);
    scaling_rows(["the first turn with recall, ms", "a later one, ms"], 1000, notes);
    scaling_rows(["CPU in 10 idle seconds, ms", "a job's lateness, ms", "memory, MB"], 1000, jobs);
}

fn sessions(count: usize) -> [f64; 7] {
    let (fixture, mut seed) = (crate::fixture(json!({})), Seed::default());
    (0..count as u64).for_each(|user| seed.session(&Surface::Telegram.session(user), 2));
    seed.session("agent:main:long", 2000);
    seed.import(&fixture);
    let start = median(3, || {
        let (started, mut daemon) = (Instant::now(), fixture.start());
        fixture.telegram.direct(7).ask("/t high");
        let took = started.elapsed();
        daemon.terminate();
        took
    });
    let mut client = Client::open(fixture);
    [
        start,
        memory(&client.daemon, "VmRSS"),
        median(51, || {
            client.ask(Surface::Telegram, rand::random_range(2..count as u64), "/t low", "low")
        }),
        median(21, || client.call("sessions.list", json!({}))),
        median(3, || client.call("sessions.list", json!({"search": "person nº 9999"}))),
        median(5, || client.call("chat.history", json!({"sessionKey": "long", "limit": 2000}))),
        median(21, || client::run(&client.fixture, &["status"], "telegram")),
    ]
}

fn notes(count: usize) -> [f64; 2] {
    let (fixture, mut seed) = (crate::fixture(json!({})), Seed::default());
    let book = "notes/main/telegram%3A7";
    seed.value(book, &count.to_string());
    for id in 1..=count {
        seed.value(
            &format!("{book}/{id}"),
            &format!("The plant number{id} in bed{} wants water", id % 97),
        );
    }
    seed.import(&fixture);
    let mut client = Client::open(fixture);
    client.ask(Surface::Telegram, 8, "hello", "ok");
    let mut recall = || client.ask(Surface::Telegram, 7, "Which plant in bed5 wants water?", "ok");
    let times = [ms(recall()), median(21, recall)];
    assert_has(client.fixture.model.last().text(), "in bed5 wants water\n");
    times
}

fn jobs(count: usize) -> [f64; 3] {
    let mut client = Client::open(crate::fixture(json!({})));
    for _ in 0..count {
        client.call("cron.add", json!({"every": "30d", "message": "Water the fern"}));
    }
    sleep(Duration::from_secs(1));
    let before = cpu(&client.daemon);
    sleep(Duration::from_secs(10));
    let idle = cpu(&client.daemon) - before;
    let fired = timed(|| {
        client.call("cron.add", json!({"at": "1s", "message": "Now"}));
        client.fixture.telegram.direct(OWNER).next()
    });
    [ms(idle), ms(fired) - 1000.0, memory(&client.daemon, "VmRSS")]
}

/// `THINKD_PREVIOUS_BIN` names the release that writes the store.
pub(crate) fn migration() {
    let previous = PathBuf::from(std::env::var_os("THINKD_PREVIOUS_BIN").unwrap());
    heading(&["A store of 100 MB and of 1 GB", "Small", "Large", "Ratio"]);
    scaling_rows(["the start that migrates, s", "the next start, s"], 100, |megabytes| {
        let (fixture, mut seed) = (crate::fixture(json!({})), Seed::default());
        let words = "Ten bytes ".repeat(200);
        (0..megabytes as u64)
            .for_each(|user| seed.session_of(&Surface::Telegram.session(user), 500, &words));
        seed.import_with(&previous, &fixture);
        let start = || {
            let (started, mut daemon) = (Instant::now(), Daemon::spawn(fixture.thinkd(&["run"])));
            fixture.telegram.direct(7).say("/t high");
            while fixture.telegram.unconfirmed() > 0 && daemon.is_running() {
                sleep(Duration::from_millis(10));
            }
            let took = started.elapsed().as_secs_f64();
            fixture.telegram.direct(7).expect("high");
            daemon.terminate();
            took
        };
        [start(), start()]
    });
}
