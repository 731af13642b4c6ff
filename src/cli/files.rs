//! Files that are sent with a message, and files that come back.

use std::{
    fs::{self, File},
    io::{ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use base64::{Engine as _, prelude::BASE64_STANDARD};

use crate::{
    client::ReplyReader,
    conversation::MAX_FILE_BYTES,
    protocol::{FileInfo, FileUpload},
};

#[derive(clap::Args)]
pub(super) struct FileArgs {
    /// A picture, document or recording to send with the message; may be repeated
    #[arg(long = "file", short, value_name = "PATH")]
    pub(super) files: Vec<PathBuf>,
    /// The folder in which to save the files that the bot sends
    #[arg(long, value_name = "DIR")]
    pub(super) save_to: Option<PathBuf>,
}

impl FileArgs {
    /// Reads the files to send.
    pub(super) fn uploads(&self) -> anyhow::Result<Option<Vec<FileUpload>>> {
        let read = |path: &PathBuf| {
            upload(path).with_context(|| format!("cannot send {}", path.display()))
        };
        let uploads: Vec<_> = self.files.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Some(uploads).filter(|uploads| !uploads.is_empty()))
    }
}

fn upload(path: &Path) -> anyhow::Result<FileUpload> {
    let mut content = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
    let limit = MAX_FILE_BYTES >> 20;
    ensure!(content.len() as u64 <= MAX_FILE_BYTES, "it is larger than {limit} MiB");
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(FileUpload { name, mime_type: None, content: BASE64_STANDARD.encode(content) })
}

/// Saves `file` in `folder` if there is one, and returns a line that tells of it.
pub(super) async fn receive(
    reply: &mut ReplyReader,
    file: &FileInfo,
    folder: Option<&Path>,
) -> anyhow::Result<String> {
    let caption = file.caption.as_ref().map(|text| format!("\n{text}")).unwrap_or_default();
    let Some(folder) = folder else {
        let FileInfo { name, size, .. } = file;
        return Ok(format!("File: {name} ({size} bytes; --save-to DIR saves files){caption}"));
    };
    let path = save(folder, file, &reply.fetch(file).await?)
        .with_context(|| format!("cannot save {} in {}", file.name, folder.display()))?;
    Ok(format!("Saved {}{caption}", path.display()))
}

/// Replaces no file, and creates no hidden one, which a shell or another program might load.
fn save(folder: &Path, file: &FileInfo, content: &[u8]) -> anyhow::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let name = file.name.rsplit('/').next().unwrap_or_default().trim_start_matches('.');
    let name = if name.is_empty() { "file" } else { name };
    for prefix in [String::new()].into_iter().chain((2..10_000).map(|copy| format!("{copy}-"))) {
        let path = folder.join(prefix + name);
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok(created?.write_all(content).map(|()| path)?),
        }
    }
    bail!("the folder has too many files of that name")
}
