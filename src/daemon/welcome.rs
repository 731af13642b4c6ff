//! Tells whoever started the daemon how to get in. Secrets go only to a terminal, never to a log.

use std::{
    collections::HashSet,
    io::{IsTerminal, Write},
    net::SocketAddr,
    sync::Arc,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};

use crate::{engine::Engine, gateway, protocol::Links};

/// Shows the page's address.
pub(super) fn page(address: SocketAddr, token: &SecretString) {
    if std::io::stdout().is_terminal() {
        let token = utf8_percent_encode(token.expose_secret(), NON_ALPHANUMERIC);
        print(&format!("Chat in your browser: http://{address}/#token={token}"));
    } else {
        tracing::info!("the web page is at http://{address}/; `thinkd open` lets you in");
    }
}

/// Shows each bot's links once, when it has connected, for as long as the daemon runs.
pub(super) async fn bots(engine: Arc<Engine>) {
    let (mut snapshots, mut shown) = (engine.config.subscribe(), HashSet::new());
    loop {
        let links = snapshots.borrow_and_update().bots.clone();
        let connections =
            links.iter().map(async |link| link.identity().wait_for(Option::is_some).await.is_ok());
        let mut connections: FuturesUnordered<_> = connections.collect();
        loop {
            tokio::select! {
                _ = snapshots.changed() => break,
                Some(true) = connections.next() => match gateway::links(&engine).await {
                    Ok(links) => show(links, &mut shown),
                    Err(error) => tracing::warn!("the owner link is unknown: {error}"),
                },
            }
        }
    }
}

fn show(Links { owner_code, bots }: Links, shown: &mut HashSet<(String, String)>) {
    let terminal = std::io::stdout().is_terminal();
    for bot in bots {
        let Some(name) = bot.name.filter(|_| shown.insert((bot.channel, bot.account))) else {
            continue;
        };
        match (&owner_code, bot.owner_link) {
            (None, _) => {}
            _ if !terminal => tracing::info!("{name} has no owner; `thinkd open` makes you one"),
            (_, Some(link)) => print(&format!("Become the owner of {name}, once: {link}")),
            (Some(code), None) => {
                print(&format!("To become the owner, send {name} this direct message: {code}"));
            }
        }
        match bot.invite_link {
            Some(link) if terminal => print(&format!("Add {name} to a server: {link}")),
            Some(link) => tracing::info!("add {name} to a server: {link}"),
            None => {}
        }
    }
}

/// A terminal that has gone is no reason to stop.
fn print(line: &str) {
    let _ = writeln!(std::io::stdout(), "\n  {line}\n");
}
