//! Finds the entries of a history that a provider refuses, so that the conversation can go on
//! without them.
//!
//! A provider does not say what it refused. So the start of the history is sent with a harmless
//! question, and a binary search finds the entry with which the refusals begin. If the history is
//! accepted, the cause is the new message, and nothing changes.

use std::mem::discriminant;

use super::{
    Abandoned, Turn, TurnEvent, TurnHost, compaction::summary_exchange, metered::MeteredProviders,
    retries::Retries, runtime::RuntimeProcess,
};
use crate::{
    conversation::{Entry, Question, WITHHELD_NOTE},
    provider::{ModelRequest, ProviderError},
    text,
};

const HARMLESS_QUESTION: &str = "This is a connection test. Reply with OK alone.";
const MAX_PROBE_TOKENS: u64 = 32;
/// The most calls of one search. What it has found by then is stored, and the next turn goes on.
const MAX_PROBES: usize = 64;

/// Sends parts of a history, to see whether they cause `refusal`.
pub(super) struct Search<'a> {
    pub(super) providers: MeteredProviders<'a>,
    /// The request that was refused, without its entries.
    pub(super) request: ModelRequest<'a>,
    pub(super) refusal: &'a ProviderError,
    pub(super) host: &'a dyn TurnHost,
}

impl Search<'_> {
    /// Withholds the refused entries of `turn`'s history from now on, and tells the chat. Returns
    /// whether there were any.
    pub(super) async fn withhold_refused(&self, turn: &mut Turn) -> Result<bool, Abandoned> {
        let mut entries: Vec<_> = summary_exchange(&turn.history).into_iter().flatten().collect();
        let (summary_length, mut found) = (entries.len(), Vec::new());
        entries.extend_from_slice(&turn.history.entries);
        if !entries.is_empty() {
            self.find(&mut entries, &mut found).await;
        }
        if found.is_empty() {
            return Ok(false);
        }
        if found[0] < summary_length {
            self.host.save_summary(WITHHELD_NOTE, 0).await?;
            turn.history.summary = Some(WITHHELD_NOTE.into());
        }
        let indexes = found.iter().filter_map(|index| index.checked_sub(summary_length));
        let checksums: Vec<_> =
            indexes.map(|index| turn.history.entries[index].checksum()).collect();
        self.host.withhold(&checksums).await?;
        turn.history.withhold(&checksums);
        turn.history.entries.iter_mut().for_each(|entry| drop(entry.take_raw()));
        let notice = text::history_withheld(&turn.model.id.provider, found.len() as u64);
        self.host.on_event(TurnEvent::Notice(notice)).await?;
        Ok(true)
    }

    /// Adds the indexes of refused `entries` to `found`. Returns `None` if it had to give up.
    async fn find(&self, entries: &mut [Entry], found: &mut Vec<usize>) -> Option<()> {
        let (probes, mut accepted) = (&mut 0, 0);
        while accepted < entries.len() && self.refuses(entries, entries.len(), probes).await? {
            if found.is_empty() && self.refuses(entries, 0, probes).await? {
                return None;
            }
            let mut refused = entries.len();
            while refused - accepted > 1 {
                let middle = accepted.midpoint(refused);
                let is_refused = self.refuses(entries, middle, probes).await?;
                *(if is_refused { &mut refused } else { &mut accepted }) = middle;
            }
            // An entry is withheld only if the refusal repeats with it and ends without it.
            self.refuses(entries, refused, probes).await?.then_some(())?;
            entries[accepted].withhold();
            // A signature covers everything before it, so the change invalidates the later ones.
            entries[accepted..].iter_mut().for_each(|entry| drop(entry.take_raw()));
            (!self.refuses(entries, refused, probes).await?).then_some(())?;
            found.push(accepted);
            accepted = refused;
        }
        Some(())
    }

    /// Whether the provider refuses the first `count` entries. Returns `None` after another error.
    async fn refuses(&self, entries: &[Entry], count: usize, probes: &mut usize) -> Option<bool> {
        *probes += 1;
        (*probes <= MAX_PROBES).then_some(())?;
        let (start, rest) = entries.split_at(count);
        let rest_of_turn = rest.iter().take_while(|entry| !matches!(entry, Entry::Question(_)));
        let mut end: Vec<_> = rest_of_turn.cloned().collect();
        end.iter_mut().for_each(Entry::withhold);
        end.push(Entry::Question(Question {
            text: HARMLESS_QUESTION.into(),
            ..Question::default()
        }));
        let request = ModelRequest {
            entries: start.iter().chain(&end).collect(),
            max_output_tokens: Some(MAX_PROBE_TOKENS),
            ..self.request.clone()
        };
        let mut retries = Retries::new();
        loop {
            let process = &mut RuntimeProcess::default();
            match self.providers.attempt(process, &request, None).await.ok()? {
                Ok(_) => return Some(false),
                Err(error) if discriminant(&error) == discriminant(self.refusal) => {
                    return Some(true);
                }
                Err(error) => retries.wait(error).await.ok()?,
            }
        }
    }
}
