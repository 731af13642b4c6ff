//! Migrates a store of format 1.
//!
//! That format has one sled database directly in the store's folder, a journal without sectors or
//! tallies, and images inside the log entries. The migration only reads it, so after a kill it starts
//! again, and until it has finished the previous release can still open the store.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use bytes::Buf;
use sled::Tree;

use super::attachments::AttachmentFiles;
use super::database::{self, Database};
use super::error::damaged;
use super::folder::{FORMAT, StoreFolder};
use super::journal::{JOURNAL_FILE, Writes, decode_writes};
use super::summary::{Tally, TreeSummary};
use super::tree::{self, OpenTree};
use super::{chunks, layout, log_reader, search, space, trial};
use crate::conversation::extract_inline_images;

/// The key of the random number that is part of the checksum of each current journal record.
pub(super) const GENERATION: &[u8] = b"#round";

/// Builds and verifies a tree with the old content. The caller then writes the new format number.
pub(super) fn migrate(folder: &StoreFolder) -> sled::Result<OpenTree> {
    database::files(&folder.path)?;
    // The previous release locks only its log.
    let old_log = File::open(folder.path.join("db"))?;
    database::lock(&old_log)?;
    tracing::info!("migrating the store to format {FORMAT}");
    folder.remove_trees_except(None)?;
    AttachmentFiles::in_store(&folder.path).remove_all()?;
    space::check_room(&folder.path, old_log.metadata()?.len())?;
    let migrated = build(folder);
    folder.remove_trees_except(migrated.as_ref().ok().map(|tree| &*tree.database.folder))?;
    migrated
}

fn build(folder: &StoreFolder) -> sled::Result<OpenTree> {
    let source = open_copy(&folder.path, folder)?;
    let (path, attachments) = (folder.new_tree()?, AttachmentFiles::in_store(&folder.path));
    let (mut target, mut tally) = (Database::open(&path)?, Tally::default());
    for key in source.db.iter().keys() {
        let key = key?;
        if key == GENERATION || layout::is_chunk(&key) {
            continue;
        }
        space::check_room(&folder.path, 0)?;
        let mut content = chunks::get(source.view(), &key)?;
        if let Some(session) = layout::log_owner(&key)
            && let Some(converted) = content.as_deref().and_then(extract_inline_images)
        {
            converted
                .attachments
                .iter()
                .try_for_each(|it| attachments.put_blocking(&session, it))?;
            content = Some(converted.entry);
        }
        let mut writes = Writes::new();
        chunks::write(target.view(), &mut writes, &mut tally, key.to_vec(), content.as_deref())?;
        target.apply(&writes)?;
    }
    let index = search::rebuild(target.view(), &mut tally)?;
    target.apply(&index)?;
    target.sync()?;
    target.close()?;
    let target = Database::open(&path)?;
    if Tally::of(&target.db)? != tally {
        return Err(io::Error::other("the migrated copy differs from the original").into());
    }
    let summary = TreeSummary::new(&target, tally)?;
    OpenTree::adopt(target, summary)
}

/// Opens a copy of the old database in `source` as a tree of `folder`, with its journal replayed.
pub(super) fn open_copy(source: &Path, folder: &StoreFolder) -> sled::Result<Database> {
    if !source.join(JOURNAL_FILE).try_exists()? {
        return Err(damaged("its file `journal` is missing"));
    }
    trial::open_copy(folder, source, |database| {
        let writes = journal_writes(source, &database.db)?;
        // Only a crash leaves gaps in a sound log, and the journal then continues from the tree.
        if writes.is_empty() && log_reader::has_gaps(source)? {
            return Err(tree::unreadable_log());
        }
        database.apply(&writes)
    })
}

/// The writes in the journal that continue from `tree`. A record is a checksum, a length and writes.
pub(super) fn journal_writes(folder: &Path, tree: &Tree) -> sled::Result<Writes> {
    let generation = tree.get(GENERATION)?.ok_or_else(tree::incomplete)?;
    let journal = fs::read(folder.join(JOURNAL_FILE))?;
    let mut rest = &journal[..];
    let records = std::iter::from_fn(|| {
        let (checksum, length) = (rest.try_get_u32().ok()?, rest.try_get_u64().ok()?);
        let record = rest.split_off(..length.try_into().ok()?)?;
        let is_current = crc32fast::hash(&[&generation, record].concat()) == checksum;
        decode_writes(is_current.then_some(record)?)
    });
    Ok(records.flatten().collect())
}

/// Removes the old database, or what an interrupted removal has left of it. `conf` goes last.
pub(super) fn remove_files(folder: &Path) -> io::Result<()> {
    if !folder.join("conf").try_exists()? {
        return Ok(());
    }
    let mut paths = database::snapshots(folder)?;
    paths.extend(["db", JOURNAL_FILE, "blobs", "conf"].map(|name| folder.join(name)));
    for path in paths {
        match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed?,
        }
    }
    Ok(())
}
