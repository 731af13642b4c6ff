//! The table of methods.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::*;

/// The parameters of a method.
pub trait Method: Serialize + DeserializeOwned {
    /// The method's name in a request frame.
    const NAME: &str;
    /// The payload of a successful response.
    type Result: Serialize + DeserializeOwned;

    /// Parses a request's `params`. The error names the invalid field.
    fn read(params: Option<Value>) -> Result<Self, GatewayError> {
        serde_path_to_error::deserialize(params.unwrap_or_else(|| Map::new().into())).map_err(
            |error| GatewayError::invalid(format!("bad parameters for {}: {error}", Self::NAME)),
        )
    }
}

impl Method for Connect {
    const NAME: &str = "connect";
    type Result = Hello;
}

macro_rules! methods {
    ($($name:literal, $scope:ident: $params:ident -> $result:ty;)+) => {
        $(impl Method for $params {
            const NAME: &str = $name;
            type Result = $result;
        })+

        #[cfg(test)]
        pub(super) fn declare_methods(declarations: &mut typescript::Declarations) {
            $(declarations.add_method::<$params>();)+
        }

        /// A request that may follow [`Connect`].
        #[derive(Clone, Debug)]
        pub enum MethodCall {
            $(#[doc = concat!("`", $name, "`.")] $params($params),)+
        }

        impl MethodCall {
            pub const NAMES: &[&str] = &[$($name),+];

            /// Parses a request, and checks that the client's `scope` allows it.
            pub fn read(
                method: &str,
                params: Option<Value>,
                scope: Option<OperatorScope>,
            ) -> Result<Self, GatewayError> {
                match method {
                    $($name if scope < Some(OperatorScope::$scope) => Err(GatewayError::missing(OperatorScope::$scope)),
                    $name => $params::read(params).map(Self::$params),)+
                    _ => Err(GatewayError::invalid(format!("unknown method: {method:.64}"))),
                }
            }
        }
    };
}

methods! {
    "sessions.list", Read: ListSessions -> SessionList;
    "sessions.describe", Read: DescribeSession -> SessionDetails;
    "sessions.patch", Write: PatchSession -> PatchResult;
    "sessions.delete", Write: DeleteSession -> Ack;
    "chat.send", Write: SendChat -> SendResult;
    "agent", Write: RunAgent -> SendResult;
    "chat.history", Read: GetHistory -> HistoryPage;
    "chat.file", Read: GetFile -> FileChunk;
    "chat.abort", Write: AbortChat -> AbortResult;
    "chat.subscribe", Read: Subscribe -> Subscribe;
    "commands.list", Read: ListCommands -> CommandList;
    "agents.list", Admin: ListAgents -> AgentList;
    "agents.patch", Admin: PatchAgent -> DefaultsInfo;
    "models.list", Read: ListModels -> ModelList;
    "models.learned", Admin: GetLearnedFacts -> LearnedFacts;
    "health", Read: GetHealth -> DaemonHealth;
    "status", Read: GetStatus -> DaemonStatus;
    "compare.plan", Admin: PlanComparison -> ComparisonPlan;
    "compare.run", Admin: RunTrial -> TrialResult;
    "usage.list", Read: ListUsage -> UsageList;
    "usage.report", Admin: GetUsageReport -> UsageReport;
    "usage.calls", Admin: ListCalls -> CallList;
    "links", Admin: GetLinks -> Links;
    "pairing.list", Admin: ListPairings -> PairingList;
    "pairing.approve", Admin: ApprovePairing -> PairingRequestInfo;
    "pairing.deny", Admin: DenyPairing -> PairingRequestInfo;
    "pairing.revoke", Admin: RevokePairing -> Ack;
    "people.list", Admin: ListPeople -> PeopleList;
    "people.describe", Admin: DescribePerson -> PersonInfo;
    "people.block", Admin: BlockPerson -> PersonInfo;
    "people.unblock", Admin: UnblockPerson -> PersonInfo;
    "people.forget", Admin: ForgetPerson -> Forgotten;
    "groups.list", Admin: ListGroups -> GroupList;
    "groups.decide", Admin: DecideGroup -> GroupInfo;
    "approvals.list", Admin: ListApprovals -> ApprovalList;
    "approvals.decide", Admin: DecideApproval -> Ack;
    "approvals.standing", Admin: ListStandingApprovals -> StandingApprovalList;
    "approvals.revoke", Admin: RevokeApproval -> Ack;
    "cron.list", Admin: ListJobs -> JobPage;
    "cron.add", Admin: AddJob -> JobInfo;
    "cron.run", Admin: RunJob -> RunInfo;
    "cron.remove", Admin: RemoveJob -> JobInfo;
    "heartbeat.last", Admin: GetHeartbeats -> HeartbeatList;
    "heartbeat.run", Admin: RunHeartbeat -> RunInfo;
    "heartbeat.scratch", Admin: Scratch -> ScratchText;
    "sessions.export", Admin: ExportSessions -> ExportPage;
    "sessions.import", Admin: ImportSessions -> ImportPage;
    "store.compact", Admin: CompactStore -> CompactionState;
}
