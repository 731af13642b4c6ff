//! Opens a store of any format, or creates one.

use std::path::Path;

use super::database::Database;
use super::error::damaged;
use super::folder::{FORMAT, StoreFolder};
use super::summary::TreeSummary;
use super::tree::{self, OpenTree};
use super::{format_1, space};

/// The log of a tree that has never had an entry is smaller than this.
const MAX_EMPTY_LOG_BYTES: u64 = 1024;

enum FolderContent {
    Nothing,
    Format1,
    Current,
}

impl FolderContent {
    /// A first start that was interrupted leaves no format number.
    fn of(folder: &StoreFolder) -> sled::Result<Self> {
        Ok(match folder.format()? {
            Some(1) => Self::Format1,
            Some(_) => Self::Current,
            None if has_entries(&folder.path) => Self::Format1,
            None if folder.trees()?.iter().any(|tree| has_entries(tree)) => Self::Current,
            None if folder.current_tree()?.is_some() => Self::Current,
            None => Self::Nothing,
        })
    }
}

fn has_entries(database: &Path) -> bool {
    database.join("db").metadata().is_ok_and(|log| log.len() > MAX_EMPTY_LOG_BYTES)
}

pub(super) fn needs_migration(folder: &StoreFolder) -> bool {
    matches!(FolderContent::of(folder), Ok(FolderContent::Format1))
}

pub(super) fn open(folder: &StoreFolder) -> sled::Result<OpenTree> {
    let tree = match FolderContent::of(folder)? {
        FolderContent::Nothing => {
            folder.remove_trees_except(None)?;
            space::make_room_to_open(&folder.path)?;
            OpenTree::adopt(Database::open(&folder.new_tree()?)?, TreeSummary::default())?
        }
        FolderContent::Format1 => format_1::migrate(folder)?,
        FolderContent::Current => OpenTree::open(folder)?,
    };
    if folder.format()? != Some(FORMAT) {
        folder.write_format()?;
    }
    format_1::remove_files(&folder.path)?;
    Ok(tree)
}

/// Opens a copy of `source` in `scratch`, unless it is damaged.
pub(super) fn verified_copy(source: &StoreFolder, scratch: &StoreFolder) -> sled::Result<OpenTree> {
    OpenTree::adopt_copy(match FolderContent::of(source)? {
        FolderContent::Nothing => return Err(damaged("its files are missing")),
        FolderContent::Format1 => format_1::open_copy(&source.path, scratch)?,
        FolderContent::Current => tree::verified_copy(source, scratch)?,
    })
}
