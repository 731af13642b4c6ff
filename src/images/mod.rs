//! Prepares images for models: upright, and no larger than a model uses.
//!
//! Images are decoded in a child process.

mod child;
mod decode;
mod scale;
#[cfg(test)]
mod tests;

use std::io;

use bytes::Bytes;
use image::ImageFormat;
use tokio::sync::Semaphore;

pub(crate) use self::child::{CHILD_ARGUMENT, run_child};
use crate::{
    conversation::{MAX_MEDIA_BYTES, Media},
    parser_process::{self, TIMEOUT},
};

/// Ten images of this size fit in one request.
const MAX_OUTPUT_BYTES: usize = MAX_MEDIA_BYTES as usize / 10;
/// Anthropic scales a longer side down to this, and other providers to something near it.
const MAX_SIDE: u32 = 1568;

static CHILDREN: Semaphore = Semaphore::const_new(2);

/// Why an image cannot be given to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("the image has too many pixels")]
    TooManyPixels,
    #[error("the image cannot be decoded")]
    Undecodable,
}

/// The MIME type that the first bytes of `content` show, if it is a supported image.
pub fn mime_type(content: &[u8]) -> Option<&'static str> {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    let format = image::guess_format(content).ok()?;
    matches!(format, Gif | Jpeg | Png | WebP).then(|| format.to_mime_type())
}

/// Rotates an image and scales it down as needed. One that needs neither keeps its bytes.
pub async fn prepare(content: Bytes) -> Result<Media, ImageError> {
    let _permit = CHILDREN.acquire().await;
    let prepared = match tokio::time::timeout(TIMEOUT, in_child(&content)).await {
        Ok(Ok(prepared)) => prepared,
        Ok(Err(error)) => {
            tracing::warn!("the process that scales images cannot be started: {error}");
            Err(ImageError::Undecodable)
        }
        Err(_) => Err(ImageError::TooManyPixels),
    };
    let content = match prepared {
        Ok(Some(changed)) => changed.into(),
        Ok(None) => content,
        // A provider may know a variant of the format that our decoders do not.
        Err(ImageError::Undecodable) if content.len() <= MAX_OUTPUT_BYTES => content,
        Err(error) => return Err(error),
    };
    Ok(Media::new(mime_type(&content).ok_or(ImageError::Undecodable)?, content))
}

/// Runs [`scale::fit`] in a child process.
async fn in_child(content: &[u8]) -> io::Result<Result<Option<Vec<u8>>, ImageError>> {
    let output = parser_process::run(CHILD_ARGUMENT, content).await?;
    Ok(match output.status.code() {
        Some(0) => Ok(Some(output.stdout).filter(|changed| !changed.is_empty())),
        Some(code) if code == i32::from(child::TOO_MANY_PIXELS) => Err(ImageError::TooManyPixels),
        _ => Err(ImageError::Undecodable),
    })
}
