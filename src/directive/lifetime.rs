//! Parses how long a level is to last, as in `/t high for 3 messages`.

use crate::{text::in_english, time::Interval};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Time(Interval),
    Messages(u64),
}

impl Lifetime {
    /// Parses the words after "for". A number needs a unit.
    pub(super) fn parse(words: &[String]) -> Option<Self> {
        let mut words: Vec<_> = words.iter().map(|word| word.to_lowercase()).collect();
        if words.starts_with(&["the".into(), "next".into()]) {
            words.drain(..2);
        }
        if let Some(first) = words
            .first_mut()
            .filter(|word| matches!(word.as_str(), "a" | "an") || in_english(word) == "one")
        {
            *first = "1".into();
        }
        match words.iter().map(|word| in_english(word)).collect::<Vec<_>>()[..] {
            ["message"] => Some(Self::Messages(1)),
            [count, "message" | "messages" | "msg" | "msgs" | "turn" | "turns"] => {
                count.parse().ok().map(Self::Messages)
            }
            ref words @ [.., last] if last.ends_with(char::is_alphabetic) => {
                serde_json::Value::from(words.join(" ")).try_into().ok().map(Self::Time)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Interval, Lifetime};

    #[test]
    fn a_lifetime_is_a_length_of_time_or_a_number_of_messages() {
        let time = |minutes| Some(Lifetime::Time(Interval::minutes(minutes)));
        let cases = [
            ("1h", time(60)),
            ("an hour", time(60)),
            ("90 Minutes", time(90)),
            ("eine Stunde", time(60)),
            ("3 条消息", Some(Lifetime::Messages(3))),
            ("3 messages", Some(Lifetime::Messages(3))),
            ("the next message", Some(Lifetime::Messages(1))),
            ("3", None),
            ("this proof", None),
            ("2 hours of work", None),
        ];
        for (text, expected) in cases {
            let words: Vec<_> = text.split(' ').map(String::from).collect();
            assert_eq!(Lifetime::parse(&words), expected, "{text}");
        }
    }
}
