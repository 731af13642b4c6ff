//! Reads docx and pptx files with `office_oxide`, and passes xlsx files on.

use std::io::Cursor;

use office_oxide::{core::opc::OpcReader, docx::DocxDocument, pptx::PptxDocument};

use super::{DocumentError, child::Sections, sheets};

/// The start of an OLE compound file. That is a pre-2007 Office file, or an encrypted newer one.
pub(super) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub(super) fn read(content: &[u8], sections: &mut Sections) -> Result<(), DocumentError> {
    use DocumentError::{Encrypted, Unreadable, Unsupported};
    if content.starts_with(COMPOUND_FILE) {
        return Err(if is_encrypted(content) { Encrypted } else { Unsupported });
    }
    let file = || Cursor::new(content);
    let main_part = OpcReader::new(file()).and_then(|package| package.main_document_part());
    let main_part = main_part.map_err(|error| match error {
        office_oxide::core::Error::Zip(_) => Unreadable,
        _ => Unsupported,
    })?;
    match main_part.directory().trim_matches('/') {
        "word" => {
            let document = DocxDocument::from_reader(file()).map_err(|_| Unreadable)?;
            sections.push("Document", &document.plain_text())
        }
        "ppt" => {
            let talk = PptxDocument::from_reader(file()).map_err(|_| Unreadable)?;
            let slides = (0..).map_while(|index| talk.slide_plain_text(index));
            slides
                .zip(1..)
                .try_for_each(|(text, number)| sections.push(&format!("Slide {number}"), &text))
        }
        "xl" => sheets::read(content, sections),
        _ => Err(Unsupported),
    }
}

fn is_encrypted(compound_file: &[u8]) -> bool {
    let stream: Vec<_> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    compound_file.windows(stream.len()).any(|name| name == stream)
}
