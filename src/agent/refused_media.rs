//! Takes media out of a request that a provider has refused.

use std::sync::Arc;

use super::{Turn, TurnError};
use crate::{
    conversation::{ContentPart, Entry, MediaContent},
    provider::formats::parts::accepts,
    text::{self, Text},
};

/// Replaces the history's media with a note for this turn, since another model may have accepted
/// them and may get them again. Returns `false` if none were left.
pub(super) fn omit_earlier(turn: &mut Turn) -> bool {
    omit(turn.history.entries.iter_mut())
}

/// Does the same for the images that tools have returned. Some servers take none in that place.
pub(super) fn omit_from_results(turn: &mut Turn) -> bool {
    let entries = turn.history.entries.iter_mut().chain(&mut turn.steps);
    turn.model.sees_images && omit(entries.filter(|entry| matches!(entry, Entry::Results(_))))
}

fn omit<'a>(entries: impl Iterator<Item = &'a mut Entry>) -> bool {
    let mut omitted_any = false;
    for media in entries.flat_map(Entry::parts_mut).filter_map(ContentPart::media_mut) {
        let before = std::mem::replace(&mut media.content, MediaContent::Omitted);
        omitted_any |= !matches!(before, MediaContent::Omitted);
    }
    omitted_any
}

/// Gives the turn's model the text of each PDF in place of the file. Returns `false` if it got no
/// file. Providers word such a refusal in too many ways to recognise it.
pub(super) fn send_pdfs_as_text(turn: &mut Turn) -> bool {
    let mut parts = turn.history.entries.iter().chain(&turn.steps).flat_map(Entry::parts);
    let had_file = parts.any(|part| matches!(part, ContentPart::Pdf(_)) && is_sent(turn, part));
    drop(parts);
    if had_file {
        Arc::make_mut(&mut turn.model).max_pdf_bytes = 0;
    }
    had_file
}

fn is_sent(turn: &Turn, part: &ContentPart) -> bool {
    part.media().is_some_and(|media| media.bytes().is_some()) && accepts(&turn.model, part)
}

/// Fails if the question consists of PDFs without text, and the turn's model gets none as a file.
pub(super) fn check_readable(turn: &Turn) -> Result<(), TurnError> {
    let [Entry::Question(question)] = turn.steps.as_slice() else { return Ok(()) };
    let unreadable = question.parts.iter().filter_map(|part| match part {
        ContentPart::Pdf(pdf) if !pdf.has_text && !is_sent(turn, part) => {
            Some(text::cannot_read(&pdf.name, text::document_has_no_text()))
        }
        _ => None,
    });
    let errors: Vec<_> = unreadable.collect();
    if question.text.trim().is_empty() && !errors.is_empty() && errors.len() == question.files.len()
    {
        return Err(TurnError::Model(Text::lines(errors)));
    }
    Ok(())
}
