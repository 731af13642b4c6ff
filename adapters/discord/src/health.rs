//! Combines the health of a bot's components into one report.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use thinkd_channel::{BotHealth, Host, HostError, net::retry_delays};
use tokio::time::sleep;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Component {
    Shard(u64),
    Store,
}

pub(crate) struct HealthReporter<'a> {
    host: &'a dyn Host,
    components: Mutex<BTreeMap<Component, BotHealth>>,
}

impl<'a> HealthReporter<'a> {
    pub(crate) fn new(host: &'a dyn Host) -> Self {
        Self { host, components: Mutex::new([(Component::Shard(0), BotHealth::Starting)].into()) }
    }

    /// Records one component's health, and reports the worst of all components to the host.
    pub(crate) fn report(&self, component: Component, health: BotHealth) {
        let mut components = self.components.lock();
        if components.get(&component) == Some(&health) {
            return;
        }
        components.insert(component, health);
        let worst = components.values().max_by_key(|health| match health {
            BotHealth::Up => 0,
            BotHealth::Limited(_) => 1,
            BotHealth::Starting => 2,
            BotHealth::Stalled(_) | BotHealth::Failed(_) => 3,
        });
        self.host.report(worst.cloned().unwrap_or(BotHealth::Starting));
    }

    /// Repeats a call to the host's store until it succeeds. Meanwhile the bot counts as stalled.
    pub(crate) async fn retry_store_call<T, F>(&self, call: impl Fn() -> F) -> T
    where
        F: Future<Output = Result<T, HostError>>,
    {
        let mut delays = retry_delays();
        loop {
            match call().await {
                Ok(value) => {
                    self.report(Component::Store, BotHealth::Up);
                    return value;
                }
                Err(error) => {
                    let reason = format!("cannot store messages: {error}");
                    self.report(Component::Store, BotHealth::Stalled(reason));
                }
            }
            sleep(delays.next().unwrap_or_default()).await;
        }
    }
}
