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
    // A Turkish dotless i has the same capital as an i.
    let plain: String = text.nfkd().filter(|c| !is_accent(c)).collect();
    UniCase::unicode(plain).to_folded_case().replace('ı', "i")
}
