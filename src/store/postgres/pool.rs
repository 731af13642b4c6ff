//! The connection pool for reads and commits. Connections are opened on demand.

use std::time::Duration;

use deadpool_postgres::{Client, Hook, HookError, Pool, QueueMode};
use tokio_postgres::Row;

use super::connection::{self, Connector, QueryParams, SETTINGS, with_timeout};
use crate::store::StoreError;

const MAX_CONNECTIONS: usize = 12;

pub(super) struct ConnectionPool(Pool);

impl ConnectionPool {
    pub(super) fn new(connector: &Connector) -> Self {
        let apply_settings = Hook::async_fn(|client, _| {
            Box::pin(async { client.batch_execute(SETTINGS).await.map_err(HookError::Backend) })
        });
        let pool = Pool::builder(connector.manager())
            .max_size(MAX_CONNECTIONS)
            .queue_mode(QueueMode::Lifo)
            .post_create(apply_settings)
            .build();
        Self(pool.expect("only a pool with its own timeouts can fail to build"))
    }

    /// Runs a statement. The timeout includes the wait for a connection.
    pub(super) async fn query(
        &self,
        timeout: Duration,
        sql: &str,
        params: QueryParams<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        with_timeout(timeout, async {
            // After an error, a timeout or a cancellation, the connection may be dead or still
            // busy with the statement, so it is closed instead of being returned to the pool.
            let client = scopeguard::guard(self.0.get().await?, |it| drop(Client::take(it)));
            let rows = connection::query(&client, sql, params).await?;
            drop(scopeguard::ScopeGuard::into_inner(client));
            Ok(rows)
        })
        .await
    }

    /// Closes the idle connections, which a network failure may have broken without any sign.
    pub(super) fn clear(&self) {
        drop(self.0.retain(|_, _| false));
    }

    pub(super) fn close(&self) {
        self.0.close();
    }
}
