//! Which content parts a model accepts, and how each wire format encodes them.
//!
//! All formats are in this one file so that a new kind of part changes no other encoder.

use serde_json::{Value, json};

use super::object;
use crate::{
    conversation::{ContentPart, Media, ModelPrompt, Question},
    provider::ModelRequest,
};

/// Encodes one part for one wire format.
type Encoder = fn(&ContentPart) -> Value;

impl ModelRequest<'_> {
    /// The question as this request's model receives it. A conversation may have moved to a model
    /// that does not accept its earlier attachments.
    pub(crate) fn prompt<'q>(&self, question: &'q Question) -> ModelPrompt<'q> {
        question.prompt(|part| match part {
            ContentPart::Text(_) => true,
            ContentPart::Image(_) => self.model.sees_images,
        })
    }
}

/// Encodes the media of `prompt`, followed by its text.
pub(crate) fn media_then_text(prompt: ModelPrompt<'_>, encode: Encoder) -> Vec<Value> {
    prompt.media.into_iter().chain([&ContentPart::Text(prompt.text)]).map(encode).collect()
}

/// Encodes the text of `prompt`, followed by its media.
pub(super) fn text_then_media(prompt: ModelPrompt<'_>, encode: Encoder) -> Vec<Value> {
    [&ContentPart::Text(prompt.text)].into_iter().chain(prompt.media).map(encode).collect()
}

pub(crate) fn messages(part: &ContentPart) -> Value {
    match part {
        ContentPart::Text(text) => json!({ "type": "text", "text": text }),
        ContentPart::Image(media) => {
            let source =
                json!({ "type": "base64", "media_type": media.mime, "data": media.base64() });
            object([("type", "image".into()), ("source", source)])
        }
    }
}

pub(crate) fn responses(part: &ContentPart) -> Value {
    match part {
        ContentPart::Text(text) => json!({ "type": "input_text", "text": text }),
        ContentPart::Image(media) => json!({ "type": "input_image", "image_url": data_url(media) }),
    }
}

pub(super) fn completions(part: &ContentPart) -> Value {
    match part {
        ContentPart::Text(text) => json!({ "type": "text", "text": text }),
        ContentPart::Image(media) => {
            json!({ "type": "image_url", "image_url": { "url": data_url(media) } })
        }
    }
}

pub(super) fn gemini(part: &ContentPart) -> Value {
    match part.media() {
        None => json!({ "text": part.as_text() }),
        Some(media) => {
            json!({ "inlineData": { "mimeType": media.mime, "data": media.base64() } })
        }
    }
}

pub(super) fn bedrock(part: &ContentPart) -> Value {
    match part {
        ContentPart::Text(text) => json!({ "text": text }),
        ContentPart::Image(media) => {
            let format = media.mime.trim_start_matches("image/");
            json!({ "image": { "format": format, "source": { "bytes": media.base64() } } })
        }
    }
}

/// Ollama has no content parts: a message has a text and a list of images.
pub(super) fn ollama_message(prompt: ModelPrompt<'_>) -> Value {
    let media = prompt.media.into_iter().filter_map(ContentPart::media);
    let images: Vec<_> = media.map(Media::base64).collect();
    let images = (!images.is_empty()).then_some(images);
    object([("role", "user".into()), ("content", prompt.text.into()), ("images", images.into())])
}

fn data_url(media: &Media) -> String {
    format!("data:{};base64,{}", media.mime, media.base64())
}
