//! Slows down the guessing of tokens.
//!
//! Only different tokens count. A client that keeps showing an old one is not guessing, and must
//! not lock out the others at its address, who behind a proxy are everyone.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    net::{IpAddr, Ipv6Addr},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

/// How many different wrong tokens an address may show in a [`WINDOW`].
const MAX_WRONG: usize = 10;
const WINDOW: Duration = Duration::from_secs(60);
/// How many addresses are remembered; more go uncounted until the window is over.
const MAX_ADDRESSES: usize = 10_000;

#[derive(Default)]
pub(super) struct LoginLimiter {
    hasher: RandomState,
    by_address: Mutex<HashMap<IpAddr, FailedLogins>>,
}

struct FailedLogins {
    until: Instant,
    hashes: Vec<u64>,
}

impl LoginLimiter {
    /// Runs `check` on the token that `peer` shows, or tells how long `peer` must wait.
    pub(super) fn attempt<T>(
        &self,
        peer: IpAddr,
        shown: &str,
        check: impl FnOnce() -> Option<T>,
    ) -> Result<Option<T>, Duration> {
        let (address, now) = (network(peer), Instant::now());
        let mut all = self.by_address.lock();
        if let Some(wrong) = all.get(&address)
            && wrong.hashes.len() >= MAX_WRONG
            && wrong.until > now
        {
            return Err(wrong.until - now);
        }
        let found = check();
        if found.is_some() || shown.is_empty() {
            return Ok(found);
        }
        all.retain(|_, wrong| wrong.until > now);
        if all.len() < MAX_ADDRESSES || all.contains_key(&address) {
            let fresh = || FailedLogins { until: now + WINDOW, hashes: Vec::new() };
            let hashes = &mut all.entry(address).or_insert_with(fresh).hashes;
            let hash = self.hasher.hash_one(shown);
            if !hashes.contains(&hash) {
                hashes.push(hash);
            }
            if hashes.len() == MAX_WRONG {
                tracing::warn!(%peer, "too many wrong tokens; its log-ins are refused for a minute");
            }
        }
        Ok(None)
    }
}

/// One IPv6 machine has a whole /64 to itself.
fn network(peer: IpAddr) -> IpAddr {
    match peer.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(guesses: &LoginLimiter, peer: &str, token: &str) -> Result<Option<()>, Duration> {
        guesses.attempt(peer.parse().unwrap(), token, || (token == "right").then_some(()))
    }

    #[tokio::test(start_paused = true)]
    async fn a_guessing_network_waits_out_the_minute_and_others_do_not() {
        let guesses = LoginLimiter::default();
        for n in 0..MAX_WRONG {
            assert_eq!(show(&guesses, &format!("2001:db8::{n}"), &n.to_string()), Ok(None));
        }
        assert_eq!(show(&guesses, "2001:db8::ff", "right"), Err(WINDOW));
        assert_eq!(show(&guesses, "2001:db8:1::1", "right"), Ok(Some(())));
        tokio::time::advance(WINDOW).await;
        assert_eq!(show(&guesses, "2001:db8::ff", "wrong"), Ok(None));
        assert_eq!(show(&guesses, "2001:db8::ff", "right"), Ok(Some(())));
    }
}
