//! The answer with which a model says that it has nothing to say.

const TOKEN: &str = "NO_REPLY";

/// Whether `answer` is only the token, so that nothing is sent.
pub fn is_silent(answer: &str) -> bool {
    bare(answer) == TOKEN
}

/// Whether an answer that starts with `start` may still turn out to be silent.
pub fn may_become_silent(start: &str) -> bool {
    TOKEN.starts_with(bare(start))
}

fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "*`.".contains(c))
}
