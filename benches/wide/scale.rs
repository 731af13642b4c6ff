//! What a full store costs.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use crate::{
    door::{self, Door, House},
    harness::*,
    meter::{cpu, growth, heading, median, memory, ms, timed},
    seed::Seed,
};

pub(crate) fn run() {
    heading(&["10,000 and 100,000 sessions", "Small", "Large", "Ratio"]);
    let names = [
        "start to first reply, ms",
        "memory, MB",
        "a directive, ms",
        "a page of `sessions.list`, ms",
        "a search that finds nothing, ms",
        "`chat.history` of 2,000 messages, ms",
        "`thinkd status`, ms",
    ];
    growth(names, 10_000, sessions);
    heading(&["1,000 and 10,000 notes or jobs", "Small", "Large", "Ratio"]);
    growth(["the first turn with recall, ms", "a later one, ms"], 1000, notes);
    growth(["CPU in 10 idle seconds, ms", "a job's lateness, ms", "memory, MB"], 1000, jobs);
}

fn sessions(count: usize) -> [f64; 7] {
    let (stage, mut seed) = (crate::stage(json!({})), Seed::default());
    (0..count as u64).for_each(|user| seed.session(&Door::Telegram.session(user), 2));
    seed.session("agent:main:long", 2000);
    seed.plant(&stage);
    let start = median(3, || {
        let (began, mut daemon) = (Instant::now(), stage.start());
        stage.telegram.direct(7).ask("/t high");
        let took = began.elapsed();
        daemon.terminate();
        took
    });
    let mut house = House::open(stage);
    [
        start,
        memory(&house.daemon, "VmRSS"),
        median(51, || {
            house.ask(Door::Telegram, rand::random_range(2..count as u64), "/t low", "low")
        }),
        median(21, || house.call("sessions.list", json!({}))),
        median(3, || house.call("sessions.list", json!({"search": "nowhere"}))),
        median(5, || house.call("chat.history", json!({"sessionKey": "long", "limit": 2000}))),
        median(21, || door::run(&house.stage, &["status"], "telegram")),
    ]
}

fn notes(count: usize) -> [f64; 2] {
    let (stage, mut seed) = (crate::stage(json!({})), Seed::default());
    let book = "notes/main/telegram%3A7";
    seed.value(book, &count.to_string());
    for id in 1..=count {
        seed.value(
            &format!("{book}/{id}"),
            &format!("The plant number{id} in bed{} wants water", id % 97),
        );
    }
    seed.plant(&stage);
    let mut house = House::open(stage);
    house.ask(Door::Telegram, 8, "hello", "ok");
    let mut recall = || house.ask(Door::Telegram, 7, "Which plant in bed5 wants water?", "ok");
    let times = [ms(recall()), median(21, recall)];
    assert_has(house.stage.model.last().text(), "in bed5 wants water\n");
    times
}

fn jobs(count: usize) -> [f64; 3] {
    let mut house = House::open(crate::stage(json!({})));
    for _ in 0..count {
        house.call("cron.add", json!({"every": "30d", "message": "Water the fern"}));
    }
    sleep(Duration::from_secs(1));
    let before = cpu(&house.daemon);
    sleep(Duration::from_secs(10));
    let idle = cpu(&house.daemon) - before;
    let fired = timed(|| {
        house.call("cron.add", json!({"at": "1s", "message": "Now"}));
        house.stage.telegram.direct(OWNER).next()
    });
    [ms(idle), ms(fired) - 1000.0, memory(&house.daemon, "VmRSS")]
}
