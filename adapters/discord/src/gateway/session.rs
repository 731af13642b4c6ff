//! What a shard says first on a connection, and what it does when one ends.

use std::time::Duration;

use serde_json::{Value, json};
use serenity::model::gateway::GatewayIntents;
use thinkd_channel::{
    BotHealth,
    net::{RetryDelays, retry_delays},
};

use super::Shard;
use crate::{NO_CONTENT, fault::Fault};

/// A connection that lasts this long after it is ready wipes out earlier failures.
const STABLE: Duration = Duration::from_secs(30);
/// After so many resumes in a row that did not last, a session counts as dead.
const MAX_RESUMES: u32 = 3;
/// The least wait that Discord asks for after it has dropped a session.
const INVALID_WAIT: Duration = Duration::from_secs(1);

/// One shard's state between connections.
pub(super) struct Session {
    pub(super) shard: Shard,
    /// The number of the last event that was taken.
    pub(super) sequence: Option<u64>,
    resume: Option<Resume>,
    resumes: u32,
    reads_content: bool,
    delays: RetryDelays,
}

struct Resume {
    id: String,
    url: Option<String>,
}

/// How a connection ended.
#[derive(Debug, thiserror::Error)]
pub(super) enum Ended {
    #[error("Discord closed the connection with code {0}")]
    Closed(u16),
    #[error("Discord dropped the session")]
    Invalid,
    #[error("{0}")]
    Broken(String),
}

/// Why a shard must not connect again as it is.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Stop {
    MoreShards,
    Failed(String),
}

impl Session {
    pub(super) fn new(shard: Shard) -> Self {
        Self {
            shard,
            sequence: None,
            resume: None,
            resumes: 0,
            reads_content: true,
            delays: retry_delays(),
        }
    }

    pub(super) fn resumes(&self) -> bool {
        self.resume.is_some()
    }

    pub(super) fn resume_url(&self) -> Option<&str> {
        self.resume.as_ref()?.url.as_deref()
    }

    /// The answer to Discord's hello: resume, or identify.
    pub(super) fn greeting(&self, token: &str) -> Value {
        if let Some(Resume { id, .. }) = &self.resume {
            return json!({"op": 6, "d": {"token": token, "session_id": id, "seq": self.sequence}});
        }
        let mut intents = GatewayIntents::GUILDS
            | GatewayIntents::GUILD_MESSAGES
            | GatewayIntents::DIRECT_MESSAGES;
        intents.set(GatewayIntents::MESSAGE_CONTENT, self.reads_content);
        json!({"op": 2, "d": {
            "token": token,
            "intents": intents.bits(),
            "shard": [self.shard.index, self.shard.count],
            "properties": {"os": std::env::consts::OS, "browser": "thinkd", "device": "thinkd"},
        }})
    }

    pub(super) fn ready(&mut self, ready: &Value) {
        let text = |key: &str| ready[key].as_str().map(str::to_owned);
        self.resume = text("session_id").map(|id| Resume { id, url: text("resume_gateway_url") });
    }

    /// The health of a connection that is ready.
    pub(super) fn health(&self) -> BotHealth {
        if self.reads_content { BotHealth::Up } else { BotHealth::Limited(NO_CONTENT.to_owned()) }
    }

    /// Takes the end of a connection that was ready for `lasted`, and returns how long to wait.
    pub(super) fn ended(&mut self, ended: &Ended, lasted: Duration) -> Result<Duration, Stop> {
        if lasted >= STABLE {
            (self.delays, self.resumes) = (retry_delays(), 0);
        }
        let resumable = match ended {
            Ended::Closed(4004) => return Err(Stop::Failed(Fault::Token.to_string())),
            Ended::Closed(4010 | 4011) => return Err(Stop::MoreShards),
            Ended::Closed(4014) if self.reads_content => {
                self.reads_content = false;
                false
            }
            Ended::Closed(4012..=4014) => return Err(Stop::Failed(ended.to_string())),
            Ended::Closed(4007 | 4009) | Ended::Invalid => false,
            Ended::Closed(_) | Ended::Broken(_) => self.resumes() && self.resumes < MAX_RESUMES,
        };
        if resumable {
            self.resumes += 1;
        } else {
            (self.resume, self.sequence, self.resumes) = (None, None, 0);
        }
        let wait = self.delays.next().unwrap_or_default();
        Ok(if matches!(ended, Ended::Invalid) { wait.max(INVALID_WAIT) } else { wait })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ready() -> Session {
        let mut session = Session::new(Shard { index: 0, count: 1 });
        session.ready(&json!({"session_id": "s", "resume_gateway_url": "ws://resume"}));
        session.sequence = Some(9);
        session
    }

    #[test]
    fn a_close_code_decides_between_resuming_identifying_and_stopping() {
        for (code, op) in [
            (1001, Some(6)),
            (4000, Some(6)),
            (4007, Some(2)),
            (4009, Some(2)),
            (4004, None),
            (4011, None),
            (4013, None),
        ] {
            let mut session = ready();
            let next = session.ended(&Ended::Closed(code), STABLE).ok();
            assert_eq!(next.and_then(|_| session.greeting("t")["op"].as_u64()), op, "{code}");
        }
        assert_eq!(ready().greeting("t")["d"], json!({"token": "t", "session_id": "s", "seq": 9}));
    }

    #[test]
    fn a_session_that_keeps_dropping_is_given_up_and_waits_grow_until_one_lasts() {
        let (mut session, broken) = (ready(), Ended::Broken(String::new()));
        let mut drop_after =
            |lasted| (session.ended(&broken, lasted).unwrap().as_millis(), session.resumes());
        let tries = [Duration::ZERO; 4].map(&mut drop_after);
        assert_eq!(tries, [(250, true), (500, true), (1000, true), (2000, false)]);
        assert_eq!(drop_after(STABLE).0, 250);
    }

    #[test]
    fn without_the_content_intent_the_bot_goes_on_and_says_so() {
        let mut session = Session::new(Shard { index: 0, count: 1 });
        assert_eq!(session.greeting("t")["d"]["intents"], 1 | 1 << 9 | 1 << 12 | 1 << 15);
        session.ended(&Ended::Closed(4014), Duration::ZERO).unwrap();
        assert_eq!(session.greeting("t")["d"]["intents"], 1 | 1 << 9 | 1 << 12);
        assert_eq!(session.health(), BotHealth::Limited(NO_CONTENT.into()));
        assert!(session.ended(&Ended::Closed(4014), Duration::ZERO).is_err());
    }
}
