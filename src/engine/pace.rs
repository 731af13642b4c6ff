//! When a bot may call its platform. Previews are paced ahead of time; lasting messages only wait
//! for a rate limit that has struck.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

/// With this many chats rate limited at once, the limit is taken to be the whole bot's.
const FLOOD: usize = 3;
/// How many frames of new replies a chat may get ahead of its pace.
const CHAT_BURST: u32 = 2;
/// The longest wait that a platform can ask for at a time.
const LONGEST_HOLD: Duration = Duration::from_secs(3600);

pub(super) struct Pace {
    /// The time between two calls at the bot's overall limit.
    gap: Duration,
    state: Mutex<State>,
}

struct State {
    /// The chats that are rate limited, and until when.
    held: HashMap<String, Instant>,
    /// When each chat will have earned its frames so far.
    frames: HashMap<String, Instant>,
    /// The same for the whole bot.
    all_frames: Instant,
    /// The next turn to send during a flood.
    next_send: Instant,
}

impl Pace {
    pub(super) fn new(calls_per_second: u32) -> Self {
        let now = Instant::now();
        let state =
            State { held: HashMap::new(), frames: HashMap::new(), all_frames: now, next_send: now };
        Self { gap: Duration::from_secs(1) / calls_per_second.max(1), state: Mutex::new(state) }
    }

    /// Leaves `chat` alone for `time`.
    pub(super) fn hold(&self, chat: &str, time: Duration) {
        let until = Instant::now() + time.min(LONGEST_HOLD);
        let mut state = self.state.lock();
        state.held.entry(chat.into()).and_modify(|held| *held = until.max(*held)).or_insert(until);
    }

    /// Waits until a lasting message may go to `chat`.
    pub(super) async fn before_message(&self, chat: &str) {
        let mut flooded = false;
        loop {
            let held = {
                let mut state = self.state.lock();
                flooded |= state.flooded();
                state.held.get(chat).copied()
            };
            match held {
                Some(until) => tokio::time::sleep_until(until).await,
                None => break,
            }
        }
        if flooded {
            let turn = {
                let mut state = self.state.lock();
                state.next_send = state.next_send.max(Instant::now()) + self.gap;
                state.next_send
            };
            tokio::time::sleep_until(turn).await;
        }
    }

    /// Takes leave for one frame in a chat that gets one every `gap`, or tells when to ask again.
    /// Frames use half of the bot's calls at most.
    pub(super) fn take_frame(&self, chat: &str, gap: Duration) -> Result<(), Instant> {
        let now = Instant::now();
        let mut state = self.state.lock();
        let busy = state.flooded()
            || state.next_send > now
            || state.all_frames > now + Duration::from_secs(1);
        if let Some(until) = state.held.get(chat) {
            return Err(*until);
        }
        let earned = state.frames.get(chat).map_or(now, |earned| now.max(*earned));
        if busy || earned > now + gap * CHAT_BURST {
            // At a random time, so that the same chats do not win every round.
            return Err(now + gap.mul_f64(0.5 + rand::random::<f64>()));
        }
        state.frames.retain(|_, earned| *earned > now);
        state.frames.insert(chat.into(), earned + gap);
        state.all_frames = state.all_frames.max(now) + self.gap * 2;
        Ok(())
    }
}

impl State {
    fn flooded(&mut self) -> bool {
        let now = Instant::now();
        self.held.retain(|_, until| *until > now);
        self.held.len() >= FLOOD
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    async fn wait_of(pace: &Pace, chat: &str) -> Duration {
        let began = Instant::now();
        pace.before_message(chat).await;
        began.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn a_rate_limit_holds_its_own_chat_alone() {
        let pace = Pace::new(10);
        pace.hold("a", SECOND * 20);
        assert_eq!(pace.take_frame("a", SECOND), Err(Instant::now() + SECOND * 20));
        assert_eq!(pace.take_frame("b", SECOND), Ok(()));
        assert_eq!(wait_of(&pace, "b").await, Duration::ZERO);
        assert_eq!(wait_of(&pace, "a").await, SECOND * 20);
    }

    #[tokio::test(start_paused = true)]
    async fn rate_limits_across_chats_slow_the_bot_until_they_clear() {
        let pace = Pace::new(10);
        for chat in ["a", "b", "c"] {
            pace.hold(chat, SECOND * 5);
        }
        assert!(pace.take_frame("d", SECOND).is_err());
        assert_eq!(wait_of(&pace, "d").await, SECOND / 10);
        tokio::time::advance(SECOND * 5).await;
        assert_eq!(wait_of(&pace, "d").await, Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn frames_are_limited_for_each_chat_and_for_the_bot() {
        let pace = Pace::new(30);
        assert_eq!((0..10).filter(|_| pace.take_frame("a", SECOND).is_ok()).count(), 3);
        assert_eq!(
            (0..100).filter(|chat| pace.take_frame(&chat.to_string(), SECOND).is_ok()).count(),
            13
        );
        assert_eq!(wait_of(&pace, "a").await, Duration::ZERO);
    }
}
