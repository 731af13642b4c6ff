//! Exports the sessions, one bounded step at a time.
//!
//! A long log is read in parts, and each part starts with the last entry of the one before. If that
//! entry has changed, the log has been cleared or rewound, and the session begins again. The record
//! and the other lists come from the same snapshot as the last part.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::line::ExportLine;
use super::output::ExportOutput;
use super::session_import::PLACEHOLDER;
use super::{RecordCheck, RecordKind, records};
use crate::conversation::AttachmentId;
use crate::store::{List, SessionChange, SessionPart, Store, StoreError};

pub(super) struct SessionExport {
    check: RecordCheck,
    /// The key of the last session that is done.
    after: String,
    current: CurrentSession,
}

#[derive(Default)]
struct CurrentSession {
    /// Its key, once its `begin` line is written.
    begun: Option<String>,
    /// The last log entry that was read, after its index.
    last_entry: Option<(u64, Vec<u8>)>,
    /// How many entries of the log are readable.
    readable_entries: u64,
    has_unreadable_item: bool,
    /// The attachments that its log refers to, and that have not been written.
    needed: BTreeSet<AttachmentId>,
    /// The last part, which is written after the attachments that are left.
    last_part: Option<(SessionChange, Vec<AttachmentId>)>,
}

impl SessionExport {
    pub(super) fn new(check: RecordCheck) -> Self {
        Self { check, after: String::new(), current: CurrentSession::default() }
    }

    /// Returns `false` once there are no more sessions.
    pub(super) async fn advance(
        &mut self,
        store: &dyn Store,
        output: &mut ExportOutput,
    ) -> Result<bool, StoreError> {
        let Some((session, attachments)) = &mut self.current.last_part else {
            return self.read_part(store, output).await;
        };
        let Some(&id) = attachments.last() else {
            self.finish_session(store, output).await?;
            return Ok(true);
        };
        match store.attachments().get(&session.key, id).await {
            Ok(Some(content)) => {
                self.current.needed.remove(&id);
                output
                    .push(&ExportLine::Attachment { id, base64: BASE64_STANDARD.encode(content) });
            }
            Ok(None) | Err(StoreError::Corrupt(_)) => {}
            Err(error) => return Err(error),
        }
        attachments.pop();
        Ok(true)
    }

    async fn read_part(
        &mut self,
        store: &dyn Store,
        output: &mut ExportOutput,
    ) -> Result<bool, StoreError> {
        let log_from = self.current.last_entry.as_ref().map_or(0, |(index, _)| *index);
        let Some(part) = store.session_after(&self.after, log_from).await? else {
            return Ok(false);
        };
        let SessionPart { mut session, is_last } = part;
        let (key, record) = (session.key.clone(), session.record.as_deref().unwrap_or_default());
        if record == PLACEHOLDER || !self.check.accepts(RecordKind::Session, record) {
            if record != PLACEHOLDER {
                output.report(format!("The session {key} cannot be read."));
            }
            (self.after, self.current) = (key, CurrentSession::default());
            return Ok(true);
        }
        let attachments = if is_last { store.attachments().list(&key).await? } else { Vec::new() };
        let current = &mut self.current;
        if let Some((index, entry)) = current.last_entry.take() {
            let repeated = session.put.first() == Some(&(List::Log, index, entry));
            if !repeated || current.begun.as_ref() != Some(&key) {
                output.push(&ExportLine::Begin(key.clone()));
                *current = CurrentSession { begun: Some(key), ..CurrentSession::default() };
                return Ok(true);
            }
            session.put.remove(0);
        }
        if current.begun.is_none() && (!is_last || !attachments.is_empty()) {
            output.push(&ExportLine::Begin(key.clone()));
            current.begun = Some(key);
        }
        if !is_last {
            session.put.retain(|(list, ..)| *list == List::Log);
            current.last_entry = session.put.last().map(|(_, index, it)| (*index, it.clone()));
        }
        session.put.retain(|(list, _, item)| current.accepts(self.check, *list, item));
        match is_last {
            true => current.last_part = Some((session, attachments)),
            false => write_items(session.put, output),
        }
        Ok(true)
    }

    async fn finish_session(
        &mut self,
        store: &dyn Store,
        output: &mut ExportOutput,
    ) -> Result<(), StoreError> {
        let current = &mut self.current;
        // A conversation that was cleared during the export has lost its attachments on purpose.
        if let Some((session, _)) = &current.last_part
            && !current.needed.is_empty()
            && store.load(&session.key).await?.map(|record| record.bytes) == session.record
        {
            let (key, count) = (&session.key, current.needed.len());
            output.report(format!("The session {key} lacks {count} of its attachments."));
        }
        let CurrentSession { last_part, readable_entries, has_unreadable_item, .. } =
            std::mem::take(current);
        let Some((session, _)) = last_part else { return Ok(()) };
        let SessionChange { key, record, put, updated_at, holder, .. } = session;
        let record = record.unwrap_or_default();
        if has_unreadable_item || readable_entries < records::log_length(&record) {
            output.report(format!("The session {key} lacks some of its messages."));
        }
        self.after.clone_from(&key);
        let (items, content) = (put.len(), record.into());
        output.push(&ExportLine::Session { key, updated_at, holder, items, content });
        write_items(put, output);
        Ok(())
    }
}

impl CurrentSession {
    /// Takes note of an item, and says whether it belongs in the export.
    fn accepts(&mut self, check: RecordCheck, list: List, item: &[u8]) -> bool {
        let is_readable = check.accepts(RecordKind::Item(list), item);
        self.has_unreadable_item |= !is_readable;
        self.readable_entries += u64::from(is_readable && list == List::Log);
        if matches!(list, List::Log | List::Unanswered) {
            self.needed.extend(records::attachment_ids(item));
        }
        is_readable
    }
}

fn write_items(items: Vec<(List, u64, Vec<u8>)>, output: &mut ExportOutput) {
    for (list, index, item) in items {
        output.push(&ExportLine::Item { list, index, content: item.into() });
    }
}
