//! Keeping the known chats in the host's store.

use std::{collections::HashMap, time::Duration};

use futures_util::future::join_all;
use parking_lot::Mutex;
use thinkd_channel::{BotHealth, HostError, net::retry_delays};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use crate::{
    chats::{Chat, Chats},
    event::Id,
    link::{Link, Source},
};

/// How long a chat's position may go unsaved. The host drops what is then fetched again.
const SAVE_DELAY: Duration = Duration::from_secs(2);

pub(crate) struct Known {
    pub(crate) chats: Mutex<Chats>,
    pub(crate) changed: Notify,
    /// A chat was added, which is saved at once.
    pub(crate) grown: Notify,
}

impl Known {
    pub(crate) async fn restore(link: &Link) -> Self {
        let chats = Chats::restore(stored(link, || link.host.load_state()).await);
        Self { chats: Mutex::new(chats), changed: Notify::new(), grown: Notify::new() }
    }

    pub(crate) async fn keep(&self, link: &Link) {
        loop {
            self.changed.notified().await;
            timeout(SAVE_DELAY, self.grown.notified()).await.ok();
            let changes = self.chats.lock().take_changes();
            save(link, &changes).await;
        }
    }
}

/// Remembers or forgets chats.
pub(crate) async fn save(link: &Link, chats: &HashMap<Id, Option<Chat>>) {
    let saves = chats.iter().map(async |(channel, chat)| {
        let (key, value) = Chat::entry(*channel, *chat);
        stored(link, || link.host.save_state(&key, value.as_deref())).await;
    });
    join_all(saves).await;
}

/// Repeats a call to the host's store until it succeeds.
pub(crate) async fn stored<T, F>(link: &Link, call: impl Fn() -> F) -> T
where
    F: Future<Output = Result<T, HostError>>,
{
    let mut delays = retry_delays();
    loop {
        match call().await {
            Ok(value) => {
                link.report(Source::Store, BotHealth::Up);
                return value;
            }
            Err(error) => link.report(
                Source::Store,
                BotHealth::Stalled(format!("cannot store messages: {error}")),
            ),
        }
        sleep(delays.next().unwrap_or_default()).await;
    }
}
