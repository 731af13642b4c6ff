//! The descriptor through which thinkd learns a platform's names, keys and id syntax.

/// Everything that the config and the CLI need to know about a chat platform.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    /// The key under `channels`, the prefix of people's ids, and the prefix of `init`'s flags.
    pub name: &'static str,
    /// The name as it is written in a sentence.
    pub title: &'static str,
    /// The config key of a bot's token.
    pub token_key: &'static str,
    /// The environment variable that is read when that key is missing.
    pub token_variable: &'static str,
    /// Where a user gets a token. It completes the phrase "The token from".
    pub token_source: &'static str,
    /// The config keys that hold one bot's secrets. Other accounts do not inherit them.
    pub secret_keys: &'static [&'static str],
    pub ids: IdSyntax,
}

/// How users write a platform's people and chats in the config and in schedules.
#[derive(Clone, Copy, Debug)]
pub struct IdSyntax {
    /// Whether the text is the permanent id of a person or a room. A name that can pass to
    /// somebody else must not count.
    pub is_id: fn(&str) -> bool,
    /// What `is_id` accepts. It completes the phrase "must be".
    pub id_description: &'static str,
    /// Parses the `to` of a heartbeat or a job, without the platform's prefix.
    pub parse_chat: fn(&str) -> Option<ChatTarget>,
    /// Examples of what `parse_chat` accepts, for error messages.
    pub chat_examples: &'static str,
}

/// A chat as a user named it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatTarget {
    /// The id of a person or of a chat.
    pub id: String,
    pub topic: Option<String>,
    /// Whether `id` is a person's; `None` if the text does not say.
    pub is_person: Option<bool>,
}

impl IdSyntax {
    /// The syntax for platforms whose ids are integers. A negative id is a group's.
    pub const NUMERIC: Self = Self {
        is_id: is_integer,
        id_description: "an id in digits",
        parse_chat: parse_numeric_chat,
        chat_examples: "7, -100123:topic:42, user:7 or channel:900",
    };
}

fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn parse_numeric_chat(text: &str) -> Option<ChatTarget> {
    let text = text.to_lowercase();
    let (is_person, chat) = match text.split_once(':') {
        Some(("user", id)) => (Some(true), id),
        Some(("channel" | "group", id)) => (Some(false), id),
        _ => (text.starts_with('-').then_some(false), text.as_str()),
    };
    let (id, topic) =
        chat.split_once(":topic:").map_or((chat, None), |(id, topic)| (id, Some(topic)));
    let is_valid =
        id.parse::<i128>().is_ok() && topic.is_none_or(|topic| topic.parse::<u64>().is_ok());
    is_valid.then(|| ChatTarget { id: id.into(), topic: topic.map(String::from), is_person })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numeric_chat_may_name_its_kind_and_its_topic() {
        for (text, id, topic, is_person) in [
            ("7", "7", None, None),
            ("User:7", "7", None, Some(true)),
            ("channel:900", "900", None, Some(false)),
            ("-100123:topic:42", "-100123", Some("42".into()), Some(false)),
        ] {
            let expected = ChatTarget { id: id.into(), topic, is_person };
            assert_eq!(parse_numeric_chat(text), Some(expected));
        }
        for text in ["", "@ann", "user:", "7:topic:general"] {
            assert_eq!(parse_numeric_chat(text), None, "{text}");
        }
    }
}
