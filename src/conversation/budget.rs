//! Limits the media in one request.

use super::{ContentPart, Entry, MediaContent};

/// The most bytes of media in a request. In base64, that is half of what Gemini accepts.
pub const MAX_MEDIA_BYTES: u64 = 8_000_000;
/// Above this number, Anthropic and Bedrock apply stricter limits.
const MAX_MEDIA: u64 = 20;
/// The most PDFs that Bedrock accepts in a request.
const MAX_PDFS: u64 = 5;
/// The most pages in a request that every provider accepts.
pub const MAX_PDF_PAGES: u64 = 100;
const LIMITS: [u64; 4] = [MAX_MEDIA, MAX_MEDIA_BYTES, MAX_PDFS, MAX_PDF_PAGES];

/// Marks the oldest media of a conversation as omitted, so that the rest fit in one request.
///
/// Whenever an entry would exceed a limit, earlier media go until half of each limit is free. The
/// choice depends only on the entries up to that one, so the following requests begin alike and a
/// provider's prompt cache holds.
pub fn omit_oldest_media<'a>(entries: impl IntoIterator<Item = &'a mut Entry>) {
    let (mut all, mut first_kept, mut used) = (Vec::new(), 0, [0_u128; LIMITS.len()]);
    for entry in entries {
        let earlier = all.len();
        for part in entry.parts_mut() {
            let (pdfs, pages) =
                if let ContentPart::Pdf(pdf) = part { (1, pdf.pages) } else { (0, 0) };
            if let Some(media) = part.media_mut().filter(|it| it.content != MediaContent::Omitted) {
                let size = [1, media.size, pdfs, pages].map(u128::from);
                used.iter_mut().zip(size).for_each(|(used, size)| *used += size);
                all.push((media, size));
            }
        }
        let fits = |used: &[u128], share: u128| {
            used.iter().zip(LIMITS).all(|(used, limit)| used * share <= u128::from(limit))
        };
        if fits(&used, 1) {
            continue;
        }
        // An entry loses its own media only if they exceed a limit by themselves.
        while !fits(&used, if first_kept < earlier { 2 } else { 1 }) {
            used.iter_mut().zip(all[first_kept].1).for_each(|(used, size)| *used -= size);
            first_kept += 1;
        }
    }
    all.into_iter().take(first_kept).for_each(|(media, _)| media.content = MediaContent::Omitted);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conversation::{Media, Question};

    /// How many media are omitted from questions whose media have these sizes.
    fn omitted(questions: &[&[u64]]) -> usize {
        let image = |size: &u64| {
            ContentPart::Image(Media { size: *size, ..Media::new("image/png", "pix".into()) })
        };
        let question = |sizes: &&[u64]| {
            let parts = sizes.iter().map(image).collect();
            Entry::Question(Question { parts, ..Question::default() })
        };
        let mut entries: Vec<_> = questions.iter().map(question).collect();
        omit_oldest_media(&mut entries);
        let media = entries.iter().flat_map(Entry::parts).filter_map(ContentPart::media);
        media.take_while(|media| media.content == MediaContent::Omitted).count()
    }

    #[test]
    fn the_oldest_media_go_in_batches() {
        let small = [20, 21, 31, 32].map(|count| omitted(&vec![&[1][..]; count]));
        assert_eq!(small, [0, 11, 11, 22]);
        let large = [8, 9, 13, 14].map(|count| omitted(&vec![&[1_000_000][..]; count]));
        assert_eq!(large, [0, 5, 5, 10]);
    }

    #[test]
    fn the_latest_question_stays_whole_if_it_fits_by_itself() {
        assert_eq!(omitted(&[&[1, 1], &[800_000; 10]]), 2);
        assert_eq!(omitted(&[&[1], &[3_750_000; 3]]), 2);
        assert_eq!(omitted(&[&[u64::MAX, u64::MAX]]), 2);
    }
}
