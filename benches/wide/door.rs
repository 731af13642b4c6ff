//! The four ways in, behind one call.

use std::time::{Duration, Instant};

use crate::{harness::*, meter::timed};

#[derive(Clone, Copy)]
pub(crate) enum Door {
    Telegram,
    Discord,
    Gateway,
    Cli,
}

impl Door {
    pub(crate) const ALL: [Self; 4] = [Self::Telegram, Self::Discord, Self::Gateway, Self::Cli];

    /// The key of the session that `user` has here.
    pub(crate) fn session(self, user: u64) -> String {
        match self {
            Self::Telegram => format!("agent:main:telegram:direct:{user}"),
            Self::Discord => format!("agent:main:discord:direct:{user}"),
            Self::Gateway => format!("agent:main:page-{user}"),
            Self::Cli => format!("agent:main:shell-{user}"),
        }
    }
}

/// A running daemon, with a client at its gateway.
pub(crate) struct House {
    socket: Socket,
    pub(crate) daemon: Daemon,
    pub(crate) stage: Stage,
}

impl House {
    pub(crate) fn open(stage: Stage) -> Self {
        let daemon = stage.start();
        Self { socket: daemon.socket(), daemon, stage }
    }

    /// The time from `user` writing `text` until a reply that holds `end` is whole.
    pub(crate) fn ask(&mut self, door: Door, user: u64, text: &str, end: &str) -> Duration {
        let key = door.session(user);
        let in_chat = |chat: Chat<'_>| {
            chat.say(text);
            let began = Instant::now();
            chat.expect(end).at.saturating_duration_since(began)
        };
        match door {
            Door::Telegram => in_chat(self.stage.telegram.direct(user)),
            Door::Discord => in_chat(self.stage.discord.direct(user)),
            Door::Gateway => {
                self.socket.call("chat.subscribe", json!({"sessionKeys": [key]}));
                self.socket.events.clear();
                let took = timed(|| {
                    self.socket.call("chat.send", json!({"sessionKey": key, "message": text}));
                    let last = self.socket.event("chat", |event| event["state"] == "final");
                    assert_has(last["message"].to_string(), end);
                });
                self.socket.call("chat.subscribe", json!({"sessionKeys": []}));
                took
            }
            Door::Cli => run(&self.stage, &["agent", "--session", &key, "--message", text], end),
        }
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Duration {
        timed(|| self.socket.call(method, params))
    }
}

/// The time that a subcommand takes, which must print `part`.
pub(crate) fn run(stage: &Stage, arguments: &[&str], part: &str) -> Duration {
    timed(|| {
        assert_has(String::from_utf8_lossy(&stage.thinkd(arguments).output().unwrap().stdout), part)
    })
}
