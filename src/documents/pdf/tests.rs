use lopdf::{Dictionary, Document, Object, Stream, dictionary};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::page::PageReader;

/// The text of a page whose font `/F` has the keys `font`. Each glyph is half as wide as its size.
fn read(content: &str, font: impl FnOnce(&mut Document) -> Dictionary) -> String {
    let mut document = Document::new();
    let mut font = font(&mut document);
    font.set("Type", "Font");
    let contents = document.add_object(Stream::new(Dictionary::new(), content.into()));
    let resources = dictionary! { "Font" => dictionary! { "F" => font } };
    let page =
        document.add_object(dictionary! { "Contents" => contents, "Resources" => resources });
    PageReader::new(&document).read(page).unwrap()
}

#[test]
fn glyph_names_come_from_the_encoding_and_then_from_the_embedded_font() {
    let text = read("BT /F 10 Tf (\\001\\003\\024a) Tj ET", |document| {
        let program = b"dup 1 /A put\ndup 20/lessequal put\nreadonly def currentfile eexec";
        let program = document.add_object(Stream::new(Dictionary::new(), program.into()));
        let names: Vec<Object> = vec![1.into(), "eacute".into(), ".notdef".into(), "emdash".into()];
        dictionary! {
            "Encoding" => dictionary! { "Differences" => names },
            "FontDescriptor" => dictionary! { "FontFile" => program },
        }
    });
    assert_eq!(text, "é—≤a");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn words_and_lines_survive_any_size_rotation_and_kerning(
        lines in vec(vec(("[a-z]{1,6}", -60..60_i32, 200..3000_i32), 1..5), 1..4),
        size in 4..72_u32,
        angle in 0.0..6.3_f32,
        scale in 0.1..9.0_f32,
    ) {
        let (sin, cos) = (angle.sin() * scale, angle.cos() * scale);
        let mut content =
            format!("{cos:.5} {sin:.5} {:.5} {cos:.5} 0 0 cm BT /F {size} Tf {size} TL ", -sin);
        for line in &lines {
            let word = |(word, kerning, gap): &(String, i32, i32)| {
                format!("({}){kerning}({})-{gap}", &word[..1], &word[1..])
            };
            content += &format!("[{}] TJ T* ", line.iter().map(word).collect::<String>());
        }
        let words = |line: &Vec<(String, _, _)>| line.iter().map(|it| &*it.0).collect::<Vec<_>>().join(" ");
        let expected = lines.iter().map(words).collect::<Vec<_>>().join("\n");
        prop_assert_eq!(read(&content, |_| Dictionary::new()), expected);
    }

    #[test]
    fn no_order_of_operators_loses_or_repeats_a_string(operators in vec(select(&[
        "q", "Q", "BT", "ET", "T*", "0 0 0 0 0 0 cm", "9 0 0 -9 1 1 Tm", "1 Td", "0 Tz", "-5 Tc",
        "99999999999.0 0 TD", "/F 0 Tf", "/None Do", "(x) Tj", "[9(x)] TJ", "(x) '",
    ][..]), 0..30)) {
        let content = format!("/F 10 Tf {}", operators.join(" "));
        let text = read(&content, |_| Dictionary::new());
        prop_assert_eq!(text.matches('x').count(), content.matches('x').count());
    }
}
