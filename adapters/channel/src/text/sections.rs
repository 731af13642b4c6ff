//! The top-level blocks of Markdown, for a platform that can show a table as one.

use std::ops::Range;

pub use pulldown_cmark::Alignment;
use pulldown_cmark::{Event, Options, Parser, Tag};

/// One block with the lines after it. The sections of a text cover all of it.
pub struct Section<'a> {
    pub bytes: Range<usize>,
    /// Set if the section is a table and nothing else.
    pub table: Option<TableCells<'a>>,
}

pub struct TableCells<'a> {
    pub alignments: Vec<Alignment>,
    /// The Markdown of each cell. The first row is the header.
    pub rows: Vec<Vec<&'a str>>,
}

pub fn sections(source: &str) -> Vec<Section<'_>> {
    let (mut sections, mut depth) = (vec![Section { bytes: 0..source.len(), table: None }], 0);
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        let Event::Start(tag) = event else {
            depth -= usize::from(matches!(event, Event::End(_)));
            continue;
        };
        if let (0, Some(last)) = (depth, sections.last_mut()) {
            let line = source[..range.start].trim_end_matches([' ', '\t']).len();
            last.bytes.end = line;
            sections.push(Section { bytes: line..source.len(), table: None });
        }
        let Some(Section { table, .. }) = sections.last_mut() else { continue };
        match (tag, table.as_mut().map(|table| &mut table.rows)) {
            (Tag::Table(alignments), _) if depth == 0 => {
                *table = Some(TableCells { alignments, rows: Vec::new() });
            }
            (Tag::TableHead | Tag::TableRow, Some(rows)) => rows.push(Vec::new()),
            (Tag::TableCell, Some(rows)) => {
                rows.last_mut().into_iter().for_each(|row| row.push(source[range.clone()].trim()));
            }
            _ => {}
        }
        depth += 1;
    }
    for Section { bytes, table } in &mut sections {
        // The parser drops the cells that a row has too many, and link definitions.
        let words =
            |text: &str| text.chars().filter(|c| !"|-:".contains(*c) && !c.is_whitespace()).count();
        table.take_if(|table| {
            table.rows.iter().flatten().map(|cell| words(cell)).sum::<usize>()
                != words(&source[bytes.clone()])
        });
    }
    sections
}
