//! Fetches the files of a session.

use base64::{Engine as _, prelude::BASE64_STANDARD};

use super::{Client, ClientError, broken};
use crate::protocol::{FileInfo, GetFile};

impl Client {
    /// The bytes of `file`, which belongs to the session `key`.
    pub async fn fetch(&mut self, key: &str, file: &FileInfo) -> Result<Vec<u8>, ClientError> {
        let (mut content, mut offset) = (Vec::new(), Some(0));
        while offset.is_some() {
            let chunk = GetFile { session_key: key.into(), id: file.id.clone(), offset };
            let chunk = self.call(chunk).await?;
            BASE64_STANDARD.decode_vec(chunk.content, &mut content).map_err(broken)?;
            offset = chunk.next;
        }
        Ok(content)
    }
}
