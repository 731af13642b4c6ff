//! Files that clients send and fetch.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use bytes::Bytes;
use thinkd_channel::Attachment;

use super::ClientState;
use crate::{
    conversation::{AttachmentId, MAX_FILE_BYTES, MAX_FILES, StoredFile},
    protocol::{FileChunk, FileUpload, GatewayError, GetFile},
    session::SessionKey,
    text::single_line,
};

/// A multiple of three, so that the base64 of a whole chunk has no padding.
const CHUNK_BYTES: usize = 3 << 18;
const MAX_NAME_CHARS: usize = 200;

/// A file of which a client has fetched only a part. It is kept so that it is read only once.
pub(super) struct Download {
    session: SessionKey,
    id: AttachmentId,
    content: Bytes,
}

impl ClientState<'_> {
    pub(super) async fn file(&mut self, params: GetFile) -> Result<FileChunk, GatewayError> {
        let missing = || GatewayError::invalid("the session has no such file");
        let session = self.key(&params.session_key)?;
        let id = params.id.parse().map_err(|_| missing())?;
        let content = match self.download.take() {
            Some(open) if open.session == session && open.id == id => open.content,
            _ => {
                let store = self.gateway.engine.tables.store().attachments();
                store.get(session.as_str(), id).await?.ok_or_else(missing)?
            }
        };
        let (start, size) = (params.offset.unwrap_or(0), content.len());
        let end = start.saturating_add(CHUNK_BYTES).min(size);
        let chunk = content.get(start..end);
        let chunk = chunk.ok_or_else(|| GatewayError::invalid("the offset is past the end"))?;
        let (encoded, next) = (BASE64_STANDARD.encode(chunk), (end < size).then_some(end));
        self.download = next.map(|_| Download { session, id, content });
        Ok(FileChunk { content: encoded, size, next })
    }
}

/// Each of `uploads` as a message's attachment, and their bytes.
pub(super) fn decode(
    uploads: Vec<FileUpload>,
) -> Result<(Vec<Attachment>, Vec<Bytes>), GatewayError> {
    if uploads.len() > MAX_FILES {
        return Err(GatewayError::invalid(format!("a message may have at most {MAX_FILES} files")));
    }
    let decode_one = |upload: FileUpload| -> Result<(Attachment, Bytes), GatewayError> {
        let name = single_line(&upload.name, MAX_NAME_CHARS);
        let name = if name.is_empty() { "file".into() } else { name };
        let content = BASE64_STANDARD.decode(upload.content).map_err(|_| {
            GatewayError::invalid(format!("the content of {name} is not standard base64"))
        })?;
        if content.len() as u64 > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(GatewayError::invalid(format!("{name} is larger than {limit} MiB")));
        }
        let mime = upload.mime_type.map(|mime| single_line(&mime, MAX_NAME_CHARS).to_lowercase());
        let mime = mime.filter(|mime| !mime.is_empty());
        Ok((StoredFile::new(&name, mime.as_deref(), &content).into_attachment(), content.into()))
    };
    uploads.into_iter().map(decode_one).collect()
}
