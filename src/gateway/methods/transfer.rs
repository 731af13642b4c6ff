//! Export, import and compaction. Each request moves one page, so neither side holds a whole store
//! in memory.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::ClientState;
use crate::{
    gateway::RECORD_CHECK,
    protocol::{
        CompactionState, CountsInfo, ErrorCode, ExportPage, ExportProgress, ExportSessions,
        GatewayError, ImportPage, ImportResult, ImportSessions,
    },
    store::{
        Store, StoreError,
        table::TableEvent,
        transfer::{self, Export, Import, Imported, TransferError},
    },
};

/// How long a request waits for a compaction. A client gives up on a socket that stays silent.
const COMPACTION_WAIT: Duration = Duration::from_secs(10);

impl ClientState<'_> {
    pub(super) async fn compact(&mut self) -> Result<CompactionState, GatewayError> {
        let store = self.gateway.engine.tables.store().clone();
        let start = || tokio::spawn(async move { store.compact().await });
        let task = self.compaction.get_or_insert_with(start);
        let Ok(result) = tokio::time::timeout(COMPACTION_WAIT, task).await else {
            return Ok(CompactionState { finished: false });
        };
        self.compaction = None;
        result.map_err(|error| GatewayError::new(ErrorCode::Unavailable, error))??;
        Ok(CompactionState { finished: true })
    }

    pub(super) async fn export(
        &mut self,
        params: ExportSessions,
    ) -> Result<ExportPage, GatewayError> {
        if params.start {
            self.export = Some(Export::new(RECORD_CHECK));
        }
        let export = self.export.as_mut().ok_or_else(not_started)?;
        let page = export_page(export, &**self.gateway.engine.tables.store()).await?;
        self.export.take_if(|_| page.counts.is_some());
        Ok(page)
    }

    pub(super) async fn import(
        &mut self,
        params: ImportSessions,
    ) -> Result<ImportPage, GatewayError> {
        let receipt = self.import_chunk(params).await;
        if self.import.is_none() {
            self.gateway.engine.tables.publish([TableEvent::Unknown]);
        }
        receipt
    }

    async fn import_chunk(&mut self, params: ImportSessions) -> Result<ImportPage, GatewayError> {
        let store = &**self.gateway.engine.tables.store();
        let begun = params.start.then(|| Import::new(RECORD_CHECK)).or(self.import.take());
        let mut import = begun.ok_or_else(not_started)?;
        let data = BASE64_STANDARD.decode(params.data);
        import.page(store, &data.map_err(|_| GatewayError::invalid("data is not base64"))?).await?;
        if !params.end {
            self.import = Some(import);
            return Ok(ImportPage { imported: None });
        }
        Ok(ImportPage { imported: Some(import_result(import.finish(store).await?)) })
    }
}

impl Drop for ClientState<'_> {
    /// An abandoned import may already have stored some values.
    fn drop(&mut self) {
        if self.import.is_some() {
            self.gateway.engine.tables.publish([TableEvent::Unknown]);
        }
    }
}

/// The next page of `export`, as the protocol has it.
pub async fn export_page(export: &mut Export, store: &dyn Store) -> Result<ExportPage, StoreError> {
    let text = export.page(store).await?;
    let ((done, total), is_end) = (export.progress(), text.is_none());
    Ok(ExportPage {
        text,
        counts: is_end.then(|| counts(export.counts())),
        progress: (!is_end).then_some(ExportProgress { done, total }),
        losses: is_end.then(|| export.losses()).filter(|losses| !losses.is_empty()),
    })
}

pub fn import_result(Imported { added, differing, differing_keys }: Imported) -> ImportResult {
    ImportResult { added: counts(added), differing, differing_keys }
}

fn not_started() -> GatewayError {
    GatewayError::invalid("no transfer is under way on this socket; begin with start: true")
}

fn counts(transfer::Counts { sessions, values, seen }: transfer::Counts) -> CountsInfo {
    CountsInfo { sessions, values, seen }
}

impl From<TransferError> for GatewayError {
    fn from(error: TransferError) -> Self {
        match error {
            TransferError::Store(error) => error.into(),
            error => Self::invalid(error),
        }
    }
}
