//! Three daemons on one PostgreSQL database.

mod failover;
mod sharing;

use crate::{harness::*, postgres::Postgres};

struct Cluster {
    replicas: [Daemon; 3],
    fixture: Fixture,
    database: Postgres,
}

impl Cluster {
    /// The first replica is the one that listens to the bots.
    fn start(patch: Value) -> Self {
        let (database, mut fixture) = (Postgres::start(), Fixture::new(patch));
        fixture.configure(json!({"store": {"url": database.url()}}));
        let replicas = [0, 1, 2].map(|index| {
            fixture.set("THINKD_STATE_DIR", fixture.path(format!("state{index}")).display());
            let replica = fixture.start();
            if index == 0 {
                replica.logged("up bot=telegram");
            }
            replica
        });
        // After two more lease renewals, every replica knows about the others.
        let renewals =
            || database.sql("SELECT beat FROM thinkd_replicas ORDER BY beat DESC LIMIT 1");
        let before: u64 = renewals().parse().unwrap();
        eventually("a lease renewal", || {
            (renewals().parse::<u64>().unwrap() > before + 1).then_some(())
        });
        Self { replicas, fixture, database }
    }

    fn people(&self, count: u64) -> Vec<Chat<'_>> {
        (10..10 + count).map(|user| self.fixture.telegram.direct(user)).collect()
    }
}

/// Starts a reply in each chat, which says `late` once the gate is opened.
fn hold_replies(fixture: &Fixture, chats: &[Chat<'_>]) -> Gate {
    let (gate, before) = (Gate::new(), fixture.model.count());
    for (index, chat) in chats.iter().enumerate() {
        fixture.model.next(think("Hm.").hold(&gate).say("late"));
        chat.say("hi");
        fixture.model.request(before + index);
    }
    fixture.telegram.confirmed();
    gate
}
