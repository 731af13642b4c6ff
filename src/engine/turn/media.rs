//! Reads from the store the media that a turn's requests carry.

use crate::{
    agent::Turn,
    conversation::{ContentPart, Entry, MediaContent, omit_oldest_media},
    session::SessionKey,
    store::{AttachmentStore, StoreError},
};

/// Loads as many of the latest media as fit in a request. The history of `turn` belongs to the
/// session `history_owner`, and its steps to `own`.
pub(super) async fn load(
    store: &dyn AttachmentStore,
    turn: &mut Turn,
    history_owner: &SessionKey,
    own: &SessionKey,
) -> Result<(), StoreError> {
    let models = || turn.fallbacks.iter().chain([&turn.model]);
    let sees_images = models().any(|model| model.sees_images);
    let max_pdf_bytes = models().map(|model| model.max_pdf_bytes).max().unwrap_or_default();
    for part in turn.history.entries.iter_mut().chain(&mut turn.steps).flat_map(Entry::parts_mut) {
        // A PDF that goes as text must take no room from the photos.
        if let ContentPart::Pdf(pdf) = part
            && pdf.media.size > max_pdf_bytes
        {
            pdf.media.content = MediaContent::Omitted;
        }
    }
    omit_oldest_media(turn.history.entries.iter_mut().chain(&mut turn.steps));
    for (session, entries) in [(history_owner, &mut turn.history.entries), (own, &mut turn.steps)] {
        let parts = entries.iter_mut().flat_map(Entry::parts_mut);
        let parts = parts.filter(|part| sees_images || matches!(part, ContentPart::Pdf(_)));
        let wanted: Vec<_> = parts.filter_map(ContentPart::media_mut).collect();
        for media in wanted {
            if media.content != MediaContent::Stored {
                continue;
            }
            media.content = match store.get(session.as_str(), media.id).await {
                Ok(Some(content)) => MediaContent::Loaded(content),
                Ok(None) | Err(StoreError::Corrupt(_)) => {
                    tracing::warn!(id = %media.id, "an attachment is missing or damaged");
                    MediaContent::Omitted
                }
                Err(error) => return Err(error),
            };
        }
    }
    Ok(())
}
