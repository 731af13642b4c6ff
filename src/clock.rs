//! The wall clock. All times are milliseconds since 1970.

use std::{ffi::OsString, sync::LazyLock, time::Duration};

use jiff::{Timestamp, tz::TimeZone};

pub fn now_ms() -> u64 {
    test_time().unwrap_or_else(|| Timestamp::now().as_millisecond().try_into().unwrap_or_default())
}

pub fn timestamp(ms: u64) -> Timestamp {
    ms.try_into().ok().and_then(|ms| Timestamp::from_millisecond(ms).ok()).unwrap_or(Timestamp::MAX)
}

/// Formats a time for a person or a model, such as `Mon 2027-01-04 09:30 CET`.
pub fn format_time(ms: u64, zone: TimeZone) -> String {
    timestamp(ms).to_zoned_datetime(zone).strftime("%a %Y-%m-%d %H:%M %Z").to_string()
}

/// The line that tells a model when a message came.
pub fn heading(ms: u64, zone: TimeZone) -> String {
    format!("[{}]", format_time(ms, zone))
}

/// Sleeps until `time`, but for a minute at most, because the clock may be set or the machine
/// suspended meanwhile. The caller checks the time again afterwards.
pub async fn sleep_towards(time: u64) {
    let longest = if test_time().is_some() { 10 } else { 60_000 };
    tokio::time::sleep(Duration::from_millis(time.saturating_sub(now_ms()).min(longest))).await;
}

/// In a debug build, tests can set the time by writing it to the file that `THINKD_CLOCK` names.
fn test_time() -> Option<u64> {
    static FILE: LazyLock<Option<OsString>> = LazyLock::new(|| std::env::var_os("THINKD_CLOCK"));
    let file = cfg!(debug_assertions).then(|| FILE.as_ref())??;
    std::fs::read_to_string(file).ok()?.parse().ok()
}
