//! Extracts the text of PDF, docx, xlsx and pptx files, in a child process.

mod child;
mod office;
mod pdf;
mod sheets;

use tokio::sync::Semaphore;

pub use self::child::read_in_process;
pub(crate) use self::child::{CHILD_ARGUMENT, run_child};
use crate::parser_process::{self, TIMEOUT};

/// The most text that is extracted from one document.
pub const MAX_TEXT_BYTES: usize = 2_000_000;

static CHILDREN: Semaphore = Semaphore::const_new(2);

/// Why a document gives no text. The numbers are the child's exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DocumentError {
    #[error("the file is not a PDF, docx, xlsx or pptx document")]
    Unsupported = 10,
    #[error("the document has no text")]
    NoText = 11,
    #[error("the document needs a password")]
    Encrypted = 12,
    #[error("the document has too much text")]
    TooMuchText = 13,
    #[error("the document is damaged, or takes too much memory or time to read")]
    Unreadable = 14,
}

/// Whether `content` begins like a PDF, or like an Office document, which is a ZIP archive unless it
/// is encrypted.
pub fn may_be_document(content: &[u8]) -> bool {
    is_pdf(content)
        || content.starts_with(b"PK\x03\x04")
        || content.starts_with(office::COMPOUND_FILE)
}

pub fn is_pdf(content: &[u8]) -> bool {
    content
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(content)
        .trim_ascii_start()
        .starts_with(b"%PDF-")
}

/// The text of a document, which is never blank. Its bytes decide the format. Each page, slide or
/// sheet begins with a line such as `[Page 2]`.
pub async fn extract_text(content: &[u8]) -> Result<String, DocumentError> {
    let Extracted { text, has_text } = extract(content).await?;
    if has_text { Ok(text) } else { Err(DocumentError::NoText) }
}

/// What has been read of a document.
pub struct Extracted {
    pub text: String,
    /// If not, `text` has only the lines that begin each page.
    pub has_text: bool,
}

impl Extracted {
    /// A PDF can make this too high by quoting such a line, but never too low.
    pub fn pdf_pages(&self) -> u64 {
        self.text.lines().filter(|line| line.starts_with("[Page ")).count() as u64
    }
}

/// [`extract_text`], but a document without text is no error.
pub async fn extract(content: &[u8]) -> Result<Extracted, DocumentError> {
    use DocumentError::{Encrypted, NoText, TooMuchText, Unreadable, Unsupported};
    if !may_be_document(content) {
        return Err(Unsupported);
    }
    let _permit = CHILDREN.acquire().await;
    let finished = tokio::time::timeout(TIMEOUT, parser_process::run(CHILD_ARGUMENT, content));
    let output = finished.await.map_err(|_| Unreadable)?.map_err(|error| {
        tracing::warn!("the process that reads documents cannot be started: {error}");
        Unreadable
    })?;
    let has_text = output.status.success();
    if has_text || output.status.code() == Some(NoText as i32) {
        let text = String::from_utf8(output.stdout).map_err(|_| Unreadable)?;
        return Ok(Extracted { text, has_text });
    }
    let mut reported = [Unsupported, Encrypted, TooMuchText].into_iter();
    Err(reported.find(|error| output.status.code() == Some(*error as i32)).unwrap_or(Unreadable))
}
