//! Truncates and sanitises text from files and programs.

use crate::provider::redact;

/// Keeps the start and the end of `text`, `limit` bytes in all, with a note for what was between.
pub(super) fn cut(text: String, limit: usize) -> String {
    if text.len() <= limit {
        return text;
    }
    let head = text.floor_char_boundary(limit - limit / 4);
    let tail = text.ceil_char_boundary(text.len() - limit / 4);
    format!("{}{}{}", &text[..head], gap(tail - head), &text[tail..])
}

/// The note that replaces `bytes` omitted bytes.
pub(super) fn gap(bytes: usize) -> String {
    format!("\n[… {bytes} bytes cut …]\n")
}

/// `text` on one line of at most `limit` characters.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
    let mut characters = words.flat_map(str::chars);
    let mut line: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Replaces the characters of `name` that some providers reject.
pub(super) fn safe_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// Like [`safe_name`], for the start of a tool name. Gemini requires a letter or `_` there.
pub(super) fn safe_start(name: &str) -> String {
    let lead = if name.starts_with(|c: char| c.is_ascii_digit() || c == '-') { "_" } else { "" };
    format!("{lead}{}", safe_name(name))
}

/// `text` with each of `secrets` blanked out. Values too short to be keys stay.
pub(super) fn hide_secrets(secrets: &[impl AsRef<str>], text: &str) -> String {
    redact(text, secrets.iter().map(AsRef::as_ref), "[hidden]")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_whole_characters_from_both_ends_and_counts_the_rest() {
        let text = "aé€🙂".repeat(10);
        for limit in 0..text.len() {
            let short = cut(text.clone(), limit);
            let (head, rest) = short.split_once("\n[… ").unwrap();
            let (count, tail) = rest.split_once(" bytes cut …]\n").unwrap();
            assert!(text.starts_with(head) && text.ends_with(tail));
            assert!(head.len() + tail.len() <= limit);
            assert_eq!(head.len() + count.parse::<usize>().unwrap() + tail.len(), text.len());
        }
        assert_eq!(cut(text.clone(), text.len()), text);
    }

    #[test]
    fn a_tool_s_name_starts_with_a_letter_or_an_underscore() {
        assert_eq!(["1password", "-x", "a.1"].map(safe_start), ["_1password", "_-x", "a_1"]);
    }

    #[test]
    fn one_line_joins_lines_and_marks_a_cut() {
        assert_eq!(one_line(" a\n\n b ", 3), "a b");
        assert_eq!(one_line("ééé éé", 3), "éé…");
    }
}
