//! Streams the reply to one message, for displays that cannot erase what they have shown.

use std::collections::{HashSet, VecDeque};

use super::{Client, ClientError, steps::StepQueue};
use crate::protocol::{
    AbortChat, ApprovalInfo, ChatPart, ChatState, DecideApproval, DescribeSession, ErrorCode,
    FileInfo, GatewayEvent, ListApprovals, RunEvent, SendChat, Subscribe, ToolPhase,
};

/// The next thing to show.
#[derive(Clone, Debug, PartialEq)]
pub enum ReplyStep {
    /// More reasoning.
    Reasoning(String),
    /// More of the answer.
    Text(String),
    /// The text since the last tool call is no longer valid, for example after a retry.
    Retracted,
    /// A tool started or ended.
    Tool {
        phase: ToolPhase,
        id: String,
        /// The call's summary, output or error.
        text: String,
        /// Whether `/verbose` keeps `text` in the transcript.
        lasting: bool,
        failed: bool,
    },
    /// A message from the bot that is not part of the answer.
    Notice(String),
    /// A file that the bot has sent.
    File(FileInfo),
    /// A command is waiting for [`ReplyReader::decide`], or for an owner's decision elsewhere.
    Approval(ApprovalInfo),
    /// The last step.
    End(ReplyEnd),
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum ReplyEnd {
    /// The run produced this answer, which earlier steps have already streamed.
    Answered {
        text: String,
        /// Present under `/reasoning on`.
        reasoning: Option<String>,
    },
    Stopped,
    Failed(String),
}

/// A reply that is being generated.
pub struct ReplyReader {
    client: Client,
    /// The run's id.
    pub run: String,
    /// The session's full key.
    pub session: String,
    steps: StepQueue,
    /// The runs of further messages that have neither ended nor joined this one, oldest first.
    later_runs: VecDeque<String>,
    approvals_changed: bool,
    /// The ids of the approvals that have already been reported.
    reported_approvals: HashSet<String>,
}

impl Client {
    /// Sends `message` to the session `key`.
    pub async fn send(mut self, key: &str, message: SendChat) -> Result<ReplyReader, ClientError> {
        let session = self.call(DescribeSession { key: key.into() }).await?.session.key;
        self.call(Subscribe { session_keys: vec![session.clone()] }).await?;
        let sent = self.call(SendChat { session_key: Some(session.clone()), ..message }).await?;
        let (steps, approvals_changed, reported_approvals) = Default::default();
        Ok(ReplyReader {
            client: self,
            run: sent.run_id,
            session,
            steps,
            later_runs: VecDeque::new(),
            approvals_changed,
            reported_approvals,
        })
    }
}

impl ReplyReader {
    /// Waits for the next step. There is none after [`ReplyStep::End`]. This is cancel-safe.
    pub async fn next(&mut self) -> Result<ReplyStep, ClientError> {
        loop {
            if let Some(step) = self.steps.ready.pop_front() {
                return Ok(step);
            }
            if self.approvals_changed {
                self.fetch_approvals().await?;
                continue;
            }
            match self.client.event().await? {
                GatewayEvent::Agent(RunEvent { run_id, what, .. }) if run_id == self.run => {
                    self.steps.stream(what)
                }
                GatewayEvent::Chat(RunEvent { run_id, what, .. }) if run_id == self.run => {
                    self.steps.state(what)
                }
                GatewayEvent::Chat(RunEvent { run_id, what, .. })
                    if self.later_runs.contains(&run_id) =>
                {
                    self.end_later_run(&run_id, what)
                }
                GatewayEvent::ApprovalsChanged {} => self.approvals_changed = true,
                _ => {}
            }
        }
    }

    /// Sends a further message to the session while this reply is being written.
    pub async fn send_more(&mut self, message: SendChat) -> Result<(), ClientError> {
        let message = SendChat { session_key: Some(self.session.clone()), ..message };
        match self.client.call(message).await {
            Ok(sent) => self.later_runs.push_back(sent.run_id),
            Err(ClientError::Refused(error)) => {
                self.steps.ready.push_back(ReplyStep::Notice(error.message))
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// After [`ReplyStep::End`], turns to the reply to the next further message, if there is one.
    pub fn advance(&mut self) -> bool {
        let Some(run) = self.later_runs.pop_front() else { return false };
        (self.run, self.steps) = (run, StepQueue::default());
        true
    }

    /// A further message ends before this reply if it is a directive, joins it, or is dropped.
    fn end_later_run(&mut self, run: &str, state: ChatState) {
        let notices = match state {
            ChatState::Delta { .. } => return,
            ChatState::Final { message, .. } => message.content,
            ChatState::Error { error_message } => vec![ChatPart::Text(error_message)],
            ChatState::Aborted | ChatState::Joined { .. } => Vec::new(),
        };
        self.later_runs.retain(|later| later != run);
        self.steps.ready.extend(notices.into_iter().filter_map(|part| match part {
            ChatPart::Text(text) => Some(ReplyStep::Notice(text)),
            _ => None,
        }));
    }

    async fn fetch_approvals(&mut self) -> Result<(), ClientError> {
        let waiting = self.client.call(ListApprovals {}).await?.approvals;
        self.approvals_changed = false;
        for approval in waiting {
            if approval.session_key == self.session
                && self.reported_approvals.insert(approval.id.clone())
            {
                self.steps.ready.push_back(ReplyStep::Approval(approval));
            }
        }
        Ok(())
    }

    /// Allows or denies a command. If it has expired or was decided elsewhere, a notice follows.
    pub async fn decide(&mut self, decision: DecideApproval) -> Result<(), ClientError> {
        match self.client.call(decision).await {
            Err(ClientError::Refused(error)) if error.code == ErrorCode::InvalidRequest => {
                self.steps.ready.push_back(ReplyStep::Notice(error.message));
                Ok(())
            }
            decided => decided.map(drop),
        }
    }

    /// The files that the bot has sent in this reply so far.
    pub fn files(&self) -> &[FileInfo] {
        &self.steps.files
    }

    pub async fn fetch(&mut self, file: &FileInfo) -> Result<Vec<u8>, ClientError> {
        self.client.fetch(&self.session, file).await
    }

    /// Asks for the reply to be stopped.
    pub async fn stop(&mut self) -> Result<(), ClientError> {
        self.client
            .call(AbortChat { session_key: self.session.clone(), run_id: None })
            .await
            .map(drop)
    }
}
