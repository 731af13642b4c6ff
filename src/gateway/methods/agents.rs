//! Lists and changes the defaults of agents and groups.

use std::collections::BTreeMap;

use serde_json::Value;

use super::row::{levels, source_name};
use crate::{
    access::Rooms,
    config::{Agent, Config, DefaultKey, HEARTBEAT_EVERY, Subject},
    engine::Engine,
    level::{Level, Thinking},
    present::directives::unlisted_model,
    protocol::{
        AgentList, ChoiceInfo, DefaultInfo, DefaultsInfo, GatewayError, IgnoredDefault, PatchAgent,
    },
    settings::{Overrides, Resolved, Setting, SettingsScope, Source, Sourced},
    store::{SessionQuery, StoreError},
};

/// How many of the latest group sessions are searched for groups that the config does not name.
const RECENT_GROUP_SESSIONS: usize = 500;

/// What a group's latest session says about it.
#[derive(Default)]
struct GroupFacts {
    name: Option<String>,
    agent: Option<String>,
}

pub(super) async fn list(engine: &Engine) -> Result<AgentList, GatewayError> {
    let mut groups = recent_groups(engine).await?;
    let config = &*engine.config.snapshot().config.clone();
    let stored = config.stored.values.values().map(|row| row.subject.clone());
    for group in config.bots.iter().flat_map(Subject::groups_in_file).chain(stored) {
        groups.entry(group).or_default();
    }
    let is_group = |group: &Subject| {
        matches!(group, Subject::Group { .. }) && group.check(&config.agents, &config.bots).is_ok()
    };
    let groups = groups.into_iter().filter(|(group, _)| is_group(group));
    let agents = config.agents.iter().map(|agent| Subject::agent(&agent.id));
    let scope = SettingsScope::new(config, config.default_agent(), true);
    let ignored = config.stored.skipped().map(|(row, why)| IgnoredDefault {
        id: row.subject.to_string(),
        key: row.key.clone(),
        value: row.value.clone(),
        problem: why.to_string(),
    });
    Ok(AgentList {
        agents: agents
            .map(|agent| describe(config, &agent, GroupFacts::default(), config))
            .collect(),
        groups: groups.map(|(group, facts)| describe(config, &group, facts, config)).collect(),
        models: choices(scope, Setting::Model, &scope.resolve(&Overrides::default())),
        ignored: ignored.collect(),
    })
}

pub(super) async fn patch(
    engine: &Engine,
    PatchAgent { agent, group, values }: PatchAgent,
) -> Result<DefaultsInfo, GatewayError> {
    let mut subject = match (agent, group) {
        (Some(id), None) => Subject::agent(&id),
        (None, Some(id)) => Subject::group(&id).map_err(GatewayError::invalid)?,
        _ => return Err(GatewayError::invalid("a patch needs either an agent or a group")),
    };
    let config = engine.config.snapshot().config.clone();
    if let Subject::Group { channel, rooms } = &mut subject
        && let Some(bot) = config.bots.iter().find(|bot| bot.account.channel == *channel)
    {
        rooms[0] = engine.moved_chats.id_for_rules(bot, &rooms[0]).await?;
    }
    let patch = config.patch_defaults(&subject, &values);
    engine.defaults.store(&patch.map_err(GatewayError::invalid)?).await?;
    let facts = match subject {
        Subject::Group { .. } => recent_groups(engine).await?.remove(&subject),
        Subject::Agent(_) => None,
    };
    Ok(describe(&engine.config.snapshot().config, &subject, facts.unwrap_or_default(), &config))
}

/// Each group or server with a recent session, and the topic or channel of that session.
async fn recent_groups(engine: &Engine) -> Result<BTreeMap<Subject, GroupFacts>, StoreError> {
    let query =
        SessionQuery { search: ":group:".into(), limit: RECENT_GROUP_SESSIONS, cursor: None };
    let mut groups = BTreeMap::<_, GroupFacts>::new();
    for view in engine.sessions.list(&query).await?.views {
        let Some(chat) = &view.session.chat else { continue };
        for depth in 1..=chat.rooms.len().min(2) {
            let (channel, rooms) =
                (chat.address.account.channel.clone(), chat.rooms[..depth].into());
            let facts = groups.entry(Subject::Group { channel, rooms }).or_default();
            facts.agent = facts.agent.take().or(view.key.agent().map(String::from));
            if depth == chat.rooms.len() && facts.name.is_none() {
                facts.name = view.session.names.display_name();
            }
        }
    }
    Ok(groups)
}

/// A default model is always offered, so only the `earlier` config can show a typing error.
fn describe(
    config: &Config,
    subject: &Subject,
    facts: GroupFacts,
    earlier: &Config,
) -> DefaultsInfo {
    let agent = match subject {
        Subject::Agent(id) => Some(id),
        Subject::Group { .. } => facts.agent.as_ref(),
    };
    let agent = agent.and_then(|id| config.agent(id)).unwrap_or(config.default_agent());
    let mut scope = SettingsScope::new(config, agent, true);
    if let Subject::Group { channel, rooms } = subject
        && let Some(bot) = config.bots.iter().find(|bot| bot.account.channel == *channel)
    {
        let rooms = Rooms::new(&bot.config, rooms);
        (scope.chat, scope.chat_model) = (rooms.defaults(), rooms.model());
    }
    let now = scope.resolve(&Overrides::default());
    let values = subject.keys().into_iter().map(|key| {
        let mut info = default_info(scope, &now, subject, &key);
        if key.setting == Some(Setting::Model) {
            info.warning = unlisted_model(&now, &earlier.models).map(|text| text.to_string());
        }
        if config.stored.in_force(subject, &key.name).is_some() {
            info.source = "stored".into();
        }
        (key.name, info)
    });
    DefaultsInfo { id: subject.to_string(), name: facts.name, values: values.collect() }
}

fn default_info(
    scope: SettingsScope<'_>,
    now: &Resolved,
    subject: &Subject,
    key: &DefaultKey,
) -> DefaultInfo {
    let info = |value: Value, source, choices| DefaultInfo {
        value,
        source: source_name(source).into(),
        runs_as: None,
        warning: None,
        choices,
    };
    match key.setting {
        Some(Setting::Model) => {
            let id = now.model.value.as_ref().map(|model| model.id.to_string());
            info(id.into(), now.model.source, Vec::new())
        }
        Some(Setting::Thinking) => {
            let Sourced { value: asked, source } = now.effort.asked;
            let used = SettingsScope { owner: false, ..scope }.resolve(&Overrides::default());
            let differs = asked != Thinking::Auto && used.replaced_level().is_some();
            let mut offered = levels(now.offers());
            offered.extend((offered.len() > 1).then(|| unlabelled(Thinking::Auto.word())));
            let runs_as = differs.then(|| used.effort.level.to_string());
            DefaultInfo { runs_as, ..info(asked.to_string().into(), source, offered) }
        }
        Some(setting) => {
            let Sourced { value, source } = now.get(setting);
            info(value.into(), source, choices(scope, setting, now))
        }
        None if key.is_cap() => {
            let (cap, source) = cap(scope);
            let offered = Level::ALL.iter().filter(|level| **level != Level::Adaptive);
            let offered = offered.map(|level| unlabelled(level.word())).collect();
            info(cap.map(Level::word).into(), source, offered)
        }
        None => {
            let Sourced { value, source } = plain_value(scope.config, scope.agent, subject, key);
            info(value, source, Vec::new())
        }
    }
}

/// The innermost cap. An agent's cap also applies in a group that has its own.
fn cap(SettingsScope { agent, chat, .. }: SettingsScope<'_>) -> (Option<Level>, Source) {
    let caps = [
        (chat.max, Source::Chat),
        (agent.own.max, Source::Agent),
        (agent.global.max, Source::Global),
    ];
    caps.into_iter().find(|(cap, _)| cap.is_some()).unwrap_or((None, Source::BuiltIn))
}

/// The value of an agent's key that is not the default of a setting.
fn plain_value(
    config: &Config,
    agent: &Agent,
    subject: &Subject,
    key: &DefaultKey,
) -> Sourced<Value> {
    let unset = Sourced { value: Value::Null, source: Source::BuiltIn };
    let mut found = config.file_default(subject, key).unwrap_or(unset);
    if key.name == HEARTBEAT_EVERY {
        let every = agent.heartbeat.as_ref().map(|heartbeat| String::from(heartbeat.every));
        found.value = every.unwrap_or_else(|| "0m".into()).into();
    } else if let Some(stored) = config.stored.in_force(subject, &key.name) {
        found.value = stored.clone();
    }
    found
}

fn choices(scope: SettingsScope<'_>, setting: Setting, now: &Resolved) -> Vec<ChoiceInfo> {
    let choices = scope.choices(setting, now).into_iter();
    choices.map(|choice| ChoiceInfo { id: choice.value, label: choice.label }).collect()
}

fn unlabelled(word: &str) -> ChoiceInfo {
    ChoiceInfo { id: word.into(), label: word.into() }
}
