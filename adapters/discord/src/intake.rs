//! Handing events to the host in order, together with those that no session delivered.

use std::{collections::HashMap, time::Duration};

use serde_json::Value;
use thinkd_channel::{
    ChatKind, Inbound, InboundEvent, Receipt,
    net::{RetryDelays, retry_delays},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep_until},
};

use crate::{
    chats::Chat,
    event::{self, Id},
    fault::Fault,
    gateway::Shard,
    known::{Known, save, stored},
    link::Link,
};

/// The most queued events that share one wait for the disk.
const MAX_BATCH: usize = 256;
const PAGE: usize = 100;
/// The most pages of missed messages that are fetched for one chat.
const MAX_PAGES: usize = 10;
/// The time between two chats' catching up, which keeps it well under the rate limit.
const CATCH_UP_GAP: Duration = Duration::from_millis(40);

/// What the shards queue.
pub(crate) enum Job {
    Message(Value),
    Interaction(Value, oneshot::Sender<Receipt>),
    /// Discord does not replay what was said before this point.
    NewSession(Shard),
}

/// An event, with the way back to its task if it is an interaction.
struct Item {
    raw: Value,
    receipt: Option<oneshot::Sender<Receipt>>,
}

pub(crate) async fn run(link: &Link, jobs: mpsc::Receiver<Job>) {
    let known = Known::restore(link).await;
    let intake = Intake {
        link,
        known: &known,
        jobs,
        delays: retry_delays(),
        next_fetch: Instant::now(),
        fetched: Id::MAX,
        new_session: None,
    };
    tokio::join!(intake.run(), known.keep(link));
}

struct Intake<'a> {
    link: &'a Link,
    known: &'a Known,
    jobs: mpsc::Receiver<Job>,
    delays: RetryDelays,
    next_fetch: Instant,
    /// The chat that was last asked for missed messages.
    fetched: Id,
    /// Taken from the queue, and heeded once the events before it are stored.
    new_session: Option<Shard>,
}

impl Intake<'_> {
    /// A chat that is behind catches up when it is next written in, or else in an idle moment.
    async fn run(mut self) {
        loop {
            if let Some(shard) = self.new_session.take() {
                self.known.chats.lock().fall_behind(shard);
            }
            let mut items = Vec::new();
            let mut idle = self.known.chats.lock().next_behind(self.fetched);
            tokio::select! {
                biased;
                Some(job) = self.jobs.recv() => {
                    idle = None;
                    self.take(job, &mut items);
                }
                () = sleep_until(self.next_fetch), if idle.is_some() => {}
            }
            self.take_queued(&mut items);

            let caught_up = self.fill_gaps(idle, &mut items).await;
            self.hand_over(items).await;
            for (channel, last) in caught_up {
                self.known.chats.lock().caught_up(channel, last);
            }
            self.known.changed.notify_one();
        }
    }

    /// Sorts into `items` what their chats and `idle` missed, and returns how far each has read.
    async fn fill_gaps(&mut self, mut idle: Option<Id>, items: &mut Vec<Item>) -> HashMap<Id, Id> {
        let mut caught_up = HashMap::new();
        let mut checked = 0;
        while idle.is_some() || checked < items.len() {
            let channel = idle.take().or_else(|| {
                checked += 1;
                event::id(&items[checked - 1].raw["channel_id"])
            });
            let Some(channel) = channel.filter(|channel| !caught_up.contains_key(channel)) else {
                continue;
            };
            if let Some(last) = self.catch_up(channel, items).await {
                caught_up.insert(channel, last);
                // What was fetched may be newer than a slash command that has queued meanwhile.
                self.take_queued(items);
            }
        }
        if !caught_up.is_empty() {
            items.sort_by_key(|item| event::id(&item.raw["id"]));
            items.dedup_by(|a, b| a.raw["id"] == b.raw["id"]);
        }
        caught_up
    }

    /// Stops at a new session, which begins the next batch.
    fn take_queued(&mut self, items: &mut Vec<Item>) {
        while items.len() < MAX_BATCH && self.new_session.is_none() {
            let Ok(job) = self.jobs.try_recv() else { return };
            self.take(job, items);
        }
    }

    fn take(&mut self, job: Job, items: &mut Vec<Item>) {
        match job {
            Job::Message(raw) => items.push(Item { raw, receipt: None }),
            Job::Interaction(raw, receipt) => items.push(Item { raw, receipt: Some(receipt) }),
            Job::NewSession(shard) => self.new_session = Some(shard),
        }
    }

    /// If `channel` is behind, adds what it missed to `items` and returns the last id of that.
    async fn catch_up(&mut self, channel: Id, items: &mut Vec<Item>) -> Option<Id> {
        let chat = self.known.chats.lock().behind(channel)?;
        if self.next_fetch > Instant::now() + CATCH_UP_GAP {
            return None;
        }
        self.fetched = channel;
        match self.missed(channel, chat).await {
            Ok((messages, last)) => {
                (self.delays, self.next_fetch) = (retry_delays(), Instant::now() + CATCH_UP_GAP);
                items.extend(messages.into_iter().map(|raw| Item { raw, receipt: None }));
                return Some(last);
            }
            Err(fault) => {
                tracing::warn!(account = %self.link.bot.account, %channel, "cannot fetch missed messages: {fault}");
                match fault.passing() {
                    Some(error) => {
                        self.next_fetch = Instant::now()
                            + self.delays.next().unwrap_or_default().max(error.retry_after())
                    }
                    None => self.known.chats.lock().forget(channel),
                }
            }
        }
        None
    }

    async fn missed(&self, channel: Id, chat: Chat) -> Result<(Vec<Value>, Id), Fault> {
        let (mut messages, mut last) = (Vec::new(), chat.after);
        for _ in 0..MAX_PAGES {
            let path = format!("channels/{channel}/messages?after={last}&limit={PAGE}");
            let page = self.link.bot.rest.get(&path).await?;
            for message in event::list(&page).filter(|message| message.is_object()) {
                last = last.max(event::id(&message["id"]).unwrap_or(last));
                let mut message = message.clone();
                message["guild_id"] = chat.guild.map(Id::get).into();
                messages.push(message);
            }
            if event::list(&page).count() < PAGE {
                return Ok((messages, last));
            }
        }
        tracing::warn!(account = %self.link.bot.account, %channel, "only the first {} missed messages are read", messages.len());
        Ok((messages, last))
    }

    async fn hand_over(&self, items: Vec<Item>) {
        let (mut events, mut sources) = (Vec::new(), Vec::new());
        for item in items {
            self.link.locate(&item.raw).await;
            let inbound = self.link.reader().and_then(|reader| match item.receipt {
                Some(_) => reader.interaction(&item.raw),
                None => reader.message(&item.raw),
            });
            match inbound {
                Some(inbound) => {
                    events.push(inbound);
                    sources.push(item);
                }
                None => self.settle(item, Receipt::Ignored),
            }
        }
        if !events.is_empty() {
            let notes = self.new_chats(&events, &sources);
            let receive = stored(self.link, || self.link.host.receive(events.clone()));
            let ((), receipts) = tokio::join!(biased; save(self.link, &notes), receive);
            notes.keys().for_each(|channel| self.known.chats.lock().reconsider(*channel));
            sources
                .into_iter()
                .zip(receipts)
                .for_each(|(item, receipt)| self.settle(item, receipt));
        }
    }

    /// The unknown chats in which `events` speak to the bot. They are saved along with the events,
    /// so that a chat which has had a reply is known after any crash.
    fn new_chats(&self, events: &[Inbound], sources: &[Item]) -> HashMap<Id, Option<Chat>> {
        let chats = self.known.chats.lock();
        let spoken = events.iter().zip(sources).filter(|(inbound, _)| {
            inbound.origin.place == ChatKind::Direct
                || matches!(&inbound.event, InboundEvent::Message(message) if message.addressed)
        });
        let new = spoken
            .filter_map(|(_, item)| Chat::of(&item.raw))
            .filter(|(channel, _)| !chats.knows(*channel));
        new.rev().map(|(channel, chat)| (channel, Some(chat))).collect()
    }

    fn settle(&self, Item { raw, receipt: task }: Item, receipt: Receipt) {
        if let Some((channel, chat)) = Chat::of(&raw) {
            let mut chats = self.known.chats.lock();
            if receipt == Receipt::Accepted && chats.add(channel, chat) {
                self.known.grown.notify_one();
            } else if task.is_none() {
                chats.heard(channel, chat.after);
            }
        }
        if let Some(task) = task {
            task.send(receipt).ok();
        }
    }
}
