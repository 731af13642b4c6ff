//! The state of a gateway session: whether to identify or resume, and what to do after a
//! disconnect.

use std::time::Duration;

use serde_json::{Value, json};
use serenity::{
    constants::Opcode,
    model::gateway::{GatewayIntents, Ready},
};
use thinkd_channel::{
    BotHealth,
    net::{RetryDelays, retry_delays},
};

use crate::{
    error::{ApiError, MISSING_CONTENT_INTENT},
    shard::Shard,
};

/// A connection that stays ready for this long resets the retry delays.
const STABLE_UPTIME: Duration = Duration::from_secs(30);
/// After this many short-lived resumes in a row, a new session is started.
const MAX_RESUMES: u32 = 3;
/// The least wait that Discord asks for after it has dropped a session.
const INVALID_SESSION_DELAY: Duration = Duration::from_secs(1);

/// One shard's state between connections.
pub(super) struct Session {
    pub(super) shard: Shard,
    /// The sequence number of the last event that was dispatched.
    pub(super) sequence: Option<u64>,
    resume: Option<Resume>,
    resume_attempts: u32,
    /// How many connections in a row failed before they could send anything.
    failed_connects: u32,
    reads_content: bool,
    delays: RetryDelays,
}

struct Resume {
    id: String,
    url: String,
}

/// How a connection ended.
#[derive(Debug, thiserror::Error)]
pub(super) enum Disconnect {
    #[error("Discord closed the connection with code {0}")]
    Closed(u16),
    #[error("Discord dropped the session")]
    InvalidSession,
    #[error("{0}")]
    Broken(String),
}

/// How far a connection got before it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    /// It sent neither an identify nor a resume, so Discord has not refused anything.
    Unsent,
    /// It sent one, and was then ready for this long, if at all.
    Sent { uptime: Duration },
}

/// A close code after which the shard must not simply reconnect.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum FatalClose {
    MoreShards,
    Failed(String),
}

impl Session {
    pub(super) fn new(shard: Shard) -> Self {
        Self {
            shard,
            sequence: None,
            resume: None,
            resume_attempts: 0,
            failed_connects: 0,
            reads_content: true,
            delays: retry_delays(),
        }
    }

    pub(super) fn can_resume(&self) -> bool {
        self.resume.is_some()
    }

    /// While connections fail, every second one tries the main gateway, in case only the session's
    /// own server is down.
    pub(super) fn resume_url(&self) -> Option<&str> {
        let resume = self.resume.as_ref().filter(|_| self.failed_connects.is_multiple_of(2))?;
        Some(&resume.url)
    }

    /// The answer to Discord's hello: resume, or identify.
    pub(super) fn identify_or_resume(&self, token: &str) -> Value {
        if let Some(Resume { id, .. }) = &self.resume {
            return json!({"op": Opcode::Resume, "d": {"token": token, "session_id": id, "seq": self.sequence}});
        }
        let mut intents = GatewayIntents::GUILDS
            | GatewayIntents::GUILD_MESSAGES
            | GatewayIntents::DIRECT_MESSAGES;
        intents.set(GatewayIntents::MESSAGE_CONTENT, self.reads_content);
        json!({"op": Opcode::Identify, "d": {
            "token": token,
            "intents": intents.bits(),
            "shard": [self.shard.index, self.shard.count],
            "properties": {"os": std::env::consts::OS, "browser": "thinkd", "device": "thinkd"},
        }})
    }

    pub(super) fn on_ready(&mut self, ready: Ready) {
        self.resume = Some(Resume { id: ready.session_id, url: ready.resume_gateway_url });
    }

    /// The health of a connection that is ready.
    pub(super) fn health(&self) -> BotHealth {
        if self.reads_content {
            BotHealth::Up
        } else {
            BotHealth::Limited(MISSING_CONTENT_INTENT.to_owned())
        }
    }

    /// Handles the end of a connection, and returns the delay before the next one.
    pub(super) fn on_disconnect(
        &mut self,
        disconnect: &Disconnect,
        progress: Progress,
    ) -> Result<Duration, FatalClose> {
        let is_unsent = progress == Progress::Unsent;
        self.failed_connects = if is_unsent { self.failed_connects + 1 } else { 0 };
        if matches!(progress, Progress::Sent { uptime } if uptime >= STABLE_UPTIME) {
            (self.delays, self.resume_attempts) = (retry_delays(), 0);
        }
        let resumable = match disconnect {
            Disconnect::Closed(4004) => {
                return Err(FatalClose::Failed(ApiError::InvalidToken.to_string()));
            }
            Disconnect::Closed(4010 | 4011) => return Err(FatalClose::MoreShards),
            Disconnect::Closed(4014) if self.reads_content => {
                self.reads_content = false;
                false
            }
            Disconnect::Closed(4012..=4014) => {
                return Err(FatalClose::Failed(disconnect.to_string()));
            }
            Disconnect::Closed(4007 | 4009) | Disconnect::InvalidSession => false,
            Disconnect::Closed(_) | Disconnect::Broken(_) => {
                self.can_resume() && (is_unsent || self.resume_attempts < MAX_RESUMES)
            }
        };
        if resumable {
            self.resume_attempts += u32::from(!is_unsent);
        } else {
            (self.resume, self.sequence, self.resume_attempts) = (None, None, 0);
        }
        let delay = self.delays.next().unwrap_or_default();
        Ok(if matches!(disconnect, Disconnect::InvalidSession) {
            delay.max(INVALID_SESSION_DELAY)
        } else {
            delay
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STABLE: Progress = Progress::Sent { uptime: STABLE_UPTIME };
    const BRIEF: Progress = Progress::Sent { uptime: Duration::ZERO };

    fn ready() -> Session {
        let mut session = Session::new(Shard { index: 0, count: 1 });
        session.resume = Some(Resume { id: "s".into(), url: "ws://resume".into() });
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
            let next = session.on_disconnect(&Disconnect::Closed(code), STABLE).ok();
            assert_eq!(
                next.and_then(|_| session.identify_or_resume("t")["op"].as_u64()),
                op,
                "{code}"
            );
        }
        assert_eq!(
            ready().identify_or_resume("t")["d"],
            json!({"token": "t", "session_id": "s", "seq": 9})
        );
    }

    #[test]
    fn a_session_that_keeps_dropping_is_given_up_and_waits_grow_until_one_lasts() {
        let (mut session, broken) = (ready(), Disconnect::Broken(String::new()));
        let mut drop_after = |progress| {
            (session.on_disconnect(&broken, progress).unwrap().as_millis(), session.can_resume())
        };
        let tries = [BRIEF; 4].map(&mut drop_after);
        assert_eq!(tries, [(250, true), (500, true), (1000, true), (2000, false)]);
        assert_eq!(drop_after(STABLE).0, 250);
    }

    #[test]
    fn connections_that_fail_keep_the_session_and_try_both_gateways() {
        let mut session = ready();
        for attempt in 0..20 {
            session.on_disconnect(&Disconnect::Broken(String::new()), Progress::Unsent).unwrap();
            assert!(session.can_resume());
            assert_eq!(session.resume_url().is_some(), attempt % 2 == 1);
        }
    }

    #[test]
    fn without_the_content_intent_the_bot_goes_on_and_says_so() {
        let mut session = Session::new(Shard { index: 0, count: 1 });
        assert_eq!(session.identify_or_resume("t")["d"]["intents"], 1 | 1 << 9 | 1 << 12 | 1 << 15);
        session.on_disconnect(&Disconnect::Closed(4014), BRIEF).unwrap();
        assert_eq!(session.identify_or_resume("t")["d"]["intents"], 1 | 1 << 9 | 1 << 12);
        assert_eq!(session.health(), BotHealth::Limited(MISSING_CONTENT_INTENT.into()));
        assert!(session.on_disconnect(&Disconnect::Closed(4014), BRIEF).is_err());
    }
}
