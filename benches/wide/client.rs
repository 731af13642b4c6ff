//! Sends a message through Telegram, Discord, the gateway or the CLI, and times the reply.

use std::time::{Duration, Instant};

use crate::{harness::*, measure::timed};

#[derive(Clone, Copy)]
pub(crate) enum Surface {
    Telegram,
    Discord,
    Gateway,
    Cli,
}

impl Surface {
    pub(crate) const ALL: [Self; 4] = [Self::Telegram, Self::Discord, Self::Gateway, Self::Cli];

    /// The key of `user`'s session on this surface.
    pub(crate) fn session(self, user: u64) -> String {
        match self {
            Self::Telegram => format!("agent:main:telegram:direct:{user}"),
            Self::Discord => format!("agent:main:discord:direct:{user}"),
            Self::Gateway => format!("agent:main:page-{user}"),
            Self::Cli => format!("agent:main:shell-{user}"),
        }
    }
}

/// A running daemon and a connection to its gateway.
pub(crate) struct Client {
    socket: Socket,
    pub(crate) daemon: Daemon,
    pub(crate) fixture: Fixture,
}

impl Client {
    pub(crate) fn open(fixture: Fixture) -> Self {
        let daemon = fixture.start();
        Self { socket: daemon.socket(), daemon, fixture }
    }

    /// Measures the time from `user` sending `text` until a reply that contains `end` is complete.
    pub(crate) fn ask(&mut self, surface: Surface, user: u64, text: &str, end: &str) -> Duration {
        let key = surface.session(user);
        let in_chat = |chat: Chat<'_>| {
            chat.say(text);
            let started = Instant::now();
            chat.expect(end).at.saturating_duration_since(started)
        };
        match surface {
            Surface::Telegram => in_chat(self.fixture.telegram.direct(user)),
            Surface::Discord => in_chat(self.fixture.discord.direct(user)),
            Surface::Gateway => {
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
            Surface::Cli => {
                run(&self.fixture, &["agent", "--session", &key, "--message", text], end)
            }
        }
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Duration {
        timed(|| self.socket.call(method, params))
    }
}

/// Measures a subcommand, whose output must contain `part`.
pub(crate) fn run(fixture: &Fixture, arguments: &[&str], part: &str) -> Duration {
    timed(|| {
        assert_has(
            String::from_utf8_lossy(&fixture.thinkd(arguments).output().unwrap().stdout),
            part,
        )
    })
}
