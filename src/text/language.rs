//! The languages in `locales/`. A language's file is parsed when it is first used.

use std::{
    borrow::Cow,
    sync::{LazyLock, OnceLock},
};

use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::vocabulary::VOCABULARIES;

#[derive(rust_embed::Embed)]
#[folder = "locales"]
struct Files;

struct Locale {
    tag: Cow<'static, str>,
    bundle: OnceLock<FluentBundle<FluentResource>>,
}

/// English first, then the other languages.
static LOCALES: LazyLock<Vec<Locale>> = LazyLock::new(|| {
    let tags = Files::iter().filter_map(|name| Some(name.strip_suffix(".ftl")?.to_owned()));
    let others = tags.filter(|tag| tag != "en").map(Cow::Owned);
    let tags = [Cow::Borrowed("en")].into_iter().chain(others);
    tags.map(|tag| Locale { tag, bundle: OnceLock::new() }).collect()
});

/// A language that has a file in `locales/`. The default is English.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..LOCALES.len()).map(Self)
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
        &LOCALES[self.0].tag
    }

    /// Words the message `id`. Tests check that every file words every message.
    pub(super) fn format(self, id: &str, arguments: &FluentArgs<'_>) -> String {
        let bundle = LOCALES[self.0].bundle.get_or_init(|| self.load());
        match bundle.get_message(id).and_then(|message| message.value()) {
            Some(pattern) => bundle.format_pattern(pattern, Some(arguments), &mut vec![]).into(),
            None => id.into(),
        }
    }

    pub(super) fn source(self) -> String {
        let file = Files::get(&format!("{}.ftl", self.tag()));
        file.map(|file| String::from_utf8_lossy(&file.data).into()).unwrap_or_default()
    }

    fn load(self) -> FluentBundle<FluentResource> {
        let resource = FluentResource::try_new(self.source()).unwrap_or_else(|(valid, _)| valid);
        let mut bundle = FluentBundle::new_concurrent(vec![self.tag().parse().unwrap_or_default()]);
        // Isolation marks would end up in the commands and codes that people copy.
        bundle.set_use_isolating(false);
        bundle.add_resource_overriding(resource);
        bundle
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
