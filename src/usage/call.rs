//! An entry of the ledger, and sums of entries. Their field names are part of the store format.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::{
    conversation::Usage,
    keyword::keyword_enum,
    money::{Cost, Usd},
};

keyword_enum! {
    /// Why a model was called.
    pub enum Purpose {
        /// To answer a person.
        Answer = "answer",
        /// To pick a level for `/t auto`.
        Grade = "grade",
        /// To summarise a history.
        Summary = "summary",
        /// For a sub-agent or an `llm-task`.
        Subagent = "sub-agent",
        /// To search the web, with a model or a search service.
        Search = "search",
        /// To transcribe a voice note.
        Transcription = "transcription",
        /// For a heartbeat.
        Heartbeat = "heartbeat",
        /// For a scheduled job.
        Job = "job",
        /// For `thinkd compare`.
        Compare = "compare",
    }
}

keyword_enum! {
    /// How a call ended.
    pub enum CallStatus {
        /// The model finished its reply.
        Completed = "completed",
        /// The provider refused the call, or the reply broke off.
        Failed = "failed",
        /// thinkd ended it, for a `/stop` or a timeout.
        Stopped = "stopped",
        /// The process died, and another one repeated the call.
        Interrupted = "interrupted",
    }
}

/// What the calls that are summed in one row have in common. An empty text means unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub agent: String,
    pub person: String,
    /// `provider/model`, or the name of a search service.
    pub model: String,
    /// The word of the level that ran.
    pub level: String,
    pub purpose: Option<Purpose>,
}

/// One model call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// When it ended.
    pub at: u64,
    pub group: Group,
    /// The person's name on their platform. It is empty for a heartbeat or a job.
    pub name: String,
    pub session: String,
    /// Is the same for all calls of one turn.
    pub run: String,
    pub status: CallStatus,
    /// Whether `usage` is thinkd's estimate, and not the provider's report.
    pub estimated: bool,
    pub usage: Usage,
    pub ms: u64,
    /// `None` if the model's price is unknown.
    pub cost: Option<Usd>,
}

/// The sum of some calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub calls: u64,
    pub usage: Usage,
    /// Input and output together. Unlike `usage`, it includes the counters of store format 1.
    pub tokens: u64,
    /// The part of `tokens` that thinkd has estimated.
    pub estimated_tokens: u64,
    pub ms: u64,
    pub cost: Cost,
}

impl Call {
    pub fn totals(&self) -> Totals {
        let tokens = self.usage.total();
        Totals {
            calls: 1,
            usage: self.usage,
            tokens,
            estimated_tokens: if self.estimated { tokens } else { 0 },
            ms: self.ms,
            cost: Cost::new(self.cost, tokens),
        }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, more: Self) {
        self.calls = self.calls.saturating_add(more.calls);
        self.usage += more.usage;
        self.tokens = self.tokens.saturating_add(more.tokens);
        self.estimated_tokens = self.estimated_tokens.saturating_add(more.estimated_tokens);
        self.ms = self.ms.saturating_add(more.ms);
        self.cost += more.cost;
    }
}
