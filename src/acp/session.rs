//! Creates and loads sessions.

use agent_client_protocol::{
    Error,
    v1::schema::{
        AvailableCommand, AvailableCommandInput, AvailableCommandsUpdate, ContentChunk,
        LoadSessionResponse, NewSessionResponse, SessionId, SessionUpdate,
        UnstructuredCommandInput,
    },
};

use super::{Bridge, EditorConnection, invalid, options, send_update};
use crate::{
    client::{Client, ClientError},
    protocol::{
        ChatPart, ChatRole, DescribeSession, ErrorCode, GetHistory, ListCommands, OverrideValue,
        PatchSession, SlashCommand,
    },
};

impl Bridge {
    /// Starts a session that shows its reasoning, unless the config or the token says otherwise.
    pub(super) async fn new_session(&self) -> Result<NewSessionResponse, Error> {
        let name = format!("acp:{:016x}", rand::random::<u64>());
        let key = self.agent.as_ref().map_or(name.clone(), |agent| format!("agent:{agent}:{name}"));
        let mut client = self.connect().await?;
        let row = client.call(DescribeSession { key }).await?.session;
        if row.settings.get("reasoning").is_some_and(|setting| setting.source == "builtIn") {
            let reasoning_level = Some(Some(OverrideValue::Text("on".into())));
            let patch =
                PatchSession { key: row.key.clone(), reasoning_level, ..Default::default() };
            match client.call(patch).await {
                Err(ClientError::Refused(error)) if error.code == ErrorCode::Forbidden => {}
                patched => _ = patched?,
            }
        }
        let session = SessionId::new(row.key);
        self.created.lock().insert(session.clone());
        let options = options::of(&session, &mut client).await?;
        Ok(NewSessionResponse::new(session).config_options(options))
    }

    /// Connects if `session` exists. The gateway itself would create a session for any key.
    pub(super) async fn connect_to_session(&self, session: &SessionId) -> Result<Client, Error> {
        let mut client = self.connect().await?;
        let is_new = self.created.lock().contains(session);
        let query = DescribeSession { key: session.to_string() };
        if !is_new && client.call(query).await?.session.updated_at == 0 {
            return Err(invalid("there is no such session"));
        }
        Ok(client)
    }

    /// Replays the end of a session's history.
    pub(super) async fn load_session(
        &self,
        session: &SessionId,
        editor: &EditorConnection,
    ) -> Result<LoadSessionResponse, Error> {
        let mut client = self.connect_to_session(session).await?;
        let query =
            GetHistory { session_key: session.to_string(), limit: Some(2000), before: None };
        for message in
            client.call(query).await?.messages.into_iter().map(|numbered| numbered.message)
        {
            for part in message.content {
                let (update, text): (fn(_) -> _, _) = match (message.role, part) {
                    (ChatRole::User, ChatPart::Text(text)) => {
                        (SessionUpdate::UserMessageChunk, text)
                    }
                    (ChatRole::Assistant, ChatPart::Text(text)) => {
                        (SessionUpdate::AgentMessageChunk, text)
                    }
                    (_, ChatPart::Thinking(text)) => (SessionUpdate::AgentThoughtChunk, text),
                    _ => continue,
                };
                send_update(editor, session, update(ContentChunk::new(text.into())))?;
            }
        }
        Ok(LoadSessionResponse::new().config_options(options::of(session, &mut client).await?))
    }

    /// Sends the editor the list of directives and commands. If the list cannot be fetched, it is
    /// skipped, because the commands work without it.
    pub(super) async fn announce_commands(
        &self,
        session: Option<SessionId>,
        editor: &EditorConnection,
    ) -> Result<(), Error> {
        let listed = async { Ok::<_, Error>(self.connect().await?.call(ListCommands {}).await?) };
        let Some((session, listed)) = session.zip(listed.await.ok()) else { return Ok(()) };
        let available = |SlashCommand { name, description, value, .. }| {
            let input = value.map(UnstructuredCommandInput::new);
            AvailableCommand::new(name, description)
                .input(input.map(AvailableCommandInput::Unstructured))
        };
        let update =
            AvailableCommandsUpdate::new(listed.commands.into_iter().map(available).collect());
        send_update(editor, &session, SessionUpdate::AvailableCommandsUpdate(update))
    }
}
