//! Export and import. Each request moves one page, so neither side holds a whole store in memory.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::ClientState;
use crate::{
    protocol::{
        CountsInfo, ExportPage, ExportSessions, GatewayError, ImportPage, ImportResult,
        ImportSessions,
    },
    store::{
        table::TableEvent,
        transfer::{self, TransferError},
    },
};

impl ClientState<'_> {
    pub(super) async fn export(
        &mut self,
        params: ExportSessions,
    ) -> Result<ExportPage, GatewayError> {
        if params.start {
            self.export = Some(transfer::Export::default());
        }
        let export = self.export.as_mut().ok_or_else(not_started)?;
        let text = export.page(&**self.gateway.engine.tables.store()).await?;
        let ended = self.export.take_if(|_| text.is_none());
        Ok(ExportPage { text, counts: ended.map(|export| counts(export.counts())) })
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
        let begun = params.start.then(transfer::Import::default).or(self.import.take());
        let mut import = begun.ok_or_else(not_started)?;
        let data = BASE64_STANDARD.decode(params.data);
        import.page(store, &data.map_err(|_| GatewayError::invalid("data is not base64"))?).await?;
        if !params.end {
            self.import = Some(import);
            return Ok(ImportPage { imported: None });
        }
        let transfer::Imported { added, differing, differing_keys } = import.finish(store).await?;
        let imported = ImportResult { added: counts(added), differing, differing_keys };
        Ok(ImportPage { imported: Some(imported) })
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
