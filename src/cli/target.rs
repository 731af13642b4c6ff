//! The config file that `init` and `import` write.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::output::remark;
use crate::{config::LoadContext, daemon, setup::PrivateFile};

#[derive(clap::Args)]
pub(super) struct ConfigTarget {
    /// Replace an existing config, and keep the old one as a backup
    #[arg(long)]
    force: bool,
}

impl ConfigTarget {
    /// The file that the daemon would read, or a new one in the usual place.
    pub(super) fn path(load_context: &LoadContext) -> anyhow::Result<PathBuf> {
        let default_path = || Some(daemon::config_folder()?.join("thinkd.toml"));
        load_context
            .file
            .clone()
            .or_else(default_path)
            .context("there is no home folder; give a path with --config")
    }

    /// Fails if `path` is not a TOML file, or exists and `--force` was not given.
    pub(super) fn check(&self, path: &Path) -> anyhow::Result<()> {
        let name = path.display();
        ensure!(
            self.force || !path.exists(),
            "{name} exists; add --force, or give another path with --config"
        );
        let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        ensure!(
            is_toml,
            "this command writes TOML, but {name} is not TOML; give --config a path that ends in .toml"
        );
        Ok(())
    }

    pub(super) fn write(&self, path: &Path, text: &str) -> anyhow::Result<()> {
        self.check(path)?;
        if let Some(old) = PrivateFile::replace(path, text)? {
            remark(format_args!("The old config is now {}.", old.display()));
        }
        Ok(())
    }
}
