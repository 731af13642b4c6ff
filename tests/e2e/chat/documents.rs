//! PDF and Office files.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

on_each_platform! {
    a_pdf_is_read_with_its_spaces_and_lines_and_holds_no_directive,
    a_document_that_gives_no_text_is_refused_without_a_model_call,
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn docx(body: &str) -> Vec<u8> {
    let types = r#"<Types><Override PartName="/word/document.xml"
        ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>"#;
    let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    let main = format!(r#"<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>"#);
    archive(&[("[Content_Types].xml", types), ("word/document.xml", &main)])
}

/// One of the files that real programs wrote.
pub(crate) fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn a_pdf_is_read_with_its_spaces_and_lines_and_holds_no_directive(on: On) {
    let bot = on.start();
    let first = "BT /F 10 Tf 72 720 Td [(The)-300(fer)20(ry)] TJ 0 -12 Td (lea) Tj 15 0 Td (ves) Tj \
                 40 0 Td (caf\\351) Tj 12 TL (/t high) ' ET";
    let file = pdf(&[first, "/Self Do", "/Stamp Do"]);
    bot.direct(7).post(UserMessage::new("when?").with_file("t.pdf", "application/pdf", &file));
    assert_eq!(bot.direct(7).next().text, "ok");
    let pages =
        "[Page 1]\nThe ferry\nleaves café\n/t high\n\n[Page 2]\n(no text)\n\n[Page 3]\nPaid";
    assert_has(bot.model().last().question(), &format!("t.pdf\">\n{pages}\n</file>"));
    assert_eq!(bot.model().efforts(), ["medium"]);
}

fn a_document_that_gives_no_text_is_refused_without_a_model_call(on: On) {
    let bot = on.start();
    let long = format!("<w:p><w:r><w:t>{}</w:t></w:r></w:p>", "a".repeat(200_001));
    for (content, why) in [
        (pdf(&["0 0 9 9 re f"]), "has no text"),
        (docx("<w:p/>"), "has no text"),
        (b"%PDF-1.4 and nothing else".to_vec(), "damaged"),
        (sample("report.docx")[..9000].to_vec(), "damaged"),
        (sample("locked.pdf"), "password"),
        (sample("locked.xlsx"), "password"),
        (docx(&long), "text is longer than 200 KB"),
        (archive(&[("a.txt", "tea")]), "only text"),
    ] {
        bot.direct(7).post(UserMessage::new("").with_file("a.pdf", "application/pdf", &content));
        assert_has(bot.direct(7).next().text, why);
    }
    assert_eq!(bot.model().count(), 0);
}

#[test]
fn files_from_real_programs_give_their_text_whatever_their_name() {
    let bot = On::Telegram.start();
    let sparse = format!("a\n{}z", "\t".repeat(16_383));
    for (name, parts) in [
        (
            "report.docx",
            &[
                "[Document]\nACME header",
                "Tea & cake\n渡轮七点出发。",
                "Item\t\tCups\nTea\tgreen hot\t4",
                "(Ann): Check this",
            ][..],
        ),
        ("footnote.docx", &["is served.", "Green only."]),
        (
            "talk.pptx",
            &["[Slide 1]\nStart 开始", "Smile\n\n[Slide 2]\na\tb\nc\td", "Grouped", "Sales: 3, 5"],
        ),
        (
            "stock.xlsx",
            &[
                "[Sheet Stock]\n茶\t\t4\t0.3\tTRUE\t=C1+1\n",
                "\n\t2024-01-01\t18:00:00\t2024-02-29 09:30:00\t30:00:00\t0.25",
                "[Sheet Empty]\n(no text)",
            ],
        ),
        ("sparse.xlsx", &[&sparse]),
        (
            "groff.pdf",
            &["The first fine flight — \"quoted\" café.", "Item Cups\nTea 4", "A footnote."],
        ),
        ("chinese.pdf", &["渡轮七点出发 at 7"]),
        ("restricted.pdf", &["Green tea 4"]),
    ] {
        bot.direct(7).post(UserMessage::new("").with_file(
            "a",
            "application/octet-stream",
            &sample(name),
        ));
        assert_eq!(bot.direct(7).next().text, "ok", "{name}");
        for part in parts {
            assert_has(bot.model().last().question(), part);
        }
    }
}
