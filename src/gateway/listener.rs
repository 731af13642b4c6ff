//! The port, and the limits on connections to it.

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
use tokio::{net::TcpListener, sync::Semaphore, time::timeout};

use super::{CLIENT_TIMEOUT, auth::write_private};
use crate::{config::ConfigError, protocol::ADDRESS_FILE};

/// How many connections may be open, not counting those that have become sockets.
const MAX_CONNECTIONS: usize = 1024;
/// How long a connection takes requests, and how long its last answer may then go unread.
const LIFE: Duration = Duration::from_secs(60);
/// The most bytes in a request's head.
const MAX_HEAD: usize = 32 << 10;

/// An open port. While it lives, a file in the state folder tells clients where it is.
pub struct Listener {
    tcp: TcpListener,
    bound: SocketAddr,
    file: PathBuf,
}

impl Listener {
    /// Listens on `address`.
    pub async fn bind(address: SocketAddr, state: &Path) -> Result<Self, ConfigError> {
        let refused = |fault: io::Error| {
            let unknown = fault.kind() == io::ErrorKind::AddrNotAvailable;
            let key = if unknown { "gateway.bind" } else { "gateway.port" };
            ConfigError::new(key, format!("cannot listen on {address}: {fault}"))
        };
        let tcp = TcpListener::bind(address).await.map_err(refused)?;
        let bound = tcp.local_addr().map_err(refused)?;
        let listener = Self { tcp, bound, file: state.join(ADDRESS_FILE) };
        write_private(state, ADDRESS_FILE, &format!("ws://{}/", listener.reachable()))
            .map_err(|fault| ConfigError::new(listener.file.display().to_string(), fault))?;
        Ok(listener)
    }

    /// Where it listens.
    pub fn bound(&self) -> SocketAddr {
        self.bound
    }

    /// Where a client on this machine finds it.
    pub fn reachable(&self) -> SocketAddr {
        match self.bound {
            bound if !bound.ip().is_unspecified() => bound,
            SocketAddr::V4(bound) => (Ipv4Addr::LOCALHOST, bound.port()).into(),
            SocketAddr::V6(bound) => (Ipv6Addr::LOCALHOST, bound.port()).into(),
        }
    }

    /// Serves `router`, with the peer's `IpAddr` as an extension of each request. `axum::serve`
    /// would wait for ever for a request's head, on any number of connections.
    pub(super) async fn serve(mut self, router: Router) {
        let seats = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        loop {
            let (stream, peer) = axum::serve::Listener::accept(&mut self.tcp).await;
            let Ok(seat) = seats.clone().try_acquire_owned() else { continue };
            let _ = stream.set_nodelay(true);
            let router = TowerToHyperService::new(router.clone());
            let service = service_fn(move |mut request: Request<_>| {
                request.extensions_mut().insert(peer.ip());
                router.call(request)
            });
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(CLIENT_TIMEOUT)
                .max_buf_size(MAX_HEAD)
                .serve_connection(TokioIo::new(stream), service)
                .with_upgrades();
            tokio::spawn(async move {
                let mut connection = pin!(connection);
                if timeout(LIFE, &mut connection).await.is_err() {
                    connection.as_mut().graceful_shutdown();
                    let _ = timeout(LIFE, connection).await;
                }
                drop(seat);
            });
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.file);
    }
}
