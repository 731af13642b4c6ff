//! `read`, `write` and `edit`.

use std::path::PathBuf;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    file_change, label_argument,
    workspace::{FILE_LIMIT, WorkspacePath},
};
use crate::{
    agent::{
        Label, Scope, Tool, ToolError, read_arguments, text, tool_spec, toolbox::OUTPUT_LIMIT,
    },
    conversation::MAX_FILE_BYTES,
    documents::{self, DocumentError},
    encoding,
    provider::ToolSpec,
};

/// The most bytes of a file in one output, which leaves room for the notes.
const PAGE: usize = OUTPUT_LIMIT - 300;

pub(super) struct Read(ToolSpec);

#[derive(Deserialize, JsonSchema)]
struct ReadArguments {
    /// Relative to the workspace
    path: PathBuf,
    /// The first line, from 1
    offset: Option<usize>,
    /// How many lines
    limit: Option<usize>,
}

impl Read {
    pub(super) fn new() -> Self {
        Self(tool_spec::<ReadArguments>("read", "Read a text file or document, or list a folder."))
    }
}

#[async_trait]
impl Tool for Read {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("📖", crate::text::title_read(), label_argument(arguments, "path"))
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let ReadArguments { path, offset, limit } = read_arguments(arguments)?;
        let (bytes, size) = match WorkspacePath::with_blocking(scope, path, Content::of).await? {
            Content::Folder(names) => return Ok(names.join("\n")),
            Content::File(bytes, size) => (bytes, size),
        };
        let text = match documents::extract_text(&bytes).await {
            Ok(text) => Some(text),
            Err(DocumentError::Unsupported) => encoding::decode(&bytes),
            Err(error) => {
                return Ok(format!(
                    "[A file of {size} bytes, of which no text can be read: {error}.]"
                ));
            }
        };
        let Some(text) = text else {
            return Ok(format!("[A binary file of {size} bytes, which is not shown.]"));
        };
        let limit = limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
        let mut page = page(&text, offset.unwrap_or(1).max(1), limit)?;
        if size > bytes.len() as u64 {
            page += &format!("\n[Only the first {} of {size} bytes can be read.]", bytes.len());
        }
        Ok(page)
    }
}

enum Content {
    Folder(Vec<String>),
    /// As much as is read of a file, and its whole size.
    File(Vec<u8>, u64),
}

impl Content {
    fn of(path: WorkspacePath) -> Result<Self, ToolError> {
        if let Some(names) = path.names()? {
            return Ok(Self::Folder(names));
        }
        // A part of a document is of no use, so it is read up to the size that people may send.
        let is_document = documents::may_be_document(&path.read_at_most(1024)?.0);
        let (bytes, size) =
            if is_document { path.read_at_most(MAX_FILE_BYTES)? } else { path.read()? };
        Ok(Self::File(bytes, size))
    }
}

/// At most `limit` lines from line `first` on, and a note if more follow.
fn page(text: &str, first: usize, limit: usize) -> Result<String, ToolError> {
    let total = text.split_inclusive('\n').count();
    if first > total.max(1) {
        return Err(ToolError::bad_arguments(format!("offset: the file has {total} lines")));
    }
    let (mut page, mut next) = (String::new(), first);
    for line in text.split_inclusive('\n').skip(first - 1).take(limit) {
        if next > first && page.len() + line.len() > PAGE {
            break;
        }
        page += &text::cut(line.into(), PAGE);
        next += 1;
    }
    if next <= total {
        page += &format!("[Cut after line {} of {total}. Go on with offset {next}.]", next - 1);
    }
    Ok(page)
}

pub(super) struct Write(ToolSpec);

#[derive(Deserialize, JsonSchema)]
struct WriteArguments {
    path: PathBuf,
    content: String,
}

impl Write {
    pub(super) fn new() -> Self {
        let about = "Create or replace a file in the workspace, with any missing folders.";
        Self(tool_spec::<WriteArguments>("write", about))
    }
}

#[async_trait]
impl Tool for Write {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("✍️", crate::text::title_write(), label_argument(arguments, "path"))
    }

    fn runs_alone(&self) -> bool {
        true
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let WriteArguments { path, content } = read_arguments(arguments)?;
        let size = content.len();
        file_change::apply(scope, path, |_| Ok(content.into())).await?;
        Ok(format!("Wrote {size} bytes."))
    }
}

pub(super) struct Edit(ToolSpec);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EditArguments {
    path: PathBuf,
    /// Exact text that occurs once
    #[serde(alias = "old_string", alias = "old_text")]
    old_text: String,
    #[serde(alias = "new_string", alias = "new_text")]
    new_text: String,
}

impl Edit {
    pub(super) fn new() -> Self {
        let about = "Replace one piece of text in a file in the workspace.";
        Self(tool_spec::<EditArguments>("edit", about))
    }
}

#[async_trait]
impl Tool for Edit {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("📝", crate::text::title_edit(), label_argument(arguments, "path"))
    }

    fn runs_alone(&self) -> bool {
        true
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let EditArguments { path, old_text, new_text } = read_arguments(arguments)?;
        file_change::apply(scope, path, move |file| {
            let (bytes, size) = file.read()?;
            let refusal = |rule: String| ToolError::new(crate::text::file_not_editable(), rule);
            // An edit must not change the bytes around it.
            let is_exact =
                |text: &String| encoding::encode_like(&bytes, text).as_ref() == Some(&bytes);
            let text =
                encoding::decode(&bytes).filter(|text| size <= FILE_LIMIT as u64 && is_exact(text));
            let text =
                text.ok_or_else(|| refusal(format!("Only text of up to {FILE_LIMIT} bytes can.")))?;
            let edited = encoding::encode_like(&bytes, &replace_once(&text, old_text, new_text)?);
            let rule = "Its encoding lacks a character of newText. `write` saves a file as UTF-8.";
            edited.ok_or_else(|| refusal(rule.into()))
        })
        .await?;
        Ok("Edited.".into())
    }
}

/// Models write `\n` whatever the file has, so a file whose lines all end in `\r\n` stays so.
fn replace_once(text: &str, mut old: String, mut new: String) -> Result<String, ToolError> {
    if text.contains("\r\n") && text.matches('\n').count() == text.matches("\r\n").count() {
        [old, new] = [old, new].map(|piece| piece.replace("\r\n", "\n").replace('\n', "\r\n"));
    }
    match text.find(&old) {
        None => Err(ToolError::new(crate::text::edit_text_missing(), "Read the file again.")),
        first if first == text.rfind(&old) => Ok(text.replacen(&old, &new, 1)),
        _ => Err(ToolError::new(crate::text::edit_text_ambiguous(), "Give more of it.")),
    }
}
