//! The parts that attachments and tool results consist of.
//!
//! A new kind of part is declared here and encoded in `provider/formats/parts.rs`.

use serde::{Deserialize, Serialize};

use super::{Media, MediaContent, estimate_tokens};

const IMAGE_TOKENS: u64 = 1500;
/// What a page of a PDF takes besides its text. Providers count between 250 and 1,500 tokens.
const PAGE_TOKENS: u64 = 500;

/// One piece of a question or of a tool result.
///
/// Text and images are stored without a tag. Declare a new kind above them, where
/// it is stored with its tag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ContentPart {
    Pdf(Pdf),
    #[serde(untagged)]
    Text(String),
    #[serde(untagged)]
    Image(Media),
}

/// A PDF, with what a model reads that does not get the file itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pdf {
    pub name: String,
    pub media: Media,
    pub pages: u64,
    /// Its extracted text, marked as such, or a note that there is none.
    pub paragraph: String,
    pub has_text: bool,
}

impl ContentPart {
    /// Returns `None` for text.
    pub fn media(&self) -> Option<&Media> {
        match self {
            Self::Text(_) => None,
            Self::Image(media) | Self::Pdf(Pdf { media, .. }) => Some(media),
        }
    }

    pub fn media_mut(&mut self) -> Option<&mut Media> {
        match self {
            Self::Text(_) => None,
            Self::Image(media) | Self::Pdf(Pdf { media, .. }) => Some(media),
        }
    }

    /// The text itself, or the note that replaces media for a model that does not accept them.
    /// Without the note, the model would make up their content.
    pub fn as_text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Pdf(Pdf { paragraph: text, .. }) => text,
            Self::Image(Media { content: MediaContent::Omitted, .. }) => {
                "[This message had a photo, which is no longer included. Ask for it if you need it.]"
            }
            Self::Image(_) => "[This message has a photo, which you cannot see.]",
        }
    }

    /// Roughly how much of a model's context the part takes.
    pub fn estimated_tokens(&self) -> u64 {
        match self {
            Self::Text(text) => estimate_tokens(text.len()),
            Self::Image(Media { content: MediaContent::Omitted, .. }) => {
                estimate_tokens(self.as_text().len())
            }
            Self::Image(_) => IMAGE_TOKENS,
            Self::Pdf(Pdf { paragraph, media, pages, .. }) => {
                estimate_tokens(paragraph.len()) + media.bytes().map_or(0, |_| pages * PAGE_TOKENS)
            }
        }
    }
}

/// The loaded media that a model `accepts`, and the other parts.
pub(super) fn partition(
    parts: &[ContentPart],
    accepts: impl Fn(&ContentPart) -> bool,
) -> (Vec<&ContentPart>, Vec<&ContentPart>) {
    parts.iter().partition(|part| part.media().and_then(Media::bytes).is_some() && accepts(part))
}

/// Converts `parts` to text. Consecutive media of one kind share a note.
pub(super) fn as_text<'a>(parts: impl IntoIterator<Item = &'a ContentPart>) -> Vec<&'a str> {
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.dedup_by(|part, previous| part.media().is_some() && part.as_text() == previous.as_text());
    parts.into_iter().map(ContentPart::as_text).collect()
}

/// Stores a single text part as a string, as in format 1, and anything else as a list.
pub(super) mod text_or_parts {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::ContentPart;

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Text(String),
        Parts(Vec<ContentPart>),
    }

    pub(crate) fn serialize<S: Serializer>(
        parts: &[ContentPart],
        to: S,
    ) -> Result<S::Ok, S::Error> {
        match parts {
            [ContentPart::Text(text)] => text.serialize(to),
            parts => parts.serialize(to),
        }
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Vec<ContentPart>, D::Error> {
        Ok(match Stored::deserialize(from)? {
            Stored::Text(text) => vec![ContentPart::Text(text)],
            Stored::Parts(parts) => parts,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conversation::{Entry, Question, ToolResult};

    fn image() -> ContentPart {
        ContentPart::Image(Media::new("image/png", "pix".into()))
    }

    #[test]
    fn entries_are_read_and_written_unchanged() {
        let stored = concat!(
            r#"[{"question":{"text":"What?","images":[{"mime":"image/png","id":"ID","size":3}]}},"#,
            r#"{"results":[{"id":"a","name":"read","output":"oat milk","failed":false}]}]"#,
        );
        let with_id = |id: &str| stored.replace("ID", id);
        let stored = with_id(&image().media().unwrap().id.to_string());
        let entries: Vec<Entry> = serde_json::from_str(&stored).unwrap();
        let [Entry::Question(question), Entry::Results(results)] = &entries[..] else {
            panic!("{entries:?}")
        };
        assert_eq!(question.parts[0].media().unwrap().content, MediaContent::Stored);
        assert_eq!(results[0].parts, [ContentPart::Text("oat milk".into())]);
        assert_eq!(serde_json::to_string(&entries).unwrap(), stored);
        assert!(serde_json::from_str::<Vec<Entry>>(&with_id("../db")).is_err());
    }

    #[test]
    fn a_tool_result_with_several_parts_survives_storage() {
        let parts = vec![ContentPart::Text("A chart:".into()), image()];
        let result = ToolResult { id: "a".into(), name: "plot".into(), parts, failed: false };
        let stored = serde_json::to_string(&result).unwrap();
        let mut read: ToolResult = serde_json::from_str(&stored).unwrap();
        read.parts[1].media_mut().unwrap().content = MediaContent::Loaded("pix".into());
        assert_eq!(read, result);
        assert_eq!(result.text(), format!("A chart:\n\n{}", image().as_text()));
    }

    #[test]
    fn media_that_a_model_does_not_accept_become_one_note() {
        let parts = vec![image(), image()];
        let question = Question {
            context: vec!["[noon]".into()],
            text: "What?".into(),
            parts,
            ..Question::default()
        };
        let accepted = question.prompt(|_| true);
        assert_eq!((&*accepted.text, accepted.media.len()), ("[noon]\n\nWhat?", 2));
        let refused = question.prompt(|_| false);
        let expected = "[noon]\n\n[This message has a photo, which you cannot see.]\n\nWhat?";
        assert_eq!((&*refused.text, refused.media.len()), (expected, 0));
    }
}
