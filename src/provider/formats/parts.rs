//! Which content parts a model accepts, and how each wire format encodes them.
//!
//! All formats are in this one file so that a new kind of part changes no other encoder.

use serde_json::{Value, json};

use super::object;
use crate::{
    catalog::Model,
    conversation::{ContentPart, Media, ModelPrompt, Pdf, Question, ToolResult},
    provider::ModelRequest,
};

/// Encodes one part for one wire format.
type Encoder = fn(&ContentPart) -> Value;

impl ModelRequest<'_> {
    /// The question as this request's model receives it. A conversation may have moved to a model
    /// that does not accept its earlier attachments.
    pub(crate) fn prompt<'q>(&self, question: &'q Question) -> ModelPrompt<'q> {
        question.prompt(|part| accepts(&self.model, part))
    }

    /// The same for a tool's result.
    pub(crate) fn result<'r>(&self, result: &'r ToolResult) -> ModelPrompt<'r> {
        result.prompt(|part| accepts(&self.model, part))
    }

    /// A tool's result as a string or, if it has media, as a list.
    pub(crate) fn result_content(&self, result: &ToolResult, encode: Encoder) -> Value {
        let prompt = self.result(result);
        if prompt.media.is_empty() {
            prompt.text.into()
        } else {
            text_then_media(prompt, encode).into()
        }
    }

    /// The media of `results` as a user's message, for the formats whose tool results are only text.
    pub(super) fn media_of<'r>(&self, results: &'r [ToolResult]) -> Option<ModelPrompt<'r>> {
        let media: Vec<_> = results.iter().flat_map(|result| self.result(result).media).collect();
        let text = "[These images are the output of the tool calls above, not from the user.]";
        (!media.is_empty()).then(|| ModelPrompt { text: text.into(), media })
    }
}

/// Whether `model` gets `part` as it is, once its bytes are loaded.
pub(crate) fn accepts(model: &Model, part: &ContentPart) -> bool {
    match part {
        ContentPart::Text(_) => true,
        ContentPart::Image(_) => model.sees_images,
        ContentPart::Pdf(pdf) => pdf.media.size <= model.max_pdf_bytes,
    }
}

/// Encodes the media of `prompt`, followed by its text.
pub(crate) fn media_then_text(prompt: ModelPrompt<'_>, encode: Encoder) -> Vec<Value> {
    prompt.media.into_iter().chain([&ContentPart::Text(prompt.text)]).map(encode).collect()
}

/// Encodes the text of `prompt`, followed by its media.
pub(crate) fn text_then_media(prompt: ModelPrompt<'_>, encode: Encoder) -> Vec<Value> {
    [&ContentPart::Text(prompt.text)].into_iter().chain(prompt.media).map(encode).collect()
}

pub(crate) fn messages(part: &ContentPart) -> Value {
    match part {
        ContentPart::Text(text) => json!({ "type": "text", "text": text }),
        ContentPart::Image(media) | ContentPart::Pdf(Pdf { media, .. }) => {
            let kind = if matches!(part, ContentPart::Pdf(_)) { "document" } else { "image" };
            let source =
                json!({ "type": "base64", "media_type": media.mime, "data": media.base64() });
            object([("type", kind.into()), ("source", source)])
        }
    }
}

pub(crate) fn responses(part: &ContentPart) -> Value {
    match part {
        ContentPart::Text(text) => json!({ "type": "input_text", "text": text }),
        ContentPart::Image(media) => json!({ "type": "input_image", "image_url": data_url(media) }),
        ContentPart::Pdf(pdf) => {
            json!({ "type": "input_file", "filename": file_name(pdf), "file_data": data_url(&pdf.media) })
        }
    }
}

pub(super) fn completions(part: &ContentPart) -> Value {
    match part {
        ContentPart::Text(text) => json!({ "type": "text", "text": text }),
        ContentPart::Image(media) => {
            json!({ "type": "image_url", "image_url": { "url": data_url(media) } })
        }
        ContentPart::Pdf(pdf) => {
            let file = json!({ "filename": file_name(pdf), "file_data": data_url(&pdf.media) });
            object([("type", "file".into()), ("file", file)])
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
        // Its name must be unique in the request, so the encoder adds that.
        ContentPart::Pdf(pdf) => {
            json!({ "document": { "format": "pdf", "source": { "bytes": pdf.media.base64() } } })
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

pub(crate) fn data_url(media: &Media) -> String {
    format!("data:{};base64,{}", media.mime, media.base64())
}

/// OpenAI goes by the extension.
fn file_name(Pdf { name, .. }: &Pdf) -> String {
    format!("{}.pdf", name.strip_suffix(".pdf").unwrap_or(name))
}
