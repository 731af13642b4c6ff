//! Writes files that may hold secrets.

use std::{
    fs::DirBuilder,
    io::Write,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

/// A file that only its owner can read, and that is created atomically.
pub struct PrivateFile {
    pub path: PathBuf,
    /// Receives the content until [`Self::finish`] renames it to `path`.
    pub temporary: NamedTempFile,
}

impl PrivateFile {
    /// Fails if `path` exists.
    pub fn new(path: &Path) -> anyhow::Result<Self> {
        ensure!(!path.exists(), "{} exists; name another file, or move it away", path.display());
        Self::create(path)
    }

    fn create(path: &Path) -> anyhow::Result<Self> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        let temporary = made.and_then(|()| NamedTempFile::new_in(folder));
        let temporary =
            temporary.with_context(|| format!("{} cannot be written", path.display()))?;
        Ok(Self { path, temporary })
    }

    /// Syncs the file to disk and moves it to its path.
    pub fn finish(self) -> anyhow::Result<()> {
        self.temporary.as_file().sync_all()?;
        let placed = self.temporary.persist_noclobber(&self.path).map_err(|error| error.error);
        placed.map(drop).with_context(|| format!("{} cannot be written", self.path.display()))
    }

    /// Writes `text` to `path`. A file that was there is kept under the name that this returns.
    pub fn replace(path: &Path, text: &str) -> anyhow::Result<Option<PathBuf>> {
        let mut file = Self::create(path)?;
        file.temporary.write_all(text.as_bytes())?;
        let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.old")));
        let old = names.find(|name| !name.exists()).filter(|_| path.is_file());
        old.iter().try_for_each(|old| std::fs::rename(path, old))?;
        file.finish().map(|()| old)
    }
}
