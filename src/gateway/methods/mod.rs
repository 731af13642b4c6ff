//! The handlers of the protocol's methods.

mod admin;
mod agents;
mod chat;
mod compare;
mod files;
mod history;
mod messages;
mod people;
mod row;
mod runs;
mod schedules;
mod sessions;
mod status;
mod transfer;
mod usage;

use std::collections::HashSet;

pub use admin::links;
use bytes::Bytes;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use tokio::task::{JoinHandle, JoinSet};
pub use transfer::{export_page, import_result};

use super::Gateway;
use crate::{
    access::{self, Rights},
    config::PeerKind,
    engine::{Request, RequestBody, RequestOutcome},
    protocol::{ErrorCode, GatewayError, GatewayEvent, JobInfo, MethodCall, OperatorScope},
    session::{Requester, SessionKey},
    store::{
        StoreError,
        transfer::{Export, Import},
    },
    text::Language,
};

/// How many sessions or jobs a page has if the client sets no limit.
const DEFAULT_PAGE_SIZE: usize = 50;
/// How many manually started runs one socket may wait for.
const MAX_MANUAL_RUNS: usize = 16;

/// A request's id and its result.
type DeferredResponse = (String, Result<Box<RawValue>, GatewayError>);

/// The state of one client that has logged in.
pub(super) struct ClientState<'a> {
    gateway: &'a Gateway,
    /// The widest scope that it holds.
    pub(super) scope: Option<OperatorScope>,
    /// Who it is while it lacks the admin scope.
    person: &'a str,
    /// The language that it asked for when it connected.
    locale: Language,
    /// The language of the bot's own sentences.
    pub(super) language: Language,
    /// Events for this client only, to be sent before the response to the current request.
    pub(super) before_response: Vec<GatewayEvent>,
    /// Events to be sent after that response.
    pub(super) after_response: Vec<GatewayEvent>,
    /// The sessions that the client has subscribed to. `None` means all of them.
    subscribed: Option<HashSet<SessionKey>>,
    pub(super) runs: runs::RunTracker,
    /// Jobs, heartbeats and trials that the client has started. They are slow, so they run in the
    /// background while other requests are handled.
    pub(super) manual_runs: JoinSet<DeferredResponse>,
    download: Option<files::Download>,
    export: Option<Export>,
    import: Option<Import>,
    compaction: Option<JoinHandle<Result<(), StoreError>>>,
}

impl<'a> ClientState<'a> {
    pub(super) fn new(
        gateway: &'a Gateway,
        scope: Option<OperatorScope>,
        person: &'a str,
        locale: Language,
    ) -> Self {
        Self {
            gateway,
            scope,
            person,
            locale,
            language: locale,
            before_response: Vec::new(),
            after_response: Vec::new(),
            subscribed: None,
            runs: runs::RunTracker::default(),
            manual_runs: JoinSet::new(),
            download: None,
            export: None,
            import: None,
            compaction: None,
        }
    }

    /// Handles the request `id`, whose scope has been checked. Returns `None` if the response will
    /// come later from [`ClientState::manual_runs`].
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
            MethodCall::DeleteSession(params) => json(self.delete(&params.key).await?),
            MethodCall::SendChat(params) => json(self.send(params).await?),
            MethodCall::RunAgent(params) => json(self.run(id, params.0).await?),
            MethodCall::GetHistory(params) => json(self.history(params).await?),
            MethodCall::GetFile(params) => json(self.file(params).await?),
            MethodCall::AbortChat(params) => json(self.abort(params).await?),
            MethodCall::Subscribe(params) => json(self.subscribe(&params.session_keys)?),
            MethodCall::ListCommands(_) => json(chat::commands(self.language)),
            MethodCall::ListAgents(_) => json(agents::list(engine).await?),
            MethodCall::PatchAgent(params) => json(agents::patch(engine, params).await?),
            MethodCall::ListModels(_) => {
                json(status::models(&engine.config.snapshot().config, self.is_admin()))
            }
            MethodCall::GetLearnedFacts(_) => json(status::learned(engine)),
            MethodCall::GetHealth(_) => json(gateway.health()),
            MethodCall::GetStatus(_) => json(gateway.status().await),
            MethodCall::PlanComparison(params) => {
                json(compare::plan(&engine.config.snapshot(), &params)?)
            }
            MethodCall::RunTrial(params) => {
                let run = compare::run(engine.trials.clone(), engine.config.snapshot(), params);
                return self.respond_later(id, run);
            }
            MethodCall::ListUsage(_) => json(usage::list(&engine.accounting.ledger).await?),
            MethodCall::GetUsageReport(query) => {
                json(usage::report(&engine.accounting.ledger, query).await?)
            }
            MethodCall::ListCalls(_) => json(usage::calls(&engine.accounting.ledger).await?),
            MethodCall::GetLinks(_) => json(links(engine).await?),
            MethodCall::ListPairings(_) => json(admin::pairings(engine).await?),
            MethodCall::ApprovePairing(params) => json(admin::approve(engine, &params.code).await?),
            MethodCall::DenyPairing(params) => json(admin::deny(engine, &params.code).await?),
            MethodCall::RevokePairing(params) => json(admin::revoke(engine, &params.person).await?),
            MethodCall::ListPeople(params) => json(people::list(engine, params).await?),
            MethodCall::DescribePerson(who) => json(people::describe(engine, &who.person).await?),
            MethodCall::BlockPerson(who) => json(people::block(engine, &who.person).await?),
            MethodCall::UnblockPerson(who) => json(people::unblock(engine, &who.person).await?),
            MethodCall::ForgetPerson(who) => json(people::forget(gateway, &who.person).await?),
            MethodCall::ListGroups(_) => json(people::groups(engine).await?),
            MethodCall::DecideGroup(params) => json(people::decide_group(engine, params).await?),
            MethodCall::ListApprovals(_) => json(admin::approvals(engine).await?),
            MethodCall::ListStandingApprovals(_) => json(admin::standing_approvals(engine).await?),
            MethodCall::RevokeApproval(params) => {
                json(admin::revoke_approval(engine, &params.id).await?)
            }
            MethodCall::DecideApproval(params) => json(admin::decide(engine, params).await?),
            MethodCall::ListJobs(params) => json(schedules::list(scheduler, params).await?),
            MethodCall::AddJob(params) => json(schedules::add(scheduler, params).await?),
            MethodCall::RunJob(job) => {
                return self.respond_later(id, schedules::run_job(scheduler.clone(), job.id));
            }
            MethodCall::RemoveJob(job) => {
                json(JobInfo::from(scheduler.jobs.remove(&job.id).await?))
            }
            MethodCall::GetHeartbeats(params) => json(
                schedules::heartbeats(scheduler, &engine.config.snapshot().config, params.agent)
                    .await?,
            ),
            MethodCall::RunHeartbeat(beat) => {
                let run = schedules::run_heartbeat(scheduler.clone(), beat.agent);
                return self.respond_later(id, run);
            }
            MethodCall::Scratch(params) => json(schedules::scratch(scheduler, params).await?),
            MethodCall::ExportSessions(params) => json(self.export(params).await?),
            MethodCall::ImportSessions(params) => json(self.import(params).await?),
            MethodCall::CompactStore(_) => json(self.compact().await?),
        }))
    }

    /// Runs `work` in the background, and responds to the request `id` when it ends.
    fn respond_later<T: Serialize>(
        &mut self,
        id: &str,
        work: impl Future<Output = Result<T, GatewayError>> + Send + 'static,
    ) -> Result<Option<Box<RawValue>>, GatewayError> {
        if self.manual_runs.len() == MAX_MANUAL_RUNS {
            let why = format!("this socket already waits for {MAX_MANUAL_RUNS} runs");
            return Err(GatewayError::new(ErrorCode::Unavailable, why));
        }
        let id = id.to_owned();
        self.manual_runs.spawn(async { (id, work.await.map(json)) });
        Ok(None)
    }

    fn is_admin(&self) -> bool {
        self.scope == Some(OperatorScope::Admin)
    }

    /// Applies what the client's person has set with `/language`. If the store fails, the language
    /// stays as it is.
    pub(super) async fn update_language(&mut self) {
        let person = if self.is_admin() { Requester::ADMIN } else { self.person };
        if let Ok(stored) = self.gateway.engine.people.languages.preference(person).await {
            self.language = stored.chosen.unwrap_or(self.locale);
        }
    }

    fn key(&self, text: &str) -> Result<SessionKey, GatewayError> {
        SessionKey::parse(text, &self.gateway.engine.config.snapshot().config)
            .map_err(GatewayError::invalid)
    }

    /// Submits a request to the engine, and converts a refusal to an error.
    async fn submit(
        &mut self,
        id: String,
        session: &SessionKey,
        body: RequestBody,
    ) -> Result<RequestOutcome, GatewayError> {
        self.submit_with_uploads(id, session, body, Vec::new()).await
    }

    async fn submit_with_uploads(
        &mut self,
        id: String,
        session: &SessionKey,
        body: RequestBody,
        uploads: Vec<Bytes>,
    ) -> Result<RequestOutcome, GatewayError> {
        let engine = &self.gateway.engine;
        let (person, name, rights) = match self.is_admin() {
            true => (Requester::ADMIN, "Admin", Rights::ALL),
            false => (self.person, "Client", Rights::WRITE),
        };
        // In a session that belongs to a chat, the client is a guest, and its memory notes must
        // stay out of the history. A patch involves no notes, so for a patch only a group counts as
        // shared, which its confirmation mentions.
        let is_direct = match engine.sessions.view(session).await?.session.chat {
            Some(chat) => Some(chat.is_direct()),
            None => access::chat_kind_of(session, &engine.config.snapshot().config)
                .map(|kind| kind == PeerKind::Direct),
        };
        let shared = is_direct
            .is_some_and(|is_direct| !(is_direct && matches!(body, RequestBody::Patch { .. })));
        let request = Request {
            id: id.clone(),
            session: session.clone(),
            requester: Requester {
                person: person.into(),
                name: name.into(),
                shared,
                public: false,
            },
            sender: person.into(),
            rights,
            chat: None,
            language: self.language,
            names: None,
            body,
        };
        match engine.admission.submit_with_uploads(request, uploads).await? {
            // The queue may be full because it already holds this message.
            RequestOutcome::Refused(_) if engine.tables.store().seen(&id).await? => {
                Ok(RequestOutcome::Repeat)
            }
            RequestOutcome::Refused(why) => Err(GatewayError::invalid(why.render(self.language))),
            RequestOutcome::Forbidden(_) => Err(GatewayError::missing(OperatorScope::Admin)),
            // The request may have been `/language`.
            answered @ RequestOutcome::Answered(_) => {
                self.update_language().await;
                Ok(answered)
            }
            outcome => Ok(outcome),
        }
    }
}

/// A random id, for a request that needs no deduplication.
fn random_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}

fn json(result: impl Serialize) -> Box<RawValue> {
    to_raw_value(&result).expect("results have only strings as keys")
}
