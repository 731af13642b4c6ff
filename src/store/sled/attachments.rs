//! Attachments as files: a folder for each session, and in it a file for each attachment.
//!
//! Both are named by SHA-256, of the session's key and of the content.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use bytes::Bytes;
use tempfile::NamedTempFile;

use super::space;
use crate::conversation::AttachmentId;
use crate::store::attachments::verified;
use crate::store::{AttachmentStore, StoreError};

pub(super) struct AttachmentFiles {
    root: PathBuf,
}

impl AttachmentFiles {
    /// The attachments of the store in `folder`. Nothing is created until the first one is put.
    pub(super) fn in_store(folder: &Path) -> Self {
        Self { root: folder.join("attachments") }
    }

    /// [`AttachmentStore::put`] for a migration, which runs before anything else.
    pub(super) fn put_blocking(&self, session: &str, content: &[u8]) -> io::Result<()> {
        write(&self.folder(session), content).map(drop)
    }

    /// Removes what an interrupted migration has stored.
    pub(super) fn remove_all(&self) -> io::Result<()> {
        if_exists(fs::remove_dir_all(&self.root)).map(drop)
    }

    fn folder(&self, session: &str) -> PathBuf {
        self.root.join(AttachmentId::of(session.as_bytes()).to_string())
    }

    /// Runs `work` on the folder of `session`, on the blocking thread pool.
    async fn in_folder<T: Send + 'static>(
        &self,
        session: &str,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let folder = self.folder(session);
        let done = tokio::task::spawn_blocking(move || work(&folder)).await;
        done.map_err(|_| StoreError::closed())?.map_err(|error| {
            let root = self.root.display();
            StoreError::Unavailable(format!("the attachments in {root} cannot be used: {error}"))
        })
    }
}

#[async_trait]
impl AttachmentStore for AttachmentFiles {
    async fn put(&self, session: &str, content: Bytes) -> Result<AttachmentId, StoreError> {
        self.in_folder(session, move |folder| write(folder, &content)).await
    }

    async fn get(&self, session: &str, id: AttachmentId) -> Result<Option<Bytes>, StoreError> {
        let owner = session.to_owned();
        let read = move |folder: &Path| {
            let content = if_exists(fs::read(folder.join(id.to_string())))?;
            Ok(content.map(|content| verified(&owner, id, content.into())))
        };
        self.in_folder(session, read).await?.transpose()
    }

    async fn list(&self, session: &str) -> Result<Vec<AttachmentId>, StoreError> {
        let files = self.in_folder(session, files).await?;
        let mut ids: Vec<_> = files.iter().filter_map(|file| id_of(file)).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    async fn retain(&self, session: &str, keep: &[AttachmentId]) -> Result<(), StoreError> {
        // Most sessions have no attachment, and a `stat` is far cheaper than a thread.
        if self.folder(session).try_exists().is_ok_and(|exists| !exists) {
            return Ok(());
        }
        let mut keep = keep.to_vec();
        keep.sort_unstable();
        self.in_folder(session, move |folder| retain(folder, &keep)).await
    }
}

fn write(folder: &Path, content: &[u8]) -> io::Result<AttachmentId> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let store_folder = folder.ancestors().nth(2).unwrap_or(folder);
    space::check_room(store_folder, content.len() as u64)?;
    let id = AttachmentId::of(content);
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(id.to_string()))?;
    // The session's folder and the root may be new too.
    folder.ancestors().take(3).try_for_each(sync)?;
    Ok(id)
}

/// `keep` is sorted.
fn retain(folder: &Path, keep: &[AttachmentId]) -> io::Result<()> {
    let is_kept = |file: &PathBuf| id_of(file).is_some_and(|id| keep.binary_search(&id).is_ok());
    let (kept, unused): (Vec<_>, Vec<_>) = files(folder)?.into_iter().partition(is_kept);
    for file in &unused {
        if_exists(fs::remove_file(file))?;
    }
    if !kept.is_empty() {
        sync(folder)
    } else if if_exists(fs::remove_dir(folder))?.is_some() {
        folder.parent().map_or(Ok(()), sync)
    } else {
        Ok(())
    }
}

fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if_exists(fs::read_dir(folder))?.into_iter().flatten().map(|file| Ok(file?.path())).collect()
}

/// Returns `None` for a temporary file.
fn id_of(file: &Path) -> Option<AttachmentId> {
    file.file_name()?.to_str()?.parse().ok()
}

fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

fn if_exists<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn clearing_a_session_without_attachments_needs_no_thread() {
        let folder = tempfile::tempdir().unwrap();
        let files = AttachmentFiles::in_store(folder.path());
        assert_eq!(files.retain("session", &[]).now_or_never(), Some(Ok(())));
    }
}
