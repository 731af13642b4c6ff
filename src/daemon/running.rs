//! The parts of a running daemon: how they start, take a new config, and stop.

use std::{net::SocketAddr, sync::Arc};

use secrecy::ExposeSecret;
use tokio_util::task::AbortOnDropHandle;

use super::{bots::Bots, open_store, welcome};
use crate::{
    agent::{AgentRunner, Plugin},
    config::{Config, ConfigError, LoadContext},
    engine::{BotHandle, ConfigSnapshot, Engine},
    gateway::{Authenticator, Gateway, Listener},
    scheduler::{CronPlugin, Scheduler},
    store::Store,
};

pub(super) struct Running {
    plugins: Vec<Arc<dyn Plugin>>,
    engine: Arc<Engine>,
    bots: Bots,
    gateway: Arc<Gateway>,
    /// The config that it started with, some of whose keys no reload changes.
    first: Fixed,
    schedules: AbortOnDropHandle<()>,
    _welcome: AbortOnDropHandle<()>,
}

/// What only a restart changes.
struct Fixed {
    address: SocketAddr,
    store: Option<String>,
}

impl Fixed {
    fn of(config: &Config) -> Self {
        let store = config.store.url.as_ref().map(|url| url.expose_secret().into());
        Self { address: config.gateway.address(), store }
    }
}

impl Running {
    /// Everything that can fail comes before the engine takes up any work.
    pub(super) async fn start(
        config: Config,
        load_context: &LoadContext,
        mut plugins: Vec<Arc<dyn Plugin>>,
    ) -> anyhow::Result<Self> {
        let cron = CronPlugin::default();
        plugins.push(cron.plugin());
        let (first, mut bots) = (Fixed::of(&config), Bots::default());
        let links = bots.open(&config)?;
        let store = open_store(&config.store, load_context).await?;
        let gate = Authenticator::new(&config.gateway, first.address.ip(), &load_context.state)?;
        let setup = setup(config, links, &store, &plugins)?;
        let listener = Listener::bind(first.address, &load_context.state).await?;
        let engine = Engine::start(store, setup);
        let scheduler = Scheduler::new(&engine, &cron);
        let schedules = AbortOnDropHandle::new(tokio::spawn(scheduler.clone().run()));
        bots.run(&engine);
        welcome::page(listener.reachable(), gate.token());
        let gateway = Gateway::start(listener, gate, engine.clone(), scheduler);
        let _welcome = AbortOnDropHandle::new(tokio::spawn(welcome::bots(engine.clone())));
        Ok(Self { plugins, engine, bots, gateway, first, schedules, _welcome })
    }

    /// Puts all of `config` in force, or none of it.
    pub(super) fn reconfigure(
        &mut self,
        config: Config,
        load_context: &LoadContext,
    ) -> Result<(), ConfigError> {
        let now = Fixed::of(&config);
        let gate =
            Authenticator::new(&config.gateway, self.first.address.ip(), &load_context.state)?;
        let links = self.bots.open(&config)?;
        self.engine.reconfigure(setup(config, links, self.engine.store(), &self.plugins)?);
        self.bots.run(&self.engine);
        self.gateway.reconfigure(gate);
        if now.store != self.first.store {
            tracing::warn!("store.url has changed, which takes a restart");
        }
        if now.address != self.first.address {
            tracing::warn!("gateway.port or gateway.bind has changed, which takes a restart");
        }
        tracing::info!("the config was reloaded");
        Ok(())
    }

    pub(super) async fn shut_down(self) {
        self.gateway.stop_listening();
        drop((self.bots, self.schedules));
        self.engine.shut_down().await;
        self.gateway.shut_down().await;
        self.engine.store().close().await;
    }
}

fn setup(
    config: Config,
    links: Vec<Arc<BotHandle>>,
    store: &Arc<dyn Store>,
    plugins: &[Arc<dyn Plugin>],
) -> Result<ConfigSnapshot, ConfigError> {
    let agent =
        AgentRunner::new(&config.tools, &config.mcp, store.clone())?.with_plugins(plugins.to_vec());
    Ok(ConfigSnapshot { config: Arc::new(config), agent: Arc::new(agent), links })
}
