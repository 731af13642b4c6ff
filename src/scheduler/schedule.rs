//! When a job is due.

use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use jiff::{Timestamp, ZonedDateTime, civil::DateTime};
use serde::{Deserialize, Serialize};

use crate::{
    clock::{format_time, timestamp},
    config::{Interval, Zone},
};

/// When a job is due. Times are in milliseconds since 1970.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Schedule {
    /// Once.
    At { at: u64 },
    /// At an interval.
    Every {
        every: Interval,
        /// The time from which it counts.
        from: u64,
    },
    /// As a five-field cron expression says.
    Cron {
        cron: String,
        /// The zone of its times.
        tz: Zone,
    },
}

impl Schedule {
    /// Once, at `when`: a time with an offset, a time in `zone`, or a length of time from `now`.
    pub(super) fn at(when: &str, zone: &Zone, now: u64) -> Result<Self, String> {
        let when = when.trim();
        let time = (when.parse::<Timestamp>().ok())
            .or_else(|| zone.rules().to_timestamp(when.parse::<DateTime>().ok()?).ok())
            .map(ms);
        // A bare `09:00` would be read as nine hours.
        let delay = || {
            Interval::try_from(serde_json::Value::from(when)).ok().filter(|_| !when.contains(':'))
        };
        match time.or_else(|| Some(now + delay()?.ms())) {
            Some(at) if at > now => Ok(Self::At { at }),
            Some(_) => Err(format!(
                "at: that time has passed; it is now {}",
                format_time(now, zone.rules())
            )),
            None => {
                Err("at: must be a time such as 2027-03-05T09:00, or a delay such as 20m".into())
            }
        }
    }

    pub(super) fn cron(expression: &str, tz: Zone) -> Result<Self, String> {
        parse(expression).map_err(|cause| {
            format!(
                "cron: must have five fields, as in \"15 7 * * 1\" for Mondays at 07:15 ({cause})"
            )
        })?;
        Ok(Self::Cron { cron: expression.trim().into(), tz })
    }

    /// The first time after `time` at which it is due.
    pub(super) fn after(&self, time: u64) -> Option<u64> {
        match self {
            Self::At { at } => Some(*at).filter(|at| *at > time),
            Self::Every { every, from } => {
                Some(from + (time.saturating_sub(*from).checked_div(every.ms())? + 1) * every.ms())
            }
            Self::Cron { cron, tz } => {
                let next = parse(cron).ok()?.find_next_occurrence(&whole_second(time, tz), false);
                next.ok().map(|next| ms(next.timestamp()))
            }
        }
    }

    /// The last time up to `time` at which it was due. `first` is known to be such a time.
    pub(super) fn latest(&self, first: u64, time: u64) -> u64 {
        let latest = match self {
            Self::At { .. } => None,
            Self::Every { every, .. } => self.after(time).map(|next| next - every.ms()),
            Self::Cron { cron, tz } => parse(cron)
                .ok()
                .and_then(|cron| cron.find_previous_occurrence(&whole_second(time, tz), true).ok())
                .map(|previous| ms(previous.timestamp())),
        };
        latest.unwrap_or(first).max(first)
    }

    /// A single time is given in `zone`.
    pub fn describe(&self, zone: &Zone) -> String {
        match self {
            Self::At { at } => format!("once, {}", format_time(*at, zone.rules())),
            Self::Every { every, .. } => format!("every {}", String::from(*every)),
            Self::Cron { cron, tz } => format!("{cron} ({})", String::from(tz.clone())),
        }
    }
}

fn parse(expression: &str) -> Result<Cron, croner::CronError> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    parser.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(expression.trim())
}

fn whole_second(time: u64, zone: &Zone) -> ZonedDateTime {
    timestamp(time - time % 1000).to_zoned_datetime(zone.rules())
}

fn ms(time: Timestamp) -> u64 {
    time.as_millisecond().try_into().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> u64 {
        ms(text.parse().unwrap())
    }

    fn zone(name: &str) -> Zone {
        name.to_owned().try_into().unwrap()
    }

    #[test]
    fn cron_keeps_local_time_and_counts_sunday_as_0_and_7() {
        let cases = [
            (
                "15 7 * * 1",
                "Europe/Lisbon",
                "2027-06-02T00:00Z",
                ["2027-06-07T06:15Z", "2027-06-14T06:15Z"],
            ),
            ("0 9 * * 0", "UTC", "2027-01-04T00:00Z", ["2027-01-10T09:00Z", "2027-01-17T09:00Z"]),
            ("0 9 * * 7", "UTC", "2027-01-04T00:00Z", ["2027-01-10T09:00Z", "2027-01-17T09:00Z"]),
            (
                "0 9 * * fri-sun",
                "UTC",
                "2027-01-09T10:00Z",
                ["2027-01-10T09:00Z", "2027-01-15T09:00Z"],
            ),
            // 02:30 does not exist on the first of these days, and comes twice on the second.
            (
                "30 2 * * *",
                "Europe/Berlin",
                "2027-03-27T12:00Z",
                ["2027-03-28T01:00Z", "2027-03-29T00:30Z"],
            ),
            (
                "30 2,14 * * *",
                "Europe/Berlin",
                "2027-10-30T20:00Z",
                ["2027-10-31T00:30Z", "2027-10-31T13:30Z"],
            ),
        ];
        for (expression, tz, from, expected) in cases {
            let schedule = Schedule::cron(expression, zone(tz)).unwrap();
            let first = schedule.after(time(from)).unwrap();
            let second = schedule.after(first + 7).unwrap();
            assert_eq!([first, second], expected.map(time), "{expression}");
            assert_eq!(schedule.latest(first, second - 1), first, "{expression}");
            assert_eq!(schedule.latest(first, second + 1), second, "{expression}");
        }
        for bad in ["", "* * * *", "0 0 9 * * *", "61 * * * *", "0 9 * * 8", "daily"] {
            assert!(Schedule::cron(bad, Zone::default()).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_single_time_is_read_in_its_zone_or_as_a_delay() {
        let (now, tokyo) = (time("2027-03-01T00:00Z"), zone("Asia/Tokyo"));
        let cases = [
            ("2027-03-05 09:00", "2027-03-05T00:00Z"),
            ("2027-03-05T09:00+01:00", "2027-03-05T08:00Z"),
            ("90m", "2027-03-01T01:30Z"),
        ];
        for (when, expected) in cases {
            assert_eq!(Schedule::at(when, &tokyo, now), Ok(Schedule::At { at: time(expected) }));
        }
        for (when, cause) in [
            ("2027-02-01T09:00", "has passed"),
            ("09:00:00", "must be a time"),
            ("Friday", "must be a time"),
        ] {
            assert!(Schedule::at(when, &tokyo, now).unwrap_err().contains(cause), "{when}");
        }
    }
}
