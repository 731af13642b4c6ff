//! Applies the stored defaults to the agents and bots that the file gives.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{DefaultKey, Ignored, StoredDefaults, Subject, fingerprint, subject::agent_table};
use crate::{
    catalog::Models,
    config::{Agent, Bot, ConfigError, ConfigFile, LoadContext, RoomConfig, decode},
};

type Values<'a> = [(DefaultKey, &'a Value)];

/// The parts of a config that is being built.
pub(in crate::config) struct Overlay<'a> {
    pub(in crate::config) file: &'a ConfigFile,
    pub(in crate::config) load_context: &'a LoadContext,
    pub(in crate::config) models: &'a mut Models,
    pub(in crate::config) agents: &'a mut [Agent],
    pub(in crate::config) bots: &'a mut [Bot],
}

impl Overlay<'_> {
    /// Applies what it can of `stored`, and returns the rest.
    pub(in crate::config) fn apply(mut self, stored: &StoredDefaults) -> BTreeMap<String, Ignored> {
        let mut ignored = BTreeMap::new();
        let mut by_subject = BTreeMap::<_, Vec<_>>::new();
        for (row, default) in stored {
            by_subject.entry(&default.subject).or_default().push(row);
        }
        for (subject, rows) in by_subject {
            if let Err(error) = subject.check(self.agents, self.bots) {
                let invalid = |row: &String| (row.clone(), Ignored::Invalid(error.clone()));
                ignored.extend(rows.into_iter().map(invalid));
                continue;
            }
            let mut current = Vec::new();
            for key in subject.keys() {
                let row = subject.row_key(&key.name);
                let Some(default) = stored.get(&row) else { continue };
                let in_file = subject.file_value(&key, &self.file.agents_tree, self.bots);
                if default.file == fingerprint(in_file.as_ref()) {
                    current.push((key, &default.value));
                } else {
                    ignored.insert(row, Ignored::Superseded);
                }
            }
            ignored.extend(self.apply_valid(subject, current));
        }
        ignored
    }

    /// Applies all of `values` or, if they are invalid together, each that can be added to those
    /// before it. Returns the others.
    fn apply_valid(
        &mut self,
        subject: &Subject,
        values: Vec<(DefaultKey, &Value)>,
    ) -> Vec<(String, Ignored)> {
        let (mut valid, mut invalid) = (Vec::new(), Vec::new());
        if values.is_empty() || self.set(subject, &values).is_ok() {
            return invalid;
        }
        for (key, value) in values {
            let row = subject.row_key(&key.name);
            valid.push((key, value));
            if let Err(error) = self.set(subject, &valid) {
                let error = ConfigError::new(error.path.trim_start_matches('.'), error.problem);
                invalid.push((row, Ignored::Invalid(error)));
                valid.pop();
            }
        }
        invalid
    }

    /// Gives `subject` the file's table with `values` in it. It stays as it is if that is invalid.
    fn set(&mut self, subject: &Subject, values: &Values<'_>) -> Result<(), ConfigError> {
        for (key, value) in values.iter().filter(|(key, _)| key.names_models()) {
            let names = value.as_array().map_or(std::slice::from_ref(*value), Vec::as_slice);
            for name in names.iter().filter_map(Value::as_str) {
                self.models.mention(name, &key.name, &self.load_context.environment)?;
            }
        }
        match subject {
            Subject::Agent(id) => self.set_agent(id, values),
            Subject::Group { channel, rooms } => {
                let table = values.iter().map(|(key, value)| (key.name.clone(), (*value).clone()));
                let room: RoomConfig = decode(table.collect::<Map<_, _>>().into(), "", Vec::new)?;
                for bot in self.bots.iter_mut().filter(|bot| bot.account.channel == *channel) {
                    bot.config.stored_rooms.insert(rooms.clone(), room.clone());
                }
                Ok(())
            }
        }
    }

    fn set_agent(&mut self, id: &str, values: &Values<'_>) -> Result<(), ConfigError> {
        let Some(agent) = self.agents.iter_mut().find(|agent| agent.id == id) else {
            return Ok(());
        };
        let mut table = agent_table(&self.file.agents_tree, id);
        // A heartbeat table switches the heartbeat on, which only a stored interval may do.
        if agent.heartbeat.is_none() {
            table["heartbeat"]["every"] = json!("0m");
        }
        for (key, value) in values {
            *key.agent_path().fold(&mut table, |table, name| &mut table[name]) = (*value).clone();
        }
        let table = decode(table, "", Vec::new)?;
        *agent =
            self.file.agents.recheck(agent, &table, self.models, self.bots, self.load_context)?;
        Ok(())
    }
}
