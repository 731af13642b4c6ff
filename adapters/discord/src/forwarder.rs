//! Passes queued and backfilled events to the host, in order and in batches.

use std::collections::HashMap;

use thinkd_channel::{ChatKind, Host, Inbound, InboundEvent, Receipt};
use tokio::{sync::mpsc, time::sleep_until};

use crate::{
    backfill::Backfill,
    health::HealthReporter,
    position_store::PositionStore,
    positions::{Id, ReadPosition},
    queue::{QueueEntry, QueuedEvent},
    resolver::EventResolver,
    shard::Shard,
};

/// The most queued events that the host stores in one commit.
const MAX_BATCH: usize = 256;

pub(crate) struct Forwarder<'a> {
    resolver: &'a EventResolver,
    host: &'a dyn Host,
    health: &'a HealthReporter<'a>,
    positions: &'a PositionStore<'a>,
    backfill: Backfill<'a>,
    queue: mpsc::Receiver<QueueEntry>,
    /// A new session that takes effect once the events before it are stored.
    new_session: Option<Shard>,
    /// The servers that the bot was added to, and that the host has yet to hear of.
    added: Vec<Inbound>,
}

impl<'a> Forwarder<'a> {
    pub(crate) fn new(
        resolver: &'a EventResolver,
        host: &'a dyn Host,
        health: &'a HealthReporter<'a>,
        positions: &'a PositionStore<'a>,
        queue: mpsc::Receiver<QueueEntry>,
    ) -> Self {
        let backfill = Backfill::new(&resolver.account, &resolver.rest, positions);
        Self {
            resolver,
            host,
            health,
            positions,
            backfill,
            queue,
            new_session: None,
            added: Vec::new(),
        }
    }

    /// Never returns. A chat that is behind is backfilled before its next event, or when the queue
    /// is empty.
    pub(crate) async fn run(mut self) {
        loop {
            if let Some(shard) = self.new_session.take() {
                self.positions.lock().mark_behind(shard);
            }
            let mut batch = Vec::new();
            let mut idle_channel = self.backfill.next_channel();
            tokio::select! {
                biased;
                Some(entry) = self.queue.recv() => {
                    idle_channel = None;
                    self.add_entry(entry, &mut batch);
                }
                () = sleep_until(self.backfill.next_fetch()), if idle_channel.is_some() => {}
            }
            self.drain_queue(&mut batch);

            let backfilled = self.add_missed_messages(idle_channel, &mut batch).await;
            let added = std::mem::take(&mut self.added);
            if !added.is_empty() {
                self.health.retry_store_call(|| self.host.receive(added.clone())).await;
            }
            self.forward(batch).await;
            for (channel, last_id) in backfilled {
                self.positions.lock().caught_up(channel, last_id);
            }
            self.positions.schedule_save();
        }
    }

    /// Stops at a new session, which begins the next batch.
    fn drain_queue(&mut self, batch: &mut Vec<QueuedEvent>) {
        while batch.len() < MAX_BATCH && self.new_session.is_none() {
            let Ok(entry) = self.queue.try_recv() else { return };
            self.add_entry(entry, batch);
        }
    }

    fn add_entry(&mut self, entry: QueueEntry, batch: &mut Vec<QueuedEvent>) {
        match entry {
            QueueEntry::Event(event) => batch.push(event),
            QueueEntry::Added(event) => self.added.push(*event),
            QueueEntry::NewSession(shard) => self.new_session = Some(shard),
        }
    }

    /// Merges into `batch` the messages that its chats and `idle_channel` missed. Returns the last
    /// fetched id of each chat that was backfilled.
    async fn add_missed_messages(
        &mut self,
        mut idle_channel: Option<Id>,
        batch: &mut Vec<QueuedEvent>,
    ) -> HashMap<Id, Id> {
        let mut backfilled = HashMap::new();
        let mut checked = 0;
        while idle_channel.is_some() || checked < batch.len() {
            let channel = idle_channel.take().or_else(|| {
                checked += 1;
                Some(batch[checked - 1].position().0)
            });
            let Some(channel) = channel.filter(|channel| !backfilled.contains_key(channel)) else {
                continue;
            };
            if let Some(missed) = self.backfill.fetch(channel).await {
                let messages = missed.messages.into_iter().map(Box::new);
                batch.extend(messages.map(QueuedEvent::Message));
                backfilled.insert(channel, missed.last_id);
                // A fetched message may be newer than a slash command that was queued meanwhile.
                self.drain_queue(batch);
            }
        }
        if !backfilled.is_empty() {
            batch.sort_by_key(|event| (event.position().1.after, event.is_edit()));
            batch.dedup_by(|later, first| !later.is_edit() && later.position() == first.position());
        }
        backfilled
    }

    /// Returns once the host has stored the batch.
    async fn forward(&self, batch: Vec<QueuedEvent>) {
        let (mut events, mut sources) = (Vec::new(), Vec::new());
        for source in batch {
            match self.resolver.parse(&source).await {
                Some(inbound) => {
                    events.push(inbound);
                    sources.push(source);
                }
                None => self.apply_receipt(source, Receipt::Ignored),
            }
        }
        if events.is_empty() {
            return;
        }
        // New chats are saved along with their events, so that a chat which got a reply is tracked
        // after any crash. The next save deletes those whose events the host did not accept.
        let new_chats = self.new_chats(&events, &sources);
        let receive = self.health.retry_store_call(|| self.host.receive(events.clone()));
        let ((), receipts) = tokio::join!(biased; self.positions.save(&new_chats), receive);
        new_chats.keys().for_each(|channel| self.positions.lock().mark_unsaved(*channel));
        for (source, receipt) in sources.into_iter().zip(receipts) {
            self.apply_receipt(source, receipt);
        }
    }

    /// The untracked chats in which `events` address the bot, each at its first such event.
    fn new_chats(
        &self,
        events: &[Inbound],
        sources: &[QueuedEvent],
    ) -> HashMap<Id, Option<ReadPosition>> {
        let positions = self.positions.lock();
        let addressed = events.iter().zip(sources).filter(|(inbound, _)| {
            inbound.origin.place == ChatKind::Direct
                || matches!(&inbound.event, InboundEvent::Message(message) if message.addressed)
        });
        let new = addressed
            .filter(|(_, source)| !source.is_edit())
            .map(|(_, source)| source.position())
            .filter(|(channel, _)| !positions.contains(*channel));
        new.rev().map(|(channel, position)| (channel, Some(position))).collect()
    }

    /// Updates the chat's position, and passes the receipt to the interaction that waits for it.
    fn apply_receipt(&self, source: QueuedEvent, receipt: Receipt) {
        if source.is_edit() {
            return;
        }
        let ((channel, position), mut positions) = (source.position(), self.positions.lock());
        if receipt == Receipt::Accepted && positions.add(channel, position) {
            self.positions.skip_save_delay();
        }
        match source {
            QueuedEvent::Interaction(_, sender) => drop(sender.send(receipt)),
            _ => positions.advance(channel, position.after),
        }
    }
}
