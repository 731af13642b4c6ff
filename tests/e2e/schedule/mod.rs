//! Heartbeats and cron jobs, on a clock that stands still until a test moves it.

mod alerts;
mod conversation;
mod costs;
mod jobs;
mod languages;
mod outages;
mod reminders;
mod timing;

use std::{cell::Cell, fs, ops::Deref};

use jiff::{SignedDuration, Timestamp};

use crate::harness::*;

/// A Monday in summer.
const START: &str = "2027-06-07T00:00Z";

/// A daemon that reads the time from a file, which the test controls.
struct ClockedDaemon {
    daemon: Daemon,
    fixture: Fixture,
    now: Cell<Timestamp>,
}

impl ClockedDaemon {
    fn new(patch: Value) -> Self {
        let mut fixture = Fixture::new(json!({"channels": {"telegram": {"streaming": "off"}}}));
        fixture.configure(json!({"agents": {"defaults": {"workspace": fixture.path("work")}}}));
        fixture.configure(patch);
        fixture.write("work/HEARTBEAT.md", "- Is the oven on?");
        let now: Timestamp = START.parse().unwrap();
        let clock = fixture.write("clock", now.as_millisecond().to_string());
        fixture.set("THINKD_CLOCK", clock.display());
        Self { daemon: fixture.start(), fixture, now: now.into() }
    }

    /// A daemon with a heartbeat every 30 minutes. `heartbeat` is merged into that config.
    fn with_heartbeat(heartbeat: Value) -> Self {
        Self::with_heartbeat_and(heartbeat, json!({}))
    }

    fn with_heartbeat_and(mut heartbeat: Value, mut rest: Value) -> Self {
        heartbeat.as_object_mut().unwrap().entry("every").or_insert("30m".into());
        rest["agents"]["defaults"]["heartbeat"] = heartbeat;
        let clocked = Self::new(rest);
        eventually("the first heartbeat to be planned", || {
            clocked.heartbeat_status()["next"].as_i64()
        });
        clocked
    }

    fn set_time(&self, time: Timestamp) {
        self.now.set(time);
        let written = self.write("next-clock", time.as_millisecond().to_string());
        fs::rename(written, self.path("clock")).unwrap();
    }

    fn go_to(&self, time: &str) {
        self.set_time(time.parse().unwrap());
    }

    fn pass(&self, time: &str) {
        self.set_time(self.now.get() + time.parse::<SignedDuration>().unwrap());
    }

    fn call(&self, method: &str, params: Value) -> Value {
        self.daemon.socket().call(method, params)
    }

    fn heartbeat_status(&self) -> Value {
        self.heartbeat_status_of("main")
    }

    fn heartbeat_status_of(&self, agent: &str) -> Value {
        self.call("heartbeat.last", json!({"agent": agent}))["heartbeats"][0].take()
    }

    /// When the next heartbeat is due.
    fn due(&self) -> Timestamp {
        Timestamp::from_millisecond(self.heartbeat_status()["next"].as_i64().unwrap()).unwrap()
    }

    /// Moves the clock to the next heartbeat and returns its result.
    #[track_caller]
    fn run_heartbeat(&self) -> Value {
        self.set_time(self.due());
        self.await_heartbeat()
    }

    /// Waits for a heartbeat to finish at the current time.
    #[track_caller]
    fn await_heartbeat(&self) -> Value {
        let now = self.now.get().as_millisecond();
        eventually("a heartbeat to end", || {
            let mut status = self.heartbeat_status();
            let ended = status["last"]["at"] == now
                && !["running", "waiting"]
                    .contains(&status["last"]["status"].as_str().unwrap_or_default());
            (ended && status["next"].as_i64() > Some(now)).then(|| status["last"].take())
        })
    }

    fn jobs(&self) -> Vec<Value> {
        items(&self.call("cron.list", json!({}))["jobs"]).to_vec()
    }

    /// Waits until the runs of the only job have ended in these ways.
    #[track_caller]
    fn await_runs(&self, statuses: &[&str]) {
        eventually(&format!("the runs {statuses:?}"), || {
            let job = self.jobs().pop()?;
            items(&job["runs"]).iter().map(|run| &run["status"]).eq(statuses).then_some(())
        });
    }

    fn owner(&self) -> Chat<'_> {
        self.telegram.direct(OWNER)
    }
}

impl Deref for ClockedDaemon {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        &self.fixture
    }
}

fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}
