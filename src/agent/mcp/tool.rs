//! One tool of a server.

use std::sync::Arc;

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Map, Value};

use super::{
    schema::{self, Arguments},
    server::McpClient,
};
use crate::{
    agent::{
        Label, Scope, Tool, ToolError, read_arguments,
        text::{self, safe_name},
    },
    conversation::{MAX_FILES, Media},
    images,
    provider::ToolSpec,
};

/// The most characters that providers take in a tool's name.
const NAME_LIMIT: usize = 64;
/// The most bytes of a description that reach the model.
const DESCRIPTION_LIMIT: usize = 4_000;

pub(super) struct McpTool {
    server: Arc<McpClient>,
    /// The server's own name for it.
    name: String,
    /// See [`Arguments::renamed`].
    renamed: Vec<(String, String)>,
    spec: ToolSpec,
}

impl McpTool {
    pub(super) fn new(server: &Arc<McpClient>, listed: rmcp::model::Tool) -> Self {
        let Arguments { schema, renamed } =
            schema::convert(Arc::unwrap_or_clone(listed.input_schema).into());
        // Bedrock refuses an empty description.
        let description = listed.description.filter(|text| !text.trim().is_empty());
        let description =
            description.map_or_else(|| format!("The tool {}.", listed.name), Into::into);
        let spec = ToolSpec {
            name: full_name(&server.prefix, &listed.name),
            description: text::cut(description, DESCRIPTION_LIMIT),
            parameters: schema,
        };
        Self { server: server.clone(), name: listed.name.into(), renamed, spec }
    }
}

#[async_trait]
impl Tool for McpTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn label(&self, arguments: &Value) -> Label {
        let raw =
            arguments.as_object().filter(|all| !all.is_empty()).map(|_| arguments.to_string());
        Label { raw, ..Label::new("🔌", &self.server.name, &self.name) }
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        Ok(self.run_with_images(arguments, scope).await?.0)
    }

    async fn run_with_images(
        &self,
        arguments: &Value,
        scope: &Scope<'_>,
    ) -> Result<(String, Vec<Media>), ToolError> {
        let _trace_guard = self.server.log.trace_for(scope);
        let call = CallToolRequestParams::new(self.name.clone());
        let mut arguments: Map<String, Value> = read_arguments(arguments)?;
        for (shown, name) in &self.renamed {
            if let Some(value) = arguments.shift_remove(shown) {
                arguments.insert(name.clone(), value);
            }
        }
        let result = self.server.call(call.with_arguments(arguments)).await?;
        let failed = result.is_error == Some(true);
        let (text, images) = output(result, if failed { 0 } else { MAX_FILES }).await;
        if failed {
            return Err(ToolError::new(crate::text::tool_reported_error(), text));
        }
        Ok((text, images))
    }
}

/// A name that is too long or not ASCII ends in a checksum, which keeps similar names distinct.
fn full_name(prefix: &str, name: &str) -> String {
    let full = format!("{prefix}{}", safe_name(name));
    if full.len() <= NAME_LIMIT && name.is_ascii() {
        return full;
    }
    let sum = name.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    format!("{full:.0$}{sum:08x}", NAME_LIMIT - 8)
}

/// The text of `result`, and up to `max_images` of its images.
async fn output(result: CallToolResult, max_images: usize) -> (String, Vec<Media>) {
    let (mut lines, mut images) = (Vec::new(), Vec::new());
    if result.content.is_empty() {
        lines.extend(result.structured_content.map(|value| value.to_string()));
    }
    for block in result.content {
        let encoded = match text_or_base64(block) {
            Ok(text) => {
                lines.push(text);
                continue;
            }
            Err(encoded) => encoded.filter(|_| images.len() < max_images),
        };
        match image(encoded).await {
            Some(image) => {
                images.push(image);
                lines.push(format!("[Image {}]", images.len()));
            }
            None => {
                lines.push("[An image, a sound or other binary data, which is not shown.]".into())
            }
        }
    }
    (lines.join("\n"), images)
}

/// The text of `block`, or else its data if that may be an image.
fn text_or_base64(block: ContentBlock) -> Result<String, Option<String>> {
    match block {
        ContentBlock::Text(block) => Ok(block.text),
        ContentBlock::ResourceLink(link) => Ok(format!("[{}]({})", link.name, link.uri)),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => Ok(text),
            ResourceContents::BlobResourceContents { blob, .. } => Err(Some(blob)),
            _ => Err(None),
        },
        ContentBlock::Image(image) => Err(Some(image.data)),
        _ => Err(None),
    }
}

async fn image(encoded: Option<String>) -> Option<Media> {
    let content = BASE64_STANDARD.decode(encoded?).ok()?;
    images::mime_type(&content)?;
    images::prepare(content.into()).await.ok()
}

#[cfg(test)]
mod tests {
    use super::full_name;

    #[test]
    fn names_fit_every_provider_and_stay_distinct() {
        assert_eq!(full_name("git__", "repo.get-log"), "git__repo_get-log");
        let long = "x".repeat(80);
        for (a, b) in [(format!("{long}a"), format!("{long}b")), ("读".into(), "写".into())] {
            let (a, b) = (full_name("git__", &a), full_name("git__", &b));
            assert!(a != b && a.len() <= 64 && a.is_ascii() && a.starts_with("git__"), "{a} {b}");
        }
    }
}
