//! Builds a new tree from all that can be read of a damaged store, and says what is missing.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::database::Database;
use super::folder::{FORMAT, StoreFolder};
use super::journal::{JournalContent, Writes};
use super::layout::{self, EntryGroup, SessionEntry};
use super::summary::{Tally, TreeSummary};
use super::tree::OpenTree;
use super::view::TreeView;
use super::{chunks, format_1, log_reader, pages, search};

/// Returns a tree in `scratch`, and a sentence for each loss. It only reads `source`.
pub(super) fn salvage(
    source: &StoreFolder,
    scratch: &StoreFolder,
) -> sled::Result<(OpenTree, Vec<String>)> {
    let path = database_folder(source)?;
    let mut database = Database::open(&scratch.new_tree()?)?;
    match File::open(path.join("db")) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        log => pages::read_entries(&log?, |entries| database.apply(&entries))?,
    }
    let mut losses = Vec::new();
    if path == source.path {
        let writes = format_1::journal_writes(&path, &database.db);
        if writes.is_err() || log_reader::has_gaps(&path)? {
            losses.push("A part of the store cannot be read. Format 1 cannot tell which.".into());
        }
        database.apply(&writes.unwrap_or_default())?;
    } else {
        let journal = JournalContent::read(&path)?;
        database.apply(&journal.writes)?;
        losses = compare(&journal, &Tally::of(&database.db)?);
    }
    let (removals, names) = inspect(database.view())?;
    database.apply(&removals)?;
    database.apply(&search::rebuild(database.view(), &mut Tally::default())?)?;
    losses.extend(names);
    Ok((OpenTree::adopt_copy(database)?, losses))
}

/// The folder with the current database, even if the format number or the journal is lost.
fn database_folder(source: &StoreFolder) -> sled::Result<PathBuf> {
    let is_format_1 = match source.format() {
        Err(newer @ sled::Error::Unsupported(_)) if source.trees()?.is_empty() => {
            return Err(newer);
        }
        format => format != Ok(Some(FORMAT)) && source.path.join("db").exists(),
    };
    let tree = source.current_tree()?.or(source.trees()?.into_iter().next());
    Ok(tree.filter(|_| !is_format_1).unwrap_or_else(|| source.path.clone()))
}

fn compare(journal: &JournalContent, found: &Tally) -> Vec<String> {
    let Some(TreeSummary { tally: stored, .. }) = journal.summary else {
        return vec!["The journal is lost, so it is unknown whether anything is missing.".into()];
    };
    let differing = EntryGroup::ALL.into_iter().filter(|it| stored.group(*it) != found.group(*it));
    let losses = differing.map(|group| {
        let (stored, found) = (stored.group(group).count, found.group(group).count);
        let name = group.plural_name();
        format!("Some {name} are missing or out of date: {stored} were stored, {found} were found.")
    });
    let is_uncertain = journal.is_damaged && journal.seal.is_none();
    let journal = "The journal is damaged, so the last changes may be missing.";
    losses.chain(is_uncertain.then(|| journal.into())).collect()
}

/// Compares the entries with each other. Returns the removal of those that lack a chunk, and a
/// sentence for each session or value that is affected.
fn inspect(tree: TreeView<'_>) -> sled::Result<(Writes, BTreeSet<String>)> {
    let (mut removals, mut losses) = (Writes::new(), BTreeSet::new());
    let session =
        |key: &str| SessionEntry::decode(&chunks::get(tree, &layout::session(key)).ok()??).ok();
    for result in tree.range(..) {
        let (key, _) = result?;
        if !layout::is_chunk(&key) && chunks::get(tree, &key).is_err() && !key.starts_with(b"#") {
            losses.extend(layout::value_name(&key).map(|it| format!("The value {it} is lost.")));
            removals.push((key.to_vec(), None));
        }
        let Some(name) = layout::session_name(&key) else { continue };
        let time = layout::listed_time(&key);
        match session(&name) {
            None => losses.insert(format!("The session {name} is lost.")),
            Some(entry) if time.is_some() && time > entry.updated_at => {
                losses.insert(format!("The session {name} lacks its latest changes."))
            }
            Some(_) => false,
        };
    }
    Ok((removals, losses))
}
