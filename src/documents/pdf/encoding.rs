//! Finds the text of each code in a simple font (ISO 32000-1, section 9.6.6).
//!
//! `lopdf` does the mapping, but needs help twice. It drops a font's whole list of glyph names if
//! it does not know one of them, and it ignores the names in an embedded font, which TeX relies on.

use lopdf::{Dictionary, Document, Object, dictionary};

/// The text of all 256 codes.
pub(super) fn characters(font: &Dictionary, document: &Document) -> Vec<String> {
    let mut font = font.clone();
    let given = font.get_deref(b"Encoding", document).ok();
    if !matches!(given, Some(Object::Name(_))) {
        let mut encoding = given.and_then(|it| it.as_dict().ok()).cloned().unwrap_or_default();
        let embedded = embedded_names(&font, document).filter(|_| !encoding.has(b"BaseEncoding"));
        let names = embedded.into_iter().flatten().chain(listed_names(&encoding, document));
        let known = names.filter(|(_, name)| is_known(name, document));
        let differences: Vec<_> = known
            .flat_map(|(code, name)| [Object::Integer(code.into()), Object::Name(name)])
            .collect();
        encoding.set("Differences", differences);
        font.set("Encoding", encoding);
    }
    let encoding = font.get_font_encoding(document).ok();
    let text = |code| encoding.as_ref().and_then(|it| it.bytes_to_string(&[code]).ok());
    (0..=u8::MAX).map(|code| text(code).unwrap_or(char::REPLACEMENT_CHARACTER.into())).collect()
}

/// In `Differences`, a number gives the code of the next name, and further names count on from it.
fn listed_names(encoding: &Dictionary, document: &Document) -> Vec<(u8, Vec<u8>)> {
    let items = encoding.get_deref(b"Differences", document).and_then(Object::as_array);
    let (mut names, mut code) = (Vec::new(), None);
    for item in items.into_iter().flatten() {
        code = match item {
            Object::Name(name) => {
                names.extend(code.map(|code| (code, name.clone())));
                code.and_then(|code: u8| code.checked_add(1))
            }
            number => number.as_i64().ok().and_then(|number| number.try_into().ok()),
        };
    }
    names
}

/// A Type 1 font program names its glyphs in entries such as `dup 20 /lessequal put`.
fn embedded_names(font: &Dictionary, document: &Document) -> Option<Vec<(u8, Vec<u8>)>> {
    let descriptor = font.get_deref(b"FontDescriptor", document).ok()?.as_dict().ok()?;
    let program = descriptor.get_deref(b"FontFile", document).ok()?.as_stream().ok()?;
    let program = program.get_plain_content().ok()?;
    let program = String::from_utf8_lossy(&program);
    let entries = program.split("eexec").next()?.split("dup ").filter_map(|entry| {
        let (code, rest) = entry.split_once('/')?;
        Some((code.trim().parse().ok()?, rest.split_once(" put")?.0.into()))
    });
    Some(entries.collect())
}

/// `lopdf` does not export its glyph list, so it is asked to decode a font with only this glyph.
fn is_known(name: &[u8], document: &Document) -> bool {
    let differences = vec![Object::Integer(0), Object::Name(name.into())];
    let font = dictionary! { "Type" => "Font", "Encoding" => dictionary! { "Differences" => differences } };
    let text = font.get_font_encoding(document).and_then(|encoding| encoding.bytes_to_string(&[0]));
    text.is_ok_and(|text| !text.is_empty())
}
