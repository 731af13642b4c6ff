//! A recording, with its format and its length.

use bytes::Bytes;

use crate::catalog::AUDIO_TOKENS_PER_SECOND;

/// A recording in a format that speech models accept.
pub struct Audio {
    pub(super) content: Bytes,
    /// Providers tell the format from the file's name.
    pub(super) extension: &'static str,
    pub(super) mime: &'static str,
    /// The bytes in a second, at the format's usual quality.
    usual_rate: u64,
}

impl Audio {
    /// Returns `None` unless the first bytes show a supported format.
    pub fn new(content: Bytes) -> Option<Self> {
        let (extension, mime, usual_rate) = match &content[..] {
            [b'O', b'g', b'g', b'S', ..] => ("ogg", "audio/ogg", 4_000),
            [b'R', b'I', b'F', b'F', ..] => ("wav", "audio/wav", 88_200),
            [b'f', b'L', b'a', b'C', ..] => ("flac", "audio/flac", 44_100),
            [b'I', b'D', b'3', ..] | [0xff, 0xe0..=0xff, ..] => ("mp3", "audio/mpeg", 16_000),
            [_, _, _, _, b'f', b't', b'y', b'p', ..] => ("m4a", "audio/mp4", 8_000),
            [0x1a, 0x45, 0xdf, 0xa3, ..] => ("webm", "audio/webm", 8_000),
            _ => return None,
        };
        Some(Self { content, extension, mime, usual_rate })
    }

    pub fn estimated_tokens(&self) -> u64 {
        let seconds = self.opus_seconds();
        seconds.unwrap_or((self.content.len() as u64).div_ceil(self.usual_rate))
            * AUDIO_TOKENS_PER_SECOND
    }

    /// The last page of an Ogg Opus file counts its samples at 48 kHz (RFC 7845, section 4). A
    /// length that is far outside Opus's bit rates is not believed.
    fn opus_seconds(&self) -> Option<u64> {
        let content = &self.content;
        content.get(28..36).filter(|codec| *codec == b"OpusHead")?;
        let last_page = content.windows(5).rposition(|start| start == b"OggS\0")?;
        let samples = u64::from_le_bytes(*content.get(last_page + 6..)?.first_chunk()?);
        let size = content.len() as u64;
        Some(samples.div_ceil(48_000))
            .filter(|seconds| (size / 64_000..=size / 50).contains(seconds))
    }
}
