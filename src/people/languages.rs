//! The language in which the bot writes its own messages to each person.

use serde::{Deserialize, Serialize};

use crate::{
    config::Config,
    store::{
        StoreError, ValueChange,
        table::{Table, TableId, Tables},
    },
    text::Language,
};

/// What is known about one person's language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LanguagePreference {
    /// What they have set with `/language`.
    pub chosen: Option<Language>,
    /// The language that their client last reported, if the bot has it.
    pub client: Option<Language>,
}

impl LanguagePreference {
    pub fn resolve(self, config: &Config) -> Language {
        self.chosen.or(self.client).unwrap_or(config.messages.language)
    }

    /// The preference after an event for which the client reported `tag`, or reported nothing.
    pub fn with_client(self, tag: Option<&str>) -> Self {
        Self { client: tag.map_or(self.client, Language::find), ..self }
    }
}

/// Keyed by person. Somebody who simply gets the default language has no row.
#[derive(Clone)]
pub struct Languages(Table<LanguagePreference>);

impl Languages {
    pub fn new(tables: &Tables) -> Self {
        Self(tables.table(TableId::Languages))
    }

    pub async fn preference(&self, person: &str) -> Result<LanguagePreference, StoreError> {
        Ok(self.0.get(person).await?.unwrap_or_default())
    }

    pub async fn of(&self, person: &str, config: &Config) -> Result<Language, StoreError> {
        Ok(self.preference(person).await?.resolve(config))
    }

    /// The change that stores `preference`.
    pub fn set(&self, person: &str, preference: LanguagePreference) -> ValueChange {
        match preference == LanguagePreference::default() {
            true => self.0.remove(person),
            false => self.0.put(person, &preference),
        }
    }

    /// Remembers the language of the person's client, for events that carry none and for messages
    /// that answer no event. It writes only if that changes what `stored` would give them.
    pub async fn remember_client(
        &self,
        person: &str,
        stored: LanguagePreference,
        tag: Option<&str>,
        config: &Config,
    ) -> Result<(), StoreError> {
        let (client, default) = (stored.with_client(tag).client, config.messages.language);
        if client.unwrap_or(default) != stored.client.unwrap_or(default) {
            let update = |row: Option<LanguagePreference>| {
                Some(LanguagePreference { client, ..row.unwrap_or_default() })
            };
            self.0.update(person, &[], update).await?;
        }
        Ok(())
    }
}
