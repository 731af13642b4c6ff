//! Writes files that may hold secrets.

use std::{
    fs::DirBuilder,
    io::Write,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

/// A file that only its owner can read, and that appears whole or not at all.
pub struct PrivateFile {
    /// Where it will be.
    pub path: PathBuf,
    /// What it holds so far.
    pub draft: NamedTempFile,
}

impl PrivateFile {
    /// Starts a file where there is none.
    pub fn new(path: &Path) -> anyhow::Result<Self> {
        ensure!(!path.exists(), "{} exists; name another file, or move it away", path.display());
        Self::beside(path)
    }

    fn beside(path: &Path) -> anyhow::Result<Self> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        let draft = made.and_then(|()| NamedTempFile::new_in(folder));
        let draft = draft.with_context(|| format!("{} cannot be written", path.display()))?;
        Ok(Self { path, draft })
    }

    /// Puts it in its place, safe on disk.
    pub fn finish(self) -> anyhow::Result<()> {
        self.draft.as_file().sync_all()?;
        let placed = self.draft.persist_noclobber(&self.path).map_err(|refusal| refusal.error);
        placed.map(drop).with_context(|| format!("{} cannot be written", self.path.display()))
    }

    /// Writes `text` to `path`. A file that was there is kept under the name that this returns.
    pub fn replace(path: &Path, text: &str) -> anyhow::Result<Option<PathBuf>> {
        let mut file = Self::beside(path)?;
        file.draft.write_all(text.as_bytes())?;
        let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.old")));
        let old = names.find(|name| !name.exists()).filter(|_| path.is_file());
        old.iter().try_for_each(|old| std::fs::rename(path, old))?;
        file.finish().map(|()| old)
    }
}
