//! `thinkd status` and `thinkd open`.

use std::io;

use anyhow::ensure;
use jiff::SignedDuration;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::ExposeSecret;
use serde::Serialize;

use super::output::{Format, say};
use crate::{
    config::LoadContext,
    protocol::{DaemonStatus, GetLinks, GetStatus, Links},
    setup,
};

pub(super) async fn status(format: Format, load_context: &LoadContext) -> anyhow::Result<()> {
    let status = setup::connect(load_context).await?.call(GetStatus {}).await?;
    format.print(&status, show_status)?;
    ensure!(status.health.ok, "the daemon is not healthy; `thinkd doctor` shows details");
    Ok(())
}

fn show_status(status: &DaemonStatus) -> io::Result<()> {
    let DaemonStatus { version, sessions, running, health, .. } = status;
    let uptime = SignedDuration::from_secs((status.uptime_ms / 1000).cast_signed());
    let problem_suffix = |problem: &Option<String>| {
        problem.iter().map(|text| format!(": {text}")).collect::<String>()
    };
    say(format_args!("thinkd {version}, up for {uptime:#}"))?;
    say(format_args!("Health    {}", if health.ok { "Healthy" } else { "Needs attention" }))?;
    status.provider_problems.iter().try_for_each(|cause| say(format_args!("Provider  {cause}")))?;
    say(format_args!(
        "Model     {}",
        status.model.as_deref().unwrap_or("none; `thinkd init` adds one")
    ))?;
    say(format_args!("Agents    {}", status.agents.join(", ")))?;
    say(format_args!("Sessions  {sessions}, {running} running"))?;
    say(format_args!("Store     {}{}", health.store.kind, problem_suffix(&health.store.problem)))?;
    if let Some(problem) = &status.config_problem {
        say(format_args!("Config    rejected, so the old one is in force: {problem}"))?;
    }
    status.ignored_defaults.iter().try_for_each(|cause| say(format_args!("Defaults  {cause}")))?;
    status.mcp_problems.iter().try_for_each(|problem| say(format_args!("MCP       {problem}")))?;
    health.store.unreadable.iter().try_for_each(|key| say(format_args!("Damaged   {key}")))?;
    health.channels.iter().try_for_each(|bot| {
        let name = bot.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let (channel, account, state) = (&bot.channel, &bot.account, bot.state);
        say(format_args!(
            "Bot       {channel}/{account}{name} {state}{}",
            problem_suffix(&bot.problem)
        ))
    })
}

#[derive(Serialize)]
struct OpenLinks {
    /// The web page, with the token in its fragment.
    url: String,
    #[serde(flatten)]
    links: Links,
}

pub(super) async fn open(format: Format, load_context: &LoadContext) -> anyhow::Result<()> {
    let links = setup::connect(load_context).await?.call(GetLinks {}).await?;
    let gateway = setup::gateway(load_context)?;
    let page = gateway.url.trim_end_matches('/').replacen("ws", "http", 1);
    let token = utf8_percent_encode(gateway.token.expose_secret(), NON_ALPHANUMERIC);
    format.print(&OpenLinks { url: format!("{page}/#token={token}"), links }, show_links)
}

fn show_links(OpenLinks { url, links }: &OpenLinks) -> io::Result<()> {
    say(format_args!("Web chat: {url}"))?;
    for bot in &links.bots {
        let name = format!("{}/{}", bot.channel, bot.account);
        if let Some(link) = &bot.invite_link {
            say(format_args!("Add {name} to a server: {link}"))?;
        }
        match (&bot.owner_link, &links.owner_code) {
            (Some(link), _) => say(format_args!("Become the owner through {name}: {link}"))?,
            (None, Some(code)) => say(format_args!("Become the owner: send {code} to {name}"))?,
            (None, None) => {}
        }
    }
    Ok(())
}
