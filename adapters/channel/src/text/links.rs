//! Which URLs become links.

use url::Url;

const MAX_URL_BYTES: usize = 2048;

/// Only web URLs become links: `tg://user` would ping somebody, a relative path leads nowhere, and
/// Telegram refuses a whole message for a placeholder such as `https://{host}.com`.
pub(super) fn is_linkable(url: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    Url::parse(url).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && url.as_str().len() <= MAX_URL_BYTES
            && url.port() != Some(0)
            && url.domain().is_some_and(|host| host.contains('.') && host.split('.').all(is_label))
    })
}
