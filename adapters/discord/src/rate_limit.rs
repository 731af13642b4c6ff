//! Follows Discord's rate-limit headers, so that no call is made that would get a 429. Discord blocks
//! an address that causes many of those.

use std::{collections::HashMap, time::Duration};

use reqwest::{Method, header::HeaderMap};
use tokio::time::Instant;

/// A call, as far as rate limits tell calls apart.
pub(crate) struct Route {
    /// The method and the path without its ids.
    template: String,
    /// The channel, server or webhook. Each has its own allowance in a bucket.
    resource: String,
    /// Calls with an interaction's token are exempt from the global limit.
    uses_token: bool,
}

impl Route {
    pub(crate) fn new(method: &Method, path: &str) -> Self {
        let segments: Vec<_> = path.split('?').next().unwrap_or_default().split('/').collect();
        let uses_token = matches!(segments[0], "webhooks" | "interactions");
        let (resource, tail) =
            segments.split_at(segments.len().min(if uses_token { 3 } else { 2 }));
        let words = tail.iter().filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
        let words: Vec<_> = words.copied().collect();
        let template = format!("{method} {} {} {}", segments[0], tail.len(), words.join("/"));
        Self { template, resource: resource.join("/"), uses_token }
    }
}

#[derive(Default)]
pub(crate) struct RateLimits {
    /// The bucket of each route template. Several routes may share one.
    buckets: HashMap<String, String>,
    /// When each exhausted pair of a bucket and a resource is refilled.
    exhausted: HashMap<(String, String), Instant>,
    global_reset: Option<Instant>,
}

impl RateLimits {
    /// How long a call on `route` must wait, if at all.
    pub(crate) fn delay(&self, route: &Route, now: Instant) -> Option<Duration> {
        let own = self.key(route).and_then(|key| self.exhausted.get(&key).copied());
        let reset = own.max(self.global_reset.filter(|_| !route.uses_token))?;
        (reset > now).then(|| reset - now)
    }

    pub(crate) fn update(&mut self, route: &Route, headers: &HeaderMap, now: Instant) {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let bucket = header("x-ratelimit-bucket").unwrap_or(&route.template);
        self.buckets.insert(route.template.clone(), bucket.to_owned());
        if header("x-ratelimit-remaining") == Some("0")
            && let Some(seconds) = header("x-ratelimit-reset-after").and_then(|it| it.parse().ok())
        {
            self.exhausted.retain(|_, reset| *reset > now);
            self.exhausted
                .insert((bucket.to_owned(), route.resource.clone()), now + duration(seconds));
        }
    }

    /// Holds back every route after a 429 that is marked as global.
    pub(crate) fn pause_all(&mut self, until: Instant) {
        self.global_reset = self.global_reset.max(Some(until));
    }

    fn key(&self, route: &Route) -> Option<(String, String)> {
        Some((self.buckets.get(&route.template)?.clone(), route.resource.clone()))
    }
}

/// Converts a wait that Discord gave in seconds. It is at most a day.
pub(crate) fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.clamp(0.0, 86_400.0)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(bucket: &str, remaining: &str) -> HeaderMap {
        let pairs = [("bucket", bucket), ("remaining", remaining), ("reset-after", "1.5")];
        let parse = |(name, value): (&str, &str)| {
            (format!("x-ratelimit-{name}").parse().unwrap(), value.parse().unwrap())
        };
        pairs.into_iter().map(parse).collect()
    }

    #[test]
    fn an_exhausted_bucket_holds_the_routes_that_share_it_in_that_channel_only() {
        let (mut limits, now) = (RateLimits::default(), Instant::now());
        let send = Route::new(&Method::POST, "channels/1/messages");
        let edit = |path| Route::new(&Method::PATCH, path);
        limits.update(&edit("channels/9/messages/5"), &headers("a", "4"), now);
        assert_eq!(limits.delay(&edit("channels/9/messages/5"), now), None);
        limits.update(&send, &headers("a", "0"), now);

        let wait = Duration::from_millis(1500);
        assert_eq!(limits.delay(&send, now), Some(wait));
        assert_eq!(limits.delay(&edit("channels/1/messages/6"), now), Some(wait));
        assert_eq!(limits.delay(&edit("channels/2/messages/6"), now), None);
        assert_eq!(limits.delay(&Route::new(&Method::POST, "channels/1/typing"), now), None);
        assert_eq!(limits.delay(&send, now + wait), None);
    }

    #[test]
    fn the_global_limit_spares_interactions() {
        let (mut limits, now) = (RateLimits::default(), Instant::now());
        limits.pause_all(now + Duration::from_secs(1));
        let is_held = |path| limits.delay(&Route::new(&Method::POST, path), now).is_some();
        let paths = ["channels/1/messages", "interactions/1/t/callback", "webhooks/1/t"];
        assert_eq!(paths.map(is_held), [true, false, false]);
    }
}
