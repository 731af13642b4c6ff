//! The daemon's log, on standard error.

use std::env;

use anyhow::{Context, ensure};
use tracing::Subscriber;
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    fmt::{self, MakeWriter},
    prelude::*,
};

/// Starts logging with the filter in `THINKD_LOG`.
pub(super) fn start() -> anyhow::Result<()> {
    let filter = env::var_os("THINKD_LOG").unwrap_or_default();
    let filter = parse_filter(&filter.to_string_lossy()).context(
        "THINKD_LOG must be a level (error, warn, info, debug or trace) \
         or a filter such as info,thinkd::engine=debug",
    )?;
    subscriber(filter, std::io::stderr).init();
    Ok(())
}

/// Parses a list of directives. Modules that no directive covers log at `info`.
fn parse_filter(text: &str) -> anyhow::Result<Targets> {
    ensure!(!text.contains('['), "filtering by span or field is not supported");
    let directives = text.split(',').map(str::trim).filter(|directive| !directive.is_empty());
    // Of two bare levels, the later one applies.
    let directives: Vec<_> = ["info"].into_iter().chain(directives).collect();
    let filter: Targets = directives.join(",").parse()?;
    // `Targets` reads any unknown word as a module, so this also catches a misspelt level.
    for (target, _) in &filter {
        ensure!(is_own(target), "`{target}` is neither a level nor a module of thinkd");
    }
    Ok(filter)
}

/// Whether `target` is in this crate or in an adapter, such as `thinkd_telegram`.
fn is_own(target: &str) -> bool {
    target.starts_with("thinkd")
}

/// Dependencies never log, whatever the filter says, because they log whole requests with their
/// tokens and messages. Our own spans are always enabled, so that every line shows their fields.
fn subscriber<W>(filter: Targets, writer: W) -> impl Subscriber + Send + Sync
where
    W: for<'a> MakeWriter<'a> + Send + Sync + 'static,
{
    let enabled = filter_fn(move |metadata| {
        is_own(metadata.target())
            && (metadata.is_span() || filter.would_enable(metadata.target(), metadata.level()))
    });
    let lines = fmt::layer().with_target(false).with_writer(writer);
    tracing_subscriber::registry().with(enabled).with(lines)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tracing::{debug, error, info, info_span, warn};

    use super::*;

    /// The lines that a fixed set of events produces under `filter`, without times and levels.
    fn logged(filter: &str) -> Vec<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let subscriber = subscriber(parse_filter(filter).unwrap(), file.reopen().unwrap());
        tracing::subscriber::with_default(subscriber, || {
            debug!(target: "thinkd::engine::turn", "engine");
            debug!(target: "thinkd_telegram", "adapter");
            info!(target: "thinkd::gateway", "gateway");
            let _request = info_span!(target: "hyper", "request", token = "secret").entered();
            error!(target: "hyper", "dependency");
            let _turn = info_span!("turn", session = "main", run = 7).entered();
            warn!("slow");
        });
        let text = fs::read_to_string(file).unwrap();
        let message = |line: &str| line.split_whitespace().skip(2).collect::<Vec<_>>().join(" ");
        text.lines().map(message).collect()
    }

    #[test]
    fn a_filter_selects_modules_keeps_span_fields_and_never_enables_a_dependency() {
        let slow = r#"turn{session="main" run=7}: slow"#;
        let cases: [(&str, &[&str]); 6] = [
            ("", &["gateway", slow]),
            (" WARN ", &[slow]),
            ("trace", &["engine", "adapter", "gateway", slow]),
            ("thinkd::engine=debug", &["engine", "gateway", slow]),
            ("error, thinkd_telegram=debug", &["adapter"]),
            ("off", &[]),
        ];
        for (filter, expected) in cases {
            assert_eq!(logged(filter), expected, "{filter:?}");
        }
    }

    #[test]
    fn a_misspelt_level_or_another_crate_is_refused() {
        for filter in ["verbose", "thinkd=loud", "info,hyper=trace", "=trace", "thinkd[{run}]=info"]
        {
            assert!(parse_filter(filter).is_err(), "{filter:?}");
        }
    }
}
