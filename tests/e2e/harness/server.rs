//! HTTP on loopback: the servers of the fakes, and a client.

use std::sync::LazyLock;

use axum::{Router, extract::DefaultBodyLimit, serve::ListenerExt};
use reqwest::{Client, Method, header::HeaderMap};
use serde_json::Value;
use tokio::{net::TcpSocket, runtime::Runtime};
use tokio_util::task::AbortOnDropHandle;

use super::WAIT_TIMEOUT;

pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// Runs a future on the fakes' runtime.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(future)
}

/// Serves a router on a free port until it is dropped.
pub(crate) struct Server {
    /// `http://127.0.0.1:<port>`.
    pub(crate) url: String,
    _task: AbortOnDropHandle<()>,
}

impl Server {
    pub(crate) fn new(router: Router) -> Self {
        let _inside = RUNTIME.enter();
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        let listener = socket.listen(8192).unwrap().tap_io(|link| drop(link.set_nodelay(true)));
        let serve = axum::serve(listener, router.layer(DefaultBodyLimit::disable()));
        let task = RUNTIME.spawn(async { serve.await.unwrap() });
        Self { url, _task: AbortOnDropHandle::new(task) }
    }
}

/// The response to [`http`].
#[derive(Debug)]
pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
}

impl Response {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        self.text.parse().unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

/// Makes one request, on a connection of its own.
pub(crate) fn http(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> reqwest::Result<Response> {
    static CLIENT: LazyLock<Client> = LazyLock::new(|| {
        Client::builder()
            .no_proxy()
            .pool_max_idle_per_host(0)
            .timeout(WAIT_TIMEOUT)
            .build()
            .unwrap()
    });
    let request = CLIENT.request(method.parse::<Method>().unwrap(), url).body(body.to_owned());
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    block_on(async {
        let response = request.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Response { status, headers, text: response.text().await? })
    })
}
