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
    protocol::{ApprovalInfo, DecideApproval, FileUpload, SendChat, ToolPhase},
};

impl Bridge {
    pub(super) async fn prompt(
        &self,
        PromptRequest { session_id: session, prompt, .. }: PromptRequest,
        editor: &EditorConnection,
        cancel: CancellationToken,
    ) -> Result<PromptResponse, Error> {
        let message = message_of(prompt)?;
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

/// Joins the blocks into a message. A text file goes in a code block, where directives are ignored.
fn message_of(blocks: Vec<ContentBlock>) -> Result<SendChat, Error> {
    let (mut message, mut files) = (String::new(), Vec::new());
    let mut attach = |uri: &str, mime_type, content| {
        let name = uri.rsplit('/').next().unwrap_or(uri).into();
        files.push(FileUpload { name, mime_type, content });
    };
    for block in blocks {
        match block {
            ContentBlock::Text(block) => message += &block.text,
            ContentBlock::ResourceLink(link) => message += &format!(" {} ", link.uri),
            ContentBlock::Image(image) => {
                attach(image.uri.as_deref().unwrap_or("image"), Some(image.mime_type), image.data);
            }
            ContentBlock::Audio(audio) => attach("audio", Some(audio.mime_type), audio.data),
            ContentBlock::Resource(block) => match block.resource {
                EmbeddedResourceResource::TextResourceContents(file) => {
                    let longest = file.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                    let fence = "`".repeat(longest.max(2) + 1);
                    message += &format!("\n\n{}\n{fence}\n{}\n{fence}\n", file.uri, file.text);
                }
                EmbeddedResourceResource::BlobResourceContents(file) => {
                    attach(&file.uri, file.mime_type, file.blob);
                }
                _ => return Err(invalid("thinkd does not know this kind of resource")),
            },
            _ => return Err(invalid("thinkd does not know this kind of content")),
        }
    }
    Ok(SendChat { message, attachments: Some(files), ..SendChat::default() })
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
            ReplyStep::File(file) => {
                let caption = file.caption.unwrap_or_default();
                message_chunk(format!("\n\nFile: {} {caption}\n\n", file.name))
            }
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
