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
    omit_oldest_media(turn.history.entries.iter_mut().chain(&mut turn.steps));
    if !turn.model.sees_images && !turn.fallbacks.iter().any(|model| model.sees_images) {
        return Ok(());
    }
    for (session, entries) in [(history_owner, &mut turn.history.entries), (own, &mut turn.steps)] {
        let parts = entries.iter_mut().flat_map(Entry::parts_mut);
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
