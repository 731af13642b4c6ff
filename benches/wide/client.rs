//! Sends a message through Telegram, Discord, the gateway or the CLI, and times the reply.

use std::time::{Duration, Instant};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{harness::*, measure::timed};

/// A file's name, media type and content.
pub(crate) type File = (&'static str, &'static str, Vec<u8>);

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
            Surface::Gateway => self.send(json!({"sessionKey": key, "message": text}), end),
            Surface::Cli => {
                run(&self.fixture, &["agent", "--session", &key, "--message", text], end)
            }
        }
    }

    /// Measures the time from `user` sending `files` until the reply. Telegram sends them as an album.
    pub(crate) fn ask_about(&mut self, surface: Surface, user: u64, files: &[File]) -> Duration {
        let (key, fixture) = (surface.session(user), &self.fixture);
        let in_chat = |chat: Chat<'_>| {
            let album = json!({"media_group_id": (files.len() > 1).then(|| user.to_string())});
            timed(|| {
                for (name, kind, content) in files {
                    chat.post(
                        UserMessage::new("Look").with_file(name, kind, content).with(album.clone()),
                    );
                }
                chat.expect("ok")
            })
        };
        match surface {
            Surface::Telegram => in_chat(fixture.telegram.direct(user)),
            Surface::Discord => in_chat(fixture.discord.direct(user)),
            Surface::Gateway => {
                let upload = |(name, _, content): &File| json!({"name": name, "content": BASE64_STANDARD.encode(content)});
                let uploads: Vec<_> = files.iter().map(upload).collect();
                self.send(
                    json!({"sessionKey": key, "message": "Look", "attachments": uploads}),
                    "ok",
                )
            }
            Surface::Cli => {
                let mut arguments = vec!["agent", "--session", &key, "--message", "Look"];
                for (name, _, content) in files {
                    fixture.write(name, content);
                    arguments.extend(["--file", name]);
                }
                run(fixture, &arguments, "ok")
            }
        }
    }

    fn send(&mut self, params: Value, end: &str) -> Duration {
        self.socket.call("chat.subscribe", json!({"sessionKeys": [params["sessionKey"]]}));
        self.socket.events.clear();
        let took = timed(|| {
            self.socket.call("chat.send", params);
            let last = self.socket.event("chat", |event| event["state"] == "final");
            assert_has(last["message"].to_string(), end);
        });
        self.socket.call("chat.subscribe", json!({"sessionKeys": []}));
        took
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
