//! Reads a workbook's sheets as rows of values with tabs between them.

use jiff::{SignedDuration, civil};
use roxmltree::Node;

use super::{
    package::{Package, Relationships, elements, parse, relationship_id},
    prose,
};
use crate::documents::{DocumentError, MAX_TEXT_BYTES, child::Sections};

/// What the cells of all sheets refer to.
struct Workbook {
    strings: Vec<String>,
    /// Whether each cell style shows a number as a date or a time.
    date_styles: Vec<bool>,
    /// The day whose serial number is 0.
    epoch: civil::Date,
}

pub(super) fn read(
    package: &mut Package<'_>,
    root: Node<'_, '_>,
    related: &Relationships,
    sections: &mut Sections,
) -> Result<(), DocumentError> {
    let from_1904 = elements(root, "workbookPr")
        .any(|it| matches!(it.attribute("date1904"), Some("1" | "true")));
    let epoch = if from_1904 { civil::date(1904, 1, 1) } else { civil::date(1899, 12, 30) };
    let mut workbook = Workbook { strings: Vec::new(), date_styles: Vec::new(), epoch };
    if let Some(part) = related.of_kind("sharedStrings") {
        let xml = package.read(&part)?;
        workbook.strings = elements(parse(&xml)?.root(), "si").map(prose).collect();
    }
    if let Some(part) = related.of_kind("styles") {
        workbook.date_styles = date_styles(parse(&package.read(&part)?)?.root());
    }
    elements(root, "sheet").try_for_each(|sheet| {
        let xml = package.read(related.with_id(relationship_id(sheet).unwrap_or_default())?)?;
        let title = format!("Sheet {}", sheet.attribute("name").unwrap_or_default());
        sections.push(&title, &workbook.rows(parse(&xml)?.root())?)
    })
}

impl Workbook {
    fn rows(&self, sheet: Node<'_, '_>) -> Result<String, DocumentError> {
        let mut text = String::new();
        for row in elements(sheet, "row") {
            let (mut next, mut tabs) = (0, 0);
            for cell in elements(row, "c") {
                let index = cell.attribute("r").and_then(column).unwrap_or(next).max(next);
                next = index + 1;
                if let Some(value) = self.value(cell).filter(|value| !value.is_empty()) {
                    text.push_str(&"\t".repeat(index - tabs));
                    text.push_str(&value.replace(['\n', '\t'], " "));
                    tabs = index;
                }
                if text.len() > MAX_TEXT_BYTES {
                    return Err(DocumentError::TooMuchText);
                }
            }
            if !text.ends_with('\n') {
                text.push('\n');
            }
        }
        Ok(text)
    }

    /// A formula gives the result that was saved with it, or else itself.
    fn value(&self, cell: Node<'_, '_>) -> Option<String> {
        let child = |name| elements(cell, name).next()?.text();
        Some(match (cell.attribute("t").unwrap_or("n"), child("v")) {
            ("inlineStr", _) => prose(cell),
            (_, None) => format!("={}", child("f")?),
            ("s", Some(index)) => self.strings.get(index.parse::<usize>().ok()?)?.clone(),
            ("b", Some(value)) => if value == "1" { "TRUE" } else { "FALSE" }.into(),
            ("n", Some(number)) => self.date(cell, number).unwrap_or_else(|| number.into()),
            (_, Some(value)) => value.into(),
        })
    }

    fn date(&self, cell: Node<'_, '_>, number: &str) -> Option<String> {
        let style: usize = cell.attribute("s")?.parse().ok()?;
        let days: f64 =
            number.parse().ok().filter(|_| self.date_styles.get(style) == Some(&true))?;
        let elapsed = SignedDuration::from_secs((days * 86_400.0).round() as i64);
        let time = self.epoch.at(0, 0, 0, 0).checked_add(elapsed).ok()?;
        Some(match days {
            0.0..1.0 => time.time().to_string(),
            _ if days.fract() == 0.0 => time.date().to_string(),
            _ => time.to_string(),
        })
    }
}

/// The index of the column in a reference such as `AB12`.
fn column(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(3);
    letters.fold(0, |sum, letter| sum * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}

fn date_styles(styles: Node<'_, '_>) -> Vec<bool> {
    let custom: Vec<_> = elements(styles, "numFmts").flat_map(|it| it.children()).collect();
    let is_date = |id: &str| match custom.iter().find(|it| it.attribute("numFmtId") == Some(id)) {
        Some(format) => is_date_format(format.attribute("formatCode").unwrap_or_default()),
        None => matches!(id.parse::<u32>(), Ok(14..=22 | 27..=36 | 45 | 47 | 50..=58)),
    };
    let cell_styles = elements(styles, "cellXfs").flat_map(|list| elements(list, "xf"));
    cell_styles.map(|style| style.attribute("numFmtId").is_some_and(is_date)).collect()
}

/// Whether a number format has a date's or a time's letter outside its literal text.
fn is_date_format(code: &str) -> bool {
    let mut chars = code.chars().map(|c| c.to_ascii_lowercase());
    while let Some(c) = chars.next() {
        let _skipped = match c {
            '"' => chars.find(|c| *c == '"'),
            '\\' | '_' | '*' => chars.next(),
            // `[h]` makes it a duration. Other brackets hold a colour, a currency or a condition.
            '[' if chars.next() == Some('h') => return false,
            '[' => chars.find(|c| *c == ']'),
            'y' | 'm' | 'd' | 'h' | 's' => return true,
            _ => None,
        };
    }
    false
}
