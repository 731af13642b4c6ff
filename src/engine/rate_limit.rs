//! Decides when a bot may call its platform. Preview updates are paced in advance. Messages wait
//! only after the platform has reported a rate limit.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

/// When this many chats are rate limited at once, the limit is assumed to be the whole bot's.
const BOT_WIDE_CHATS: usize = 3;
/// How many preview updates a chat may get ahead of its pace, so that a new reply shows at once.
const PREVIEW_BURST: u32 = 2;
/// A longer wait that a platform asks for is cut to this.
const MAX_PAUSE: Duration = Duration::from_secs(3600);

const MINUTE: Duration = Duration::from_secs(60);

pub(super) struct RateLimiter {
    /// The time between two calls at the bot's overall limit.
    call_interval: Duration,
    state: Mutex<LimiterState>,
}

struct LimiterState {
    /// The chats that are rate limited, and until when.
    paused: HashMap<String, Instant>,
    /// The chats whose drafts and typing indicators are rate limited, and until when.
    previews_paused: HashMap<String, Instant>,
    /// For each chat, the end of the time that its preview updates so far have used up.
    preview_time: HashMap<String, Instant>,
    /// The same for the whole bot.
    total_preview_time: Instant,
    /// The last slot that a message took while the whole bot was rate limited.
    last_message_slot: Instant,
    recent_calls: RecentCalls,
}

impl RateLimiter {
    pub(super) fn new(calls_per_second: u32) -> Self {
        let now = Instant::now();
        Self {
            call_interval: Duration::from_secs(1) / calls_per_second.max(1),
            state: Mutex::new(LimiterState {
                paused: HashMap::new(),
                previews_paused: HashMap::new(),
                preview_time: HashMap::new(),
                total_preview_time: now,
                last_message_slot: now,
                recent_calls: RecentCalls::default(),
            }),
        }
    }

    /// Allows no call to `chat` for `time`.
    pub(super) fn pause(&self, chat: &str, time: Duration) {
        let until = Instant::now() + time.min(MAX_PAUSE);
        let mut state = self.state.lock();
        let paused = state.paused.entry(chat.into()).or_insert(until);
        *paused = until.max(*paused);
    }

    /// Allows no preview update in `chat` for `time`. Messages still go out.
    pub(super) fn pause_previews(&self, chat: &str, time: Duration) {
        self.state.lock().previews_paused.insert(chat.into(), Instant::now() + time.min(MAX_PAUSE));
    }

    /// Waits until a message may be sent to `chat`.
    pub(super) async fn wait_to_send(&self, chat: &str) {
        let mut bot_wide = false;
        loop {
            let paused = {
                let mut state = self.state.lock();
                bot_wide |= state.is_limited_bot_wide();
                state.paused.get(chat).copied()
            };
            match paused {
                Some(until) => tokio::time::sleep_until(until).await,
                None => break,
            }
        }
        if bot_wide {
            let slot = {
                let mut state = self.state.lock();
                state.last_message_slot =
                    state.last_message_slot.max(Instant::now()) + self.call_interval;
                state.last_message_slot
            };
            tokio::time::sleep_until(slot).await;
        }
        self.state.lock().recent_calls.add(chat);
    }

    /// Whether the last minute had a call to `chat` for every `interval`, counting messages too. A
    /// group's limit is per minute, and previews must leave what remains of it to the answers.
    pub(super) fn is_used_up(&self, chat: &str, interval: Duration) -> bool {
        interval * (self.state.lock().recent_calls.count(chat) + 1) > MINUTE
    }

    /// Reserves a slot for one preview update in a chat that gets one every `interval`. If there is
    /// none, returns when to try again. Previews use at most half of the bot's calls.
    pub(super) fn reserve_preview(&self, chat: &str, interval: Duration) -> Result<(), Instant> {
        let now = Instant::now();
        let mut state = self.state.lock();
        let bot_is_busy = state.is_limited_bot_wide()
            || state.last_message_slot > now
            || state.total_preview_time > now + Duration::from_secs(1);
        state.previews_paused.retain(|_, until| *until > now);
        if let Some(until) = state.paused.get(chat).max(state.previews_paused.get(chat)) {
            return Err(*until);
        }
        let used_until = state.preview_time.get(chat).map_or(now, |time| now.max(*time));
        if bot_is_busy || used_until > now + interval * PREVIEW_BURST {
            // The jitter keeps the same chats from getting every slot.
            return Err(now + interval.mul_f64(0.5 + rand::random::<f64>()));
        }
        state.preview_time.retain(|_, time| *time > now);
        state.preview_time.insert(chat.into(), used_until + interval);
        state.recent_calls.add(chat);
        state.total_preview_time = state.total_preview_time.max(now) + self.call_interval * 2;
        Ok(())
    }
}

impl LimiterState {
    /// Also forgets the pauses that are over.
    fn is_limited_bot_wide(&mut self) -> bool {
        let now = Instant::now();
        self.paused.retain(|_, until| *until > now);
        self.paused.len() >= BOT_WIDE_CHATS
    }
}

/// The messages and preview updates of the last minute.
#[derive(Default)]
struct RecentCalls {
    oldest_first: VecDeque<(Instant, String)>,
    counts: HashMap<String, u32>,
}

impl RecentCalls {
    fn add(&mut self, chat: &str) {
        let count = self.count(chat);
        self.counts.insert(chat.into(), count + 1);
        self.oldest_first.push_back((Instant::now(), chat.into()));
    }

    fn count(&mut self, chat: &str) -> u32 {
        while let Some((_, old)) = self.oldest_first.pop_front_if(|(at, _)| at.elapsed() > MINUTE) {
            if let Some(count @ 2..) = self.counts.remove(&old) {
                self.counts.insert(old, count - 1);
            }
        }
        self.counts.get(chat).copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    async fn wait_of(limiter: &RateLimiter, chat: &str) -> Duration {
        let began = Instant::now();
        limiter.wait_to_send(chat).await;
        began.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn a_rate_limit_holds_its_own_chat_alone() {
        let limiter = RateLimiter::new(10);
        limiter.pause("a", SECOND * 20);
        assert_eq!(limiter.reserve_preview("a", SECOND), Err(Instant::now() + SECOND * 20));
        assert_eq!(limiter.reserve_preview("b", SECOND), Ok(()));
        assert_eq!(wait_of(&limiter, "b").await, Duration::ZERO);
        assert_eq!(wait_of(&limiter, "a").await, SECOND * 20);
    }

    #[tokio::test(start_paused = true)]
    async fn rate_limits_across_chats_slow_the_bot_until_they_clear() {
        let limiter = RateLimiter::new(10);
        for chat in ["a", "b", "c"] {
            limiter.pause(chat, SECOND * 5);
        }
        assert!(limiter.reserve_preview("d", SECOND).is_err());
        assert_eq!(wait_of(&limiter, "d").await, SECOND / 10);
        tokio::time::advance(SECOND * 5).await;
        assert_eq!(wait_of(&limiter, "d").await, Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn previews_and_answers_together_keep_to_twenty_calls_a_minute() {
        let (limiter, interval) = (RateLimiter::new(30), SECOND * 7 / 2);
        let mut calls = Vec::new();
        for second in 0..300 {
            if second % 20 == 0 {
                limiter.wait_to_send("a").await;
                calls.push(second);
            }
            if !limiter.is_used_up("a", interval) && limiter.reserve_preview("a", interval).is_ok()
            {
                calls.push(second);
            }
            tokio::time::advance(SECOND).await;
        }
        assert!(
            calls.len() > 70 && calls.windows(21).all(|run| run[20] - run[0] >= 60),
            "{calls:?}"
        );
    }

    #[tokio::test(start_paused = true)]
    async fn preview_updates_are_limited_for_each_chat_and_for_the_bot() {
        let limiter = RateLimiter::new(30);
        assert_eq!((0..10).filter(|_| limiter.reserve_preview("a", SECOND).is_ok()).count(), 3);
        assert_eq!(
            (0..100)
                .filter(|chat| limiter.reserve_preview(&chat.to_string(), SECOND).is_ok())
                .count(),
            13
        );
        assert_eq!(wait_of(&limiter, "a").await, Duration::ZERO);
    }
}
