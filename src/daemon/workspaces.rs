//! Gives each agent's workspace its templates, once.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use crate::{agent::create_workspace, config::Config};

/// The file in the state folder that lists the workspaces that have been set up, so that templates
/// which were deleted do not come back.
const LIST: &str = "known-workspaces";

/// A workspace that cannot be written, such as one on a read-only disk, works without templates.
pub(super) fn set_up(config: &Config, state: &Path) {
    for agent in &config.agents {
        if let Err(error) = set_up_once(&agent.workspace, &state.join(LIST)) {
            tracing::warn!("no templates were written to {}: {error}", agent.workspace.display());
        }
    }
}

fn set_up_once(workspace: &Path, list: &Path) -> io::Result<()> {
    let name = workspace.display().to_string();
    if fs::read_to_string(list).is_ok_and(|known| known.lines().any(|line| line == name)) {
        return Ok(());
    }
    create_workspace(workspace)?;
    File::options().create(true).append(true).open(list)?.write_all((name + "\n").as_bytes())
}
