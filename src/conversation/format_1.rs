//! Converts a log entry of store format 1, whose images were inline.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde_json::{Value, json};

use super::Media;

/// A log entry that refers to its images.
#[derive(Debug)]
pub struct ConvertedEntry {
    pub entry: Vec<u8>,
    /// They must be stored as attachments of the session before the entry is.
    pub attachments: Vec<Bytes>,
}

/// Moves the inline images out of a stored log entry. Returns `None` if the entry is to stay as it
/// is, because it has no such images, is converted already, or cannot be read.
pub fn extract_inline_images(stored: &[u8]) -> Option<ConvertedEntry> {
    let mut entry: Value = serde_json::from_slice(stored).ok()?;
    let mut attachments = Vec::new();
    for image in entry.pointer_mut("/question/images")?.as_array_mut()? {
        let content = Bytes::from(BASE64_STANDARD.decode(image["base64"].as_str()?).ok()?);
        *image = json!(Media::new(image["mime"].as_str()?, content.clone()));
        attachments.push(content);
    }
    (!attachments.is_empty())
        .then(|| ConvertedEntry { entry: entry.to_string().into(), attachments })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conversation::{AttachmentId, Entry};

    #[test]
    fn inline_images_become_references_once() {
        let old =
            br#"{"question":{"text":"What?","images":[{"mime":"image/png","base64":"cGl4"}]}}"#;
        let converted = extract_inline_images(old).unwrap();
        assert_eq!(converted.attachments, ["pix"]);
        let Entry::Question(question) = serde_json::from_slice(&converted.entry).unwrap() else {
            panic!("not a question")
        };
        let image = question.parts[0].media().unwrap();
        assert_eq!((&*question.text, &*image.mime), ("What?", "image/png"));
        assert_eq!((image.id, image.size), (AttachmentId::of(b"pix"), 3));
        for unchanged in [&converted.entry[..], br#"{"reply":{"text":"images"}}"#, b"{"] {
            assert!(extract_inline_images(unchanged).is_none());
        }
    }
}
