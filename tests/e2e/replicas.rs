//! Three daemons on one PostgreSQL database.

mod faults;
mod sharing;

use crate::{harness::*, postgres::Postgres};

struct Cluster {
    replicas: [Daemon; 3],
    stage: Stage,
    database: Postgres,
}

impl Cluster {
    /// The first replica is the one that listens to the bots.
    fn start(patch: Value) -> Self {
        let (database, mut stage) = (Postgres::start(), Stage::new(patch));
        stage.configure(json!({"store": {"url": database.url()}}));
        let replicas = [0, 1, 2].map(|index| {
            stage.set("THINKD_STATE_DIR", stage.path(format!("state{index}")).display());
            let replica = stage.start();
            if index == 0 {
                replica.logged("up bot=telegram");
            }
            replica
        });
        // After its second beat from now, each knows of the others.
        let beats = || database.sql("SELECT beat FROM thinkd_replicas ORDER BY beat DESC LIMIT 1");
        let before: u64 = beats().parse().unwrap();
        eventually("a beat", || (beats().parse::<u64>().unwrap() > before + 1).then_some(()));
        Self { replicas, stage, database }
    }

    fn people(&self, count: u64) -> Vec<Chat<'_>> {
        (10..10 + count).map(|user| self.stage.telegram.direct(user)).collect()
    }
}

/// Starts a reply in each chat, which says `late` once the gate is opened.
fn hold_replies(stage: &Stage, chats: &[Chat<'_>]) -> Gate {
    let (gate, before) = (Gate::new(), stage.model.count());
    for (index, chat) in chats.iter().enumerate() {
        stage.model.next(think("Hm.").hold(&gate).say("late"));
        chat.say("hi");
        stage.model.request(before + index);
    }
    stage.telegram.confirmed();
    gate
}
