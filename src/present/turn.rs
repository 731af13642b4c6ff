//! What people read around an answer: tool messages, footers, and why there is none.

use std::time::Duration;

use super::{count, single_line, truncate};
use crate::{catalog::ModelId, code::code_ranges, conversation::Usage};

/// The title of the message that holds the reasoning.
pub const THINKING: &str = "Thinking";
/// Follows an answer that the token limit cut.
pub const CUT: &str =
    "The reply was cut short by the token limit. Ask me to continue, or lower the thinking level.";
/// Ends a turn that may be what keeps killing the daemon.
pub const INTERRUPTED: &str =
    "Restarts interrupted this reply again and again, so it was given up. Please ask again.";
/// Answers a message when there is no model.
pub const NO_MODEL: &str = "No model is set up yet. Set a provider's key, such as \
    ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, or start Ollama with a model, and restart \
    thinkd. Or run \"thinkd init\", or name a model in the config as agents.defaults.model.";

/// The most characters of a tool's output in a chat.
const TOOL_OUTPUT: usize = 1500;

/// A tool's line, such as `🛠️ Exec: check JS syntax for /tmp/app.js`.
pub fn tool_line(emoji: &str, title: &str, explanation: &str, raw: Option<&str>) -> String {
    let raw = raw.map(|raw| format!(", {}", truncate(raw, 500))).unwrap_or_default();
    format!("{emoji} {title}: {}{raw}", single_line(explanation, 300))
}

/// A tool's output, under `/verbose full`.
pub fn tool_output(emoji: &str, title: &str, output: &str) -> String {
    match output.trim_end() {
        "" => format!("{emoji} {title} gave no output."),
        output => format!("{emoji} {title} output:\n{}", truncate(output, TOOL_OUTPUT)),
    }
}

/// Says that a tool failed, with `detail` under `/verbose full`.
pub fn tool_failure(title: &str, brief: &str, detail: Option<&str>) -> String {
    let detail = detail.map(str::trim_end).filter(|detail| !detail.is_empty());
    let detail = detail.map(|detail| format!("\n{}", truncate(detail, TOOL_OUTPUT)));
    format!("⚠️ {title} failed: {}{}", single_line(brief, 200), detail.unwrap_or_default())
}

/// Announces that another model answers.
pub fn fallback(cause: &str, model: &ModelId, level: &str) -> String {
    format!("{cause}\nAnswering with {model} instead, at thinking level {level}.")
}

/// The footer of `/usage on`. Where the provider does not count thinking apart, `guess` is how many
/// of its tokens seem to be the answer's, if the model has reasoned.
pub fn footer(
    model: &ModelId,
    level: &str,
    usage: Usage,
    guess: Option<u64>,
    took: Duration,
) -> String {
    let Usage { output, thinking, .. } = usage;
    let parts =
        |answer: u64| format!("{} thinking + {} answer", count(output - answer), count(answer));
    let tokens = match (thinking, guess) {
        (0, Some(answer)) if answer < output => {
            format!("about {} = {}", parts(answer), count(output))
        }
        (0, _) => count(output),
        _ => parts(output.saturating_sub(thinking)),
    };
    format!("{model} · {level} · {tokens} tokens · {:.1} s", took.as_secs_f64())
}

/// An answer with `footer` under it, outside any code block that the answer left open.
pub fn followed_by(answer: &str, footer: &str) -> String {
    let joined = format!("{answer}\n\n{footer}");
    let Some(open) = code_ranges(&joined).pop().filter(|code| code.end == joined.len()) else {
        return joined;
    };
    let code = &joined[open];
    let fence = &code[..code.len() - code.trim_start_matches(['`', '~']).len()];
    format!("{answer}\n{fence}\n\n{footer}")
}

/// Refuses a turn because a daily budget is used up.
pub fn over_budget(own: bool, limit: u64, resets_in: Duration) -> String {
    let minutes = resets_in.as_secs().div_ceil(60);
    format!(
        "{} daily budget of {} tokens is used up. It resets at 00:00 UTC, in {} h {} min.",
        if own { "Your" } else { "This bot's" },
        count(limit),
        minutes / 60,
        minutes % 60
    )
}

/// Why an attachment cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// It is neither a photo nor text.
    Kind,
    /// It is a photo, and the model takes none.
    Blind,
    /// It has more than so many bytes.
    Size(u64),
    /// It is one more than so many.
    Count(usize),
    /// It could not be fetched, for this reason.
    Download(String),
}

/// Says that the attachment `name` cannot be read.
pub fn cannot_read(name: &str, why: &Unreadable) -> String {
    let why = match why {
        Unreadable::Kind => "I read only text, photos and text files".into(),
        Unreadable::Blind => "this model takes no images; /model lists the others".into(),
        Unreadable::Size(limit) => format!("it is larger than {} KB", count(limit / 1000)),
        Unreadable::Count(limit) => format!("I read at most {limit} files in one message"),
        Unreadable::Download(cause) => format!("fetching it failed ({cause})"),
    };
    format!("I cannot read that ({}): {why}.", single_line(name, 80))
}

#[cfg(test)]
mod tests {
    use super::followed_by;

    #[test]
    fn a_footer_is_never_part_of_the_code() {
        assert_eq!(followed_by("```\na\n```", "end"), "```\na\n```\n\nend");
        assert_eq!(followed_by("So:\n````py\na", "end"), "So:\n````py\na\n````\n\nend");
    }
}
