//! A client for the API of one server, on which people wait for each call.

use std::time::Duration;

use reqwest::{Body, Client, Request, RequestBuilder, Response, header::HeaderValue};
use url::Url;

use super::{
    Proxy, Routes, cause, client_builder,
    http2::{Dialer, Pool, StreamError},
};

/// A larger request gets a connection to itself, where its upload delays no other.
const MAX_SHARED_BODY: usize = 1 << 20;

/// Sends requests over warm HTTP/2 connections, and over HTTP/1.1 whenever none of those has room.
/// A request therefore never waits for another to end.
pub struct ApiClient {
    http1: Client,
    /// `None` if the server is not reached in a way that allows HTTP/2.
    http2: Option<Pool>,
    user_agent: HeaderValue,
}

pub struct ApiClientOptions<'a> {
    pub user_agent: &'static str,
    pub proxy: Option<&'a Proxy>,
    /// The most HTTP/1.1 connections that stay open without a request.
    pub max_idle_connections: usize,
    /// For how long after the last request a connection that closes is opened again.
    pub keep_warm: Duration,
}

impl<'a> ApiClientOptions<'a> {
    /// The options for a chat platform, whose connection is kept for as long as the bot runs.
    pub fn bot(user_agent: &'static str, proxy: Option<&'a Proxy>) -> Self {
        Self { user_agent, proxy, max_idle_connections: 32, keep_warm: Duration::MAX }
    }
}

impl ApiClient {
    /// Nothing is connected before the first request.
    pub fn new(server: &Url, options: &ApiClientOptions<'_>) -> Result<Self, String> {
        let http1 = client_builder(options.user_agent, options.proxy)?
            .pool_max_idle_per_host(options.max_idle_connections)
            .build()
            .map_err(|error| format!("cannot set up HTTP: {}", cause(&error)))?;
        let dialer = Dialer::new(server, Routes::new(options.proxy)?.proxy_for(server));
        let http2 = dialer.map(|dialer| Pool::new(dialer, options.keep_warm));
        Ok(Self { http1, http2, user_agent: HeaderValue::from_static(options.user_agent) })
    }

    /// The client for building requests, and for transferring files from any server.
    pub fn http1(&self) -> &Client {
        &self.http1
    }

    /// The error is a cause that holds no URL.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, String> {
        self.execute(request.build().map_err(|error| cause(&error))?).await
    }

    /// The error is a cause that holds no URL.
    pub async fn execute(&self, request: Request) -> Result<Response, String> {
        let size = request.body().map_or(Some(0), |body| Body::as_bytes(body).map(<[u8]>::len));
        if let Some(pool) = &self.http2
            && size.is_some_and(|size| size <= MAX_SHARED_BODY)
            && let Some(stream) = pool.reserve_stream(request.url())
            && let Some(copy) = request.try_clone()
        {
            match Box::pin(stream.send(copy, &self.user_agent)).await {
                Ok(response) => return Ok(response),
                Err(StreamError::Failed(cause)) => return Err(cause),
                Err(StreamError::Unprocessed) => {}
            }
        }
        self.http1.execute(request).await.map_err(|error| cause(&error))
    }
}
