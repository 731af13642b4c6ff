//! Sends a file.

use reqwest::multipart::Form;
use thinkd_channel::{Address, OutgoingFile, SendError};

use crate::{
    api::Api,
    error::ApiError,
    write::{chat, thread},
};

pub(crate) const MAX_FILE_BYTES: u64 = 50_000_000;
const MAX_PHOTO_BYTES: usize = 10_000_000;

/// Telegram refuses a photo that is too wide or too long, or that it cannot decode. It then goes as
/// a document.
pub(crate) async fn send(
    api: &Api,
    to: &Address,
    caption: &str,
    file: &OutgoingFile,
) -> Result<(), ApiError> {
    let chat = chat(to)?;
    let form = |field| {
        let mut form = Form::new().text("chat_id", chat.to_string());
        if let Some(thread) = thread(to) {
            form = form.text("message_thread_id", thread.0.0.to_string());
        }
        if !caption.is_empty() {
            form = form.text("caption", caption.to_owned());
        }
        form.part(field, file.part())
    };
    let is_photo = matches!(file.mime.as_str(), "image/jpeg" | "image/png" | "image/webp");
    if is_photo && file.content.len() <= MAX_PHOTO_BYTES {
        match api.upload("sendPhoto", form("photo")).await {
            Err(ApiError::Other(SendError::Unreachable(_))) => {}
            Err(error) if error.may_be_about_content() => {}
            done => return done,
        }
    }
    api.upload("sendDocument", form("document")).await
}
