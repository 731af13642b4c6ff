//! A client of the gateway's WebSocket.

use std::{collections::VecDeque, net::TcpStream, time::Instant};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{
    ClientRequestBuilder, Error, HandshakeError, Message, WebSocket, client,
};

use super::PATIENCE;

pub(crate) struct Socket {
    link: WebSocket<TcpStream>,
    requests: u64,
    /// The event frames that have arrived and that [`Self::event`] has not taken.
    pub(crate) events: VecDeque<Value>,
    /// The code that the server closed the socket with.
    pub(crate) close_code: Option<u16>,
}

impl Socket {
    /// Opens the socket and says nothing yet. A refusal is its HTTP status.
    pub(crate) fn open(address: &str, headers: &[(&str, &str)]) -> Result<Self, u16> {
        let stream = TcpStream::connect(address.trim_start_matches("ws://")).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).and(stream.set_nodelay(true)).unwrap();
        let request = ClientRequestBuilder::new(address.parse().unwrap());
        let request =
            headers.iter().fold(request, |it, (name, value)| it.with_header(*name, *value));
        match client(request, stream) {
            Ok((link, _)) => {
                Ok(Self { link, requests: 0, events: VecDeque::new(), close_code: None })
            }
            Err(HandshakeError::Failure(Error::Http(refusal))) => Err(refusal.status().as_u16()),
            Err(error) => panic!("the socket does not open: {error}"),
        }
    }

    /// Answers the challenge, and returns the hello or the error.
    #[track_caller]
    pub(crate) fn connect(&mut self, token: &str, scopes: &[&str]) -> Result<Value, Value> {
        self.event("connect.challenge", |_| true);
        let params = json!({
            "minProtocol": 4, "maxProtocol": 4, "role": "operator", "scopes": scopes,
            "client": {"id": "test", "version": "0", "platform": "linux", "mode": "cli"},
            "auth": {"token": token},
        });
        self.request("connect", params)
    }

    /// The payload of a request that must succeed.
    #[track_caller]
    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params).unwrap()
    }

    /// The payload of the response, or its error.
    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.requests += 1;
        let id = self.requests.to_string();
        self.send(json!({"type": "req", "id": id, "method": method, "params": params}));
        let mut response = self.find(method, |frame| frame["type"] == "res" && frame["id"] == id);
        if response["ok"] == true {
            Ok(response["payload"].take())
        } else {
            Err(response["error"].take())
        }
    }

    /// Takes the payload of the first event `name` that `fits`, waiting for it if need be.
    #[track_caller]
    pub(crate) fn event(&mut self, name: &str, fits: impl Fn(&Value) -> bool) -> Value {
        let fits = |frame: &Value| frame["event"] == name && fits(&frame["payload"]);
        let arrived = self.events.iter().position(fits).and_then(|at| self.events.remove(at));
        let mut frame = match arrived {
            Some(frame) => frame,
            None => self.find(name, fits),
        };
        frame["payload"].take()
    }

    /// Sends any text as one frame.
    pub(crate) fn send(&mut self, frame: impl ToString) {
        // A server that refuses the frame may close before all of it is written.
        self.link.send(Message::text(frame.to_string())).ok();
    }

    /// The next frame, or `None` once the server has closed the socket.
    #[track_caller]
    pub(crate) fn receive(&mut self) -> Option<Value> {
        loop {
            match self.link.read() {
                Ok(Message::Text(text)) => return Some(text.parse().unwrap()),
                Err(Error::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => {
                    panic!("the socket stays silent; its events: {:#?}", self.events)
                }
                Ok(Message::Close(frame)) => {
                    self.close_code = frame.map(|frame| frame.code.into());
                    return None;
                }
                Err(_) => return None,
                Ok(_) => {}
            }
        }
    }

    #[track_caller]
    fn find(&mut self, what: &str, fits: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        while let Some(frame) = self.receive().filter(|_| Instant::now() < deadline) {
            if fits(&frame) {
                return frame;
            }
            self.events.extend((frame["type"] == "event").then_some(frame));
        }
        panic!("no frame for {what} came; the socket's events: {:#?}", self.events)
    }
}
