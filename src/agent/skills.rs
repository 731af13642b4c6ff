//! Skills in the Agent Skills format: a folder in `skills/` with a `SKILL.md`, loaded on demand.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use cap_std::{ambient_authority, fs::Dir};
use config::{FileFormat, Format};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Label, Plugin, Scope, Tool, ToolError, instructions::SKILLS_FOLDER, read_arguments,
    text::one_line, tool_spec, tools::label_argument,
};
use crate::{encoding, provider::ToolSpec, text};

pub(super) const NAME: &str = "skill";
const MAIN_FILE: &str = "SKILL.md";
const MAX_SKILLS: usize = 100;
const MAX_DESCRIPTION_CHARS: usize = 1024;
/// How much of each `SKILL.md` is searched for its description.
const HEADER_BYTES: u64 = 8 << 10;
/// More than a tool's output can hold.
const MAX_FILE_BYTES: u64 = 128 << 10;

/// Offers the `skill` tool if the workspace has any skill.
pub(super) struct Skills;

#[async_trait]
impl Plugin for Skills {
    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        let (turn, policy) = (scope.turn, scope.context.policy);
        let folder = turn.persona.workspace.join(SKILLS_FOLDER);
        if !policy.allows(turn.privilege, NAME) || !folder.is_dir() {
            return Vec::new();
        }
        let tool = tokio::task::spawn_blocking(|| SkillTool::find(folder)).await.ok().flatten();
        tool.into_iter().map(|tool| Arc::new(tool) as Arc<dyn Tool>).collect()
    }
}

struct SkillTool {
    spec: ToolSpec,
    folder: PathBuf,
    names: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct SkillArguments {
    name: String,
    /// A file in the skill's folder, instead of its instructions
    file: Option<String>,
}

impl SkillTool {
    /// The skills are sorted, so that the tool stays the same and the prompt cache holds.
    fn find(folder: PathBuf) -> Option<Self> {
        let entries = fs::read_dir(&folder).ok()?.flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        let described = names.into_iter().filter_map(|name| {
            let start = read(&folder.join(&name), MAIN_FILE, HEADER_BYTES).ok()?;
            Some((format!("\n- {name}: {}", description(&start).unwrap_or_default()), name))
        });
        let (list, names): (String, Vec<_>) = described.take(MAX_SKILLS).unzip();
        let about =
            format!("Loads a skill's instructions. Do that before a task that one fits.{list}");
        (!names.is_empty()).then(|| Self {
            spec: tool_spec::<SkillArguments>(NAME, &about),
            folder,
            names,
        })
    }
}

#[async_trait]
impl Tool for SkillTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("📘", text::title_skill(), label_argument(arguments, "name"))
    }

    async fn run(&self, arguments: &Value, _: &Scope<'_>) -> Result<String, ToolError> {
        let SkillArguments { name, file } = read_arguments(arguments)?;
        if !self.names.contains(&name) {
            return Err(ToolError::bad_arguments(format!(
                "name: must be one of {}",
                self.names.join(", ")
            )));
        }
        let (folder, file) = (self.folder.join(name), file.filter(|file| !file.is_empty()));
        let loading = move || read(&folder, file.as_deref().unwrap_or(MAIN_FILE), MAX_FILE_BYTES);
        Ok(tokio::task::spawn_blocking(loading).await.map_err(io::Error::other)??)
    }
}

/// The first `limit` bytes of a text file. No path leads out of the skill's `folder`.
fn read(folder: &Path, file: &str, limit: u64) -> io::Result<String> {
    let (folder, mut bytes) = (Dir::open_ambient_dir(folder, ambient_authority())?, Vec::new());
    if !folder.metadata(file)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    folder.open(file)?.take(limit).read_to_end(&mut bytes)?;
    encoding::decode(&bytes).ok_or_else(|| io::Error::other("not a text file"))
}

/// People often write a colon in an unquoted description. That is not YAML, so its line is then
/// taken as it is.
pub fn description(skill: &str) -> Option<String> {
    let (header, _) = skill.trim_start().strip_prefix("---")?.split_once("\n---")?;
    let description = match FileFormat::Yaml.parse(None, header) {
        Ok(mut fields) => fields.shift_remove("description")?.into_string().ok()?,
        Err(_) => header.lines().find_map(|line| line.strip_prefix("description:"))?.into(),
    };
    Some(one_line(&description, MAX_DESCRIPTION_CHARS))
}
