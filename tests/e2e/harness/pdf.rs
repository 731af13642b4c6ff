//! Writes small PDFs.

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
