//! Reads a PDF's text in the order in which it is drawn.
//!
//! A PDF places glyphs, and often has no characters for spaces and line breaks. `lopdf`'s own
//! extraction ignores positions and so joins words. This module follows the positions instead.
//! `pdf-extract` does so too, but version 0.12 panics on Chinese fonts that are not embedded.

mod encoding;
mod font;
mod page;
#[cfg(test)]
mod tests;

use lopdf::Document;

use self::page::PageReader;
use super::{DocumentError, child::Sections};

/// How far from the end of the file its last marker may be.
const TAIL_BYTES: usize = 4096;

pub(super) fn read(content: &[u8], sections: &mut Sections) -> Result<(), DocumentError> {
    // `lopdf` recovers what it can of a truncated file, which would pass for the whole document.
    let end = content.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    if memchr::memmem::find(&content[end.saturating_sub(TAIL_BYTES)..end], b"%%EOF").is_none() {
        return Err(DocumentError::Unreadable);
    }
    let document = Document::load_mem(content).map_err(|_| DocumentError::Unreadable)?;
    // Loading has already decrypted a document whose password is empty.
    if document.trailer.has(b"Encrypt") && !document.was_encrypted() {
        return Err(DocumentError::Encrypted);
    }
    let pages = document.get_pages();
    if pages.is_empty() {
        return Err(DocumentError::Unreadable);
    }
    let mut reader = PageReader::new(&document);
    pages
        .into_iter()
        .try_for_each(|(number, id)| sections.push(&format!("Page {number}"), &reader.read(id)?))
}
