//! The lines that plugins add to a turn.

use crate::text::single_line;

/// How many of the latest lines a turn keeps.
const MAX_LINES: usize = 20;
const MAX_CHARS: usize = 300;

#[derive(Default)]
pub(super) struct Trace(pub(super) Vec<String>);

impl Trace {
    pub(super) fn push(&mut self, line: &str) {
        if self.0.len() == MAX_LINES {
            self.0.remove(0);
        }
        self.0.push(single_line(line, MAX_CHARS));
    }
}
