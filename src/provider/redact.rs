//! Removes secrets from the error messages of providers and programs.

/// Shorter values are placeholders such as `x` or `ollama`, which also occur inside other words.
const MIN_SECRET_BYTES: usize = 7;

/// Replaces every occurrence of each of `secrets` in `text` with `marker`.
pub(crate) fn redact<'a>(
    text: &str,
    secrets: impl Iterator<Item = &'a str>,
    marker: &str,
) -> String {
    let secrets = secrets.filter(|secret| secret.len() >= MIN_SECRET_BYTES);
    secrets.fold(text.into(), |text, secret| text.replace(secret, marker))
}
