//! What counts as the same text in a search.

use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

/// Separates a key from its names. UTF-8 has no such byte, so no search matches across it.
pub(super) const SEPARATOR: u8 = 0xfe;

/// Removes the differences of letter case, of width and styling, and of the accents on Latin, Greek
/// and Cyrillic letters.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let plain: String = text.nfkd().filter(|c| !is_accent(c)).collect();
    // Unicode does not decompose a stroke, or the Turkish dotless i.
    let base_letter = |c| match c {
        'ı' => 'i',
        'ł' => 'l',
        'ø' => 'o',
        'đ' => 'd',
        other => other,
    };
    UniCase::unicode(plain).to_folded_case().chars().map(base_letter).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn letters_with_accents_and_strokes_fold_to_what_any_keyboard_has() {
        assert_eq!(super::fold("Łukasz Søren Đặng Işık Ｚoë"), "lukasz soren dang isik zoe");
    }
}
