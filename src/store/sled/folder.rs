//! The store's folder: its lock, its format number and its trees.
//!
//! Each `tree-N` holds a sled database. A new tree is built beside the old one and gets its journal
//! last, so the current tree is the one with the highest number among those that have a journal.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::database;
use super::error::damaged;
use super::journal::JOURNAL_FILE;

/// The version of the folder's content. The file `format` has it once the store is initialized.
pub(super) const FORMAT: u32 = 2;

/// The folder, locked against other processes.
pub(super) struct StoreFolder {
    pub(super) path: PathBuf,
    _lock: File,
}

impl StoreFolder {
    pub(super) fn create(path: &Path) -> sled::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
        Self::lock(path)
    }

    pub(super) fn lock(path: &Path) -> sled::Result<Self> {
        let lock = File::open(path)?;
        database::lock(&lock)?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// Returns `None` if no format was ever written. Fails if this version cannot read the format.
    pub(super) fn format(&self) -> sled::Result<Option<u32>> {
        let bytes = match fs::read(self.path.join("format")) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        match String::from_utf8_lossy(&bytes).trim().parse() {
            Ok(format @ 1..=FORMAT) => Ok(Some(format)),
            Ok(newer) if newer > FORMAT => Err(sled::Error::Unsupported(format!(
                "it has format {newer}, from a newer thinkd; this one reads format {FORMAT}"
            ))),
            _ if bytes.is_empty() => Ok(None),
            _ => Err(damaged("its file `format` holds no format number")),
        }
    }

    /// Writes the current format number, atomically.
    pub(super) fn write_format(&self) -> io::Result<()> {
        let temporary = self.path.join("format.new");
        let mut file = File::create(&temporary)?;
        writeln!(file, "{FORMAT}")?;
        file.sync_all()?;
        fs::rename(temporary, self.path.join("format"))?;
        let path = self.path.canonicalize()?;
        path.ancestors().take(2).try_for_each(|folder| File::open(folder)?.sync_all())
    }

    pub(super) fn current_tree(&self) -> io::Result<Option<PathBuf>> {
        for tree in self.trees()?.into_iter().rev() {
            if tree.join(JOURNAL_FILE).try_exists()? {
                return Ok(Some(tree));
            }
        }
        Ok(None)
    }

    /// Makes an empty folder for the next tree.
    pub(super) fn new_tree(&self) -> io::Result<PathBuf> {
        let last = self.trees()?.last().and_then(|tree| tree_number(tree)).unwrap_or_default();
        let tree = self.path.join(format!("tree-{}", last + 1));
        fs::create_dir(&tree).map(|()| tree)
    }

    pub(super) fn remove_trees_except(&self, kept: Option<&Path>) -> io::Result<()> {
        let others = self.trees()?.into_iter().filter(|tree| Some(tree.as_path()) != kept);
        others.into_iter().try_for_each(fs::remove_dir_all)
    }

    /// Every tree, oldest first.
    pub(super) fn trees(&self) -> io::Result<Vec<PathBuf>> {
        let paths = fs::read_dir(&self.path)?.map(|entry| Ok(entry?.path()));
        let mut trees = paths.collect::<io::Result<Vec<_>>>()?;
        trees.retain(|path| tree_number(path).is_some());
        trees.sort_by_key(|tree| tree_number(tree));
        Ok(trees)
    }
}

fn tree_number(path: &Path) -> Option<u64> {
    path.file_name()?.to_str()?.strip_prefix("tree-")?.parse().ok()
}
