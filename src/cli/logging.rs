//! The daemon's log, on standard error.

use anyhow::Context;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Logs at the level of `THINKD_LOG`. Libraries stay silent, since they log requests whole.
pub(super) fn start() -> anyhow::Result<()> {
    let level = match std::env::var("THINKD_LOG") {
        Ok(level) => {
            level.trim().parse().ok().context("THINKD_LOG must be error, warn, info or debug")?
        }
        Err(_) => LevelFilter::INFO,
    };
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(std::io::stderr);
    tracing_subscriber::registry()
        .with(Targets::new().with_target("thinkd", level))
        .with(lines)
        .init();
    Ok(())
}
