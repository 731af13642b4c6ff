//! Decides whether an answer is the expected one.

/// Whether the last line of `answer` holds `expected` as whole words or as a whole number. Only that
/// line counts, because the working above it may name wrong answers too.
pub(super) fn is_right(answer: &str, expected: &str) -> bool {
    let has_content = |line: &&str| line.contains(char::is_alphanumeric);
    let line = normalize(answer.lines().rfind(has_content).unwrap_or(answer));
    let expected = normalize(expected);
    let expected = expected.strip_suffix('.').unwrap_or(&expected);
    line.match_indices(expected).any(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + expected.len()..]);
        let is_negated =
            before.ends_with('-') && expected.starts_with(|c: char| c.is_ascii_digit());
        !is_negated && !continues(before.chars().rev()) && !continues(after.chars())
    })
}

/// Whether `next`, the characters beside a match, make it part of a longer word or number. Chinese
/// and Japanese have no spaces, so only the scripts before them in Unicode count.
fn continues(mut next: impl Iterator<Item = char>) -> bool {
    match next.next() {
        Some('.' | '/') => next.next().is_some_and(|c| c.is_ascii_digit()),
        other => other.is_some_and(|c| c.is_alphanumeric() && c < '\u{2e80}'),
    }
}

/// Lower case, with single spaces, and without emphasis or commas between thousands.
fn normalize(text: &str) -> String {
    let text = text.to_lowercase().replace(['*', '`'], "").replace('−', "-");
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let separates_thousands = |at: usize| {
        let digits = text[at + 1..].bytes().take_while(u8::is_ascii_digit).take(4).count();
        digits == 3 && text[..at].ends_with(|c: char| c.is_ascii_digit())
    };
    text.char_indices()
        .filter(|(at, c)| *c != ',' || !separates_thousands(*at))
        .map(|(_, c)| c)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::is_right;

    #[test]
    fn only_a_whole_match_in_the_last_line_is_right() {
        for (answer, expected, right) in [
            ("The answer is **4**.", "4", true),
            ("So:\n$$\n\\boxed{1,024}\n$$\n", "1024", true),
            ("It is  PARIS, France", "Paris.", true),
            ("答案是北京。", "北京", true),
            ("Not 4.\n5", "4", false),
            ("14", "4", false),
            ("4.5", "4", false),
            ("3/4", "4", false),
            ("-4", "4", false),
            ("Parisian", "Paris", false),
            ("", "4", false),
        ] {
            assert_eq!(is_right(answer, expected), right, "{answer}");
        }
    }
}
