//! One prompt, from its content to its stop reason.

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

use super::{Bridge, Editor, failure, invalid, options, tell};
use crate::{
    client::{Ending, Reply, Step},
    protocol::{ApprovalInfo, SendChat, ToolPhase},
};

impl Bridge {
    pub(super) async fn prompt(
        &self,
        PromptRequest { session_id: session, prompt, .. }: PromptRequest,
        editor: &Editor,
        cancel: CancellationToken,
    ) -> Result<PromptResponse, Error> {
        let message = SendChat { message: text_of(prompt)?, ..SendChat::default() };
        let mut client = self.connect().await?;
        let before = options::of(&session, &mut client).await?;
        let mut reply = client.send(&session.0, message).await?;
        let ending = match cancel.run_until_cancelled(relay(&mut reply, &session, editor)).await {
            Some(ending) => ending?,
            None => reply.stop().await.map(|()| Ending::Stopped)?,
        };
        // The prompt may have been a directive.
        let after = options::of(&session, &mut self.connect().await?).await?;
        if after != before {
            tell(
                editor,
                &session,
                SessionUpdate::ConfigOptionUpdate(ConfigOptionUpdate::new(after)),
            )?;
        }
        match ending {
            Ending::Answered { .. } => Ok(PromptResponse::new(StopReason::EndTurn)),
            Ending::Stopped => Ok(PromptResponse::new(StopReason::Cancelled)),
            Ending::Failed(cause) => Err(failure(cause)),
        }
    }
}

/// The message. A file goes in a code block, where nothing counts as a directive.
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

async fn relay(reply: &mut Reply, session: &SessionId, editor: &Editor) -> Result<Ending, Error> {
    let said = |text: String| SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into()));
    loop {
        let update = match reply.next().await? {
            Step::Reasoning(text) => {
                SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into()))
            }
            Step::Text(text) => said(text),
            Step::Retracted => said("\n\n(Disregard that.)\n\n".into()),
            Step::Notice(text) => said(format!("\n\n{text}\n\n")),
            Step::Tool { phase: ToolPhase::Start, id, text, .. } => {
                SessionUpdate::ToolCall(ToolCall::new(id, text).status(ToolCallStatus::InProgress))
            }
            Step::Tool { phase: ToolPhase::End, id, text, failed, .. } => ended(id, failed, text),
            Step::Approval(approval) => {
                let (call, allow) = (approval.id.clone(), ask(&approval, session, editor).await?);
                reply.decide(approval, allow).await?;
                ended(call, !allow, String::new())
            }
            Step::End(ending) => return Ok(ending),
        };
        tell(editor, session, update)?;
    }
}

fn ended(call: String, failed: bool, text: String) -> SessionUpdate {
    let status = if failed { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
    let content = (!text.is_empty()).then(|| vec![text.into()]);
    let fields = ToolCallUpdateFields::new().status(status).content(content);
    SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(call, fields))
}

/// Whether the editor's user allows a command. Anything but their yes is a no. The question is a
/// tool call of its own, since an approval does not tell which running call waits for it.
async fn ask(approval: &ApprovalInfo, session: &SessionId, editor: &Editor) -> Result<bool, Error> {
    let (call, command) = (approval.id.clone(), approval.command.clone());
    let question = ToolCall::new(call.clone(), command.clone()).kind(ToolKind::Execute);
    tell(editor, session, SessionUpdate::ToolCall(question))?;
    let fields = ToolCallUpdateFields::new().kind(ToolKind::Execute).title(command);
    let choices = vec![
        PermissionOption::new("allow", "Allow", PermissionOptionKind::AllowOnce),
        PermissionOption::new("deny", "Deny", PermissionOptionKind::RejectOnce),
    ];
    let request =
        RequestPermissionRequest::new(session.clone(), ToolCallUpdate::new(call, fields), choices);
    let outcome = editor.send_request(request).block_task().await.map(|answer| answer.outcome);
    let Ok(RequestPermissionOutcome::Selected(chosen)) = outcome else { return Ok(false) };
    Ok(&*chosen.option_id.0 == "allow")
}
