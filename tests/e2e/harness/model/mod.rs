//! A fake model server that follows scripts and records requests. The path picks the wire format.

mod request;
mod script;
mod wire;

use std::{
    collections::{HashMap, VecDeque},
    io,
    sync::Arc,
    time::Instant,
};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use self::script::Step;
pub(crate) use self::{
    request::Request,
    script::{Gate, Script, refuse, say, think, tool},
    wire::WireFormat,
};
use super::{Observable, Server};

pub(crate) struct Model {
    state: Arc<Observable<ModelState>>,
    server: Server,
}

type Responder = Box<dyn FnMut(&Request) -> Script + Send>;

#[derive(Default)]
struct ModelState {
    requests: Vec<Request>,
    scripts: VecDeque<Script>,
    responder: Option<Responder>,
    /// The name and the capabilities of each model that Ollama lists.
    ollama: Vec<(String, Value)>,
    /// The JSON at each path that is not a model call.
    pages: HashMap<String, Option<Value>>,
}

impl Model {
    pub(crate) fn new() -> Self {
        let state = Arc::<Observable<ModelState>>::default();
        Self {
            server: Server::new(Router::new().fallback(answer).with_state(state.clone())),
            state,
        }
    }

    pub(crate) fn url(&self) -> &str {
        &self.server.url
    }

    /// Queues the reply to one request.
    pub(crate) fn next(&self, script: Script) -> &Self {
        self.state.change(|state| state.scripts.push_back(script));
        self
    }

    /// Sets the function that replies while no script is queued. The default reply is `ok`.
    pub(crate) fn always(&self, responder: impl FnMut(&Request) -> Script + Send + 'static) {
        self.state.change(|state| state.responder = Some(Box::new(responder)));
    }

    /// Adds a model to Ollama's `/api/tags` and `/api/show`.
    pub(crate) fn list_in_ollama(&self, name: &str, capabilities: &[&str]) {
        self.state.change(|state| state.ollama.push((name.to_owned(), json!(capabilities))));
    }

    /// Sets the JSON that `path` returns. With `None`, the path is not found.
    pub(crate) fn serve_page(&self, path: &str, page: Option<Value>) {
        self.state.change(|state| state.pages.insert(path.to_owned(), page));
    }

    /// Every model call so far.
    pub(crate) fn requests(&self) -> Vec<Request> {
        self.state.read(|state| state.requests.clone())
    }

    /// Forgets the recorded calls, to bound memory in a long run.
    pub(crate) fn forget(&self) {
        self.state.change(|state| state.requests.clear());
    }

    /// The [`Request::effort`] of each call.
    pub(crate) fn efforts(&self) -> Vec<String> {
        self.state.read(|state| state.requests.iter().map(|it| it.effort().to_owned()).collect())
    }

    pub(crate) fn count(&self) -> usize {
        self.state.read(|state| state.requests.len())
    }

    /// Waits for the call with this index, from 0.
    #[track_caller]
    pub(crate) fn request(&self, index: usize) -> Request {
        self.state.wait(&format!("model call {index}"), |state| state.requests.get(index).cloned())
    }

    /// The latest call. It waits only if there has been none.
    #[track_caller]
    pub(crate) fn last(&self) -> Request {
        self.state.wait("a model call", |state| state.requests.last().cloned())
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let requests = self.requests();
            for request in &requests[requests.len().saturating_sub(10)..] {
                let question: String = request.question().chars().take(400).collect();
                eprintln!("model: {} {} {question:?}", request.path, request.effort());
            }
        }
    }
}

async fn answer(
    State(state): State<Arc<Observable<ModelState>>>,
    uri: Uri,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response {
    let body = serde_json::from_slice(&bytes).unwrap_or_default();
    let Some(wire) = WireFormat::at(uri.path()) else {
        let found = state.read(|state| state.describe(uri.path(), &body));
        return found.map(Json).ok_or(StatusCode::NOT_FOUND).into_response();
    };
    let (path, size) = (uri.to_string(), bytes.len());
    let request = Request { wire, path, headers, body, size, at: Instant::now() };
    let (script, serial) = state.change(|state| {
        let script =
            state.scripts.pop_front().or_else(|| Some(state.responder.as_mut()?(&request)));
        state.requests.push(request);
        (script.unwrap_or_else(|| say("ok")), state.requests.len())
    });
    let mut response = Response::builder();
    for (name, value) in &script.headers {
        response = response.header(name, value);
    }
    let (status, kind, body) = match &script.refusal {
        Some((status, body)) => (*status, "application/json", body.to_string().into()),
        None => (200, wire.content_type(), play(wire.encode(script, serial))),
    };
    response.status(status).header("content-type", kind).body(body).unwrap()
}

fn play(steps: Vec<Step>) -> Body {
    Body::from_stream(stream::iter(steps).filter_map(|step| async {
        match step {
            Step::Raw(bytes) => return Some(Ok(bytes)),
            Step::Pause(time) => tokio::time::sleep(time).await,
            Step::Hold(gate) => gate.pass().await,
            _ => {
                // Earlier frames must be flushed before the connection is dropped.
                tokio::task::yield_now().await;
                return Some(Err(io::Error::other("cut")));
            }
        }
        None
    }))
}

impl ModelState {
    fn describe(&self, path: &str, body: &Value) -> Option<Value> {
        match path {
            "/api/tags" if !self.ollama.is_empty() => {
                let models =
                    self.ollama.iter().map(|(name, _)| json!({"name": name, "model": name}));
                Some(json!({"models": models.collect::<Value>()}))
            }
            "/api/show" => {
                let (_, capabilities) =
                    self.ollama.iter().find(|(name, _)| body["model"] == *name)?;
                let info = json!({"general.architecture": "llama", "llama.context_length": 32768});
                Some(json!({"capabilities": capabilities, "model_info": info}))
            }
            _ => self.pages.get(path)?.clone(),
        }
    }
}
