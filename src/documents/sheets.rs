//! Writes a workbook's sheets as rows of values with tabs between them.
//!
//! Cells are read one by one, because `calamine`'s ranges take memory for every empty cell.

use std::io::Cursor;

use calamine::{Data, DataRef, ExcelDateTime, Reader, SheetType, Xlsx, XlsxError};

use super::{DocumentError, MAX_TEXT_BYTES, child::Sections};

impl From<XlsxError> for DocumentError {
    fn from(_: XlsxError) -> Self {
        Self::Unreadable
    }
}

pub(super) fn read(content: &[u8], sections: &mut Sections) -> Result<(), DocumentError> {
    let mut workbook = Xlsx::new(Cursor::new(content))?;
    let sheets = workbook.sheets_metadata().to_vec();
    for sheet in sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name)?;
        let mut rows = Rows::default();
        while let Some(cell) = cells.next_cell_with_formula()? {
            rows.push(cell.pos, &cell_text(cell.value, cell.formula))?;
        }
        sections.push(&format!("Sheet {}", sheet.name), &rows.text)?;
    }
    Ok(())
}

/// A value stays in its column. Empty rows are left out.
#[derive(Default)]
struct Rows {
    text: String,
    /// The row and the column of the last value.
    last: Option<(u32, u32)>,
}

impl Rows {
    fn push(&mut self, (row, column): (u32, u32), value: &str) -> Result<(), DocumentError> {
        if value.is_empty() {
            return Ok(());
        }
        let tabs = match self.last.replace((row, column)) {
            Some((last_row, before)) if last_row == row => column.saturating_sub(before).max(1),
            last => {
                self.text.extend(last.map(|_| '\n'));
                column
            }
        } as usize;
        if self.text.len() + tabs + value.len() > MAX_TEXT_BYTES {
            return Err(DocumentError::TooMuchText);
        }
        self.text.push_str(&"\t".repeat(tabs));
        self.text.push_str(&value.replace(['\n', '\t'], " "));
        Ok(())
    }
}

/// A formula gives the result that was saved with it, or else itself.
fn cell_text(value: DataRef<'_>, formula: Option<String>) -> String {
    match (value, formula) {
        (DataRef::Empty, Some(formula)) => format!("={formula}"),
        (DataRef::Bool(value), _) => value.to_string().to_uppercase(),
        (DataRef::DateTime(time), _) => time_text(&time),
        (value, _) => Data::from(value).to_string(),
    }
}

fn time_text(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    if time.is_duration() || days < 1.0 {
        let seconds = (days.abs() * 86_400.0).round() as u64;
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    match days.fract() {
        0.0 => format!("{year}-{month:02}-{day:02}"),
        _ => format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::btree_map, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_value_stays_in_its_column_and_row(
            cells in btree_map((0..5_u32, 0..9_u32), "[a茶\t\n]{0,3}", 0..20),
        ) {
            let mut rows = Rows::default();
            for (position, value) in &cells {
                rows.push(*position, value).unwrap();
            }
            let filled: Vec<_> = cells.iter().filter(|(_, value)| !value.is_empty()).collect();
            let expected = filled.chunk_by(|a, b| a.0.0 == b.0.0);
            prop_assert_eq!(rows.text.lines().count(), expected.clone().count());
            for (line, row) in rows.text.lines().zip(expected) {
                for ((_, column), value) in row {
                    let found = line.split('\t').nth(*column as usize);
                    prop_assert_eq!(found, Some(&*value.replace(['\n', '\t'], " ")));
                }
            }
        }
    }
}
