//! Health, status and models.

use std::collections::BTreeSet;

use thinkd_channel::BotHealth;

use super::row::levels;
use crate::{
    config::{Config, Ignored},
    engine::{BotHandle, ConfigSnapshot, Engine},
    gateway::{Gateway, VERSION},
    protocol::{
        ChannelHealth, ChannelState, DaemonHealth, DaemonStatus, LearnedFacts, ModelInfo,
        ModelList, StoreHealth,
    },
    settings::SettingsScope,
    store::SessionQuery,
};

impl Gateway {
    /// Does no I/O, so that it responds even while the store hangs.
    pub(in crate::gateway) fn health(&self) -> DaemonHealth {
        let problem = self.engine.tables.store().health().err().map(|error| error.to_string());
        let channels: Vec<_> =
            self.engine.config.snapshot().bots.iter().map(|bot| channel(bot)).collect();
        let down =
            |bot: &ChannelHealth| matches!(bot.state, ChannelState::Stalled | ChannelState::Failed);
        DaemonHealth {
            ok: problem.is_none() && !channels.iter().any(down),
            store: StoreHealth {
                kind: self.store_kind.into(),
                problem,
                unreadable: self.engine.tables.unreadable().sorted(),
            },
            channels,
        }
    }

    /// If the store is down, the status has 0 sessions and reports the outage instead of failing.
    pub(super) async fn status(&self) -> DaemonStatus {
        let snapshot = self.engine.config.snapshot();
        let model = snapshot.config.default_agent().model.value.as_ref();
        let (mut health, provider_problems) = (self.health(), provider_problems(&snapshot));
        health.ok &= provider_problems.is_empty();
        let ignored =
            snapshot.config.stored.skipped().filter(|(_, why)| **why != Ignored::Superseded);
        let ignored_defaults = ignored
            .map(|(row, why)| {
                format!("the stored {} of {} is not used: {why}", row.key, row.subject)
            })
            .collect();
        DaemonStatus {
            sessions: self.session_count().await.unwrap_or_default(),
            health,
            provider_problems,
            ignored_defaults,
            version: VERSION.into(),
            uptime_ms: self.started.elapsed().as_millis() as u64,
            agents: snapshot.config.agents.iter().map(|agent| agent.id.clone()).collect(),
            model: model.map(|model| model.id.to_string()),
            running: self.engine.turn_slots.running(),
            clients: self.clients(),
            config_problem: self.config_problem.lock().as_ref().map(ToString::to_string),
            mcp_problems: snapshot
                .agent
                .mcp_failures()
                .map(|(name, cause)| format!("{name}: {cause}"))
                .collect(),
        }
    }

    pub(in crate::gateway) async fn session_count(&self) -> Option<u64> {
        self.engine.tables.store().health().ok()?;
        self.engine.sessions.list(&SessionQuery::default()).await.ok().map(|page| page.total)
    }
}

fn provider_problems(ConfigSnapshot { config, agent, .. }: &ConfigSnapshot) -> Vec<String> {
    let models = config.agents.iter().filter_map(|agent| agent.model.value.as_ref());
    let defaults: Vec<_> = models.map(|model| model.id.clone()).collect();
    let problems = agent.provider_health().problems(&config.models, &defaults);
    let distinct: BTreeSet<_> = problems.iter().map(ToString::to_string).collect();
    distinct.into_iter().collect()
}

fn channel(bot: &BotHandle) -> ChannelHealth {
    let (state, problem) = match bot.health() {
        BotHealth::Starting if bot.is_standby() => (ChannelState::Standby, None),
        BotHealth::Starting => (ChannelState::Starting, None),
        BotHealth::Up => (ChannelState::Up, None),
        BotHealth::Limited(why) => (ChannelState::Limited, Some(why)),
        BotHealth::Stalled(why) => (ChannelState::Stalled, Some(why)),
        BotHealth::Failed(why) => (ChannelState::Failed, Some(why)),
    };
    ChannelHealth {
        channel: bot.account.channel.clone(),
        account: bot.account.id.clone(),
        name: bot.identity().borrow().as_ref().map(|identity| identity.name.clone()),
        state,
        problem,
    }
}

/// The models that a client may choose for the default agent. An `admin` has no cap.
pub(super) fn models(config: &Config, admin: bool) -> ModelList {
    let agent = config.default_agent();
    let scope = SettingsScope::new(config, agent, admin);
    let models =
        config.models.offered().iter().filter(|model| scope.allows(model)).map(|model| ModelInfo {
            key: model.id.to_string(),
            provider: model.id.provider.clone(),
            id: model.id.name.clone(),
            alias: model.alias.clone(),
            context_window: model.context_window,
            thinking_levels: levels(model.profile.offers()),
            fast_tier: model.has_fast_tier(),
        });
    ModelList { models: models.collect() }
}

pub(super) fn learned(engine: &Engine) -> LearnedFacts {
    LearnedFacts { facts: serde_json::json!(engine.config.snapshot().config.models.learned()) }
}
