//! Lengths of time, times of day and time zones, as people write them.

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, civil::Time, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A length of time such as `90s`, `30m`, `1h30m` or `7d`. A bare number counts minutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Value", into = "String")]
#[schemars(with = "String")]
pub struct Interval {
    seconds: u64,
}

impl Interval {
    pub const fn minutes(minutes: u64) -> Self {
        Self { seconds: minutes * 60 }
    }

    /// The length in milliseconds.
    pub fn ms(self) -> u64 {
        self.seconds * 1000
    }
}

impl TryFrom<Value> for Interval {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let mut text =
            value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
        if text.ends_with(|c: char| c.is_ascii_digit()) && !text.contains(':') {
            text.push('m');
        }
        let length = text
            .parse::<Span>()
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let whole = length.ok().filter(|length| length.subsec_nanos() == 0);
        let seconds = whole.and_then(|length| length.as_secs().try_into().ok());
        let seconds = seconds.filter(|seconds| *seconds <= 366 * 86_400);
        seconds
            .map(|seconds| Self { seconds })
            .ok_or("must be whole seconds up to a year, such as 90s, 30m, 2h or 7d")
    }
}

impl From<Interval> for String {
    fn from(interval: Interval) -> Self {
        format!("{:#}", SignedDuration::from_secs(interval.seconds as i64))
    }
}

/// A time zone such as `Europe/Lisbon`, or `local` for the machine's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Zone(Option<TimeZone>);

impl Zone {
    /// The zone with this name, or the one that is named after this city.
    pub fn find(name: &str) -> Option<Self> {
        let name = name.trim().replace(' ', "_");
        // These zones have no summer time, unlike the places where people use their names.
        if ["EST", "MST"].iter().any(|fixed| fixed.eq_ignore_ascii_case(&name)) {
            return None;
        }
        let by_city = || {
            let is_city = |zone: &str| {
                zone.rsplit_once('/')
                    .is_some_and(|(area, city)| area != "Etc" && city.eq_ignore_ascii_case(&name))
            };
            let found = jiff::tz::db().available().filter(|zone| is_city(zone.as_str()));
            TimeZone::get(found.min_by_key(|zone| zone.as_str().len())?.as_str()).ok()
        };
        let zone = TimeZone::get(&name).ok().or_else(by_city)?;
        zone.iana_name().is_some().then_some(Self(Some(zone)))
    }

    pub fn rules(&self) -> TimeZone {
        self.0.clone().unwrap_or_else(TimeZone::system)
    }
}

impl TryFrom<String> for Zone {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.trim().to_lowercase().as_str() {
            "local" | "user" => Ok(Self(None)),
            name => TimeZone::get(name)
                .map(|zone| Self(Some(zone)))
                .map_err(|_| "must be a time zone such as Europe/Lisbon or UTC, or local"),
        }
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.0.as_ref().and_then(TimeZone::iana_name).unwrap_or("local").into()
    }
}

/// A time of day from `00:00` to `24:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct TimeOfDay {
    minutes: u16,
}

impl TryFrom<String> for TimeOfDay {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let time = Time::strptime("%H:%M", text.trim())
            .or_else(|_| Time::strptime("%H:%M:%S", text.trim()));
        match time {
            Ok(time) => Ok(Self { minutes: time.hour() as u16 * 60 + time.minute() as u16 }),
            Err(_) if text.trim() == "24:00" => Ok(Self { minutes: 24 * 60 }),
            Err(_) => Err("must be a time of day from 00:00 to 24:00"),
        }
    }
}

/// The part of each day in which something may happen. It may span midnight.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ActiveHours {
    /// The start time, such as `09:00`.
    pub start: TimeOfDay,
    /// The end time.
    pub end: TimeOfDay,
    /// The time zone of `start` and `end`. The default, `user`, is the recipient's.
    #[serde(default, deserialize_with = "unless_user")]
    pub timezone: Option<Zone>,
}

fn unless_user<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Zone>, D::Error> {
    let name =
        Some(String::deserialize(from)?).filter(|it| !it.trim().eq_ignore_ascii_case("user"));
    name.map(Zone::try_from).transpose().map_err(serde::de::Error::custom)
}

impl ActiveHours {
    /// Returns when the active hours next begin, or `None` if `now` is within them.
    pub fn closed_until(&self, now: Timestamp) -> Option<Timestamp> {
        let now = now.to_zoned_datetime(self.timezone.clone().unwrap_or_default().rules());
        let minute = now.hour() as u16 * 60 + now.minute() as u16;
        let (start, end) = (self.start.minutes, self.end.minutes);
        if if start < end {
            (start..end).contains(&minute)
        } else {
            !(end..start).contains(&minute)
        } {
            return None;
        }
        let day = if minute < start { now.date() } else { now.date().tomorrow().ok()? };
        let opening = day.at(0, 0, 0, 0) + SignedDuration::from_mins(start.into());
        now.time_zone().to_timestamp(opening).ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn lengths_are_read_as_people_write_them() {
        let good = [
            ("2s", 2),
            ("30M", 1800),
            (" 1h30m", 5400),
            ("1.5h", 5400),
            ("7d", 604_800),
            ("0", 0),
            ("15", 900),
            ("2 hours", 7200),
        ];
        for (text, seconds) in good {
            let interval = Interval::try_from(json!(text)).unwrap();
            assert_eq!(interval.ms(), seconds * 1000, "{text}");
            assert_eq!(from_value::<Interval>(json!(interval)).unwrap(), interval);
        }
        for bad in [
            json!("soon"),
            json!("-5m"),
            json!("500ms"),
            json!("1mo"),
            json!("400d"),
            json!(true),
            json!(""),
        ] {
            assert!(Interval::try_from(bad.clone()).is_err(), "{bad}");
        }
    }

    #[test]
    fn active_hours_hold_in_their_zone_and_across_midnight() {
        let cases = [
            ("09:00", "18:00", "Asia/Tokyo", "2027-03-01T01:00Z", None),
            ("9:00", "18:00", "asia/tokyo", "2027-03-01T15:00Z", Some("2027-03-02T00:00Z")),
            ("09:00", "18:00", "UTC", "2027-03-01T18:00Z", Some("2027-03-02T09:00Z")),
            ("22:00", "06:00", "UTC", "2027-03-01T03:00Z", None),
            ("22:00", "06:00", "UTC", "2027-03-01T06:00Z", Some("2027-03-01T22:00Z")),
            ("00:00", "24:00", "UTC", "2027-03-01T23:59Z", None),
            ("08:00", "20:00", "Europe/Lisbon", "2027-03-27T21:00Z", Some("2027-03-28T07:00Z")),
        ];
        for (start, end, zone, now, opens) in cases {
            let hours: ActiveHours =
                from_value(json!({ "start": start, "end": end, "timezone": zone })).unwrap();
            assert_eq!(
                hours.closed_until(now.parse().unwrap()),
                opens.map(|time| time.parse().unwrap()),
                "{now}"
            );
        }
    }
}
