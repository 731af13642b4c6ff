//! Streams the reply to one message, for displays that cannot erase what they have shown.

use std::collections::HashSet;

use super::{Client, ClientError, steps::StepQueue};
use crate::protocol::{
    AbortChat, ApprovalInfo, DecideApproval, DescribeSession, ErrorCode, GatewayEvent,
    ListApprovals, RunEvent, SendChat, Subscribe, ToolPhase,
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
                GatewayEvent::ApprovalsChanged {} => self.approvals_changed = true,
                _ => {}
            }
        }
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
    pub async fn decide(&mut self, approval: ApprovalInfo, allow: bool) -> Result<(), ClientError> {
        match self.client.call(DecideApproval { id: approval.id, allow }).await {
            Err(ClientError::Refused(error)) if error.code == ErrorCode::InvalidRequest => {
                self.steps.ready.push_back(ReplyStep::Notice(error.message));
                Ok(())
            }
            decided => decided.map(drop),
        }
    }

    /// Asks for the reply to be stopped.
    pub async fn stop(&mut self) -> Result<(), ClientError> {
        self.client
            .call(AbortChat { session_key: self.session.clone(), run_id: None })
            .await
            .map(drop)
    }
}
