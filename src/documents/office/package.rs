//! The parts of an Office file, and the relationships by which they refer to each other.

use std::io::{Cursor, Read};

use roxmltree::{Document, Node};
use zip::ZipArchive;

use crate::{documents::DocumentError, encoding};

/// The most bytes in one part, once it is decompressed.
const MAX_PART_BYTES: u64 = 32 << 20;

pub(super) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

#[derive(Default)]
pub(super) struct Relationships(Vec<Relationship>);

struct Relationship {
    id: String,
    /// The last segment of its type's URL, which both editions of the standard share.
    kind: String,
    part: String,
}

impl<'a> Package<'a> {
    pub(super) fn open(content: &'a [u8]) -> Result<Self, DocumentError> {
        ZipArchive::new(Cursor::new(content)).map(Self).map_err(|_| DocumentError::Unreadable)
    }

    pub(super) fn read(&mut self, part: &str) -> Result<String, DocumentError> {
        let (file, mut bytes) =
            (self.0.by_name(part).map_err(|_| DocumentError::Unreadable)?, Vec::new());
        match file.take(MAX_PART_BYTES + 1).read_to_end(&mut bytes) {
            Ok(size) if size as u64 > MAX_PART_BYTES => Err(DocumentError::Unreadable),
            read => {
                read.ok().and_then(|_| encoding::decode(&bytes)).ok_or(DocumentError::Unreadable)
            }
        }
    }

    /// The relationships of `part`, or those of the whole package if that is empty.
    pub(super) fn relationships(&mut self, part: &str) -> Result<Relationships, DocumentError> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let path = resolve(folder, &format!("_rels/{name}.rels"));
        if self.0.index_for_name(&path).is_none() {
            return Ok(Relationships::default());
        }
        let xml = self.read(&path)?;
        let tree = parse(&xml)?;
        let all = elements(tree.root(), "Relationship").filter_map(|node| {
            Some(Relationship {
                id: node.attribute("Id")?.into(),
                kind: node.attribute("Type")?.rsplit('/').next()?.into(),
                part: resolve(folder, node.attribute("Target")?),
            })
        });
        Ok(Relationships(all.collect()))
    }
}

impl Relationships {
    pub(super) fn of_kind(&self, kind: &str) -> Option<String> {
        self.0.iter().find(|it| it.kind == kind).map(|it| it.part.clone())
    }

    pub(super) fn with_id(&self, id: &str) -> Result<&str, DocumentError> {
        self.0.iter().find(|it| it.id == id).map(|it| &*it.part).ok_or(DocumentError::Unreadable)
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(target.split('/')) {
        match segment {
            "" | "." => {}
            ".." => segments.truncate(segments.len().saturating_sub(1)),
            name => segments.push(name),
        }
    }
    segments.join("/")
}

pub(super) fn parse(xml: &str) -> Result<Document<'_>, DocumentError> {
    Document::parse(xml).map_err(|_| DocumentError::Unreadable)
}

/// The elements below `node` that have this name, in any namespace.
pub(super) fn elements<'a, 'input>(
    node: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The attribute `r:id`. A slide also has an `id` without a namespace.
pub(super) fn relationship_id<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == "id" && it.namespace().is_some()).map(|it| it.value())
}
