//! PDF and Office files.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

on_each_platform! {
    a_pdf_is_read_with_its_spaces_and_lines_and_holds_no_directive,
    a_document_that_gives_no_text_is_refused_without_a_model_call,
}

/// A PDF with one page for each content stream. `/Self` is a form that draws itself.
pub(crate) fn pdf(pages: &[&str]) -> Vec<u8> {
    let stream = |keys: &str, data: &str| {
        format!("<<{keys}/Length {}>>\nstream\n{data}\nendstream", data.len())
    };
    let kids: Vec<_> = (0..pages.len()).map(|page| format!("{} 0 R", 6 + 2 * page)).collect();
    let resources = "/Resources<</Font<</F 3 0 R>>/XObject<</Stamp 4 0 R/Self 5 0 R>>>>";
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{}]/Count {}{resources}>>", kids.join(" "), pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".into(),
        stream("/Subtype/Form", "BT /F 10 Tf (Paid) Tj ET"),
        stream("/Subtype/Form", "/Self Do"),
    ];
    for page in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2));
        objects.push(stream("", page));
    }
    let size = objects.len() + 1;
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{}", file.len());
    format!("{file}xref\n0 {size}\n{table}{trailer}\n%%EOF\n").into()
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An Office file whose main part refers to each of `others`, with the name as its id and its type.
fn office(root: &str, body: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let link = |name: &str, target: &str| {
        format!(r#"<Relationship Id="{name}" Type="urn:test/{name}" Target="{target}"/>"#)
    };
    let links: String = others.iter().map(|(name, _)| link(name, &format!("../{name}"))).collect();
    let [package, links] = [link("officeDocument", "/a/main.xml"), links]
        .map(|links| format!("<Relationships>{links}</Relationships>"));
    let main = format!(r#"<{root} xmlns="urn:main" xmlns:r="urn:r">{body}</{root}>"#);
    let own =
        [("_rels/.rels", &*package), ("a/main.xml", &main), ("a/_rels/main.xml.rels", &links)];
    archive(&[&own, others].concat())
}

/// The question that the model gets for a file without a telling name or label.
fn question_for(content: &[u8]) -> String {
    let bot = On::Telegram.start();
    bot.direct(7).post(UserMessage::new("").with_file("a", "application/octet-stream", content));
    assert_eq!(bot.direct(7).next().text, "ok");
    bot.model().last().question().to_string()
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
    let long = format!("<p><t>{}</t></p>", "a".repeat(200_001));
    // Parsing this overflows the stack, which kills the child.
    let nested = "<p>".repeat(200_000) + &"</p>".repeat(200_000);
    for (content, why) in [
        (pdf(&["0 0 9 9 re f"]), "has no text"),
        (office("document", "<p/>", &[]), "has no text"),
        (b"%PDF-1.4 and nothing else".to_vec(), "damaged"),
        (office("document", &nested, &[]), "damaged"),
        (office("document", &long, &[]), "text is longer than 200 KB"),
        (archive(&[("a.txt", "tea")]), "only text"),
    ] {
        bot.direct(7).post(UserMessage::new("").with_file("a.pdf", "application/pdf", &content));
        assert_has(bot.direct(7).next().text, why);
    }
    assert_eq!(bot.model().count(), 0);
}

#[test]
fn a_word_file_gives_its_paragraphs_tables_and_footnotes() {
    let body = "<p><pPr><tab/></pPr><r><t>Tea &amp; ca</t></r><r><t>ke</t><delText>s</delText></r></p>\
                <tbl><tr><tc><p><t>cups</t></p></tc><tc><p><t>4</t></p></tc></tr></tbl>";
    let notes = [("footnotes", "<a><p><t>Green.</t></p></a>"), ("endnotes", "<a><p/></a>")];
    let expected = "[Document]\nTea & cake\ncups\t4\n\n[Footnotes]\nGreen.\n</file>";
    assert_has(question_for(&office("document", body, &notes)), expected);
}

#[test]
fn slides_come_in_the_order_of_the_presentation() {
    let body = r#"<sldId id="1" r:id="b"/><sldId id="2" r:id="a"/>"#;
    let slides = [("a", "<sld><p><t>End</t></p></sld>"), ("b", "<sld><p><t>Start</t></p></sld>")];
    let expected = "[Slide 1]\nStart\n\n[Slide 2]\nEnd";
    assert_has(question_for(&office("presentation", body, &slides)), expected);
}

#[test]
fn a_sheet_keeps_its_columns_and_shows_dates_as_dates() {
    let styles = r#"<a><numFmts><numFmt numFmtId="164" formatCode="[Red]0 &quot;days&quot;"/>
        <numFmt numFmtId="165" formatCode="[$-409]h:mm"/></numFmts>
        <cellXfs><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="165"/></cellXfs></a>"#;
    let sheet = r#"<a><row><c r="A1" t="s"><v>1</v></c><c r="C1" s="0"><f>2*2</f><v>4</v></c></row>
        <row><c r="B2" s="1"><v>45292</v></c><c s="2"><v>0.75</v></c><c t="b"><v>1</v></c>
        <c t="inlineStr"><is><t>hot</t></is></c><c><f>C1+1</f></c></row></a>"#;
    let strings = "<sst><si><t>milk</t></si><si><t>tea</t></si></sst>";
    let parts = [("styles", styles), ("one", sheet), ("sharedStrings", strings)];
    let file = office("workbook", r#"<sheet name="Stock" r:id="one"/>"#, &parts);
    let expected = "[Sheet Stock]\ntea\t\t4\n\t2024-01-01\t18:00:00\tTRUE\thot\t=C1+1";
    assert_has(question_for(&file), expected);
}
