//! Enums whose values are keywords that people type, and hints for misspelt ones.

/// Declares an enum of keywords. Each variant has a canonical spelling and, after `|`, aliases.
///
/// A value is written in its canonical spelling and parsed in any letter case. A boolean in a
/// config file is parsed as the keyword `true` or `false`.
macro_rules! keyword_enum {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident {
            $($(#[$doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
        #[schemars(transform = |schema: &mut schemars::Schema| {
            $crate::keyword::allow_booleans(schema, $name::parse)
        })]
        $vis enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every value, in the order of a menu.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The canonical spelling.
            pub const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }

            /// Parses the canonical spelling or an alias, in any letter case.
            pub fn parse(text: &str) -> Option<Self> {
                let text = text.trim();
                $(if [$word $(, $alias)*].iter().any(|word| word.eq_ignore_ascii_case(text)) {
                    return Some(Self::$variant);
                })+
                None
            }
        }

        impl $crate::keyword::Keyword for $name {
            const VARIANTS: &[Self] = Self::ALL;

            fn from_keyword(text: &str) -> Option<Self> {
                Self::parse(text)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::keyword::deserialize(from, Self::parse, &[$($word),+])
            }
        }
    };
}
pub(crate) use keyword_enum;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Value, json};

/// Lets generic code use any enum that `keyword_enum!` declares.
pub(crate) trait Keyword: Sized + 'static {
    const VARIANTS: &[Self];

    fn from_keyword(text: &str) -> Option<Self>;
}

/// Deserializes a keyword with `parse`. The error lists `valid`. It omits the input, which may be
/// a misplaced secret.
pub(crate) fn deserialize<'de, D: Deserializer<'de>, T>(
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

/// Adds the booleans that `parse` accepts to the keywords in `schema`.
pub(crate) fn allow_booleans<T>(schema: &mut schemars::Schema, parse: fn(&str) -> Option<T>) {
    if let Some(Value::Array(forms)) = schema.get_mut("oneOf") {
        let accepted =
            [true, false].into_iter().filter(|switch| parse(&switch.to_string()).is_some());
        forms.extend(accepted.map(|switch| json!({ "const": switch })));
    }
}

/// The candidate that `typed` most likely misspells.
fn nearest<'a>(typed: &str, valid: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.chars().take(100).collect::<String>().to_lowercase();
    valid
        .map(|word| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word))
        .filter(|(similarity, _)| *similarity > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}

/// Words the error for an unknown name of some `kind`, with a suggestion or the valid names.
pub(crate) fn unknown(kind: &str, typed: &str, valid: &[&str]) -> String {
    match nearest(typed, valid.iter().copied()) {
        Some(meant) => format!("unknown {kind}; did you mean {meant}?"),
        None => format!("unknown {kind}; the valid ones are {}", valid.join(", ")),
    }
}
