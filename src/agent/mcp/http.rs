//! rmcp's streamable HTTP on our HTTP client. Its own would bring a second one.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use futures_util::StreamExt;
use mcp_sse::SseStream;
use reqwest::{
    Client, Method, RequestBuilder, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use rmcp::{
    model::{ClientJsonRpcMessage, JsonRpcMessage},
    transport::{
        common::{
            client_side_sse::BoxedSseResponse,
            http_header::{EVENT_STREAM_MIME_TYPE, HEADER_LAST_EVENT_ID, HEADER_SESSION_ID},
        },
        streamable_http_client::{
            StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Posted,
        },
    },
};
use thinkd_channel::net;
use url::Url;

/// The most bytes in one message from a server.
const MESSAGE_LIMIT: usize = 16 << 20;

type Error = StreamableHttpError<io::Error>;
type Headers = HashMap<HeaderName, HeaderValue>;

/// The client for one server.
#[derive(Clone)]
pub(super) struct Http {
    client: Client,
    url: Url,
    headers: HeaderMap,
}

impl Http {
    pub(super) fn new(url: Url, headers: HeaderMap) -> Result<Self, String> {
        Ok(Self { client: net::client("thinkd", None)?, url, headers })
    }

    fn request(&self, method: Method, session: Option<&str>, more: Headers) -> RequestBuilder {
        let request = self.client.request(method, self.url.clone()).headers(self.headers.clone());
        let request = request.headers(more.into_iter().collect());
        let request = request.header(ACCEPT, "application/json, text/event-stream");
        session.into_iter().fold(request, |request, id| request.header(HEADER_SESSION_ID, id))
    }
}

impl StreamableHttpClient for Http {
    type Error = io::Error;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Error> {
        let request = self.request(Method::POST, session.as_deref(), headers).json(&message);
        let response = accepted(send(request).await?, session.is_some())?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok().map(String::from);
        let (session, kind) = (header(HEADER_SESSION_ID), header(CONTENT_TYPE.as_str()));
        if response.status() == StatusCode::ACCEPTED
            || !matches!(message, JsonRpcMessage::Request(_))
        {
            return Ok(Posted::Accepted);
        }
        if kind.is_some_and(|kind| kind.starts_with(EVENT_STREAM_MIME_TYPE)) {
            return Ok(Posted::Sse(events(response), session));
        }
        let body = net::body(response, MESSAGE_LIMIT as u64).await.map_err(failure)?;
        let message =
            serde_json::from_slice(&body).map_err(|_| failure("the answer is not MCP"))?;
        Ok(Posted::Json(message, session))
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        send(self.request(Method::DELETE, Some(&session), headers)).await.map(drop)
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<BoxedSseResponse, Error> {
        let mut request = self.request(Method::GET, session.as_deref(), headers);
        if let Some(id) = last_event {
            request = request.header(HEADER_LAST_EVENT_ID, id);
        }
        let response = send(request).await?;
        if response.status() == StatusCode::METHOD_NOT_ALLOWED {
            return Err(Error::ServerDoesNotSupportSse);
        }
        accepted(response, session.is_some()).map(events)
    }
}

async fn send(request: RequestBuilder) -> Result<Response, Error> {
    request.send().await.map_err(|error| failure(net::cause(&error)))
}

/// A server that has restarted should answer an old session with 404, but many answer 400. Either
/// way it has not run the request, and rmcp repeats it in a new session.
fn accepted(response: Response, in_session: bool) -> Result<Response, Error> {
    match response.status() {
        status if status.is_success() => Ok(response),
        StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST if in_session => Err(Error::SessionExpired),
        status => Err(failure(format!("HTTP {status}"))),
    }
}

fn events(response: Response) -> BoxedSseResponse {
    let pending = Arc::new(AtomicUsize::new(0));
    let counted = pending.clone();
    let bytes = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(net::cause(&error)))?;
        if counted.fetch_add(chunk.len(), Relaxed) > MESSAGE_LIMIT {
            return Err(io::Error::other(format!("an event is over {MESSAGE_LIMIT} bytes")));
        }
        Ok(chunk)
    });
    SseStream::from_bytes_stream(bytes).inspect(move |_| pending.store(0, Relaxed)).boxed()
}

fn failure(cause: impl ToString) -> Error {
    Error::Client(io::Error::other(cause.to_string()))
}
