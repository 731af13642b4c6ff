//! A table as lines of monospace text.

use std::mem::take;

use pulldown_cmark::Alignment;
use unicode_width::UnicodeWidthStr;

/// Cells are padded to this width at most, so that one long cell does not swell every row.
const MAX_PADDING: usize = 40;

/// A table that is being read, cell by cell.
#[derive(Default)]
pub(super) struct Table {
    alignments: Vec<Alignment>,
    rows: Vec<Vec<String>>,
    row: Vec<String>,
    cell: String,
    /// Where in the source the last cell ended.
    read: usize,
}

impl Table {
    pub(super) fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, ..Self::default() }
    }

    pub(super) fn write(&mut self, text: &str) {
        self.cell.push_str(text);
    }

    pub(super) fn end_cell(&mut self, at: usize) {
        self.row.push(take(&mut self.cell));
        self.read = at;
    }

    /// `source` ends with the row. The parser drops cells beyond the header's; they are kept here.
    pub(super) fn end_row(&mut self, source: &str) {
        let rest = source.get(self.read..).unwrap_or_default();
        let rest = rest.trim_matches(|c: char| c == '|' || c.is_whitespace());
        if !rest.is_empty() {
            self.row.push(rest.to_owned());
        }
        self.rows.push(take(&mut self.row));
    }

    pub(super) fn finish(self) -> String {
        let mut widths = vec![1; self.alignments.len()];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.width().clamp(*width, MAX_PADDING);
            }
        }
        let mut lines: Vec<_> = self.rows.iter().map(|row| self.line(row, &widths)).collect();
        let rule: Vec<_> = widths.iter().map(|width| "-".repeat(*width)).collect();
        lines.insert(1, rule.join("-+-"));
        lines.join("\n")
    }

    fn line(&self, row: &[String], widths: &[usize]) -> String {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let room = widths.get(column).map_or(0, |width| width.saturating_sub(cell.width()));
            let left = match self.alignments.get(column) {
                Some(Alignment::Right) => room,
                Some(Alignment::Center) => room / 2,
                _ => 0,
            };
            format!("{}{cell}{}", " ".repeat(left), " ".repeat(room - left))
        });
        cells.collect::<Vec<_>>().join(" | ").trim_end().to_owned()
    }
}
