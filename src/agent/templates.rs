//! The files of a new workspace. Each holds only a comment, which no model gets.

use std::{
    fs::{DirBuilder, File},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use super::instructions::HEARTBEAT_FILE;

const COMMENT_START: &str = "<!-- thinkd:";
const FOR_EVERYONE: &str = "The model gets this file in everyone's chats, so put no secret in it.";
const FOR_OWNERS: &str =
    "The model gets this file only in an owner's own chat, and in heartbeats that report there.";

/// Each file's name, what belongs in it, and who can see it.
const TEMPLATES: [(&str, &str, &str); 6] = [
    ("IDENTITY.md", "Who the assistant is: its name and its role.", FOR_EVERYONE),
    ("SOUL.md", "How the assistant speaks: its tone, its values and its limits.", FOR_EVERYONE),
    ("AGENTS.md", "How the assistant works: rules for its tasks and its tools.", FOR_EVERYONE),
    ("USER.md", "Who you are: your name, your work and what you prefer.", FOR_OWNERS),
    ("MEMORY.md", "Lasting facts and decisions that the assistant should know.", FOR_OWNERS),
    (
        HEARTBEAT_FILE,
        "What the assistant checks by itself, as a list. While it is empty, no heartbeat runs.",
        "The model gets this file in heartbeats, whose alerts go to an owner unless you set a target.",
    ),
];

/// Creates `workspace` with the templates. A folder that has anything in it is left alone.
pub fn create_workspace(workspace: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(workspace)?;
    if workspace.read_dir()?.next().is_some() {
        return Ok(());
    }
    for (name, purpose, readers) in TEMPLATES {
        let how = "Write below this comment, which the model does not get.";
        let text = format!("{COMMENT_START} {purpose}\n{readers}\n{how} -->\n\n");
        File::create_new(workspace.join(name))?.write_all(text.as_bytes())?;
    }
    Ok(())
}

/// `text` without a template's comment. Any other comment is its author's, and stays.
pub(super) fn without_template(text: &str) -> String {
    let parts = text
        .split_once(COMMENT_START)
        .and_then(|(before, rest)| Some([before, rest.split_once("-->")?.1]));
    parts.map_or_else(|| text.into(), |parts| parts.concat())
}
