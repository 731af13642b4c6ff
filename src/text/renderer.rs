//! Gives a [`Text`] its words.

use std::sync::{Arc, LazyLock, OnceLock};

use fluent_bundle::{FluentArgs, FluentResource, FluentValue, concurrent::FluentBundle};

use super::{Argument, Language, Node, Text, single_line, truncate};

type Bundle = FluentBundle<FluentResource>;

/// In the order of [`Language::all`]. A file is parsed when its first message is rendered.
static BUNDLES: LazyLock<Vec<OnceLock<Arc<Bundle>>>> =
    LazyLock::new(|| Language::all().map(|_| OnceLock::new()).collect());

pub struct Renderer(Arc<Bundle>);

impl Renderer {
    pub(super) fn shared(language: Language) -> Self {
        Self(BUNDLES[language.index()].get_or_init(|| parse(language)).clone())
    }

    /// A renderer that leaves nothing in memory, for a language that nobody may ever use.
    pub fn temporary(language: Language) -> Self {
        Self(BUNDLES[language.index()].get().cloned().unwrap_or_else(|| parse(language)))
    }

    pub fn render(&self, text: &Text) -> String {
        match &text.0 {
            Node::Message { id, arguments } => self.format(id, arguments),
            Node::Verbatim(text) => text.clone(),
            Node::Joined { parts, separator } => {
                parts.iter().map(|part| self.render(part)).collect::<Vec<_>>().join(separator)
            }
            Node::SingleLine { text, max_chars } => {
                let line = single_line(&self.render(text), usize::MAX);
                if line.chars().count() > *max_chars {
                    truncate(&line, max_chars - 1)
                } else {
                    line
                }
            }
        }
    }

    /// A message that the language lacks is worded in English.
    fn format(&self, id: &str, arguments: &[(&'static str, Argument)]) -> String {
        let values = arguments.iter().map(|(name, argument)| match argument {
            Argument::Text(text) => (*name, FluentValue::from(self.render(text))),
            Argument::Number(number) => (*name, FluentValue::from(*number)),
        });
        let values: FluentArgs<'_> = values.collect();
        let word = |bundle: &Bundle| {
            let pattern = bundle.get_message(id)?.value()?;
            Some(bundle.format_pattern(pattern, Some(&values), &mut vec![]).into_owned())
        };
        word(&self.0)
            .or_else(|| word(&Self::shared(Language::ENGLISH).0))
            .unwrap_or_else(|| id.into())
    }
}

fn parse(language: Language) -> Arc<Bundle> {
    let resource = FluentResource::try_new(language.source()).unwrap_or_else(|(valid, _)| valid);
    let mut bundle = FluentBundle::new_concurrent(vec![language.tag().parse().unwrap_or_default()]);
    // Isolation marks would end up in the commands and codes that people copy.
    bundle.set_use_isolating(false);
    bundle.add_resource_overriding(resource);
    Arc::new(bundle)
}
