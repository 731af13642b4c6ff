//! Which chat message each piece of a question came from, so that an edit can replace its piece.

use std::ops::Range;

use serde::{Deserialize, Serialize};

const PARAGRAPH: &str = "\n\n";

/// The messages of one question, in order. The question's text is kept beside this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources(Vec<Source>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Source {
    /// Names the message among those of all bots and chats.
    message: String,
    /// What separates it from the text before it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    separator: String,
    bytes: Range<usize>,
}

impl Sources {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, message: &str) -> bool {
        self.0.iter().any(|source| source.message == message)
    }

    /// Appends the `piece` that `message` holds to `text`.
    pub fn append(&mut self, text: &mut String, message: &str, separator: &str, piece: &str) {
        if !text.is_empty() && !piece.is_empty() {
            text.push_str(separator);
        }
        let bytes = text.len()..text.len() + piece.len();
        text.push_str(piece);
        self.0.push(Source { message: message.into(), separator: separator.into(), bytes });
    }

    /// Appends the question `more`, whose sources are `other`, to `text` as a new paragraph.
    pub fn append_question(&mut self, text: &mut String, other: &Self, more: &str) {
        if self.is_empty() {
            let first = std::mem::take(text);
            self.append(text, "", "", &first);
        }
        if other.is_empty() {
            return self.append(text, "", PARAGRAPH, more);
        }
        for (index, source) in other.0.iter().enumerate() {
            let separator = if index == 0 { PARAGRAPH } else { &source.separator };
            self.append(
                text,
                &source.message,
                separator,
                more.get(source.bytes.clone()).unwrap_or_default(),
            );
        }
    }

    /// Replaces the piece of `text` that came from `message`, if there is one.
    pub fn replace(&mut self, text: &mut String, message: &str, piece: &str) {
        if self.contains(message) {
            self.rebuild(text, |source| (source.message == message).then_some(piece));
        }
    }

    /// Puts `piece` in the place of the first message that has no text, where no edit replaces it.
    /// Returns `false` if there is no such message.
    pub fn fill_blank(&mut self, text: &mut String, piece: &str) -> bool {
        let Some(index) = self.0.iter().position(|source| source.bytes.is_empty()) else {
            return false;
        };
        self.0[index].message.clear();
        self.0.iter_mut().skip(index).take(2).for_each(|it| it.separator = PARAGRAPH.into());
        let mut piece = Some(piece);
        self.rebuild(text, |source| piece.take_if(|_| source.bytes.is_empty()));
        true
    }

    fn rebuild<'a>(&mut self, text: &mut String, mut new: impl FnMut(&Source) -> Option<&'a str>) {
        let old = std::mem::take(text);
        for source in std::mem::take(&mut self.0) {
            let piece = new(&source).or(old.get(source.bytes)).unwrap_or_default();
            self.append(text, &source.message, &source.separator, piece);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_replaces_only_the_piece_of_its_message() {
        let (mut sources, mut text) = (Sources::default(), String::new());
        for (message, separator, piece) in [("a", "", ""), ("b", "\n", "twö"), ("c", "", "three")]
        {
            sources.append(&mut text, message, separator, piece);
        }
        for (message, piece, expected) in [
            ("x", "no", "twöthree"),
            ("a", "one", "one\ntwöthree"),
            ("b", "2", "one\n2three"),
            ("c", "3", "one\n23"),
        ] {
            sources.replace(&mut text, message, piece);
            assert_eq!(text, expected);
        }
    }

    #[test]
    fn transcripts_take_the_places_of_their_recordings() {
        let (mut sources, mut text) = (Sources::default(), String::new());
        for more in ["typed", ""] {
            sources.append_question(&mut text, &Sources::default(), more);
        }
        let filled = ["first", "last", "extra"].map(|piece| sources.fill_blank(&mut text, piece));
        assert_eq!((filled, text.as_str()), ([true, true, false], "first\n\ntyped\n\nlast"));
    }
}
