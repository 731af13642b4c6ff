//! One HTTP/2 connection, and the requests on it.

use std::{
    error::Error,
    future::poll_fn,
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::stream;
use http_body_util::BodyExt;
use hyper::{Version, body::Incoming, client::conn::http2};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use parking_lot::Mutex;
use reqwest::{
    Body, Request, Response,
    header::{ACCEPT, HeaderValue, USER_AGENT},
};
use tokio::{
    net::TcpStream,
    time::{Instant, timeout_at},
};
use tokio_rustls::client::TlsStream;

use super::super::{TIMED_OUT, sources};

/// A connection that has been silent for this long is pinged.
const PING_INTERVAL: Duration = Duration::from_secs(20);
/// The connection counts as dead if the answer to a ping takes longer.
const PING_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_STREAMS: usize = 256;
/// The most bytes of one response that are held before they are read. The connection's window has
/// room for this on every stream, so a response that nobody reads holds up no other.
const STREAM_WINDOW: u32 = 1 << 20;
/// Stands in for the timeout of a request that has none.
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 86_400);

type Transport = TokioIo<TlsStream<TcpStream>>;

pub(super) struct Connection {
    sender: http2::SendRequest<Body>,
    /// Passes requests on while it is polled, and knows the server's settings.
    driver: Mutex<http2::Connection<Transport, Body, TokioExecutor>>,
    streams: AtomicUsize,
}

impl Connection {
    pub(super) async fn open(stream: TlsStream<TcpStream>) -> hyper::Result<Self> {
        let (sender, driver) = http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .keep_alive_while_idle(true)
            .initial_max_send_streams(0)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(STREAM_WINDOW * MAX_STREAMS as u32)
            .max_header_list_size(64 << 10)
            .handshake(TokioIo::new(stream))
            .await?;
        Ok(Self { sender, driver: Mutex::new(driver), streams: AtomicUsize::new(0) })
    }

    /// Serves the connection until it takes no more requests.
    pub(super) async fn run(&self) -> hyper::Result<()> {
        poll_fn(|context| Pin::new(&mut *self.driver.lock()).poll(context)).await
    }

    /// How many streams may be open at once. It is zero until the server's settings have arrived.
    pub(super) fn stream_limit(&self) -> usize {
        self.driver.lock().current_max_send_streams().min(MAX_STREAMS)
    }

    pub(super) fn is_idle(&self) -> bool {
        self.streams.load(Ordering::Relaxed) == 0
    }

    pub(super) fn reserve_stream(self: &Arc<Self>) -> Option<Stream> {
        let limit = self.stream_limit();
        let one_more = |open| (open < limit).then_some(open + 1);
        self.streams.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok()?;
        Some(Stream(self.clone()))
    }
}

/// The right to have one request open on a connection.
pub(crate) struct Stream(Arc<Connection>);

pub(crate) enum StreamError {
    /// The server has certainly not acted on the request, so it can be sent again.
    Unprocessed,
    Failed(String),
}

impl Stream {
    /// The request's timeout covers the body of the response too, as it does in reqwest.
    pub(crate) async fn send(
        self,
        request: Request,
        user_agent: &HeaderValue,
    ) -> Result<Response, StreamError> {
        let deadline = Instant::now() + request.timeout().copied().unwrap_or(NO_TIMEOUT);
        let mut request =
            hyper::Request::<Body>::try_from(request).map_err(|_| StreamError::Unprocessed)?;
        *request.version_mut() = Version::HTTP_2;
        request.headers_mut().entry(USER_AGENT).or_insert(user_agent.clone());
        request.headers_mut().entry(ACCEPT).or_insert(HeaderValue::from_static("*/*"));
        match timeout_at(deadline, self.0.sender.clone().try_send_request(request)).await {
            Ok(Ok(response)) => Ok(response.map(|body| self.into_body(body, deadline)).into()),
            Ok(Err(error)) if error.message().is_some() => Err(StreamError::Unprocessed),
            Ok(Err(error)) => Err(classify(&error.into_error())),
            Err(_) => Err(StreamError::Failed(TIMED_OUT.into())),
        }
    }

    /// The stream stays reserved until the body has been read or dropped.
    fn into_body(self, body: Incoming, deadline: Instant) -> Body {
        Body::wrap_stream(stream::try_unfold((self, body), move |(stream, mut body)| async move {
            let frame = timeout_at(deadline, body.frame()).await?.transpose();
            let data = frame.map_err(io::Error::other)?.and_then(|frame| frame.into_data().ok());
            io::Result::Ok(data.map(|data| (data, (stream, body))))
        }))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.0.streams.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Section 8.7 of RFC 9113 names the two ways in which a server declines a request untouched.
fn classify(error: &hyper::Error) -> StreamError {
    let is_declined = |error: &h2::Error| {
        let reason =
            if error.is_go_away() { h2::Reason::NO_ERROR } else { h2::Reason::REFUSED_STREAM };
        error.is_remote() && error.reason() == Some(reason)
    };
    if error.source().and_then(|source| source.downcast_ref()).is_some_and(is_declined) {
        return StreamError::Unprocessed;
    }
    StreamError::Failed(sources(error).last().unwrap_or(error).to_string())
}
