//! Enums whose values people type.

/// Declares an enum of words. Each variant has its own spelling and, after `|`, other spellings.
///
/// It is written as its own spelling, and read in any letter case. A boolean in a config file is
/// read as the word `true` or `false`.
macro_rules! words {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident {
            $($(#[$doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
        #[schemars(transform = |schema: &mut schemars::Schema| {
            $crate::words::admit_switches(schema, $name::parse)
        })]
        $vis enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every value, in the order of a menu.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its own spelling.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }

            /// Reads any of its spellings, in any letter case.
            pub fn parse(text: &str) -> Option<Self> {
                let text = text.trim();
                $(if [$word $(, $alias)*].iter().any(|word| word.eq_ignore_ascii_case(text)) {
                    return Some(Self::$variant);
                })+
                None
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::words::read(from, Self::parse, &[$($word),+])
            }
        }
    };
}
pub(crate) use words;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Value, json};

/// Reads a word with `parse`. The error lists `valid`, and leaves out what was written, which may
/// be a misplaced secret.
pub(crate) fn read<'de, D: Deserializer<'de>, T>(
    from: D,
    parse: impl Fn(&str) -> Option<T>,
    valid: &[&str],
) -> Result<T, D::Error> {
    let text = match Value::deserialize(from)? {
        Value::String(text) => text,
        other => other.to_string(),
    };
    parse(&text).ok_or_else(|| {
        let hint =
            nearest(&text, valid.iter().copied()).map(|word| format!("; did you mean {word}?"));
        D::Error::custom(format!("must be one of {}{}", valid.join(", "), hint.unwrap_or_default()))
    })
}

/// Adds to the words in `schema` the booleans that `parse` reads.
pub(crate) fn admit_switches<T>(schema: &mut schemars::Schema, parse: fn(&str) -> Option<T>) {
    if let Some(Value::Array(forms)) = schema.get_mut("oneOf") {
        let read = [true, false].into_iter().filter(|switch| parse(&switch.to_string()).is_some());
        forms.extend(read.map(|switch| json!({ "const": switch })));
    }
}

/// The candidate that `typed` most likely misspells.
pub(crate) fn nearest<'a>(typed: &str, valid: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.chars().take(100).collect::<String>().to_lowercase();
    valid
        .map(|word| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}
