//! The interface of a tool.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use super::{Abandoned, Scope};
use crate::{
    conversation::Media,
    provider::ToolSpec,
    store::StoreError,
    text::{self, Text},
};

/// Something that a model can call.
#[async_trait]
pub trait Tool: Send + Sync + 'static {
    /// The name, description and argument schema that the model receives.
    fn spec(&self) -> &ToolSpec;

    /// Describes one call for `/verbose`. The arguments have not been validated yet.
    fn label(&self, arguments: &Value) -> Label;

    /// Whether a call must not run in parallel with other calls of the same reply.
    fn runs_alone(&self) -> bool {
        false
    }

    /// Runs the tool. The future is dropped when the turn is stopped. Long output is truncated.
    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError>;

    /// [`Tool::run`] for a tool that can also return images. This is the method that is called.
    async fn run_with_images(
        &self,
        arguments: &Value,
        scope: &Scope<'_>,
    ) -> Result<(String, Vec<Media>), ToolError> {
        Ok((self.run(arguments, scope).await?, Vec::new()))
    }
}

/// One use of a tool, shown as `<emoji> <title>: <explanation>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub emoji: &'static str,
    /// The tool's name for people.
    pub title: Text,
    /// What this call does.
    pub explanation: Text,
    /// The raw command or argument, where that says more.
    pub raw: Option<String>,
}

impl Label {
    /// A label with no raw detail.
    pub fn new(emoji: &'static str, title: impl Into<Text>, explanation: impl Into<Text>) -> Self {
        Self { emoji, title: title.into(), explanation: explanation.into(), raw: None }
    }
}

/// Why a tool gave no output.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolError {
    /// The model receives the error, and the turn continues.
    #[error("{brief}")]
    Failed {
        /// A few words that anyone in the chat may read.
        brief: Text,
        /// The rest, for the model and for `/verbose full`.
        detail: String,
    },
    /// The turn ends.
    #[error(transparent)]
    Abandoned(#[from] Abandoned),
}

impl ToolError {
    /// A failure that the model is told about.
    pub fn new(brief: impl Into<Text>, detail: impl ToString) -> Self {
        Self::Failed { brief: brief.into(), detail: detail.to_string() }
    }

    /// A failure that the model can fix by changing its arguments.
    pub fn bad_arguments(detail: impl ToString) -> Self {
        Self::new(text::bad_arguments(), detail)
    }
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        Self::new(text::store_failed(), error)
    }
}

/// Reads a tool's arguments. The error names the one that is wrong.
pub fn read_arguments<'a, T: Deserialize<'a>>(arguments: &'a Value) -> Result<T, ToolError> {
    serde_path_to_error::deserialize(arguments).map_err(ToolError::bad_arguments)
}
