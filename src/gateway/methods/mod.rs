//! What each method does.

mod admin;
mod chat;
mod history;
mod row;
mod runs;
mod schedules;
mod sessions;
mod status;
mod transfer;

use std::collections::HashSet;

pub use admin::links;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use tokio::task::JoinSet;

use super::Gateway;
use crate::{
    access::Rights,
    engine::{Body, Outcome, Request},
    protocol::{
        ErrorCode, GatewayError, GatewayEvent, JobInfo, MethodCall, OperatorScope, RunInfo,
    },
    scheduler::{self, ScheduleError, Scheduler},
    session::{Requester, SessionKey},
    store::transfer::{Export, Import},
};

/// How many sessions or jobs a page has unless the client says.
const USUAL_PAGE: usize = 50;
/// How many runs that it started by hand a socket may wait for.
const MAX_BY_HAND: usize = 16;

/// The answer to a request, after the request's id.
type DeferredResponse = (String, Result<RunInfo, GatewayError>);

/// A client that has logged in, and what its socket remembers.
pub(super) struct ClientState<'a> {
    gateway: &'a Gateway,
    /// The widest scope that it holds.
    pub(super) scope: Option<OperatorScope>,
    /// Events for this client alone, which go before the answer to the request at hand.
    pub(super) before_answer: Vec<GatewayEvent>,
    /// Those that go after it.
    pub(super) after_answer: Vec<GatewayEvent>,
    /// The sessions whose runs it follows, unless that is all.
    subscribed: Option<HashSet<SessionKey>>,
    pub(super) runs: runs::RunTracker,
    /// The runs that it started by hand. They take long, so other requests do not wait for them.
    pub(super) by_hand: JoinSet<DeferredResponse>,
    export: Option<Export>,
    import: Option<Import>,
}

impl<'a> ClientState<'a> {
    pub(super) fn new(gateway: &'a Gateway, scope: Option<OperatorScope>) -> Self {
        Self {
            gateway,
            scope,
            before_answer: Vec::new(),
            after_answer: Vec::new(),
            subscribed: None,
            runs: runs::RunTracker::default(),
            by_hand: JoinSet::new(),
            export: None,
            import: None,
        }
    }

    /// Carries out the request `id`, whose scope has been checked. Without a result, the answer
    /// comes from [`ClientState::by_hand`].
    pub(super) async fn call(
        &mut self,
        id: &str,
        call: MethodCall,
    ) -> Result<Option<Box<RawValue>>, GatewayError> {
        let (gateway, engine) = (self.gateway, &self.gateway.engine);
        let scheduler = &gateway.scheduler;
        gateway.counters.requests.inc();
        Ok(Some(match call {
            MethodCall::ListSessions(params) => json(self.list(params).await?),
            MethodCall::DescribeSession(params) => json(self.describe(&params.key).await?),
            MethodCall::PatchSession(params) => json(self.patch(params).await?),
            MethodCall::SendChat(params) => json(self.send(params).await?),
            MethodCall::RunAgent(params) => json(self.run(id, params.0).await?),
            MethodCall::GetHistory(params) => json(self.history(params).await?),
            MethodCall::AbortChat(params) => json(self.abort(params).await?),
            MethodCall::Subscribe(params) => json(self.subscribe(&params.session_keys)?),
            MethodCall::ListCommands(_) => json(chat::commands()),
            MethodCall::ListModels(_) => json(status::models(&engine.setup().config)),
            MethodCall::GetHealth(_) => json(gateway.health()),
            MethodCall::GetStatus(_) => json(gateway.status().await),
            MethodCall::ListUsage(_) => json(status::usage(engine).await?),
            MethodCall::GetLinks(_) => json(links(engine).await?),
            MethodCall::ListPairings(_) => json(admin::pairings(engine).await?),
            MethodCall::ApprovePairing(params) => json(admin::approve(engine, &params.code).await?),
            MethodCall::RevokePairing(params) => json(admin::revoke(engine, &params.person).await?),
            MethodCall::ListApprovals(_) => json(admin::approvals(engine).await?),
            MethodCall::DecideApproval(params) => json(admin::decide(engine, params).await?),
            MethodCall::ListJobs(params) => json(schedules::list(scheduler, params).await?),
            MethodCall::AddJob(params) => json(schedules::add(scheduler, params).await?),
            MethodCall::RunJob(job) => {
                return self.later(id, async move |of| of.run_job(&job.id).await);
            }
            MethodCall::RemoveJob(job) => json(JobInfo::from(scheduler.remove_job(&job.id).await?)),
            MethodCall::GetHeartbeats(params) => {
                json(schedules::heartbeats(scheduler, &engine.setup().config, params.agent).await?)
            }
            MethodCall::RunHeartbeat(beat) => {
                return self.later(id, async move |of| of.beat_now(beat.agent.as_deref()).await);
            }
            MethodCall::Scratch(params) => json(schedules::scratch(scheduler, params).await?),
            MethodCall::ExportSessions(params) => json(self.export(params).await?),
            MethodCall::ImportSessions(params) => json(self.import(params).await?),
        }))
    }

    fn later<T, F>(
        &mut self,
        id: &str,
        start: impl FnOnce(Scheduler) -> F,
    ) -> Result<Option<T>, GatewayError>
    where
        F: Future<Output = Result<scheduler::Run, ScheduleError>> + Send + 'static,
    {
        if self.by_hand.len() == MAX_BY_HAND {
            let why = format!("this socket already waits for {MAX_BY_HAND} runs");
            return Err(GatewayError::new(ErrorCode::Unavailable, why));
        }
        let (id, run) = (id.to_owned(), start(self.gateway.scheduler.clone()));
        self.by_hand
            .spawn(async { (id, run.await.map(RunInfo::from).map_err(GatewayError::from)) });
        Ok(None)
    }

    fn is_admin(&self) -> bool {
        self.scope == Some(OperatorScope::Admin)
    }

    fn key(&self, text: &str) -> Result<SessionKey, GatewayError> {
        SessionKey::parse(text, &self.gateway.engine.setup().config).map_err(GatewayError::invalid)
    }

    /// Hands a request to the engine, and turns a refusal into a fault.
    async fn submit(
        &self,
        id: String,
        session: &SessionKey,
        body: Body,
    ) -> Result<Outcome, GatewayError> {
        let engine = &self.gateway.engine;
        let (person, name, rights) = match self.is_admin() {
            true => ("gateway:admin", "Admin", Rights::ALL),
            false => ("gateway:client", "Client", Rights::WRITE),
        };
        // In a chat's session the client is a guest, whose notes must stay out of that history.
        // A patch has no notes, and its confirmation calls only a group shared.
        let chat = engine.view(session).await?.session.chat;
        let shared =
            chat.is_some_and(|chat| !(chat.is_direct() && matches!(body, Body::Patch { .. })));
        let request = Request {
            id: id.clone(),
            session: session.clone(),
            asker: Requester { person: person.into(), name: name.into(), shared },
            sender: person.into(),
            rights,
            chat: None,
            body,
        };
        match engine.submit(request).await? {
            // The queue may be full of this very message.
            Outcome::Refused(_) if engine.store().seen(&id).await? => Ok(Outcome::Repeat),
            Outcome::Refused(why) => Err(GatewayError::invalid(why)),
            Outcome::Forbidden(_) => Err(GatewayError::missing(OperatorScope::Admin)),
            outcome => Ok(outcome),
        }
    }
}

/// An id for a request that is never repeated.
fn fresh_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}

fn json(result: impl Serialize) -> Box<RawValue> {
    to_raw_value(&result).expect("results have only strings as keys")
}
