//! What a message holds besides text.

use serde::Deserialize;
use serde_json::Value;
use teloxide_core::types::{self, FileMeta, Location, MediaKind, MessageKind};
use thinkd_channel::{Attachment, Extra, Message};

/// The fields that hold a file, with the media type that each implies. An animation also comes as a
/// document, so only the first that is present counts.
const FILES: [(&str, Option<&str>); 10] = [
    ("photo", Some("image/jpeg")),
    ("animation", Some("video/mp4")),
    ("document", None),
    ("voice", Some("audio/ogg")),
    ("audio", Some("audio/mpeg")),
    ("video", Some("video/mp4")),
    ("video_note", Some("video/mp4")),
    ("live_photo", Some("video/mp4")),
    ("story", None),
    ("paid_media", None),
];
/// The fields that are given as text.
const DESCRIBED: [&str; 8] =
    ["sticker", "venue", "location", "contact", "poll", "checklist", "game", "dice"];

/// What all of teloxide's file types have in common. Most of them refuse a file without a media type.
#[derive(Deserialize)]
struct File {
    #[serde(flatten)]
    meta: FileMeta,
    file_name: Option<String>,
    mime_type: Option<String>,
}

/// Adds the media of a message or of a rich block. What has no `description` is given as its JSON,
/// which a model can read too.
pub(super) fn add(message: &mut Message, holder: &Value, description: Option<Extra>) {
    let json = |kind: &&str| Some(Extra::new(*kind, holder.get(kind)?.to_string()));
    message.extras.extend(description.or_else(|| DESCRIBED.iter().find_map(json)));
    message.attachments.extend(attachment(holder));
}

/// Of a photo's sizes, this takes the largest.
fn attachment(holder: &Value) -> Option<Attachment> {
    let (kind, implied, found) =
        FILES.iter().find_map(|(kind, mime)| Some((*kind, *mime, holder.get(kind)?)))?;
    let largest =
        found.as_array().and_then(|sizes| sizes.iter().max_by_key(|size| size["width"].as_u64()));
    let Ok(file) = File::deserialize(largest.unwrap_or(found)) else {
        return Some(Attachment { name: kind.into(), mime: None, size: None, handle: None });
    };
    Some(Attachment {
        name: file.file_name.unwrap_or_else(|| kind.into()),
        mime: file.mime_type.or(implied.map(str::to_owned)),
        // teloxide gives an unknown size as the largest number.
        size: (file.meta.size < u32::MAX).then_some(file.meta.size.into()),
        handle: Some(file.meta.id.0),
    })
}

pub(super) fn describe(message: &types::Message) -> Option<Extra> {
    let MessageKind::Common(common) = &message.kind else { return None };
    let coordinates =
        |at: &Location| format!("latitude {}, longitude {}", at.latitude, at.longitude);
    let (label, lines) = match &common.media_kind {
        MediaKind::Sticker(media) => ("Sticker", Vec::from_iter(media.sticker.emoji.clone())),
        MediaKind::Location(media) => ("Location", vec![coordinates(&media.location)]),
        MediaKind::Venue(types::MediaVenue { venue }) => (
            "Location",
            vec![venue.title.clone(), venue.address.clone(), coordinates(&venue.location)],
        ),
        MediaKind::Contact(types::MediaContact { contact }) => {
            let name =
                format!("{} {}", contact.first_name, contact.last_name.as_deref().unwrap_or(""));
            ("Contact", vec![name.trim_end().into(), contact.phone_number.clone()])
        }
        MediaKind::Poll(types::MediaPoll { poll }) => {
            let options =
                poll.options.iter().map(|it| format!("- {} (votes: {})", it.text, it.voter_count));
            ("Poll", [poll.question.clone()].into_iter().chain(options).collect())
        }
        MediaKind::Checklist(types::MediaChecklist { checklist }) => {
            let tasks = checklist.tasks.iter().map(|task| {
                format!("- [{}] {}", if task.is_completed() { 'x' } else { ' ' }, task.text)
            });
            ("Checklist", [checklist.title.clone()].into_iter().chain(tasks).collect())
        }
        MediaKind::Game(media) => {
            ("Game", vec![media.game.title.clone(), media.game.description.clone()])
        }
        _ => return None,
    };
    Some(Extra::new(label, lines.join("\n")))
}
