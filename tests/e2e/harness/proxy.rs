//! A proxy that speaks HTTP and SOCKS5, and a TLS front for a fake. Both connect only to loopback.

use std::{io, net::Ipv4Addr, path::Path, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use rustls::{
    ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::task::AbortOnDropHandle;

use super::{Observable, server::RUNTIME};

/// The user name and the password that the proxy demands.
const CREDENTIALS: &str = "me:canary@proxy";

pub(crate) struct Proxy {
    port: u16,
    requests: Arc<Observable<Vec<(String, u16)>>>,
    _task: AbortOnDropHandle<()>,
}

impl Proxy {
    pub(crate) fn new() -> Self {
        let requests = Arc::<Observable<_>>::default();
        let log = requests.clone();
        let (port, _task) = listen(move |client| relay(client, log.clone()));
        Self { port, requests, _task }
    }

    /// Its address under `scheme`, with the credentials.
    pub(crate) fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}@127.0.0.1:{}", CREDENTIALS.replace('@', "%40"), self.port)
    }

    /// How each connection to the server at `url` began: with an HTTP method, or `SOCKS`.
    pub(crate) fn connections_to(&self, url: &str) -> Vec<String> {
        self.requests.read(|requests| {
            let own = requests.iter().filter(|(_, port)| *port == port_of(url));
            own.map(|(method, _)| method.clone()).collect()
        })
    }
}

/// Serves the fake at a URL over TLS, with the certificate and the key in PEM files.
pub(crate) struct TlsFront {
    /// `https://127.0.0.1:<port>`.
    pub(crate) url: String,
    _task: AbortOnDropHandle<()>,
}

impl TlsFront {
    pub(crate) fn new(fake: &str, certificate: &Path, key: &Path) -> Self {
        let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
        let key = PrivateKeyDer::from_pem_file(key).unwrap();
        #[expect(deprecated, reason = "ring is the only provider")]
        let config = ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key);
        let (acceptor, target) = (TlsAcceptor::from(Arc::new(config.unwrap())), port_of(fake));
        let (port, _task) = listen(move |client| {
            let handshake = acceptor.accept(client);
            async move {
                let (mut client, mut server) = (handshake.await?, connect(target).await?);
                copy_bidirectional(&mut client, &mut server).await.map(drop)
            }
        });
        Self { url: format!("https://127.0.0.1:{port}"), _task }
    }
}

fn listen<F: Future<Output = io::Result<()>> + Send + 'static>(
    serve: impl Fn(TcpStream) -> F + Send + 'static,
) -> (u16, AbortOnDropHandle<()>) {
    let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    let task = RUNTIME.spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(serve(client));
        }
    });
    (port, AbortOnDropHandle::new(task))
}

async fn connect(port: u16) -> io::Result<TcpStream> {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await
}

fn port_of(url: &str) -> u16 {
    let authority = url.rsplit("://").next().unwrap().split('/').next().unwrap();
    authority.rsplit(':').next().unwrap().parse().unwrap()
}

async fn relay(mut client: TcpStream, log: Arc<Observable<Vec<(String, u16)>>>) -> io::Result<()> {
    let (method, port, unsent) = match client.read_u8().await? {
        5 => ("SOCKS".to_owned(), accept_socks(&mut client).await?, Vec::new()),
        first => accept_http(&mut client, vec![first]).await?,
    };
    log.change(|log| log.push((method, port)));
    let mut server = connect(port).await?;
    server.write_all(&unsent).await?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}

/// Returns the method, the port to connect to, and the bytes to pass on first.
async fn accept_http(
    client: &mut TcpStream,
    mut head: Vec<u8>,
) -> io::Result<(String, u16, Vec<u8>)> {
    while !head.ends_with(b"\r\n\r\n") {
        head.push(client.read_u8().await?);
    }
    let text = String::from_utf8(head).unwrap();
    if !text.contains(&format!("Basic {}", BASE64_STANDARD.encode(CREDENTIALS))) {
        let refusal = "HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n";
        client.write_all(refusal.as_bytes()).await?;
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut words = text.split(' ');
    let (method, port) = (words.next().unwrap().to_owned(), port_of(words.next().unwrap()));
    if method != "CONNECT" {
        return Ok((method, port, text.into_bytes()));
    }
    client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await?;
    Ok((method, port, Vec::new()))
}

/// Follows RFC 1928 and RFC 1929 from the second byte on, and returns the port to connect to.
async fn accept_socks(client: &mut TcpStream) -> io::Result<u16> {
    let _methods = read_counted(client).await?;
    client.write_all(&[5, 2]).await?;
    client.read_u8().await?;
    let credentials = [read_counted(client).await?, read_counted(client).await?].join(&b':');
    let is_refused = credentials != CREDENTIALS.as_bytes();
    client.write_all(&[1, is_refused.into()]).await?;
    if is_refused {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    match client.read_u32().await? & 0xff {
        1 => _ = client.read_u32().await?,
        _ => _ = read_counted(client).await?,
    }
    let port = client.read_u16().await?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok(port)
}

async fn read_counted(client: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}
