//! Rate-limits failed logins, to slow down the guessing of tokens.
//!
//! Only distinct wrong tokens count. A client that keeps sending an old token is not guessing, and
//! must not lock out other clients at its address. Behind a proxy, all clients share one address.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    net::{IpAddr, Ipv6Addr},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

/// How many distinct wrong tokens an address may send in one [`WINDOW`].
const MAX_FAILURES: usize = 10;
const WINDOW: Duration = Duration::from_secs(60);
/// How many addresses are tracked. Others are not limited until a window ends.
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
    /// Runs `check` and counts a failure. If `peer` is locked out, returns how long it must wait.
    pub(super) fn attempt<T>(
        &self,
        peer: IpAddr,
        presented: &str,
        check: impl FnOnce() -> Option<T>,
    ) -> Result<Option<T>, Duration> {
        let (address, now) = (network(peer), Instant::now());
        let mut all = self.by_address.lock();
        if let Some(failures) = all.get(&address)
            && failures.hashes.len() >= MAX_FAILURES
            && failures.until > now
        {
            return Err(failures.until - now);
        }
        let found = check();
        if found.is_some() || presented.is_empty() {
            return Ok(found);
        }
        all.retain(|_, failures| failures.until > now);
        if all.len() < MAX_ADDRESSES || all.contains_key(&address) {
            let fresh = || FailedLogins { until: now + WINDOW, hashes: Vec::new() };
            let hashes = &mut all.entry(address).or_insert_with(fresh).hashes;
            let hash = self.hasher.hash_one(presented);
            if !hashes.contains(&hash) {
                hashes.push(hash);
            }
            if hashes.len() == MAX_FAILURES {
                tracing::warn!(%peer, "too many wrong tokens; it may use only a strong one for a minute");
            }
        }
        Ok(None)
    }
}

/// Groups IPv6 addresses by /64, because one machine usually controls a whole /64.
fn network(peer: IpAddr) -> IpAddr {
    match peer.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log_in(
        login_limiter: &LoginLimiter,
        peer: &str,
        token: &str,
    ) -> Result<Option<()>, Duration> {
        login_limiter.attempt(peer.parse().unwrap(), token, || (token == "right").then_some(()))
    }

    #[tokio::test(start_paused = true)]
    async fn a_guessing_network_waits_out_the_minute_and_others_do_not() {
        let login_limiter = LoginLimiter::default();
        for n in 0..MAX_FAILURES {
            assert_eq!(log_in(&login_limiter, &format!("2001:db8::{n}"), &n.to_string()), Ok(None));
        }
        assert_eq!(log_in(&login_limiter, "2001:db8::ff", "right"), Err(WINDOW));
        assert_eq!(log_in(&login_limiter, "2001:db8:1::1", "right"), Ok(Some(())));
        tokio::time::advance(WINDOW).await;
        assert_eq!(log_in(&login_limiter, "2001:db8::ff", "wrong"), Ok(None));
        assert_eq!(log_in(&login_limiter, "2001:db8::ff", "right"), Ok(Some(())));
    }
}
