//! A fake model server that follows scripts and records requests. The path picks the wire format.

mod request;
mod script;
mod wire;

use std::{collections::VecDeque, io, sync::Arc, time::Instant};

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
    wire::Wire,
};
use super::{Server, Watched};

pub(crate) struct Model {
    stand: Arc<Watched<Stand>>,
    server: Server,
}

type Responder = Box<dyn FnMut(&Request) -> Script + Send>;

#[derive(Default)]
struct Stand {
    requests: Vec<Request>,
    scripts: VecDeque<Script>,
    responder: Option<Responder>,
    /// The name and the capabilities of each model that Ollama lists.
    ollama: Vec<(String, Value)>,
}

impl Model {
    pub(crate) fn new() -> Self {
        let stand = Arc::<Watched<Stand>>::default();
        Self {
            server: Server::new(Router::new().fallback(answer).with_state(stand.clone())),
            stand,
        }
    }

    pub(crate) fn url(&self) -> &str {
        &self.server.url
    }

    /// Queues the reply to one request.
    pub(crate) fn next(&self, script: Script) -> &Self {
        self.stand.change(|stand| stand.scripts.push_back(script));
        self
    }

    /// Decides the replies while none is queued. Until then, each is `ok`.
    pub(crate) fn always(&self, responder: impl FnMut(&Request) -> Script + Send + 'static) {
        self.stand.change(|stand| stand.responder = Some(Box::new(responder)));
    }

    /// Adds a model to Ollama's `/api/tags` and `/api/show`.
    pub(crate) fn list_in_ollama(&self, name: &str, capabilities: &[&str]) {
        self.stand.change(|stand| stand.ollama.push((name.to_owned(), json!(capabilities))));
    }

    /// Every model call so far.
    pub(crate) fn requests(&self) -> Vec<Request> {
        self.stand.read(|stand| stand.requests.clone())
    }

    /// Drops the calls so far, which a long run has no room for.
    pub(crate) fn forget(&self) {
        self.stand.change(|stand| stand.requests.clear());
    }

    /// The [`Request::effort`] of each.
    pub(crate) fn efforts(&self) -> Vec<String> {
        self.stand.read(|stand| stand.requests.iter().map(|it| it.effort().to_owned()).collect())
    }

    pub(crate) fn count(&self) -> usize {
        self.stand.read(|stand| stand.requests.len())
    }

    /// Waits for the call with this index, from 0.
    #[track_caller]
    pub(crate) fn request(&self, index: usize) -> Request {
        self.stand.wait(&format!("model call {index}"), |stand| stand.requests.get(index).cloned())
    }

    /// The latest call. It waits only if there has been none.
    #[track_caller]
    pub(crate) fn last(&self) -> Request {
        self.stand.wait("a model call", |stand| stand.requests.last().cloned())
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
    State(stand): State<Arc<Watched<Stand>>>,
    uri: Uri,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response {
    let body = serde_json::from_slice(&bytes).unwrap_or_default();
    let Some(wire) = Wire::at(uri.path()) else {
        let found = stand.read(|stand| stand.describe(uri.path(), &body));
        return found.map(Json).ok_or(StatusCode::NOT_FOUND).into_response();
    };
    let (path, size) = (uri.to_string(), bytes.len());
    let request = Request { wire, path, headers, body, size, at: Instant::now() };
    let (script, serial) = stand.change(|stand| {
        let script =
            stand.scripts.pop_front().or_else(|| Some(stand.responder.as_mut()?(&request)));
        stand.requests.push(request);
        (script.unwrap_or_else(|| say("ok")), stand.requests.len())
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
                // What came before must be on its way before the connection breaks.
                tokio::task::yield_now().await;
                return Some(Err(io::Error::other("cut")));
            }
        }
        None
    }))
}

impl Stand {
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
            _ => None,
        }
    }
}
