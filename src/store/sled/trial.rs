//! Lets sled open files that may be damaged, without harm to them.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Once;
use std::{panic, process, thread};

use super::database::{self, Database};
use super::error::{damaged, store_error};
use super::folder::StoreFolder;
use super::space;

const THREAD_NAME: &str = "store-trial";

/// Like [`open_copy`], but if the disk has no room for a copy, it opens `source` itself. Otherwise
/// a crash on a full disk would keep the store closed.
pub(super) fn open(
    folder: &StoreFolder,
    source: &Path,
    verify: impl FnOnce(&mut Database) -> sled::Result<()> + Send,
) -> sled::Result<Database> {
    if space::check_room(source, size(source)?).is_ok() {
        return open_copy(folder, source, verify);
    }
    let snapshots = database::snapshots(source)?.into_iter();
    snapshots.filter(|it| database::is_unfinished(it)).try_for_each(fs::remove_file)?;
    open_and_verify(source, verify)
}

/// Opens a copy of the database in `source` as a new tree, which is removed if `verify` fails.
/// Its files are synced only if it becomes the current tree.
pub(super) fn open_copy(
    folder: &StoreFolder,
    source: &Path,
    verify: impl FnOnce(&mut Database) -> sled::Result<()> + Send,
) -> sled::Result<Database> {
    let files = database::files(source)?;
    let copy = folder.new_tree()?;
    let copied = files.iter().try_for_each(|file| {
        fs::copy(file, copy.join(file.file_name().unwrap_or_default())).map(drop)
    });
    let opened = copied.map_err(Into::into).and_then(|()| open_and_verify(&copy, verify));
    opened.inspect_err(|_| drop(fs::remove_dir_all(&copy)))
}

fn size(source: &Path) -> sled::Result<u64> {
    database::files(source)?.iter().map(|file| Ok(file.metadata()?.len())).sum()
}

/// sled panics on some kinds of damage, so this runs on a thread of its own.
fn open_and_verify(
    path: &Path,
    verify: impl FnOnce(&mut Database) -> sled::Result<()> + Send,
) -> sled::Result<Database> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| report_panics_as_damage(path.parent().unwrap_or(path)));
    thread::scope(|scope| {
        let trial = thread::Builder::new().name(THREAD_NAME.into()).spawn_scoped(scope, || {
            // sled's next snapshot refers to everything that a killed process wrote, synced or not.
            File::open(path.join("db"))?.sync_data()?;
            let mut database = Database::open(path)?;
            verify(&mut database).map(|()| database)
        })?;
        trial.join().unwrap_or_else(|_| Err(inconsistent()))
    })
}

/// A release build aborts on a panic, so it has to report the damage from the hook.
fn report_panics_as_damage(folder: &Path) {
    let (previous, error) = (panic::take_hook(), store_error(folder, &inconsistent()));
    panic::set_hook(Box::new(move |panic| {
        if thread::current().name() != Some(THREAD_NAME) {
            previous(panic);
        } else if cfg!(panic = "abort") {
            eprintln!("thinkd: {error}");
            process::exit(1);
        }
    }));
}

fn inconsistent() -> sled::Error {
    damaged("its file `db` refers to parts that are missing")
}
