//! A temporary view of the user's Codex folder, for one turn.
//!
//! Codex adds the `AGENTS.md` in its folder to every conversation and has no setting against that.
//! It also leaves a stored conversation there if it is killed. The view links to the config and the
//! sign-in, and has neither the instructions nor the conversations. Codex saves a refreshed sign-in
//! through the link.

use std::{
    fs, io,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::catalog::Runtime;

pub(super) const VARIABLE: &str = "CODEX_HOME";
const INSTRUCTION_FILES: [&str; 2] = ["AGENTS.md", "AGENTS.override.md"];

/// Makes a view if Codex's own folder has instructions, or if Codex would store the conversation
/// there. A sign-in in the system's keyring is tied to the folder's path, so it rules a view out.
pub(super) fn view(runtime: &Runtime, stores_conversation: bool) -> io::Result<Option<TempDir>> {
    let Some(home) = folder(runtime).filter(|home| home.is_dir()) else { return Ok(None) };
    let has_instructions = INSTRUCTION_FILES.iter().any(|name| home.join(name).exists());
    if !(stores_conversation || has_instructions) || uses_keyring(&home) {
        return Ok(None);
    }
    let private = fs::Permissions::from_mode(0o700);
    let view = tempfile::Builder::new().prefix("thinkd-codex-").permissions(private).tempdir()?;
    for entry in fs::read_dir(&home)? {
        let name = entry?.file_name();
        if !is_left_out(&name.to_string_lossy()) {
            symlink(home.join(&name), view.path().join(name))?;
        }
    }
    Ok(Some(view))
}

/// Where Codex looks. It starts in the root folder.
fn folder(runtime: &Runtime) -> Option<PathBuf> {
    let variable = |name: &str| {
        let value = runtime.env.get(name).cloned().or_else(|| std::env::var(name).ok());
        value.filter(|value| !value.is_empty()).map(|value| Path::new("/").join(value))
    };
    variable(VARIABLE).or_else(|| Some(variable("HOME")?.join(".codex")))
}

fn uses_keyring(home: &Path) -> bool {
    let text = fs::read_to_string(home.join("config.toml")).unwrap_or_default();
    let config: toml::Table = text.parse().unwrap_or_default();
    let store = config.get("cli_auth_credentials_store").and_then(toml::Value::as_str);
    matches!(store, Some("keyring" | "auto"))
}

/// The instructions, and all that holds conversations.
fn is_left_out(name: &str) -> bool {
    INSTRUCTION_FILES.iter().any(|file| file.eq_ignore_ascii_case(name))
        || name.ends_with("sessions")
        || name.ends_with(".jsonl")
        || name.contains(".sqlite")
}
