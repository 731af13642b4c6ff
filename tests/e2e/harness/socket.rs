//! A client of the gateway's WebSocket.

use std::{collections::VecDeque, net::TcpStream, time::Instant};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{
    ClientRequestBuilder, Error, HandshakeError, Message, WebSocket, client,
};

use super::WAIT_TIMEOUT;

pub(crate) struct Socket {
    stream: WebSocket<TcpStream>,
    requests: u64,
    /// The event frames that have arrived and that [`Self::event`] has not taken.
    pub(crate) events: VecDeque<Value>,
    /// The code that the server closed the socket with.
    pub(crate) close_code: Option<u16>,
}

impl Socket {
    /// Opens the socket without sending `connect`. If the upgrade is refused, returns the HTTP
    /// status.
    pub(crate) fn open(address: &str, headers: &[(&str, &str)]) -> Result<Self, u16> {
        let tcp = TcpStream::connect(address.trim_start_matches("ws://")).unwrap();
        tcp.set_read_timeout(Some(WAIT_TIMEOUT)).and(tcp.set_nodelay(true)).unwrap();
        let request = ClientRequestBuilder::new(address.parse().unwrap());
        let request =
            headers.iter().fold(request, |it, (name, value)| it.with_header(*name, *value));
        match client(request, tcp) {
            Ok((stream, _)) => {
                Ok(Self { stream, requests: 0, events: VecDeque::new(), close_code: None })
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

    /// Waits for the first matching event called `name`, removes it and returns its payload.
    #[track_caller]
    pub(crate) fn event(&mut self, name: &str, matches: impl Fn(&Value) -> bool) -> Value {
        let matches = |frame: &Value| frame["event"] == name && matches(&frame["payload"]);
        let arrived = self.events.iter().position(matches).and_then(|at| self.events.remove(at));
        let mut frame = match arrived {
            Some(frame) => frame,
            None => self.find(name, matches),
        };
        frame["payload"].take()
    }

    /// Sends any text as one frame.
    pub(crate) fn send(&mut self, frame: impl ToString) {
        // A server that refuses the frame may close before all of it is written.
        self.stream.send(Message::text(frame.to_string())).ok();
    }

    /// The next frame, or `None` once the server has closed the socket.
    #[track_caller]
    pub(crate) fn receive(&mut self) -> Option<Value> {
        loop {
            match self.stream.read() {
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
    fn find(&mut self, what: &str, matches: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + WAIT_TIMEOUT;
        while let Some(frame) = self.receive().filter(|_| Instant::now() < deadline) {
            if matches(&frame) {
                return frame;
            }
            self.events.extend((frame["type"] == "event").then_some(frame));
        }
        panic!("no frame for {what} came; the socket's events: {:#?}", self.events)
    }
}
