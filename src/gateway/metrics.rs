//! Prometheus metrics. Apart from the counters, they are computed on each scrape.

use std::sync::atomic::AtomicU64;

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};

use super::{Gateway, VERSION};
use crate::{
    protocol::{ChannelState, UsageGrouping},
    store::StoreError,
    usage::today,
};

pub(super) const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

#[derive(Default)]
pub(super) struct GatewayCounters {
    pub(super) requests: Counter,
    pub(super) failed_logins: Counter,
    pub(super) slow_clients: Counter,
}

impl Gateway {
    /// Metrics that come from the store are omitted while it cannot be read.
    pub(super) async fn metrics(&self) -> String {
        let mut registry = Registry::with_prefix("thinkd");
        let health = self.health();
        let plain = [
            ("uptime_seconds", "How long the daemon has run", self.started.elapsed().as_secs()),
            ("store_up", "Whether the store takes changes", health.store.problem.is_none().into()),
            ("turns_running", "Turns that are running", self.engine.turn_slots.running() as u64),
            ("gateway_clients", "Open sockets", self.clients() as u64),
        ];
        let sessions = self.session_count().await.map(|count| ("sessions", "Sessions", count));
        for (name, help, value) in plain.into_iter().chain(sessions) {
            registry.register(name, help, ConstGauge::new(value));
        }

        let version = [(vec![("version", VERSION.into())], 1)];
        registry.register("build", "The daemon's version", gauges(version));
        let channels = health.channels.into_iter().map(|bot| {
            use ChannelState::{Limited, Standby, Up};
            let up = matches!(bot.state, Up | Limited | Standby);
            (vec![("channel", bot.channel), ("account", bot.account)], up.into())
        });
        registry.register("channel_up", "Whether a bot's messages arrive", gauges(channels));
        let _ = self.register_usage(&mut registry).await;
        let ended = Family::<Labels, Counter>::default();
        for (outcome, count) in self.engine.turn_slots.ended() {
            ended.get_or_create(&vec![("outcome", outcome.into())]).inc_by(count);
        }
        registry.register("turns", "Turns that have ended", ended);

        let GatewayCounters { requests, failed_logins, slow_clients } = &self.counters;
        for (name, help, counter) in [
            ("gateway_requests", "Requests on sockets", requests),
            ("gateway_failed_logins", "Missing or wrong tokens", failed_logins),
            ("gateway_slow_clients", "Sockets that were closed for not reading", slow_clients),
        ] {
            registry.register(name, help, counter.clone());
        }
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }

    async fn register_usage(&self, registry: &mut Registry) -> Result<(), StoreError> {
        let ledger = &self.engine.accounting.ledger;
        let levels = ledger.report(UsageGrouping::Level, today(), None).await?.into_iter();
        let tokens = levels.map(|row| (vec![("level", row.key)], row.totals.tokens));
        registry.register("tokens_today", "Tokens spent since 00:00 UTC", gauges(tokens));
        let (costs, mut unpriced) =
            (Family::<Labels, Gauge<f64, AtomicU64>>::default(), Vec::new());
        for row in ledger.report(UsageGrouping::Model, today(), None).await? {
            let (labels, cost) = (vec![("model", row.key)], row.totals.cost);
            if let Some(usd) = cost.amount() {
                costs.get_or_create(&labels).set(usd.dollars());
            }
            unpriced.push((labels, cost.unpriced_tokens));
        }
        registry.register("cost_usd_today", "Estimated dollars spent since 00:00 UTC", costs);
        let help = "Tokens spent since 00:00 UTC whose price is unknown";
        registry.register("unpriced_tokens_today", help, gauges(unpriced));
        Ok(())
    }
}

fn gauges(values: impl IntoIterator<Item = (Labels, u64)>) -> Family<Labels, Gauge> {
    let family = Family::<Labels, Gauge>::default();
    for (labels, value) in values {
        family.get_or_create(&labels).set(value.try_into().unwrap_or(i64::MAX));
    }
    family
}
