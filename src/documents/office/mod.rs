//! Reads docx, pptx and xlsx files, which are ZIP archives of XML parts (ECMA-376).

mod package;
mod sheets;

use roxmltree::Node;

use self::package::{Package, elements, parse, relationship_id};
use super::{DocumentError, child::Sections};

pub(super) fn read(content: &[u8], sections: &mut Sections) -> Result<(), DocumentError> {
    let mut package = Package::open(content)?;
    let main = package.relationships("")?.of_kind("officeDocument");
    let main = main.ok_or(DocumentError::Unsupported)?;
    let xml = package.read(&main)?;
    let tree = parse(&xml)?;
    let (root, related) = (tree.root_element(), package.relationships(&main)?);
    match root.tag_name().name() {
        "document" => {
            sections.push("Document", &prose(root))?;
            for (kind, title) in [("footnotes", "Footnotes"), ("endnotes", "Endnotes")] {
                push_notes(&mut package, related.of_kind(kind), title, sections)?;
            }
            Ok(())
        }
        "presentation" => {
            let slides = elements(root, "sldId").filter_map(relationship_id);
            slides.zip(1..).try_for_each(|(id, number)| {
                let slide = related.with_id(id)?;
                let text = prose(parse(&package.read(slide)?)?.root());
                sections.push(&format!("Slide {number}"), &text)?;
                let notes = package.relationships(slide)?.of_kind("notesSlide");
                push_notes(&mut package, notes, &format!("Notes of slide {number}"), sections)
            })
        }
        "workbook" => sheets::read(&mut package, root, &related, sections),
        _ => Err(DocumentError::Unsupported),
    }
}

/// Programs write parts for notes even when there are none, so a blank one is left out.
fn push_notes(
    package: &mut Package<'_>,
    part: Option<String>,
    title: &str,
    sections: &mut Sections,
) -> Result<(), DocumentError> {
    let Some(part) = part else { return Ok(()) };
    let text = prose(parse(&package.read(&part)?)?.root());
    if text.trim().is_empty() { Ok(()) } else { sections.push(title, &text) }
}

/// The text below `node`. A paragraph or a table's row is a line, and tabs separate cells.
fn prose(node: Node<'_, '_>) -> String {
    let inner = || node.children().map(prose).collect::<String>();
    match node.tag_name().name() {
        "t" => node.text().unwrap_or_default().into(),
        "tab" => "\t".into(),
        "br" | "cr" => "\n".into(),
        "noBreakHyphen" => "-".into(),
        "p" => inner() + "\n",
        "tc" => inner().trim().replace(['\n', '\t'], " ") + "\t",
        "tr" => format!("{}\n", inner().trim_end()),
        // These hold tab stops, second copies of other content, and phonetic guides.
        "pPr" | "Fallback" | "moveFrom" | "rPh" => String::new(),
        _ => inner(),
    }
}
