//! What people and sessions are called. A name is its owner's own text, and proves nothing.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::text::single_line;

/// The most characters in a name or a title. Telegram allows 64 each for a first and a last name.
pub const MAX_NAME_CHARS: usize = 129;
/// How much of a web chat's first question becomes its title.
const QUESTION_CHARS: usize = 60;

/// What a person or a group is called on their platform. Either part is one line, or empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Name {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Without its `@`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub username: String,
}

impl Name {
    pub fn new(name: &str, username: Option<&str>) -> Self {
        let line = |text| plain_line(text, MAX_NAME_CHARS);
        Self { name: line(name), username: line(username.unwrap_or_default()) }
    }

    pub fn is_empty(&self) -> bool {
        self.name.is_empty() && self.username.is_empty()
    }

    /// The name with `id` beside it, as in `Ann Lee (@ann, telegram:7)`. Every list, approval and
    /// report names a person in this way. The id comes last, where no name can imitate it.
    pub fn with_id(&self, id: &str) -> String {
        match (self.name.as_str(), self.username.as_str()) {
            ("", "") => id.into(),
            ("", username) => format!("@{username} ({id})"),
            (name, "") => format!("{name} ({id})"),
            (name, username) => format!("{name} (@{username}, {id})"),
        }
    }
}

/// As in `Ann Lee (@ann)`.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name.as_str(), self.username.as_str()) {
            (name, "") => f.write_str(name),
            ("", username) => write!(f, "@{username}"),
            (name, username) => write!(f, "{name} (@{username})"),
        }
    }
}

/// The names of a session, in order of precedence. Any of them may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionNames {
    /// What a client has renamed it to.
    #[serde(skip_serializing_if = "String::is_empty")]
    given: String,
    /// Its person or its group.
    #[serde(skip_serializing_if = "is_default")]
    pub platform: Name,
    /// The start of a web chat's first question. It is cleared with the history.
    #[serde(skip_serializing_if = "String::is_empty")]
    question: String,
}

impl SessionNames {
    pub fn display_name(&self) -> Option<String> {
        self.all().into_iter().find(|name| !name.is_empty())
    }

    /// What a search finds the session by, apart from its key.
    pub fn searchable(&self) -> String {
        self.all().join("\n").trim().into()
    }

    fn all(&self) -> [String; 3] {
        [self.given.clone(), self.platform.to_string(), self.question.clone()]
    }

    /// An empty `name` brings the other names back.
    pub fn rename(&mut self, name: &str) {
        self.given = plain_line(name, MAX_NAME_CHARS);
    }

    /// Takes a title from `question`, unless an earlier question has given one.
    pub fn offer_question(&mut self, question: &str) {
        if self.question.is_empty() {
            self.question = plain_line(question.trim_start(), QUESTION_CHARS);
        }
    }

    pub fn clear_question(&mut self) {
        self.question.clear();
    }
}

/// One line without the characters that control a terminal or reorder the text after them.
fn plain_line(text: &str, max_chars: usize) -> String {
    let is_bidi_control = |c: &char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let kept = text.chars().filter(|c| !is_bidi_control(c)).take(max_chars + 1);
    single_line(&kept.map(|c| if c.is_control() { ' ' } else { c }).collect::<String>(), max_chars)
}
