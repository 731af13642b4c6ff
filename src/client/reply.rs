//! Follows one message to its answer, for readers who cannot take back what they have shown.

use std::collections::HashSet;

use super::{Client, ClientError, steps::Steps};
use crate::protocol::{
    AbortChat, ApprovalInfo, DecideApproval, DescribeSession, ErrorCode, GatewayEvent,
    ListApprovals, RunEvent, SendChat, Subscribe, ToolPhase,
};

/// The next thing to show.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// More reasoning.
    Reasoning(String),
    /// More of what the model says.
    Text(String),
    /// What was said since the last tool is void, as after a retry.
    Retracted,
    /// A tool started or ended.
    Tool {
        /// Which.
        phase: ToolPhase,
        /// The id of the call.
        id: String,
        /// Its line, output or failure.
        text: String,
        /// Whether `/verbose` asks for that to stay.
        lasting: bool,
        /// Whether it ended in a failure.
        failed: bool,
    },
    /// The bot's own words beside the answer.
    Notice(String),
    /// A command waits for [`Reply::decide`], or for an owner elsewhere.
    Approval(ApprovalInfo),
    /// The last step.
    End(Ending),
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// With this answer, which the steps before have spelled out.
    Answered {
        /// The answer.
        text: String,
        /// Its reasoning, under `/reasoning on`.
        reasoning: Option<String>,
    },
    /// It was stopped.
    Stopped,
    /// It failed, for this reason.
    Failed(String),
}

/// A reply in the making.
pub struct Reply {
    client: Client,
    /// The id of its run.
    pub run: String,
    /// The full key of its session.
    pub session: String,
    steps: Steps,
    approvals_changed: bool,
    /// The ids of the approvals that were passed on.
    asked: HashSet<String>,
}

impl Client {
    /// Sends `message` to the session `key`.
    pub async fn send(mut self, key: &str, message: SendChat) -> Result<Reply, ClientError> {
        let session = self.call(DescribeSession { key: key.into() }).await?.session.key;
        self.call(Subscribe { session_keys: vec![session.clone()] }).await?;
        let sent = self.call(SendChat { session_key: Some(session.clone()), ..message }).await?;
        let (steps, approvals_changed, asked) = Default::default();
        Ok(Reply { client: self, run: sent.run_id, session, steps, approvals_changed, asked })
    }
}

impl Reply {
    /// Waits for the next step; there is none after [`Step::End`]. Dropping the future loses none.
    pub async fn next(&mut self) -> Result<Step, ClientError> {
        loop {
            if let Some(step) = self.steps.ready.pop_front() {
                return Ok(step);
            }
            if self.approvals_changed {
                self.look_for_approvals().await?;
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

    async fn look_for_approvals(&mut self) -> Result<(), ClientError> {
        let waiting = self.client.call(ListApprovals {}).await?.approvals;
        self.approvals_changed = false;
        for approval in waiting {
            if approval.session_key == self.session && self.asked.insert(approval.id.clone()) {
                self.steps.ready.push_back(Step::Approval(approval));
            }
        }
        Ok(())
    }

    /// Gives the verdict on a command. One that has expired, or was decided elsewhere, stays so.
    pub async fn decide(&mut self, approval: ApprovalInfo, allow: bool) -> Result<(), ClientError> {
        match self.client.call(DecideApproval { id: approval.id, allow }).await {
            Err(ClientError::Refused(error)) if error.code == ErrorCode::InvalidRequest => {
                self.steps.ready.push_back(Step::Notice(error.message));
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
