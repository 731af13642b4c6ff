//! The languages in `locales/`.

use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::vocabulary::VOCABULARIES;

#[derive(rust_embed::Embed)]
#[folder = "locales"]
struct Files;

/// English first, then the other languages.
static TAGS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let tags = Files::iter().filter_map(|name| Some(name.strip_suffix(".ftl")?.to_owned()));
    let mut tags: Vec<_> = tags.collect();
    tags.sort_by_key(|tag| (tag != "en", tag.clone()));
    tags
});

/// A language that has a file in `locales/`. The default is English.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TAGS.len()).map(Self)
    }

    /// The language for a client's tag, such as `de-AT` or `zh-hans`: the one with that very tag, or
    /// else the first with the same primary subtag.
    pub fn find(tag: &str) -> Option<Self> {
        let primary = |tag| str::split(tag, ['-', '_']).next().unwrap_or_default();
        let is_related = |known: &Self| primary(known.tag()).eq_ignore_ascii_case(primary(tag));
        Self::all().filter(is_related).min_by_key(|known| !known.tag().eq_ignore_ascii_case(tag))
    }

    /// The language that a person means by a tag or a name, such as `de`, `Deutsch` or `German`.
    pub fn named(typed: &str) -> Option<Self> {
        let word = typed.to_lowercase();
        let named = VOCABULARIES.iter().find(|known| {
            known.name.to_lowercase() == word || known.translate(&word) == Some("language")
        });
        named.map(|known| known.language).or_else(|| Self::find(typed))
    }

    /// What the language calls itself.
    pub fn name(self) -> &'static str {
        &VOCABULARIES[self.0].name
    }

    pub fn is_english(&self) -> bool {
        *self == Self::ENGLISH
    }

    /// Its BCP 47 tag, such as `en` or `pt-BR`, which is also the name of its file.
    pub fn tag(self) -> &'static str {
        &TAGS[self.0]
    }

    pub(super) fn index(self) -> usize {
        self.0
    }

    pub(super) fn source(self) -> String {
        let file = Files::get(&format!("{}.ftl", self.tag()));
        file.map(|file| String::from_utf8_lossy(&file.data).into()).unwrap_or_default()
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.tag())
    }
}

/// A stored language that this build lacks is read as English.
impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self::find(&String::deserialize(from)?).unwrap_or_default())
    }
}
