//! The process that reads one document.

use std::{
    io::{self, Read, Write},
    process::ExitCode,
};

use super::{DocumentError, Extracted, MAX_TEXT_BYTES, is_pdf, office, pdf};
use crate::parser_process;

/// The argument that makes the program call [`run_child`].
pub(crate) const CHILD_ARGUMENT: &str = "--read-document";
const MAX_MEMORY_BYTES: u64 = 256 << 20;

/// Reads a document from standard input, and writes its text.
pub(crate) fn run_child() -> ExitCode {
    parser_process::limit_self(MAX_MEMORY_BYTES);
    convert().map_or_else(|error| (error as u8).into(), |()| ExitCode::SUCCESS)
}

fn convert() -> Result<(), DocumentError> {
    let mut content = Vec::new();
    io::stdin().read_to_end(&mut content).map_err(|_| DocumentError::Unreadable)?;
    let Extracted { text, has_text } = read_in_process(&content)?;
    let written = io::stdout().write_all(text.as_bytes());
    written.and_then(|()| io::stdout().flush()).map_err(|_| DocumentError::Unreadable)?;
    if has_text { Ok(()) } else { Err(DocumentError::NoText) }
}

/// What the child does. It has no limits of its own, so the daemon calls [`super::extract_text`].
#[doc(hidden)]
pub fn read_in_process(content: &[u8]) -> Result<Extracted, DocumentError> {
    let mut sections = Sections::default();
    let read = if is_pdf(content) { pdf::read } else { office::read };
    read(content, &mut sections)?;
    Ok(Extracted { text: sections.text.trim_end().into(), has_text: sections.has_text })
}

/// The pages, slides or sheets that have been read so far.
#[derive(Default)]
pub(super) struct Sections {
    text: String,
    has_text: bool,
}

impl Sections {
    /// A blank section is marked as such, so that a model knows of a scanned page among the others.
    pub(super) fn push(&mut self, title: &str, body: &str) -> Result<(), DocumentError> {
        let title = title.replace(char::is_control, " ");
        let body = body.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
        let has_text = body.chars().any(|c| !c.is_whitespace() && c != char::REPLACEMENT_CHARACTER);
        let body = if has_text { body.trim_start_matches('\n').trim_end() } else { "(no text)" };
        self.has_text |= has_text;
        self.text.push_str(&format!("[{title}]\n{body}\n\n"));
        if self.text.len() > MAX_TEXT_BYTES { Err(DocumentError::TooMuchText) } else { Ok(()) }
    }
}
