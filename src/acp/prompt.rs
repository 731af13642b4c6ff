//! Sends a prompt to the gateway and streams the reply to the editor.

use agent_client_protocol::{
    Error,
    v1::schema::{
        ConfigOptionUpdate, ContentBlock, ContentChunk, EmbeddedResourceResource, PermissionOption,
        PermissionOptionKind, PromptRequest, PromptResponse, RequestPermissionOutcome,
        RequestPermissionRequest, SessionId, SessionUpdate, StopReason, ToolCall, ToolCallStatus,
        ToolCallUpdate, ToolCallUpdateFields, ToolKind,
    },
};
use tokio_util::sync::CancellationToken;

use super::{Bridge, EditorConnection, failure, invalid, options, send_update};
use crate::{
    client::{ReplyEnd, ReplyReader, ReplyStep},
    protocol::{ApprovalInfo, DecideApproval, SendChat, ToolPhase},
};

impl Bridge {
    pub(super) async fn prompt(
        &self,
        PromptRequest { session_id: session, prompt, .. }: PromptRequest,
        editor: &EditorConnection,
        cancel: CancellationToken,
    ) -> Result<PromptResponse, Error> {
        let message = SendChat { message: text_of(prompt)?, ..SendChat::default() };
        let mut client = self.connect_to_session(&session).await?;
        let before = options::of(&session, &mut client).await?;
        let mut reply = client.send(&session.0, message).await?;
        let ending =
            match cancel.run_until_cancelled(stream_reply(&mut reply, &session, editor)).await {
                Some(ending) => ending?,
                None => reply.stop().await.map(|()| ReplyEnd::Stopped)?,
            };
        // The prompt may have been a directive.
        let after = options::of(&session, &mut self.connect().await?).await?;
        if after != before {
            send_update(
                editor,
                &session,
                SessionUpdate::ConfigOptionUpdate(ConfigOptionUpdate::new(after)),
            )?;
        }
        match ending {
            ReplyEnd::Answered { .. } => Ok(PromptResponse::new(StopReason::EndTurn)),
            ReplyEnd::Stopped => Ok(PromptResponse::new(StopReason::Cancelled)),
            ReplyEnd::Failed(cause) => Err(failure(cause)),
        }
    }
}

/// Joins the blocks into a message. A file goes in a code block, where directives are ignored.
fn text_of(blocks: Vec<ContentBlock>) -> Result<String, Error> {
    let text = |block| match block {
        ContentBlock::Text(block) => Ok(block.text),
        ContentBlock::ResourceLink(link) => Ok(format!(" {} ", link.uri)),
        ContentBlock::Resource(block) => match block.resource {
            EmbeddedResourceResource::TextResourceContents(file) => {
                let longest = file.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                Ok(format!("\n\n{}\n{fence}\n{}\n{fence}\n", file.uri, file.text))
            }
            _ => Err(invalid("thinkd reads only text files")),
        },
        _ => Err(invalid("thinkd takes only text, links and text files from an editor")),
    };
    blocks.into_iter().map(text).collect()
}

async fn stream_reply(
    reply: &mut ReplyReader,
    session: &SessionId,
    editor: &EditorConnection,
) -> Result<ReplyEnd, Error> {
    let message_chunk =
        |text: String| SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into()));
    loop {
        let update = match reply.next().await? {
            ReplyStep::Reasoning(text) => {
                SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into()))
            }
            ReplyStep::Text(text) => message_chunk(text),
            ReplyStep::Retracted => message_chunk("\n\n(Disregard that.)\n\n".into()),
            ReplyStep::Notice(text) => message_chunk(format!("\n\n{text}\n\n")),
            ReplyStep::Tool { phase: ToolPhase::Start, id, text, .. } => {
                SessionUpdate::ToolCall(ToolCall::new(id, text).status(ToolCallStatus::InProgress))
            }
            ReplyStep::Tool { phase: ToolPhase::End, id, text, failed, .. } => {
                tool_call_ended(id, failed, text)
            }
            ReplyStep::Approval(approval) => {
                let decision = ask(&approval, session, editor).await?;
                let is_denied = !decision.allow;
                reply.decide(decision).await?;
                tool_call_ended(approval.id, is_denied, String::new())
            }
            ReplyStep::End(ending) => return Ok(ending),
        };
        send_update(editor, session, update)?;
    }
}

fn tool_call_ended(call: String, failed: bool, text: String) -> SessionUpdate {
    let status = if failed { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
    let content = (!text.is_empty()).then(|| vec![text.into()]);
    let fields = ToolCallUpdateFields::new().status(status).content(content);
    SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(call, fields))
}

/// Asks the editor's user to allow a command. Anything but an explicit yes denies it. The request
/// is shown as a separate tool call, because an approval does not name the call that waits for it.
async fn ask(
    approval: &ApprovalInfo,
    session: &SessionId,
    editor: &EditorConnection,
) -> Result<DecideApproval, Error> {
    let (call, command) = (approval.id.clone(), approval.command.clone());
    let kind = match (&approval.file, &approval.host) {
        (Some(_), _) => ToolKind::Edit,
        (None, Some(_)) => ToolKind::Fetch,
        (None, None) => ToolKind::Execute,
    };
    let question = ToolCall::new(call.clone(), command.clone()).kind(kind);
    send_update(editor, session, SessionUpdate::ToolCall(question))?;
    let fields = ToolCallUpdateFields::new().kind(kind).title(command);
    let mut choices = vec![
        PermissionOption::new("allow", "Allow", PermissionOptionKind::AllowOnce),
        PermissionOption::new("deny", "Deny", PermissionOptionKind::RejectOnce),
    ];
    if approval.offers_always {
        let label = format!("Always allow {}", approval.host.as_deref().unwrap_or("this command"));
        choices
            .insert(1, PermissionOption::new("always", label, PermissionOptionKind::AllowAlways));
    }
    let request =
        RequestPermissionRequest::new(session.clone(), ToolCallUpdate::new(call, fields), choices);
    let outcome = editor.send_request(request).block_task().await.map(|answer| answer.outcome);
    let chose = |option: &str| matches!(&outcome, Ok(RequestPermissionOutcome::Selected(it)) if &*it.option_id.0 == option);
    let always = approval.offers_always && chose("always");
    Ok(DecideApproval { id: approval.id.clone(), allow: always || chose("allow"), always })
}
