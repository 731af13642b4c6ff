//! The config file that `init` and `import` write.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::output::remark;
use crate::{config::LoadContext, daemon, setup::PrivateFile};

#[derive(clap::Args)]
pub(super) struct Target {
    /// Replace an existing config, which is kept beside the new one
    #[arg(long)]
    force: bool,
}

impl Target {
    /// The file that the daemon would read, or a new one in the usual place.
    pub(super) fn path(load_context: &LoadContext) -> anyhow::Result<PathBuf> {
        let usual = || Some(daemon::config_folder()?.join("thinkd.toml"));
        load_context.file.clone().or_else(usual).context("there is no home folder; name a --config")
    }

    /// Refuses `path` if it must not be written.
    pub(super) fn check(&self, path: &Path) -> anyhow::Result<()> {
        let name = path.display();
        ensure!(
            self.force || !path.exists(),
            "{name} exists; add --force, or name another --config"
        );
        let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        ensure!(
            is_toml,
            "this writes TOML, which {name} is not; name a --config that ends in .toml"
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
