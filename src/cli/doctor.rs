//! `thinkd doctor`.

use anyhow::ensure;
use serde_json::json;

use super::output::{Format, say};
use crate::{
    config::Surroundings,
    setup::doctor::{self, Finding, Verdict},
};

pub(super) async fn run(format: Format, surroundings: &Surroundings) -> anyhow::Result<()> {
    let findings = doctor::examine(surroundings).await;
    let faults = findings.iter().filter(|finding| finding.verdict == Verdict::Fault).count();
    format.print(&json!({ "ok": faults == 0, "findings": findings }), |_| {
        let show = |Finding { verdict, subject, text }: &Finding| {
            say(format_args!("{verdict:8} {subject}: {text}"))
        };
        findings.iter().try_for_each(show)
    })?;
    ensure!(faults == 0, "{faults} of the checks failed");
    Ok(())
}
