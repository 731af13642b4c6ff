//! The workspace's folder for the files that people send: `inbox/<person>/`, with a folder in it for
//! each group in which they sent some.

use std::{
    fmt::Write as _,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use cap_std::{
    ambient_authority,
    fs::{Dir, DirEntry},
};

use super::instructions::{fold_case, resolve};
use crate::{
    access::Caller,
    conversation::{AttachmentId, StoredFile},
};

const FOLDER: &str = "inbox";
/// With a checksum and an extension, a name stays below the 255 bytes that file systems allow.
const MAX_STEM_BYTES: usize = 120;
const MAX_EXTENSION_BYTES: usize = 16;
/// The most that the files of someone who is not an owner may take.
const MAX_GUEST_BYTES: u64 = 200 << 20;
/// A smaller file counts as this large, which limits a guest to 1,000 files.
const MIN_COUNTED_BYTES: u64 = MAX_GUEST_BYTES / 1000;

/// Where the files go that `caller` sends in the turn's chat, relative to the workspace.
pub(super) fn folder(caller: &Caller) -> PathBuf {
    let own = folder_of_person(&caller.requester.person);
    let Some(group) = caller.chat().filter(|chat| !chat.is_direct()) else { return own };
    let (channel, id) =
        (&group.address.account.channel, group.address.chat.trim_start_matches('-'));
    own.join(folder_name(&format!("{channel}:group:{id}")))
}

fn folder_of_person(person: &str) -> PathBuf {
    Path::new(FOLDER).join(folder_name(person))
}

/// Removes the folder of `person`'s files, if there is one. It follows no link out of the workspace.
pub async fn remove(workspace: &Path, person: &str) -> io::Result<()> {
    let (workspace, relative) = (workspace.to_owned(), folder_of_person(person));
    let remove =
        move || Dir::open_ambient_dir(workspace, ambient_authority())?.remove_dir_all(relative);
    match tokio::task::spawn_blocking(remove).await.map_err(io::Error::other)? {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Whether `path` leads into the inbox of `workspace`, but not into `open`, which [`folder`] gave.
pub(super) fn is_closed(path: &Path, workspace: &Path, open: &Path) -> bool {
    let (target, inbox) = (resolve(path), resolve(&workspace.join(FOLDER)));
    fold_case(&target).starts_with(fold_case(&inbox))
        && !target.starts_with(inbox.join(open.strip_prefix(FOLDER).unwrap_or(open)))
}

/// No two people get the same name, even where letter case is ignored.
fn folder_name(person: &str) -> String {
    let mut name = String::new();
    for byte in person.bytes() {
        match byte {
            b'a'..=b'z' | b'0'..=b'9' => name.push(byte.into()),
            b':' => name.push('-'),
            _ => _ = write!(name, "_{byte:02x}"),
        }
    }
    name
}

/// Saves the `caller`'s file, and returns its path in the workspace. It replaces no file, and makes
/// no second copy of one that is already there under that name.
pub async fn save(
    workspace: &Path,
    caller: &Caller,
    file: &StoredFile,
    content: Bytes,
) -> io::Result<String> {
    let (workspace, file, person) = (workspace.to_owned(), file.clone(), &caller.requester.person);
    let relative = folder(caller);
    let limited = (!caller.owner).then(|| folder_of_person(person));
    let saved = tokio::task::spawn_blocking(move || {
        std::fs::create_dir_all(&workspace)?;
        let workspace = Dir::open_ambient_dir(workspace, ambient_authority())?;
        workspace.create_dir_all(&relative)?;
        // Files are saved at the same time, and may have one name or pass the limit together.
        static SAVING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _saving = SAVING.lock();
        if let Some(limited) = limited
            && counted_bytes(&workspace.open_dir(limited)?)? + file.size > MAX_GUEST_BYTES
        {
            return Err(io::Error::other(
                "this person's inbox is full, and an owner must clear it",
            ));
        }
        let name = write_once(&workspace.open_dir(&relative)?, &file, &content)?;
        Ok(relative.join(name).display().to_string())
    });
    saved.await.map_err(io::Error::other)?
}

/// The size of the files in `folder` and in the folders of its groups.
fn counted_bytes(folder: &Dir) -> io::Result<u64> {
    let size = |entry: &DirEntry| entry.metadata().map_or(0, |it| it.len()).max(MIN_COUNTED_BYTES);
    let mut bytes = 0;
    for entry in folder.entries()?.flatten() {
        bytes += match entry.file_type()?.is_dir() {
            true => entry.open_dir()?.entries()?.flatten().map(|it| size(&it)).sum(),
            false => size(&entry),
        };
    }
    Ok(bytes)
}

fn write_once(folder: &Dir, file: &StoredFile, content: &[u8]) -> io::Result<String> {
    let ((stem, extension), id) = (safe_name(file), file.id.to_string());
    for suffix in [String::new(), format!("-{id:.8}"), format!("-{id}")] {
        let name = format!("{stem}{suffix}{extension}");
        match folder.symlink_metadata(&name) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return write_atomically(folder, &name, content).map(|()| name);
            }
            Err(error) => return Err(error),
            Ok(old) if old.is_file() && old.len() == file.size => {
                if AttachmentId::of(&folder.read(&name)?) == file.id {
                    return Ok(name);
                }
            }
            Ok(_) => {}
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

fn write_atomically(folder: &Dir, name: &str, content: &[u8]) -> io::Result<()> {
    let temporary = format!(".thinkd-{:016x}", rand::random::<u64>());
    let mut file = folder.create(&temporary)?;
    file.write_all(content)
        .and_then(|()| file.sync_all())
        .and_then(|()| folder.rename(&temporary, folder, name))
        .inspect_err(|_| drop(folder.remove_file(&temporary)))
}

/// The stem, and the extension with its dot. Neither needs quoting in a shell, and the name is not
/// hidden and does not look like an option.
fn safe_name(file: &StoredFile) -> (String, String) {
    let last = file.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = last.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'), "_");
    let name = name.trim_start_matches(['.', '-']).trim_end_matches('.');
    let split = name.rsplit_once('.').filter(|(_, it)| it.len() <= MAX_EXTENSION_BYTES);
    let (stem, extension) = split.unwrap_or((name, usual_extension(&file.mime)));
    let stem = if stem.is_empty() { "file" } else { stem };
    let dot = if extension.is_empty() { "" } else { "." };
    (stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].into(), format!("{dot}{extension}"))
}

/// Platforms give photos and voice notes no name.
fn usual_extension(mime: &str) -> &str {
    match mime {
        "image/jpeg" => "jpg",
        "image/png" => "png",
        "image/gif" => "gif",
        "image/webp" => "webp",
        "audio/ogg" => "ogg",
        "video/mp4" => "mp4",
        _ => "",
    }
}
