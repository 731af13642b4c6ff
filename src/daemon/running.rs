//! Starts, reconfigures and stops the parts of the daemon.

use std::{net::SocketAddr, sync::Arc};

use secrecy::ExposeSecret;
use tokio_util::task::AbortOnDropHandle;

use super::{bots::BotTasks, learner::Learner, open_store, welcome, workspaces};
use crate::{
    agent::{AgentRunner, Plugin, distribute_notes},
    config::{Config, ConfigError, LoadContext},
    engine::{BotHandle, ConfigSnapshot, DefaultsService, Engine},
    gateway::{Authenticator, CLIENT_PREFIX, Gateway, Listener},
    scheduler::{Scheduler, cron_plugin, job_directory},
    store::{StoreError, table::Tables},
    text,
};

pub(super) struct Daemon {
    plugins: Vec<Arc<dyn Plugin>>,
    engine: Arc<Engine>,
    bots: BotTasks,
    gateway: Arc<Gateway>,
    startup: StartupConfig,
    scheduler_task: AbortOnDropHandle<()>,
    _welcome_task: AbortOnDropHandle<()>,
    learner_task: AbortOnDropHandle<()>,
}

/// The parts of the config that only a restart changes.
struct StartupConfig {
    address: SocketAddr,
    store_url: Option<String>,
}

impl StartupConfig {
    fn of(config: &Config) -> Self {
        let store_url = config.store.url.as_ref().map(|url| url.expose_secret().into());
        Self { address: config.gateway.address(), store_url }
    }
}

impl Daemon {
    /// Every step that can fail comes before the engine starts any work.
    pub(super) async fn start(
        config: Config,
        context: &LoadContext,
        mut plugins: Vec<Arc<dyn Plugin>>,
    ) -> anyhow::Result<Self> {
        let (startup, mut bots) = (StartupConfig::of(&config), BotTasks::default());
        let handles = bots.open(&config)?;
        let tables = Tables::new(open_store(&config.store, context).await?);
        plugins.push(cron_plugin(&tables));
        let authenticator =
            Authenticator::new(&config.gateway, startup.address.ip(), &context.state)?;
        let learner = Learner::open(&tables).await;
        let config = config.rebuilt(learner.learned(), &DefaultsService::load(&tables).await?)?;
        let snapshot = snapshot(config, handles, &tables, &plugins, None)?;
        distribute_shared_notes(&snapshot.config, &authenticator, &tables).await?;
        let listener = Listener::bind(startup.address, &context.state).await?;
        workspaces::set_up(&snapshot.config, &context.state);
        let engine = Engine::start(tables.clone(), snapshot, job_directory(&tables));
        let learner_task = AbortOnDropHandle::new(tokio::spawn(learner.run(engine.config.clone())));
        let scheduler = Scheduler::new(&engine);
        let scheduler_task = AbortOnDropHandle::new(tokio::spawn(scheduler.clone().run()));
        bots.sync(&engine);
        welcome::page(listener.reachable(), authenticator.token());
        let gateway = Gateway::start(listener, authenticator, engine.clone(), scheduler);
        let _welcome_task = AbortOnDropHandle::new(tokio::spawn(welcome::bots(engine.clone())));
        Ok(Self {
            plugins,
            engine,
            bots,
            gateway,
            startup,
            scheduler_task,
            _welcome_task,
            learner_task,
        })
    }

    /// Applies all of `config`, or none of it.
    pub(super) fn reconfigure(
        &mut self,
        config: Config,
        context: &LoadContext,
    ) -> Result<(), ConfigError> {
        let current = self.engine.config.snapshot().config.clone();
        let config = config.rebuilt(current.models.learned(), &current.stored.values)?;
        let wanted = StartupConfig::of(&config);
        let authenticator =
            Authenticator::new(&config.gateway, self.startup.address.ip(), &context.state)?;
        let handles = self.bots.open(&config)?;
        let (engine, previous) = (&self.engine, self.engine.config.snapshot().agent.clone());
        engine.config.replace(snapshot(
            config,
            handles,
            &engine.tables,
            &self.plugins,
            Some(&previous),
        )?);
        workspaces::set_up(&engine.config.snapshot().config, &context.state);
        self.bots.sync(&self.engine);
        self.gateway.reconfigure(authenticator);
        if wanted.store_url != self.startup.store_url {
            tracing::warn!("store.url has changed, which takes a restart");
        }
        if wanted.address != self.startup.address {
            tracing::warn!("gateway.port or gateway.bind has changed, which takes a restart");
        }
        tracing::info!("the config was reloaded");
        Ok(())
    }

    /// Reports a config that was not applied. The owners hear of each problem once.
    pub(super) fn reject_config(&self, error: &ConfigError) {
        tracing::error!("the config was not reloaded, and the old one stays: {error}");
        if self.gateway.set_config_problem(error) {
            let (engine, notice) = (self.engine.clone(), text::config_rejected(error.to_string()));
            // A store that hangs must not hold up the next reload or a shutdown.
            tokio::spawn(async move {
                if let Err(error) = engine.owner_notices.send(notice).await {
                    tracing::warn!("the owners were not told about the rejected config: {error}");
                }
            });
        }
    }

    pub(super) async fn shut_down(self) {
        self.gateway.stop_listening();
        drop((self.bots, self.scheduler_task, self.learner_task));
        self.engine.shut_down().await;
        self.gateway.shut_down().await;
        self.engine.tables.store().close().await;
    }
}

/// A store may have notes that all clients without the admin scope shared. Each token that could
/// read them gets a copy.
async fn distribute_shared_notes(
    config: &Config,
    authenticator: &Authenticator,
    tables: &Tables,
) -> Result<(), StoreError> {
    for agent in &config.agents {
        distribute_notes(&**tables.store(), &agent.id, CLIENT_PREFIX, &authenticator.writers())
            .await?;
    }
    Ok(())
}

fn snapshot(
    config: Config,
    bots: Vec<Arc<BotHandle>>,
    tables: &Tables,
    plugins: &[Arc<dyn Plugin>],
    previous: Option<&AgentRunner>,
) -> Result<ConfigSnapshot, ConfigError> {
    let agent = AgentRunner::new(&config.tools, &config.mcp, tables.store().clone(), previous)?;
    let agent = Arc::new(agent.with_plugins(plugins.to_vec()));
    Ok(ConfigSnapshot { config: Arc::new(config), agent, bots })
}
