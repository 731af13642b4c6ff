//! The checks of `thinkd doctor`. Each finding says how to fix what is wrong.

use std::{os::unix::fs::PermissionsExt, sync::Arc};

use futures_util::future::join_all;
use serde::Serialize;

use super::{
    cap_warnings, caps::chat_defaults, connect_if_up, prices::price_warnings, probe,
    sharing_warning, startable, tool_warnings,
};
use crate::{
    catalog::{Credential, Model, Reach},
    config::{Bot, Config, LoadContext},
    daemon::{self, platforms},
    keyword::keyword_enum,
    level::Thinking,
    people::People,
    protocol::{ChannelState, GetHealth, ListPairings},
    store::table::Tables,
};

/// The result of one check.
#[derive(Debug, Serialize)]
pub struct Finding {
    #[serde(rename = "verdict")]
    pub severity: Severity,
    /// What was checked.
    pub subject: String,
    /// What was found, and how to fix it.
    pub text: String,
}

keyword_enum! {
    /// The severity of a finding.
    pub enum Severity {
        /// Nothing is wrong.
        Ok = "ok",
        /// It works, but perhaps not as intended.
        Warning = "warning",
        /// It does not work.
        Error = "error",
    }
}

impl Severity {
    fn finding(self, subject: impl ToString, text: impl ToString) -> Finding {
        Finding { severity: self, subject: subject.to_string(), text: text.to_string() }
    }
}

/// Checks the config, the store, each bot, the models in use and the configured levels and tools.
pub async fn examine(load_context: &LoadContext) -> Vec<Finding> {
    let config = match daemon::load(load_context).await.and_then(startable) {
        Ok(config) => config,
        Err(error) => return vec![Severity::Error.finding("config", error)],
    };
    let (store, bots, models) = tokio::join!(
        check_daemon_and_store(&config, load_context),
        join_all(config.bots.iter().map(check_bot)),
        check_models(&config),
    );
    let bots = bots.into_iter().flatten();
    let warnings = tool_warnings(&config).chain(sharing_warning(&config));
    let warnings = warnings
        .chain(price_warnings(&config).into_iter().map(|(model, text)| (model.to_string(), text)));
    [check_file(load_context)]
        .into_iter()
        .chain(store)
        .chain(bots)
        .chain(models)
        .chain(check_levels(&config))
        .chain(warnings.map(|(subject, text)| Severity::Warning.finding(subject, text)))
        .collect()
}

fn check_file(load_context: &LoadContext) -> Finding {
    let Some(file) = &load_context.file else {
        return Severity::Ok.finding("config", "There is no config file, and none is needed.");
    };
    let name = file.display();
    if file.metadata().is_ok_and(|file| file.permissions().mode() & 0o006 != 0) {
        let text =
            format!("Other users have access to {name}. If it holds secrets, `chmod 600` it.");
        return Severity::Warning.finding("config", text);
    }
    Severity::Ok.finding("config", format!("{name} is valid."))
}

/// A running daemon locks the built-in store, so it is asked about the store instead.
async fn check_daemon_and_store(config: &Config, load_context: &LoadContext) -> Vec<Finding> {
    let asked = async {
        let Some(mut client) = connect_if_up(load_context).await? else { return Ok(None) };
        anyhow::Ok(Some((client.call(GetHealth {}).await?, client.call(ListPairings {}).await?)))
    };
    let (daemon, problem, channels, lacks_owner) = match asked.await {
        Err(error) => return vec![Severity::Error.finding("daemon", format!("{error:#}"))],
        Ok(Some((health, pairings))) => (
            Severity::Ok.finding("daemon", "The daemon is running."),
            health.store.problem,
            health.channels,
            config.people.owners.is_empty() && !pairings.paired.iter().any(|it| it.owner),
        ),
        Ok(None) => {
            let opened = daemon::open_store_to_read(&config.store, load_context).await;
            let mut lacks_owner = false;
            if let Ok((store, _)) = &opened {
                let owners = People::new(&Tables::new(store.clone())).owners.all(config).await;
                lacks_owner = owners.is_ok_and(|owners| owners.is_empty());
                store.close().await;
            }
            (
                check_port(config),
                opened.err().map(|error| format!("{error:#}")),
                Vec::new(),
                lacks_owner,
            )
        }
    };
    let store = match problem {
        Some(problem) => Severity::Error.finding("store", problem),
        None => Severity::Ok.finding("store", "The store opens."),
    };
    let stuck = channels
        .into_iter()
        .filter(|bot| matches!(bot.state, ChannelState::Stalled | ChannelState::Failed));
    let stuck = stuck.map(|bot| {
        Severity::Error
            .finding(format!("{}/{}", bot.channel, bot.account), bot.problem.unwrap_or_default())
    });
    let owner = (lacks_owner && !config.bots.is_empty()).then(|| {
        let text = "There is no owner, so nobody in a chat can approve people or commands. Use the \
            link or code that `thinkd` prints when it starts, or set commands.ownerAllowFrom.";
        Severity::Warning.finding("owner", text)
    });
    [daemon, store].into_iter().chain(owner).chain(stuck).collect()
}

fn check_port(config: &Config) -> Finding {
    let address = config.gateway.address();
    match std::net::TcpListener::bind(address) {
        Ok(_) => Severity::Ok.finding("daemon", "The daemon is not running; `thinkd` starts it."),
        Err(error) => {
            let fix =
                "Stop the program that listens there, or change gateway.port or gateway.bind.";
            Severity::Error
                .finding("daemon", format!("The daemon cannot listen on {address}: {error}. {fix}"))
        }
    }
}

async fn check_bot(bot: &Bot) -> Vec<Finding> {
    let account = &bot.account;
    match (platforms::of(bot).examine)(bot).await {
        Ok(examined) => {
            let good = Severity::Ok
                .finding(account, format!("The token belongs to {}.", examined.identity.name));
            let warnings =
                examined.warnings.iter().map(|text| Severity::Warning.finding(account, text));
            [good].into_iter().chain(warnings).collect()
        }
        Err(problem) => vec![Severity::Error.finding(account, format!("{}: {problem}", bot.path))],
    }
}

/// Probes each model that an agent or a chat uses, and one of every other provider in the menu.
async fn check_models(config: &Config) -> Vec<Finding> {
    let mut chosen: Vec<&Arc<Model>> = Vec::new();
    for agent in &config.agents {
        for model in agent.model.value.iter().chain(&agent.fallbacks).chain(&agent.grader) {
            chosen.extend(chosen.iter().all(|other| other.id != model.id).then_some(model));
        }
    }
    let rooms = config.bots.iter().flat_map(Bot::rooms);
    let of_rooms: Vec<_> = rooms
        .filter_map(|(_, room)| config.models.find(room.model.as_ref()?, Reach::Any).ok())
        .collect();
    for model in &of_rooms {
        chosen.extend(chosen.iter().all(|other| other.id != model.id).then_some(model));
    }
    for model in config.models.offered() {
        let new = chosen.iter().all(|other| other.id.provider != model.id.provider);
        chosen.extend(new.then_some(model));
    }
    if chosen.is_empty() {
        let text = "No model is configured. Run `thinkd init`, set a provider's key variable, or start Ollama.";
        return vec![Severity::Error.finding("model", text)];
    }
    join_all(chosen.into_iter().map(async |model| {
        let id = &model.id;
        let table = format!("models.providers.{}", id.provider);
        if let Some(Credential::Missing(name)) = model.endpoint.as_ref().map(|at| &at.credential) {
            return Severity::Error.finding(
                id,
                format!("The provider has no API key. Set {name}, or {table}.apiKey."),
            );
        }
        match probe(model).await {
            Ok(()) if model.runtime.is_some() => {
                Severity::Ok.finding(id, "The model's program starts.")
            }
            Ok(()) => Severity::Ok.finding(id, "The model answers."),
            Err(problem) if model.endpoint.as_ref().is_some_and(|at| at.is_oauth()) => {
                let advice = "For a Claude subscription, use the provider claude-cli instead.";
                Severity::Error.finding(id, format!("{problem} {advice}"))
            }
            Err(problem) => Severity::Error
                .finding(id, format!("{problem} Check the model's name and {table}.")),
        }
    }))
    .await
}

/// Finds configured levels that the model lacks. A chat's level is checked against the default
/// agent's model.
fn check_levels(config: &Config) -> Vec<Finding> {
    let mut written = Vec::new();
    for agent in &config.agents {
        let Some(model) = &agent.model.value else { continue };
        match agent.own.thinking {
            Some(level) => {
                written.push((format!("thinkingDefault of the agent {}", agent.id), level, model))
            }
            None if model.thinking_default.is_some() => {}
            None => {
                let path = "agents.defaults.thinkingDefault";
                written.extend(agent.global.thinking.map(|level| (path.into(), level, model)));
            }
        }
    }
    for model in config.models.offered() {
        let path = format!("agents.defaults.models.{}.params.thinking", model.id);
        written.extend(model.thinking_default.map(|level| (path, level, model)));
    }
    if let Some(model) = &config.default_agent().model.value {
        let chats = config.bots.iter().flat_map(chat_defaults);
        written.extend(chats.filter_map(|(path, defaults)| {
            Some((path + ".thinkingDefault", defaults.thinking?, model))
        }));
    }
    let lacking = written.into_iter().filter_map(|(path, thinking, model)| {
        let Thinking::Level(level) = thinking else { return None };
        let (id, profile) = (&model.id, &model.profile);
        let offers: Vec<_> = profile.offers().iter().map(|offer| offer.label()).collect();
        let (used, offers) = (profile.remap(level).label(), offers.join(", "));
        let text = format!("{id} lacks {level}, so it runs at {used}. Choose from: {offers}.");
        profile.accept(level).is_none().then_some((path, text))
    });
    let lacking: std::collections::BTreeSet<_> = lacking.collect();
    lacking
        .into_iter()
        .chain(cap_warnings(config))
        .map(|(path, text)| Severity::Warning.finding(path, text))
        .collect()
}
