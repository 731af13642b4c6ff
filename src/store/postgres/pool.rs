//! A few connections, made when they are needed.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_postgres::Row;

use super::connection::{Connection, Params, Server, within};
use crate::store::StoreError;

const CONNECTIONS: usize = 12;

pub(super) struct Pool {
    pub(super) server: Server,
    idle: Mutex<Vec<Connection>>,
    places: Semaphore,
}

impl Pool {
    pub(super) fn new(server: Server) -> Self {
        Self { server, idle: Mutex::default(), places: Semaphore::new(CONNECTIONS) }
    }

    /// Runs a statement. The deadline covers the wait for a connection too. A connection whose
    /// call failed or was given up is not used again.
    pub(super) async fn query(
        &self,
        deadline: Duration,
        sql: &'static str,
        params: Params<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        within(deadline, async {
            let _place = self.places.acquire().await.map_err(|_| StoreError::closed())?;
            let mut connection = match self.take_idle() {
                Some(connection) => connection,
                None => self.server.connect(|_| ()).await?,
            };
            let rows = connection.query(sql, params).await?;
            self.idle.lock().push(connection);
            Ok(rows)
        })
        .await
    }

    /// Drops the idle connections, which a cut network may have left dead without a sign.
    pub(super) fn clear(&self) {
        self.idle.lock().clear();
    }

    pub(super) fn close(&self) {
        self.places.close();
        self.clear();
    }

    fn take_idle(&self) -> Option<Connection> {
        let mut idle = self.idle.lock();
        idle.retain(|connection| !connection.client.is_closed());
        idle.pop()
    }
}
