//! Opens connections to PostgreSQL and runs statements on them.

use std::future::poll_fn;
use std::time::Duration;

use deadpool_postgres::{ClientWrapper, Manager};
use tokio_postgres::types::ToSql;
use tokio_postgres::{AsyncMessage, Config, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::TlsOptions;
use crate::store::StoreError;

pub(super) const QUERY_TIMEOUT: Duration = Duration::from_secs(10);

/// The session settings that our statements rely on, whatever the server's defaults are.
pub(super) const SETTINGS: &str = "
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '10s';
    SET idle_in_transaction_session_timeout = '5s';
    SET client_min_messages = warning;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

pub(super) type QueryParams<'a> = &'a [&'a (dyn ToSql + Sync)];

/// The parsed connection URL and its TLS configuration.
pub(super) struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Connector {
    /// Errors never quote the URL, because a typo can put the password in any part of it.
    pub(super) fn from_url(url: &str) -> Result<Self, StoreError> {
        let malformed = || {
            StoreError::Invalid(
                "the store's URL must be postgres://USER:PASSWORD@HOST:PORT/DATABASE, with only \
                 known options after it, and with %40 for an @ in the name or password"
                    .into(),
            )
        };
        let has_scheme = url.starts_with("postgres://") || url.starts_with("postgresql://");
        if !has_scheme || url.matches('@').count() > 1 {
            return Err(malformed());
        }
        let (url, options) = TlsOptions::split_from_url(url);
        let (mode, tls) = options.connector()?;
        let mut config: Config = url.parse().map_err(|_| malformed())?;
        if config.get_application_name().is_none() {
            config.application_name("thinkd");
        }
        config.ssl_mode(mode);
        Ok(Self { config, tls })
    }

    /// The pool's source of connections. It does not apply [`SETTINGS`].
    pub(super) fn manager(&self) -> Manager {
        Manager::new(self.config.clone(), self.tls.clone())
    }

    /// Opens a connection outside the pool, because pooled connections discard notifications.
    /// `on_notification` is called with the payload of each one.
    pub(super) async fn connect(
        &self,
        on_notification: impl Fn(&str) + Send + 'static,
    ) -> Result<ClientWrapper, StoreError> {
        let (client, mut socket) = self.config.connect(self.tls.clone()).await?;
        let task = tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|cx| socket.poll_message(cx)).await {
                if let AsyncMessage::Notification(notification) = message {
                    on_notification(notification.payload());
                }
            }
        });
        let client = ClientWrapper::new(client, task);
        client.batch_execute(SETTINGS).await?;
        Ok(client)
    }
}

/// Runs a statement. It is prepared once per connection, so later calls take one round trip.
pub(super) async fn query(
    client: &ClientWrapper,
    sql: &str,
    params: QueryParams<'_>,
) -> Result<Vec<Row>, StoreError> {
    let statement = client.prepare_cached(sql).await?;
    Ok(client.query(&statement, params).await?)
}

/// Cancels `call` and returns an error if it takes longer than `timeout`.
pub(super) async fn with_timeout<T>(
    timeout: Duration,
    call: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    tokio::time::timeout(timeout, call).await.unwrap_or_else(|_| {
        Err(StoreError::Unavailable(format!(
            "PostgreSQL did not answer within {} s",
            timeout.as_secs()
        )))
    })
}

/// The row of a statement that always returns exactly one.
pub(super) fn single_row(rows: &[Row]) -> Result<&Row, StoreError> {
    rows.first().ok_or_else(|| StoreError::Corrupt("PostgreSQL gave no result".into()))
}
