//! The languages in `locales/`. A language's file is parsed when it is first used.

use std::{
    borrow::Cow,
    sync::{LazyLock, OnceLock},
};

use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};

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

/// A language that has a file in `locales/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..LOCALES.len()).map(Self)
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
