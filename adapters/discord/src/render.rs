//! Text as Discord's Markdown.

use thinkd_channel::{
    Content, MessagePart, PreviewContent,
    text::{self, Limit, units},
};

const LIMIT: Limit = Limit { units: 2000, spans: usize::MAX, markup: text::fence_units };
/// Makes a quotation of the rest of the message.
const QUOTE: &str = ">>> ";
/// Leaves room for [`QUOTE`].
const QUOTED: Limit = Limit { units: LIMIT.units - QUOTE.len(), ..LIMIT };

pub(crate) fn parts(content: &Content) -> Vec<MessagePart> {
    match content {
        Content::Plain(text) => verbatim(&MessagePart::plain(text), LIMIT),
        Content::Aside { title, body } => verbatim(&MessagePart::aside(title, body), QUOTED),
        Content::Markdown(source) => {
            let parts = text::split(&text::unfenced(source), LIMIT);
            parts.iter().map(|part| MessagePart::plain(text::fenced(part))).collect()
        }
    }
}

pub(crate) fn preview(preview: &PreviewContent) -> MessagePart {
    if !preview.answer.trim().is_empty() {
        return MessagePart::plain(text::fenced(&text::tail(
            &text::unfenced(&preview.answer),
            LIMIT,
        )));
    }
    let end = text::tail(&MessagePart::plain(preview.aside.trim()), halved(LIMIT));
    MessagePart::plain(escaped(&end.text))
}

/// Escapes after splitting, so that a backslash stays with the character that it escapes.
fn verbatim(whole: &MessagePart, limit: Limit) -> Vec<MessagePart> {
    let write = |part: &MessagePart| match part.spans.first() {
        Some(quote) => {
            let (title, body) = part.text.split_at(quote.range.start);
            MessagePart::plain([&escaped(title), QUOTE, &escaped(body)].concat())
        }
        None => MessagePart::plain(escaped(&part.text)),
    };
    let fitted = |part: &MessagePart| match write(part) {
        written if units(&written.text) <= LIMIT.units => vec![written],
        _ => text::split(part, halved(limit)).iter().map(write).collect(),
    };
    text::split(whole, limit).iter().flat_map(fitted).collect()
}

/// Text of this size fits `limit` even if every character needs a backslash.
fn halved(limit: Limit) -> Limit {
    Limit { units: limit.units / 2, ..limit }
}

/// Escapes the characters that Discord would read as markup. Unpaired ones and those in a URL are
/// left alone.
fn escaped(text: &str) -> String {
    let paired = |sign: &str| text.matches(sign).nth(1).is_some();
    let signs =
        ["*", "_", "`", "~~", "||"].map(|sign| if paired(sign) { sign } else { "" }).concat();
    let mut shielded = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        if word.starts_with("https://") || word.starts_with("http://") {
            shielded.push_str(word);
            continue;
        }
        for (at, c) in word.char_indices() {
            let (before, after) = (&word[..at], &word[at + c.len_utf8()..]);
            let is_markup = match c {
                '_' if before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric) =>
                {
                    false
                }
                '#' | '>' => shielded.is_empty() || shielded.ends_with('\n'),
                '\\' => {
                    after.starts_with(|c: char| !c.is_ascii_alphanumeric() && !c.is_whitespace())
                }
                '(' => before.ends_with(']'),
                _ => signs.contains(c),
            };
            shielded.extend(is_markup.then_some('\\').into_iter().chain([c]));
        }
    }
    shielded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_escaped_only_where_it_would_be_markup() {
        for (text, expected) in [
            ("Thinking level set to high.", "Thinking level set to high."),
            (
                r"on|off|full 2*3 a_b_c C:\dir https://a.example/_x_",
                r"on|off|full 2*3 a_b_c C:\dir https://a.example/_x_",
            ),
            ("# rm *.a *.b __init__", r"\# rm \*.a \*.b \_\_init\_\_"),
            ("[a](b) `c`", r"[a]\(b) \`c\`"),
        ] {
            assert_eq!(parts(&Content::Plain(text.into())), [MessagePart::plain(expected)]);
        }
    }

    #[test]
    fn an_aside_starts_with_its_title_and_every_part_fits() {
        let parts = parts(&Content::Aside { title: "Thinking".into(), body: "*".repeat(5000) });
        assert!(parts[0].text.starts_with("Thinking\n>>> \\*"));
        assert!(parts.iter().all(|part| units(&part.text) <= 2000 && part.text.contains(QUOTE)));
        assert_eq!(parts.iter().map(|part| part.text.matches("\\*").count()).sum::<usize>(), 5000);
    }

    #[test]
    fn a_preview_closes_an_unfinished_code_block() {
        let answer = format!("```rs\n{}last", "line\n".repeat(900));
        let shown = preview(&PreviewContent { aside: "unseen".into(), answer }).text;
        assert!(shown.contains("```rs\n") && shown.ends_with("last\n```") && units(&shown) <= 2000);
    }
}
