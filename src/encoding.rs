//! Reads text files in the encodings in which people save them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The text of a file, which may be cut short, without a byte order mark. Returns `None` for a
/// binary file.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let text = detect(bytes).decode(bytes).0;
    (!text.contains('\0')).then(|| text.into_owned())
}

/// Encodes `text` as the file `original` is encoded. Returns `None` if that encoding lacks one of
/// its characters.
pub fn encode_like(original: &[u8], text: &str) -> Option<Vec<u8>> {
    let encoding = detect(original);
    let mut bytes =
        original[..Encoding::for_bom(original).map_or(0, |(_, length)| length)].to_vec();
    // encoding_rs has no encoder for UTF-16.
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        let (encoded, _, has_errors) = encoding.encode(text);
        bytes.extend_from_slice((!has_errors).then_some(&encoded)?);
    }
    Some(bytes)
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    // The detector rules UTF-8 out at the first bad byte, and a file that was cut may end in one.
    let (mut wide, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    if broken <= wide {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn unicode_files_are_read_and_written_back_unchanged() {
        for bytes in [
            &b"h\xC3\xA9"[..],
            b"\xEF\xBB\xBFh\xC3\xA9",
            b"\xFF\xFEh\0\xE9\0",
            b"\xFE\xFF\0h\0\xE9",
        ] {
            assert_eq!(decode(bytes).as_deref(), Some("hé"));
            assert_eq!(encode_like(bytes, "hé").as_deref(), Some(bytes));
        }
    }

    #[test]
    fn windows_code_pages_are_told_apart() {
        for (encoding, text) in [
            (WINDOWS_1252, "article;prix\r\ncafé crème;3 €\r\n“thé”;2 €\r\n"),
            (WINDOWS_1250, "Příliš žluťoučký kůň úpěl ďábelské ódy."),
            (WINDOWS_1251, "товар;цена\r\nчёрный чай;40\r\n"),
            (SHIFT_JIS, "今日はお茶を二杯飲みました。"),
            (GBK, "请证明勾股定理，并给出一个简单的例子。"),
        ] {
            let bytes = encoding.encode(text).0;
            assert_eq!(decode(&bytes).as_deref(), Some(text));
            assert_eq!(encode_like(&bytes, text).as_deref(), Some(&*bytes));
            assert_eq!(encode_like(&bytes, "🙂"), None);
        }
    }

    #[test]
    fn a_cut_file_stays_utf_8_and_a_binary_one_is_no_text() {
        assert_eq!(decode(b"caf\xC3\xA9 \xE2\x82").as_deref(), Some("café \u{FFFD}"));
        assert_eq!(decode(b"\x7FELF\0\0"), None);
        assert_eq!(decode(b"\xFF\xFE\0\0h\0\0\0"), None);
    }
}
