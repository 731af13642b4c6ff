//! Decides whether a scheduled turn's answer is an alert, or only says that all is well.

use crate::{conversation::silence, text};

pub(super) const TOKEN: &str = "HEARTBEAT_OK";

/// Returns `reply` without the token. Returns `None` if it starts or ends with the token and has at
/// most `max_chars` other characters, or if the model said nothing or `NO_REPLY`.
pub(super) fn extract(reply: &str, max_chars: usize) -> Option<String> {
    let reply = reply.replace("HEARTBEAT\\_OK", TOKEN);
    let is_markup = |c: char| "*_~`|.!:".contains(c);
    let (mut rest, mut found) = (reply.trim(), false);
    if let Some((_, after)) = rest.split_once(TOKEN).filter(|(before, _)| is_decoration(before)) {
        (rest, found) = (after.trim_start_matches(is_markup), true);
    }
    if let Some((before, _)) = rest.rsplit_once(TOKEN).filter(|(_, after)| is_decoration(after)) {
        (rest, found) = (before.trim_end_matches(|c| is_markup(c) && c != '.' && c != '!'), true);
    }
    let rest = rest.trim();
    let all_clear = found && (is_decoration(rest) || rest.chars().count() <= max_chars);
    (!all_clear && !is_silence(rest) && !silence::is_silent(rest)).then(|| rest.into())
}

/// Whether the model ended its turn after a tool call, without an answer.
pub(super) fn is_silence(reply: &str) -> bool {
    reply == text::nothing_after_tools().to_string()
}

/// Whether `text` has no words other than HTML tags and the language of a code fence.
fn is_decoration(text: &str) -> bool {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("```"));
    let outside_tags = lines.flat_map(|line| {
        let mut parts = line.split('<');
        let first = parts.next();
        first
            .into_iter()
            .chain(parts.map(|part| part.split_once('>').map_or(part, |(_, after)| after)))
    });
    !outside_tags.flat_map(str::chars).any(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::extract;

    #[test]
    fn the_token_at_either_end_is_all_clear_unless_much_stands_beside_it() {
        let quiet = [
            "HEARTBEAT_OK",
            &crate::text::nothing_after_tools().to_string(),
            " **HEARTBEAT_OK**.\n",
            "> `HEARTBEAT_OK` ✅",
            "```text\nHEARTBEAT_OK\n```",
            "<b>HEARTBEAT\\_OK</b>",
            "All fine. _HEARTBEAT_OK_",
            "# HEARTBEAT_OK\nAll fine.",
        ];
        for reply in quiet {
            assert_eq!(extract(reply, 10), None, "{reply:?}");
        }
        let alerts = [
            ("On fire.", "On fire."),
            ("**HEARTBEAT_OK** but the oven is on.", "but the oven is on."),
            ("The oven is still on.\n\n**HEARTBEAT_OK**", "The oven is still on."),
            ("No HEARTBEAT_OK now", "No HEARTBEAT_OK now"),
        ];
        for (reply, said) in alerts {
            assert_eq!(extract(reply, 10).as_deref(), Some(said));
        }
    }
}
