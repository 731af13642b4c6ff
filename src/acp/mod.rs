//! Serves the Agent Client Protocol on standard input and output, as a client of the gateway.
//!
//! An ACP session's id is the gateway's session key. Each request opens its own connection, so an
//! editor's session survives a restart of the daemon.

mod options;
mod prompt;
mod session;

use std::{
    collections::{HashMap, HashSet},
    io,
    sync::Arc,
};

use agent_client_protocol::{
    Agent, Error, ErrorCode, Lines, on_receive_notification, on_receive_request,
    schema::ProtocolVersion,
    v1::schema::{
        AgentCapabilities, CancelNotification, Implementation, InitializeRequest,
        InitializeResponse, LoadSessionRequest, NewSessionRequest, PromptCapabilities,
        PromptRequest, SessionId, SessionNotification, SessionUpdate,
        SetSessionConfigOptionRequest,
    },
};
use futures_util::{SinkExt, TryStreamExt};
use parking_lot::Mutex;
use tokio_util::{
    codec::{FramedRead, FramedWrite, LinesCodec},
    sync::CancellationToken,
};

use crate::{
    client::{Client, ClientError, GatewayTarget},
    protocol,
};

/// The size limit for a message from the editor.
const MAX_LINE: usize = 16 << 20;

type EditorConnection = agent_client_protocol::v1::ConnectionTo<agent_client_protocol::Client>;

/// Finds the gateway, or says why there is none.
pub type GatewayLocator = Box<dyn Fn() -> Result<GatewayTarget, String> + Send + Sync>;

struct Bridge {
    locate: GatewayLocator,
    /// The agent of new sessions, if not the default one.
    agent: Option<String>,
    /// The sessions that this process has made. The daemon may not have stored them yet.
    created: Mutex<HashSet<SessionId>>,
    /// The token that cancels each session's running prompts.
    running: Mutex<HashMap<SessionId, CancellationToken>>,
}

/// Serves one editor until it closes standard input.
pub async fn serve(locate: GatewayLocator, agent: Option<String>) -> Result<(), Error> {
    let bridge =
        Arc::new(Bridge { locate, agent, created: Mutex::default(), running: Mutex::default() });
    let input = FramedRead::new(tokio::io::stdin(), LinesCodec::new_with_max_length(MAX_LINE));
    let output = FramedWrite::new(tokio::io::stdout(), LinesCodec::new());
    let output = SinkExt::<String>::sink_map_err(output, io::Error::other);
    Agent
        .v1()
        .name("thinkd")
        .on_receive_request(
            async |_: InitializeRequest, responder, _| responder.respond(initialize_response()),
            on_receive_request!(),
        )
        .on_receive_request(
            async |_: NewSessionRequest, responder, editor| {
                let opened = bridge.new_session().await;
                let session = opened.as_ref().ok().map(|opened| opened.session_id.clone());
                responder.respond_with_result(opened)?;
                bridge.announce_commands(session, &editor).await
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: LoadSessionRequest, responder, editor| {
                let loaded = bridge.load_session(&request.session_id, &editor).await;
                let session = loaded.is_ok().then_some(request.session_id);
                responder.respond_with_result(loaded)?;
                bridge.announce_commands(session, &editor).await
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: SetSessionConfigOptionRequest, responder, _| {
                responder.respond_with_result(bridge.set_option(request).await)
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: PromptRequest, responder, editor: EditorConnection| {
                let cancel =
                    bridge.running.lock().entry(request.session_id.clone()).or_default().clone();
                let bridge = bridge.clone();
                // Handlers run one at a time, so spawn the prompt to let a cancellation through.
                editor.clone().spawn(async move {
                    responder.respond_with_result(bridge.prompt(request, &editor, cancel).await)
                })
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async |notice: CancelNotification, _| {
                bridge.running.lock().remove(&notice.session_id).inspect(|token| token.cancel());
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_to(Lines::new(output, input.map_err(io::Error::other)))
        .await
}

fn initialize_response() -> InitializeResponse {
    let prompts = PromptCapabilities::new().embedded_context(true).image(true).audio(true);
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_info(Implementation::new("thinkd", env!("CARGO_PKG_VERSION")))
        .agent_capabilities(
            AgentCapabilities::new().load_session(true).prompt_capabilities(prompts),
        )
}

impl Bridge {
    async fn connect(&self) -> Result<Client, Error> {
        let gateway = (self.locate)().map_err(failure)?;
        Ok(gateway.connect().await?)
    }
}

fn send_update(
    editor: &EditorConnection,
    session: &SessionId,
    update: SessionUpdate,
) -> Result<(), Error> {
    editor.send_notification(SessionNotification::new(session.clone(), update))
}

fn failure(cause: impl Into<String>) -> Error {
    Error::new(ErrorCode::INTERNAL_ERROR, cause)
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorCode::INVALID_PARAMS, cause)
}

impl From<ClientError> for Error {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Refused(error) if error.code == protocol::ErrorCode::InvalidRequest => {
                invalid(error.message)
            }
            other => failure(other.to_string()),
        }
    }
}
