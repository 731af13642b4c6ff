//! The behaviour that every adapter must show. Each case runs once on each platform.

use std::ops::Deref;

use crate::harness::{discord::GUILD, *};

/// Makes a test on each platform of each function.
macro_rules! on_each_platform {
    ($($case:ident),* $(,)?) => {
        $(mod $case {
            #[test]
            fn on_telegram() {
                super::$case(super::On::Telegram);
            }

            #[test]
            fn on_discord() {
                super::$case(super::On::Discord);
            }
        })*
    };
}

mod access;
mod attachments;
mod background;
mod delivery;
mod directives;
pub(crate) mod documents;
mod groups;
mod invitations;
mod languages;
mod limits;
mod members;
mod menus;
mod names;
mod people;
mod previews;
mod queue;
mod replies;
mod retry;
mod routing;
mod send_file;
mod steering;
mod undo;
mod voice;

#[derive(Clone, Copy, PartialEq, Eq)]
enum On {
    Telegram,
    Discord,
}

impl On {
    fn name(self) -> &'static str {
        match self {
            Self::Telegram => "telegram",
            Self::Discord => "discord",
        }
    }

    /// A bot without previews, so that every message that appears is final.
    fn start(self) -> Bot {
        self.start_with(json!({}), json!({}))
    }

    /// The same, with more keys for the platform and for the rest of the config.
    fn start_with(self, channel: Value, rest: Value) -> Bot {
        let fixture = Fixture::new(json!({"channels": {self.name(): {"streaming": "off"}}}));
        fixture.configure(json!({"channels": {self.name(): channel}}));
        fixture.configure(rest);
        Bot { daemon: fixture.start(), fixture, on: self }
    }

    /// The platform's keys that give `rules` to the group 100.
    fn group_rules(self, rules: Value) -> Value {
        match self {
            Self::Telegram => json!({"groups": {"-100": rules}}),
            Self::Discord => json!({"guilds": {GUILD.to_string(): {"channels": {"100": rules}}}}),
        }
    }
}

/// A daemon, seen from one platform.
struct Bot {
    daemon: Daemon,
    fixture: Fixture,
    on: On,
}

impl Bot {
    fn model(&self) -> &Model {
        &self.fixture.model
    }

    fn edit(&self, chat: &Chat<'_>, id: u64, text: &str) {
        match self.on {
            On::Telegram => self.fixture.telegram.edit(chat, id, text),
            On::Discord => self.fixture.discord.edit_message(chat, id, text),
        }
    }

    /// Returns once everything written so far has been taken, and its replies have had their turn.
    #[track_caller]
    fn settle(&self) {
        for _ in 0..2 {
            self.direct(OWNER).say("/whoami");
            self.direct(OWNER).expect("an owner");
        }
    }

    /// SIGTERM and a new start, which repeats nothing.
    #[track_caller]
    fn restart(&mut self) {
        assert!(self.daemon.terminate().success());
        self.fixture.discord.disconnected();
        self.daemon.restart();
    }
}

impl Deref for Bot {
    type Target = dyn Platform;

    fn deref(&self) -> &Self::Target {
        match self.on {
            On::Telegram => &self.fixture.telegram,
            On::Discord => &self.fixture.discord,
        }
    }
}
