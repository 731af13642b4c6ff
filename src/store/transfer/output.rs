//! Collects the lines of an export and hands them out in pages.

use super::line::ExportLine;
use super::{Counts, PAGE_BYTES};

/// How many losses are described. The rest are only counted.
const MAX_DESCRIBED_LOSSES: usize = 1000;

#[derive(Default)]
pub(super) struct ExportOutput {
    pub(super) counts: Counts,
    text: String,
    /// How many bytes of `text` have been handed out.
    taken: usize,
    losses: Vec<String>,
    further_losses: u64,
}

impl ExportOutput {
    pub(super) fn push(&mut self, line: &ExportLine) {
        self.counts.add(line);
        self.text.drain(..std::mem::take(&mut self.taken));
        self.text += &serde_json::to_string(line).expect("a line holds only text and numbers");
        self.text.push('\n');
    }

    pub(super) fn has_full_page(&self) -> bool {
        self.text.len() - self.taken >= PAGE_BYTES
    }

    pub(super) fn take_page(&mut self) -> Option<String> {
        let rest = &self.text[self.taken..];
        let page = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
        self.taken += page.len();
        (!page.is_empty()).then(|| page.to_owned())
    }

    pub(super) fn report(&mut self, loss: String) {
        if self.losses.len() < MAX_DESCRIBED_LOSSES {
            self.losses.push(loss);
        } else {
            self.further_losses += 1;
        }
    }

    pub(super) fn losses(&self) -> Vec<String> {
        let further = self.further_losses;
        let rest = (further > 0).then(|| format!("There are {further} more such losses."));
        self.losses.iter().cloned().chain(rest).collect()
    }
}
