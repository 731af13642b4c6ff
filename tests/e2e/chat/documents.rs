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
        (sample("groff.pdf")[..2000].to_vec(), "damaged"),
        (Vec::new(), "is empty"),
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
fn a_document_that_exhausts_its_readers_memory_leaves_the_daemon_running() {
    let bot = On::Telegram.start();
    let post = |name| {
        bot.direct(7).post(UserMessage::new("").with_file(name, "application/zip", &sample(name)));
        bot.direct(7).next().text
    };
    assert_has(post("huge-cell.xlsx"), "damaged");
    assert_eq!(post("stock.xlsx"), "ok");
    assert_eq!(bot.model().count(), 1);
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
                "渡轮七点出发。\n\n1. Board\n2. Sail",
                "| Tea | green<br>hot | 4 |",
                "(Ann):** Check this",
            ][..],
        ),
        ("footnote.docx", &["is served.", "Green only."]),
        (
            "talk.pptx",
            &[
                "[Slide 1]\n## Start 开始",
                "Smile\n\n[Slide 2]\n| a | b |",
                "Grouped",
                "Sales: 3, 5",
            ],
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

#[test]
fn formatting_that_changes_the_meaning_of_a_word_file_is_kept() {
    let bot = On::Telegram.start();
    let run =
        |format: &str, text: &str| format!("<w:r><w:rPr>{format}</w:rPr><w:t>{text}</w:t></w:r>");
    let cell = |span: u8, text: &str| {
        format!(
            r#"<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr><w:p>{}</w:p></w:tc>"#,
            run("", text)
        )
    };
    let price = run("<w:strike/>", "900") + &run("", "750");
    let power = run("", "10") + &run(r#"<w:vertAlign w:val="superscript"/>"#, "6");
    let rows = [cell(1, "a") + &cell(1, "b") + &cell(1, "c"), cell(2, "wide") + &cell(1, "last")];
    let table = format!("<w:tbl><w:tr>{}</w:tr></w:tbl>", rows.join("</w:tr><w:tr>"));
    let file = docx(&format!("<w:p>{price}</w:p><w:p>{power}</w:p>{table}"));
    bot.direct(7).post(UserMessage::new("").with_file("a.docx", "application/octet-stream", &file));
    assert_eq!(bot.direct(7).next().text, "ok");
    for part in ["~~900~~750", "10<sup>6</sup>", "| wide |  | last |"] {
        assert_has(bot.model().last().question(), part);
    }
}

#[test]
fn a_retry_after_an_unreadable_file_leaves_the_earlier_answer() {
    let bot = On::Telegram.start();
    bot.direct(7).ask("The capital?");
    bot.direct(7).post(UserMessage::new("").with_file("a.pdf", "application/pdf", b"%PDF-"));
    bot.direct(7).expect("damaged");
    bot.direct(7).ask("/retry");
    assert_eq!(bot.model().count(), 1);
    bot.direct(7).ask("And of Spain?");
    assert_eq!(bot.direct(7).ask("/retry"), "ok");
}
