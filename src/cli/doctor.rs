//! `thinkd doctor`.

use anyhow::ensure;
use serde_json::json;

use super::output::{Format, say};
use crate::{
    config::LoadContext,
    setup::doctor::{self, Finding, Verdict},
};

pub(super) async fn run(format: Format, load_context: &LoadContext) -> anyhow::Result<()> {
    let findings = doctor::examine(load_context).await;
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
