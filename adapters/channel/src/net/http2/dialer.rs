//! Opens a TLS connection and negotiates HTTP/2 on it.

use std::{error::Error, sync::Arc};

use hyper::Uri;
use hyper_util::client::{
    legacy::connect::{
        HttpConnector,
        proxy::{SocksV5, Tunnel},
    },
    proxy::matcher::{Intercept, Matcher},
};
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream};
use tower_service::Service;
use url::{Origin, Url};

use super::super::{Trust, tls_config};

pub(super) type BoxError = Box<dyn Error + Send + Sync>;

pub(crate) struct Dialer {
    pub(super) origin: Origin,
    server: Uri,
    name: ServerName<'static>,
    proxy: Option<Intercept>,
    tls: TlsConnector,
}

impl Dialer {
    /// Returns `None` for a server without TLS, and for a proxy that is itself reached over TLS.
    pub(crate) fn new(server: &Url, proxy: Option<&Url>) -> Option<Self> {
        if server.scheme() != "https" || proxy.is_some_and(|proxy| proxy.scheme() == "https") {
            return None;
        }
        let (host, port) = (server.host_str()?, server.port_or_known_default()?);
        let uri: Uri = format!("https://{host}:{port}").parse().ok()?;
        let proxy = match proxy {
            Some(url) => Some(Matcher::builder().all(url.as_str()).build_lossy().intercept(&uri)?),
            None => None,
        };
        let mut config = tls_config(Trust::System).ok()?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Some(Self {
            origin: server.origin(),
            server: uri,
            name: host.trim_matches(['[', ']']).to_owned().try_into().ok()?,
            proxy,
            tls: Arc::new(config).into(),
        })
    }

    /// Returns `None` if the server does not speak HTTP/2.
    pub(super) async fn dial(&self) -> Result<Option<TlsStream<TcpStream>>, BoxError> {
        let stream = self.tls.connect(self.name.clone(), self.connect_tcp().await?).await?;
        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
        Ok(is_http2.then_some(stream))
    }

    async fn connect_tcp(&self) -> Result<TcpStream, BoxError> {
        let (mut direct, server) = (HttpConnector::new(), self.server.clone());
        direct.enforce_http(false);
        direct.set_nodelay(true);
        let Some(proxy) = &self.proxy else { return Ok(direct.call(server).await?.into_inner()) };
        let stream = if proxy.uri().scheme_str() == Some("http") {
            let mut tunnel = Tunnel::new(proxy.uri().clone(), direct);
            if let Some(authorization) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(authorization.clone());
            }
            tunnel.call(server).await?
        } else {
            let resolves_here = proxy.uri().scheme_str() == Some("socks5");
            let mut socks = SocksV5::new(proxy.uri().clone(), direct).local_dns(resolves_here);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            socks.call(server).await?
        };
        Ok(stream.into_inner())
    }
}
