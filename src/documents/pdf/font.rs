//! The characters and the widths of a font's glyphs.

use std::collections::HashMap;

use lopdf::{Dictionary, Document, Encoding, Object};

/// The width of a glyph in a simple font that lists none, in thousandths of the font size.
const AVERAGE_WIDTH: f32 = 500.0;

pub(super) struct Font<'a> {
    characters: Characters<'a>,
    /// Two in a composite font, and one in a simple font.
    pub(super) code_bytes: usize,
    widths: HashMap<u32, f32>,
    default_width: f32,
    /// The share of the font size that one unit of width is.
    unit: f32,
}

enum Characters<'a> {
    /// The text of each one-byte code.
    Simple(Vec<String>),
    Composite(Option<Encoding<'a>>),
}

impl<'a> Font<'a> {
    pub(super) fn new(font: &'a Dictionary, document: &'a Document) -> Self {
        let list = |holder: &'a Dictionary, key: &[u8]| {
            let list = holder.get_deref(key, document).and_then(Object::as_array);
            resolved(list.map_or(&[][..], Vec::as_slice), document)
        };
        let number = |holder: &Dictionary, key: &[u8]| {
            holder.get_deref(key, document).and_then(Object::as_float).ok()
        };
        let descendant = list(font, b"DescendantFonts").first().and_then(|it| it.as_dict().ok());
        let (code_bytes, widths, default_width) = match descendant {
            Some(inner) => {
                let widths = composite_widths(&list(inner, b"W"), document);
                (2, widths, number(inner, b"DW").unwrap_or(1000.0))
            }
            None => {
                let first = number(font, b"FirstChar").unwrap_or_default();
                (1, consecutive_widths(first, list(font, b"Widths")).collect(), AVERAGE_WIDTH)
            }
        };
        let unit = list(font, b"FontMatrix").first().and_then(|scale| scale.as_float().ok());
        // Without a table of characters, the codes of a composite font would be read as nonsense.
        let is_usable = |it: &Encoding<'_>| !matches!(it, Encoding::OneByteEncoding(_));
        let characters = match descendant {
            Some(_) => {
                Characters::Composite(font.get_font_encoding(document).ok().filter(is_usable))
            }
            None => Characters::Simple(super::encoding::characters(font, document)),
        };
        Self { characters, code_bytes, widths, default_width, unit: unit.unwrap_or(0.001) }
    }

    pub(super) fn decode(&self, codes: &[u8]) -> String {
        match &self.characters {
            Characters::Simple(table) => {
                codes.iter().map(|code| &*table[usize::from(*code)]).collect()
            }
            Characters::Composite(encoding) => {
                let decoded = encoding.as_ref().and_then(|it| it.bytes_to_string(codes).ok());
                decoded.unwrap_or_else(|| char::REPLACEMENT_CHARACTER.into())
            }
        }
    }

    /// The width of a glyph, as a share of the font size.
    pub(super) fn width(&self, code: &[u8]) -> f32 {
        let code = code.iter().fold(0, |code, byte| code << 8 | u32::from(*byte));
        self.widths.get(&code).unwrap_or(&self.default_width) * self.unit
    }
}

fn resolved<'a>(items: &'a [Object], document: &'a Document) -> Vec<&'a Object> {
    items.iter().map(|item| document.dereference(item).map_or(item, |(_, it)| it)).collect()
}

fn consecutive_widths(first: f32, widths: Vec<&Object>) -> impl Iterator<Item = (u32, f32)> {
    let codes = first as u32..=u16::MAX.into();
    codes.zip(widths).filter_map(|(code, width)| Some((code, width.as_float().ok()?)))
}

/// Reads a `W` array, whose runs are either `first [widths]` or `first last width`.
fn composite_widths(mut runs: &[&Object], document: &Document) -> HashMap<u32, f32> {
    let number = |object: &Object| object.as_float().unwrap_or_default();
    let mut widths = HashMap::new();
    loop {
        runs = match runs {
            [first, Object::Array(list), rest @ ..] => {
                widths.extend(consecutive_widths(number(first), resolved(list, document)));
                rest
            }
            [first, last, width, rest @ ..] => {
                let codes = number(first) as u16..=number(last) as u16;
                widths.extend(codes.map(|code| (u32::from(code), number(width))));
                rest
            }
            _ => return widths,
        };
    }
}
