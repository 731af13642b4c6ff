//! `thinkd doctor`.

use anyhow::ensure;
use serde_json::json;

use super::output::{Format, say};
use crate::{
    config::LoadContext,
    setup::doctor::{self, Finding, Severity},
};

pub(super) async fn run(format: Format, load_context: &LoadContext) -> anyhow::Result<()> {
    let findings = doctor::examine(load_context).await;
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    format.print(&json!({ "ok": errors == 0, "findings": findings }), |_| {
        let show = |Finding { severity, subject, text }: &Finding| {
            say(format_args!("{severity:8} {subject}: {text}"))
        };
        findings.iter().try_for_each(show)
    })?;
    ensure!(errors == 0, "{errors} of the checks failed");
    Ok(())
}
