//! Heartbeats and cron jobs, on a clock that stands still until a test moves it.

mod alerts;
mod jobs;
mod meeting;
mod reminders;
mod timing;

use std::{cell::Cell, fs, ops::Deref};

use jiff::{SignedDuration, Timestamp};

use crate::harness::*;

/// A Monday in summer.
const START: &str = "2027-06-07T00:00Z";

/// A daemon whose time is in a file.
struct Clocked {
    daemon: Daemon,
    stage: Stage,
    now: Cell<Timestamp>,
}

impl Clocked {
    fn new(patch: Value) -> Self {
        let mut stage = Stage::new(json!({"channels": {"telegram": {"streaming": "off"}}}));
        stage.configure(json!({"agents": {"defaults": {"workspace": stage.path("work")}}}));
        stage.configure(patch);
        stage.write("work/HEARTBEAT.md", "- Is the oven on?");
        let now: Timestamp = START.parse().unwrap();
        let clock = stage.write("clock", now.as_millisecond().to_string());
        stage.set("THINKD_CLOCK", clock.display());
        Self { daemon: stage.start(), stage, now: now.into() }
    }

    /// One that beats every half hour, with `heartbeat` laid over that.
    fn beating(heartbeat: Value) -> Self {
        Self::beating_with(heartbeat, json!({}))
    }

    fn beating_with(mut heartbeat: Value, mut rest: Value) -> Self {
        heartbeat.as_object_mut().unwrap().entry("every").or_insert("30m".into());
        rest["agents"]["defaults"]["heartbeat"] = heartbeat;
        let clocked = Self::new(rest);
        eventually("the first beat to be planned", || clocked.pulse()["next"].as_i64());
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

    fn pulse(&self) -> Value {
        self.pulse_of("main")
    }

    fn pulse_of(&self, agent: &str) -> Value {
        self.call("heartbeat.last", json!({"agent": agent}))["heartbeats"][0].take()
    }

    /// When the next beat is due.
    fn due(&self) -> Timestamp {
        Timestamp::from_millisecond(self.pulse()["next"].as_i64().unwrap()).unwrap()
    }

    /// Moves the clock to the next beat, and gives what that did.
    #[track_caller]
    fn beat(&self) -> Value {
        self.set_time(self.due());
        self.ended_beat()
    }

    /// Waits for a beat that ends at the present time.
    #[track_caller]
    fn ended_beat(&self) -> Value {
        let now = self.now.get().as_millisecond();
        eventually("a beat to end", || {
            let mut pulse = self.pulse();
            let ended = pulse["last"]["at"] == now && pulse["last"]["status"] != "running";
            (ended && pulse["next"].as_i64() > Some(now)).then(|| pulse["last"].take())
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

impl Deref for Clocked {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}
