//! The UTC days and months by which spending is counted.

use std::time::Duration;

use jiff::{Span, civil::Date, tz::Offset};

use crate::{
    budget::Period,
    clock::{now_ms, timestamp},
};

const DAY_SECONDS: u64 = 24 * 3600;

pub(super) fn day_of(ms: u64) -> Date {
    Offset::UTC.to_datetime(timestamp(ms)).date()
}

pub fn today() -> Date {
    day_of(now_ms())
}

/// The first of the `days` days that end with today.
pub fn days_back(days: u16) -> Date {
    today().saturating_sub(Span::new().days(days.saturating_sub(1)))
}

/// Names the period that contains `day`, as `2027-01-31` or `2027-01`.
pub(super) fn period_name(period: Period, day: Date) -> String {
    match period {
        Period::Day => day.to_string(),
        Period::Month => day.strftime("%Y-%m").to_string(),
    }
}

pub fn until_reset(period: Period) -> Duration {
    let now = now_ms();
    let later_days = match period {
        Period::Day => 0,
        Period::Month => day_of(now).days_in_month() - day_of(now).day(),
    };
    let days = u64::from(later_days.unsigned_abs()) + 1;
    Duration::from_secs(days * DAY_SECONDS - now / 1000 % DAY_SECONDS)
}
