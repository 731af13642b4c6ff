//! What a message holds besides text.

use serde_json::Value;
use thinkd_channel::Attachment;

/// The fields that hold something, with the media type that each implies. An animation also comes
/// as a document and a venue as a location, so only the first that is present counts.
const KINDS: [(&str, Option<&str>); 18] = [
    ("photo", Some("image/jpeg")),
    ("animation", Some("video/mp4")),
    ("document", None),
    ("voice", Some("audio/ogg")),
    ("audio", Some("audio/mpeg")),
    ("video", Some("video/mp4")),
    ("video_note", Some("video/mp4")),
    ("live_photo", Some("video/mp4")),
    ("sticker", None),
    ("venue", None),
    ("location", None),
    ("contact", None),
    ("poll", None),
    ("dice", None),
    ("game", None),
    ("story", None),
    ("checklist", None),
    ("paid_media", None),
];

/// The attachment of a message or of a rich block. Of a photo's sizes it is the largest.
pub(super) fn read(holder: &Value) -> Option<Attachment> {
    let (kind, implied, found) =
        KINDS.iter().find_map(|(kind, mime)| Some((*kind, *mime, holder.get(kind)?)))?;
    let largest =
        found.as_array().and_then(|sizes| sizes.iter().max_by_key(|size| size["width"].as_u64()));
    let file = largest.unwrap_or(found);
    Some(Attachment {
        name: file["file_name"].as_str().unwrap_or(kind).to_owned(),
        mime: file["mime_type"].as_str().or(implied).map(str::to_owned),
        size: file["file_size"].as_u64(),
        // A sticker says too little to be worth a download.
        handle: file["file_id"].as_str().filter(|_| kind != "sticker").map(str::to_owned),
    })
}
