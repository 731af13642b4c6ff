//! Reads docx and pptx files with `office_oxide`, and passes xlsx files on.
//!
//! They become Markdown, because plain text would turn 10⁶ into 106, keep what is struck out, and
//! lose the numbers of lists and the addresses of links.

use std::io::Cursor;

use office_oxide::{Document, DocumentFormat, DocumentIR, core::opc::OpcReader};

use super::{DocumentError, child::Sections, sheets};

/// The start of an OLE compound file. That is a pre-2007 Office file, or an encrypted newer one.
pub(super) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub(super) fn read(content: &[u8], sections: &mut Sections) -> Result<(), DocumentError> {
    use DocumentError::{Encrypted, Unreadable, Unsupported};
    if content.starts_with(COMPOUND_FILE) {
        return Err(if is_encrypted(content) { Encrypted } else { Unsupported });
    }
    let main_part =
        OpcReader::new(Cursor::new(content)).and_then(|package| package.main_document_part());
    let main_part = main_part.map_err(|error| match error {
        office_oxide::core::Error::Zip(_) => Unreadable,
        _ => Unsupported,
    })?;
    let parse = |format| {
        let document = Document::from_reader(Cursor::new(content.to_vec()), format);
        document.map(|document| document.to_ir()).map_err(|_| Unreadable)
    };
    match main_part.directory().trim_matches('/') {
        "word" => sections.push("Document", &parse(DocumentFormat::Docx)?.to_markdown()),
        "ppt" => {
            let slides = parse(DocumentFormat::Pptx)?.sections.into_iter();
            slides.zip(1..).try_for_each(|(slide, number)| {
                let alone = DocumentIR { sections: vec![slide], ..DocumentIR::default() };
                sections.push(&format!("Slide {number}"), &alone.to_markdown())
            })
        }
        "xl" => sheets::read(content, sections),
        _ => Err(Unsupported),
    }
}

fn is_encrypted(compound_file: &[u8]) -> bool {
    let stream: Vec<_> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    compound_file.windows(stream.len()).any(|name| name == stream)
}
