//! The TCP listener and its limits on connections.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{Path, PathBuf},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use axum::{Router, extract::Request};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use secrecy::{ExposeSecret, SecretString};
use tokio::{net::TcpListener, sync::Semaphore, time::timeout};

use super::{
    CLIENT_TIMEOUT,
    auth::{generate_token, write_private},
    read_limit::ReadLimit,
};
use crate::{
    config::ConfigError,
    protocol::{ADDRESS_FILE, LOCAL_TOKEN_FILE},
};

/// How many HTTP connections may be open. Those upgraded to WebSockets do not count.
const MAX_CONNECTIONS: usize = 1024;
/// How long a connection accepts requests. It then gets as long again to finish its last response.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(60);
/// The size limit for a request's line and headers.
const MAX_HEADER_BYTES: usize = 32 << 10;

/// The gateway's bound port. While it exists, files in the state folder hold its address and its
/// local token.
pub struct Listener {
    tcp: TcpListener,
    bound: SocketAddr,
    state: PathBuf,
    /// See [`LOCAL_TOKEN_FILE`].
    pub(super) local_token: SecretString,
}

impl Listener {
    /// Binds `address` and writes both files.
    pub async fn bind(address: SocketAddr, state: &Path) -> Result<Self, ConfigError> {
        let bind_error = |error: io::Error| {
            let unknown = error.kind() == io::ErrorKind::AddrNotAvailable;
            let key = if unknown { "gateway.bind" } else { "gateway.port" };
            ConfigError::new(key, format!("cannot listen on {address}: {error}"))
        };
        let tcp = TcpListener::bind(address).await.map_err(bind_error)?;
        let bound = tcp.local_addr().map_err(bind_error)?;
        let listener =
            Self { tcp, bound, state: state.into(), local_token: generate_token().into() };
        let url = format!("ws://{}/", listener.reachable());
        for (name, line) in
            [(LOCAL_TOKEN_FILE, listener.local_token.expose_secret()), (ADDRESS_FILE, &url)]
        {
            write_private(state, name, line)
                .map_err(|error| ConfigError::new(state.join(name).display().to_string(), error))?;
        }
        Ok(listener)
    }

    pub fn bound(&self) -> SocketAddr {
        self.bound
    }

    /// The address that a client on this machine should connect to.
    pub fn reachable(&self) -> SocketAddr {
        match self.bound {
            bound if !bound.ip().is_unspecified() => bound,
            SocketAddr::V4(bound) => (Ipv4Addr::LOCALHOST, bound.port()).into(),
            SocketAddr::V6(bound) => (Ipv6Addr::LOCALHOST, bound.port()).into(),
        }
    }

    /// Serves `router`, and adds the peer's `IpAddr` and a [`ReadLimit`] to each request as
    /// extensions. `axum::serve` is not used, because it has no header timeout and no connection
    /// limit.
    pub(super) async fn serve(mut self, router: Router) {
        let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        loop {
            let (stream, peer) = axum::serve::Listener::accept(&mut self.tcp).await;
            let Ok(permit) = permits.clone().try_acquire_owned() else { continue };
            let _ = stream.set_nodelay(true);
            let (stream, read_limit) = ReadLimit::wrap(stream);
            let router = TowerToHyperService::new(router.clone());
            let service = service_fn(move |mut request: Request<_>| {
                request.extensions_mut().insert(peer.ip());
                request.extensions_mut().insert(read_limit.clone());
                router.call(request)
            });
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(CLIENT_TIMEOUT)
                .max_buf_size(MAX_HEADER_BYTES)
                .serve_connection(TokioIo::new(stream), service)
                .with_upgrades();
            tokio::spawn(async move {
                let mut connection = pin!(connection);
                if timeout(CONNECTION_LIFETIME, &mut connection).await.is_err() {
                    connection.as_mut().graceful_shutdown();
                    let _ = timeout(CONNECTION_LIFETIME, connection).await;
                }
                drop(permit);
            });
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        for name in [ADDRESS_FILE, LOCAL_TOKEN_FILE] {
            let _ = std::fs::remove_file(self.state.join(name));
        }
    }
}
