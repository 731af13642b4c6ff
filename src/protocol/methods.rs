//! The table of methods.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::*;

/// The parameters of a method.
pub trait Method: Serialize + DeserializeOwned {
    /// Its name in a frame.
    const NAME: &str;
    /// What it gives.
    type Result: Serialize + DeserializeOwned;

    /// Reads a request's `params`. The error names the field at fault.
    fn read(params: Option<Value>) -> Result<Self, Fault> {
        serde_path_to_error::deserialize(params.unwrap_or_else(|| Map::new().into()))
            .map_err(|error| Fault::invalid(format!("bad parameters for {}: {error}", Self::NAME)))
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

        /// A request that may follow [`Connect`].
        #[derive(Clone, Debug)]
        pub enum Call {
            $(#[doc = concat!("`", $name, "`.")] $params($params),)+
        }

        impl Call {
            /// The name of each.
            pub const NAMES: &[&str] = &[$($name),+];

            /// Reads a request from a client that holds `scope`.
            pub fn read(
                method: &str,
                params: Option<Value>,
                scope: Option<Scope>,
            ) -> Result<Self, Fault> {
                match method {
                    $($name if scope < Some(Scope::$scope) => Err(Fault::missing(Scope::$scope)),
                    $name => $params::read(params).map(Self::$params),)+
                    _ => Err(Fault::invalid(format!("unknown method: {method:.64}"))),
                }
            }
        }
    };
}

methods! {
    "sessions.list", Read: ListSessions -> Sessions;
    "sessions.describe", Read: DescribeSession -> Description;
    "sessions.patch", Write: PatchSession -> Patched;
    "chat.send", Write: SendChat -> Sent;
    "agent", Write: RunAgent -> Sent;
    "chat.history", Read: GetHistory -> History;
    "chat.abort", Write: AbortChat -> Aborted;
    "chat.subscribe", Read: Subscribe -> Subscribe;
    "commands.list", Read: ListCommands -> Commands;
    "models.list", Read: ListModels -> Models;
    "health", Read: GetHealth -> Health;
    "status", Read: GetStatus -> Status;
    "usage.list", Read: ListUsage -> Usage;
    "links", Admin: GetLinks -> Links;
    "pairing.list", Admin: ListPairings -> Pairings;
    "pairing.approve", Admin: ApprovePairing -> PairingRequest;
    "pairing.revoke", Admin: RevokePairing -> Done;
    "approvals.list", Admin: ListApprovals -> Approvals;
    "approvals.decide", Admin: DecideApproval -> Done;
    "cron.list", Admin: ListJobs -> Jobs;
    "cron.add", Admin: AddJob -> Job;
    "cron.run", Admin: RunJob -> Run;
    "cron.remove", Admin: RemoveJob -> Job;
    "heartbeat.last", Admin: GetHeartbeats -> Heartbeats;
    "heartbeat.run", Admin: RunHeartbeat -> Run;
    "heartbeat.scratch", Admin: Scratch -> ScratchText;
    "sessions.export", Admin: ExportSessions -> ExportPage;
    "sessions.import", Admin: ImportSessions -> ImportPage;
}
