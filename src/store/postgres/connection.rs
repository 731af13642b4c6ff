//! One connection to the server, and the wording of its failures.

use std::collections::HashMap;
use std::error::Error as _;
use std::future::poll_fn;
use std::time::Duration;

use tokio_postgres::types::ToSql;
use tokio_postgres::{AsyncMessage, Client, Config, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::task::AbortOnDropHandle;

use super::tls;
use crate::store::StoreError;

/// The deadline of an ordinary call.
pub(super) const DEADLINE: Duration = Duration::from_secs(10);

/// What the statements rely on, whatever the server's own defaults are.
const SETTINGS: &str = "
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '10s';
    SET idle_in_transaction_session_timeout = '5s';
    SET client_min_messages = warning;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

pub(super) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Where and how to connect.
pub(super) struct Server {
    config: Config,
    tls: MakeRustlsConnect,
}

pub(super) struct Connection {
    pub(super) client: Client,
    statements: HashMap<&'static str, Statement>,
    _socket: AbortOnDropHandle<()>,
}

impl Server {
    /// No error quotes the URL, since a slip can put the password in any part of it.
    pub(super) fn at(url: &str) -> Result<Self, StoreError> {
        let malformed = || {
            StoreError::Unavailable(
                "the store's URL must be postgres://USER:PASSWORD@HOST:PORT/DATABASE, with only \
                 known options after it, and with %40 for an @ in the name or password"
                    .into(),
            )
        };
        let has_scheme = url.starts_with("postgres://") || url.starts_with("postgresql://");
        if !has_scheme || url.matches('@').count() > 1 {
            return Err(malformed());
        }
        let (url, options) = tls::Options::take_from(url);
        let (mode, tls) = options.connector()?;
        let mut config: Config = url.parse().map_err(|_| malformed())?;
        if config.get_application_name().is_none() {
            config.application_name("thinkd");
        }
        config.ssl_mode(mode);
        Ok(Self { config, tls })
    }

    /// Connects. `hear` gets the payload of each notification.
    pub(super) async fn connect(
        &self,
        hear: impl Fn(&str) + Send + 'static,
    ) -> Result<Connection, StoreError> {
        let (client, mut socket) = self.config.connect(self.tls.clone()).await?;
        let socket = AbortOnDropHandle::new(tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|cx| socket.poll_message(cx)).await {
                if let AsyncMessage::Notification(notification) = message {
                    hear(notification.payload());
                }
            }
        }));
        client.batch_execute(SETTINGS).await?;
        Ok(Connection { client, statements: HashMap::new(), _socket: socket })
    }
}

impl Connection {
    /// Runs a statement, in one round trip from its second use on.
    pub(super) async fn query(
        &mut self,
        sql: &'static str,
        params: Params<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        if !self.statements.contains_key(sql) {
            self.statements.insert(sql, self.client.prepare(sql).await?);
        }
        Ok(self.client.query(&self.statements[sql], params).await?)
    }
}

/// Gives `call` up after `deadline`.
pub(super) async fn within<T>(
    deadline: Duration,
    call: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    tokio::time::timeout(deadline, call).await.unwrap_or_else(|_| {
        Err(StoreError::Unavailable(format!(
            "PostgreSQL did not answer within {} s",
            deadline.as_secs()
        )))
    })
}

/// The only row of a statement that always gives one.
pub(super) fn only(rows: &[Row]) -> Result<&Row, StoreError> {
    rows.first().ok_or_else(|| StoreError::Unavailable("PostgreSQL gave no result".into()))
}

impl From<tokio_postgres::Error> for StoreError {
    /// The server's details are left out, because they may quote a row.
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Unavailable(match (error.as_db_error(), error.source()) {
            (Some(refusal), _) => format!("PostgreSQL refuses: {}", refusal.message()),
            (None, Some(cause)) => format!("PostgreSQL is out of reach: {error}: {cause}"),
            (None, None) => format!("PostgreSQL is out of reach: {error}"),
        })
    }
}
