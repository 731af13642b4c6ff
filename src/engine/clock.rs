//! The time of day.

use std::time::Duration;

use jiff::{Timestamp, tz::TimeZone};

/// The time in milliseconds since 1970.
pub fn now_ms() -> u64 {
    paused().unwrap_or_else(|| Timestamp::now().as_millisecond().try_into().unwrap_or_default())
}

/// A time in milliseconds since 1970, for the calendar.
pub fn timestamp(ms: u64) -> Timestamp {
    ms.try_into().ok().and_then(|ms| Timestamp::from_millisecond(ms).ok()).unwrap_or(Timestamp::MAX)
}

/// A time for a person or a model in `zone`.
pub fn in_zone(ms: u64, zone: TimeZone) -> String {
    timestamp(ms).to_zoned_datetime(zone).strftime("%a %Y-%m-%d %H:%M %Z").to_string()
}

/// Sleeps until about `time`. It wakes at least once a minute, since clocks get set and machines
/// get suspended.
pub async fn sleep_towards(time: u64) {
    let longest = if paused().is_some() { 10 } else { 60_000 };
    tokio::time::sleep(Duration::from_millis(time.saturating_sub(now_ms()).min(longest))).await;
}

/// In a debug build, the clock stands at the time in the file that `THINKD_CLOCK` names.
fn paused() -> Option<u64> {
    static FILE: std::sync::LazyLock<Option<std::ffi::OsString>> =
        std::sync::LazyLock::new(|| std::env::var_os("THINKD_CLOCK"));
    let file = cfg!(debug_assertions).then(|| FILE.as_ref())??;
    std::fs::read_to_string(file).ok()?.parse().ok()
}
