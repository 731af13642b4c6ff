//! Reads a file that is neither an image nor a recording.

use bytes::Bytes;

use crate::{
    catalog::Model,
    conversation::{MAX_MEDIA_BYTES, MAX_PDF_PAGES, Media, Pdf},
    documents::{self, DocumentError},
    encoding,
    text::{self, Text},
};

pub(super) const MAX_TEXT_BYTES: u64 = 200_000;

pub(super) enum Document {
    /// A paragraph for the question's context.
    Text(String),
    /// A PDF that a model may get as a file.
    Pdf(Pdf),
}

/// The error says why `model` can read nothing of the file.
pub(super) async fn read(name: &str, content: &Bytes, model: &Model) -> Result<Document, Text> {
    let marked = |text: &str| format!("<file name={name:?}>\n{text}\n</file>");
    if !documents::may_be_document(content) {
        return Ok(Document::Text(marked(&decode(content)?)));
    }
    let extracted = documents::extract(content).await.map_err(reason)?;
    let (size, pages) = (content.len() as u64, extracted.pdf_pages());
    let text = match extracted.text.len() as u64 {
        _ if !extracted.has_text => Err(reason(DocumentError::NoText)),
        ..=MAX_TEXT_BYTES => Ok(marked(&extracted.text)),
        _ => Err(reason(DocumentError::TooMuchText)),
    };
    let fits = documents::is_pdf(content) && pages <= MAX_PDF_PAGES && size <= MAX_MEDIA_BYTES;
    if !fits || text.is_err() && size > model.max_pdf_bytes {
        return text.map(Document::Text);
    }
    let note = |_| format!("[The PDF {name:?} is not available to you, as a file or as text.]");
    Ok(Document::Pdf(Pdf {
        name: name.into(),
        media: Media::new("application/pdf", content.clone()),
        pages,
        has_text: text.is_ok(),
        paragraph: text.unwrap_or_else(note),
    }))
}

fn decode(content: &[u8]) -> Result<String, Text> {
    let start = &content[..content.len().min(MAX_TEXT_BYTES as usize)];
    let decoded = encoding::decode(start).ok_or_else(text::attachment_unsupported)?;
    if start.len() < content.len() {
        Err(too_large(MAX_TEXT_BYTES))
    } else if decoded.trim().is_empty() {
        Err(text::attachment_empty())
    } else {
        Ok(decoded)
    }
}

fn reason(error: DocumentError) -> Text {
    match error {
        DocumentError::TooMuchText => text::document_too_long(Text::count(MAX_TEXT_BYTES / 1000)),
        DocumentError::Unsupported => text::attachment_unsupported(),
        DocumentError::NoText => text::document_has_no_text(),
        DocumentError::Encrypted => text::document_encrypted(),
        DocumentError::Unreadable => text::document_unreadable(),
    }
}

pub(super) fn too_large(limit: u64) -> Text {
    text::attachment_too_large(match limit >> 20 {
        0 => format!("{} KB", limit / 1000),
        megabytes => format!("{megabytes} MB"),
    })
}
