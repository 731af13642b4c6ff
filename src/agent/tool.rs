//! What a tool is.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use super::{Abandoned, Scope};
use crate::{provider::ToolSpec, store::StoreError};

/// Something that a model can call.
#[async_trait]
pub trait Tool: Send + Sync + 'static {
    /// What the model is told about it.
    fn spec(&self) -> &ToolSpec;

    /// Words one use for `/verbose`. The arguments are not checked yet.
    fn label(&self, arguments: &Value) -> Label;

    /// Whether a call waits for those before it in the same reply, and holds up those after it.
    fn runs_alone(&self) -> bool {
        false
    }

    /// Runs it. The future is dropped when the turn is stopped. A long output is cut.
    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError>;
}

/// One use of a tool, shown as `<emoji> <title>: <explanation>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The tool's emoji.
    pub emoji: &'static str,
    /// The tool's name for people.
    pub title: String,
    /// What it does here.
    pub explanation: String,
    /// The raw command or argument, where that says more.
    pub raw: Option<String>,
}

impl Label {
    /// A label with no raw detail.
    pub fn new(emoji: &'static str, title: &str, explanation: impl Into<String>) -> Self {
        Self { emoji, title: title.into(), explanation: explanation.into(), raw: None }
    }
}

/// Why a tool gave no output.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolError {
    /// The model is told, and goes on.
    #[error("{brief}")]
    Failed {
        /// A few words that anyone in the chat may read.
        brief: String,
        /// The rest, for the model and for `/verbose full`.
        detail: String,
    },
    /// The turn ends.
    #[error(transparent)]
    Abandoned(#[from] Abandoned),
}

impl ToolError {
    /// A failure that the model is told about.
    pub fn new(brief: impl Into<String>, detail: impl ToString) -> Self {
        Self::Failed { brief: brief.into(), detail: detail.to_string() }
    }

    /// A failure that the model can mend by calling differently.
    pub fn bad_arguments(detail: impl ToString) -> Self {
        Self::new("bad arguments", detail)
    }
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        Self::new("the store failed", error)
    }
}

/// Reads a tool's arguments. The error names the one that is wrong.
pub fn read_arguments<'a, T: Deserialize<'a>>(arguments: &'a Value) -> Result<T, ToolError> {
    serde_path_to_error::deserialize(arguments).map_err(ToolError::bad_arguments)
}
