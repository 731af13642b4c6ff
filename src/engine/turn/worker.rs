//! The task that works through one session's queue.

use std::sync::Arc;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    TurnOutcome, TurnSlots, cleanup,
    context::TurnContext,
    finish, join,
    meter::{self, TurnMeter},
    output::TurnOutput,
    restart::{self, RestartCause},
    retry,
    runner::{HistorySource, Interruption, Prompt, TurnInput, TurnRunner},
    undo,
};
use crate::{
    access::Caller,
    agent::Abandoned,
    approvals::Approvals,
    clock::now_ms,
    conversation::Entry,
    engine::{
        ConfigSnapshot, EventBus, EventKind, OwnerNotices, SessionReader, SharedConfig,
        background::BackgroundMessages,
        identity::Identities,
        outbox::{Outbox, Preview, ReplyTarget, hurry_button},
        scheduled_message,
        session::{ReplacedTurn, SessionHandle, StoreRetry, TurnClaim, WorkerKind},
        shutdown::Shutdown,
        stream::ReplyStream,
    },
    people::People,
    provider::ModelFacts,
    session::{Chat, QueuedTurn, Recipient, SessionKey, Task, TurnReport},
    settings::{Reasoning, SettingsScope},
    store::{List, StoreError, table::Table},
    text,
    usage::Accounting,
};

/// What every turn uses.
pub(in crate::engine) struct TurnServices {
    pub(in crate::engine) config: SharedConfig,
    pub(in crate::engine) sessions: SessionReader,
    pub(in crate::engine) outbox: Outbox,
    pub(in crate::engine) events: EventBus,
    pub(in crate::engine) approvals: Approvals,
    pub(in crate::engine) people: People,
    pub(in crate::engine) identities: Identities,
    pub(in crate::engine) background: BackgroundMessages,
    pub(in crate::engine) owner_notices: OwnerNotices,
    pub(in crate::engine) accounting: Arc<Accounting>,
    /// Keyed by run id.
    pub(in crate::engine) reports: Table<TurnReport>,
    pub(in crate::engine) model_facts: ModelFacts,
    pub(in crate::engine) slots: Arc<TurnSlots>,
    pub(in crate::engine) shutdown: Shutdown,
}

/// Starts a worker for `session`, if it has queued turns and no worker.
pub(in crate::engine) fn start_worker(services: &Arc<TurnServices>, session: &Arc<SessionHandle>) {
    if session.register_worker(&WorkerKind::Turns) {
        services.shutdown.tasks.spawn(run_queue(services.clone(), session.clone()));
    }
}

async fn run_queue(services: Arc<TurnServices>, session: Arc<SessionHandle>) {
    let mut retry = StoreRetry::default();
    while !services.shutdown.draining.is_cancelled()
        && let Some(index) = session.next_item_or_unregister(&WorkerKind::Turns)
    {
        // The future is boxed so that a session that only waits stays small.
        if let Err(error) = Box::pin(run_first(&services, &session, index)).await {
            retry.wait(&session, &services.shutdown, &error).await;
            services.outbox.start_workers(&session);
        }
    }
}

/// Runs the first turn of the queue, and runs it again each time that it is restarted.
async fn run_first(
    services: &TurnServices,
    session: &Arc<SessionHandle>,
    index: u64,
) -> Result<(), StoreError> {
    let claim = TurnClaim::new(session.clone(), index, services.shutdown.clone());
    let record = session.current();
    if record.pending_cleanups > 0 {
        return cleanup::run(&services.sessions.0, session).await;
    }
    if record.queue.is_empty() {
        return Ok(());
    }
    let mut queued = match load(services, session, index).await {
        Ok(queued) => queued,
        Err(StoreError::Corrupt(_)) => {
            skip_unreadable(services, &claim).await;
            return Ok(());
        }
        Err(error) => return Err(error),
    };
    services.config.wait_for_models().await;
    let Some(snapshot) = snapshot_with_bot(services, session, queued.chat.as_ref()).await else {
        return Ok(());
    };
    // A block stops only the turns that its own replica has at that moment.
    if !(queued.owner || record.running.stopped)
        && services.people.blocks.contains(&snapshot.config, &queued.requester.person).await?
    {
        claim.commit(|update| update.session.running.stopped = true).await.ok();
        return Ok(());
    }
    if !wait_for_parts(&claim, &queued).await {
        return Ok(());
    }
    let _permit = services.slots.acquire().await;
    let stream = ReplyStream::new(session.key.clone(), queued.run.clone(), services.events.clone());
    *session.reply.lock() = Arc::downgrade(&stream);
    let span = tracing::error_span!("turn", session = %session.key, run = ?queued.run);
    let scope = scope(&snapshot, session, &queued);
    let (meter, began, mut is_restart) =
        (TurnMeter::new(services, scope.agent, session, &queued), Instant::now(), false);
    loop {
        let output = TurnOutput {
            claim: claim.clone(),
            run: &queued.run,
            target: ReplyTarget::find(&snapshot, queued.chat.as_ref(), queued.language),
            stream: stream.clone(),
            outbox: &services.outbox,
            events: &services.events,
            send_lock: Default::default(),
        };
        let turn = TurnContext {
            services,
            snapshot: &snapshot,
            scope,
            session,
            queued: &queued,
            output,
            meter: &meter,
            trace: Default::default(),
            began,
            steering: session.current().running.steering,
            is_restart,
            level: Default::default(),
        };
        match run_turn(&turn).instrument(span.clone()).await {
            Ok(()) => return Ok(()),
            Err(Interruption::Restart(_)) => is_restart = true,
            Err(Interruption::Abandoned) => {
                meter::store_replaced_calls(&turn).await;
                return Ok(());
            }
            Err(Interruption::Store(error)) => return Err(error),
        }
        queued = load(services, session, index).await?;
    }
}

/// Waits until `queued` may start or is stopped. Returns `false` if the claim ends meanwhile, as it
/// does when a further part arrives.
async fn wait_for_parts(claim: &TurnClaim, queued: &QueuedTurn) -> bool {
    let wait = queued.wait_for_parts(now_ms());
    wait.is_zero() || !matches!(tokio::time::timeout(wait, claim.stopped()).await, Ok(Err(_)))
}

async fn load(
    services: &TurnServices,
    session: &SessionHandle,
    index: u64,
) -> Result<QueuedTurn, StoreError> {
    let missing =
        || StoreError::Corrupt(format!("the queue of {} has no item {index}", session.key));
    let mut queued = session.item(List::Queue, index).await?.ok_or_else(missing)?;
    retry::restore_inline(&services.sessions, session, &mut queued).await?;
    Ok(queued)
}

/// Removes a turn that cannot be read from the queue, and tells the chat that last wrote.
async fn skip_unreadable(services: &TurnServices, claim: &TurnClaim) {
    let (session, chat) = (&claim.session, claim.session.current().chat.clone());
    let Some(snapshot) = snapshot_with_bot(services, session, chat.as_ref()).await else { return };
    let skipped = claim.commit(|update| {
        if let Some(target) = ReplyTarget::find(&snapshot, chat.as_ref(), update.session.language) {
            let preview = update.session.running.preview.take();
            update
                .push_outbox(target.render_notice(text::queued_message_damaged().into(), preview));
        }
        update.log().discard_steps();
        update.finish_turn()
    });
    if let Ok(sent) = skipped.await {
        services.outbox.start_workers(session);
        scheduled_message::emit(&services.events, &session.key, sent);
        services.events.emit_changed(&session.key);
    }
}

/// The current config, as soon as it has the bot of `chat`. A turn whose bot was removed must not
/// hold up the session's other chats, so the wait also ends once the turn is stopped or another one
/// is queued. The answer then goes only to the history. Returns `None` at shutdown.
async fn snapshot_with_bot(
    services: &TurnServices,
    session: &SessionHandle,
    chat: Option<&Chat>,
) -> Option<Arc<ConfigSnapshot>> {
    let Some(chat) = chat else { return Some(services.config.snapshot()) };
    let is_in_the_way = async {
        let mut records = session.subscribe();
        loop {
            let record = records.borrow_and_update().clone();
            let last = session.item::<QueuedTurn>(List::Queue, record.queue.end.saturating_sub(1));
            let account = |turn: QueuedTurn| turn.chat.map(|chat| chat.address.account);
            let last = last.await.ok().flatten().map(account);
            let is_other = last.is_some_and(|bot| bot.as_ref() != Some(&chat.address.account));
            if is_other || record.running.stopped || records.changed().await.is_err() {
                return;
            }
        }
    };
    tokio::select! {
        biased;
        (snapshot, _) = services.config.wait_for_bot(&chat.address.account) => Some(snapshot),
        () = services.shutdown.draining.cancelled() => None,
        () = Box::pin(is_in_the_way) => Some(services.config.snapshot()),
    }
}

fn scope<'a>(
    snapshot: &'a ConfigSnapshot,
    session: &SessionHandle,
    queued: &QueuedTurn,
) -> SettingsScope<'a> {
    let in_chat = |chat| snapshot.scope(&session.key, chat, queued.owner);
    let record = session.current();
    let mut scope = in_chat(queued.chat.as_ref().or(record.chat.as_ref()));
    // A job has the cap and the model of the chat that it answers in.
    if let Task::Scheduled(scheduled) = &queued.task
        && let Some(recipient) = &scheduled.recipient
    {
        let theirs = in_chat(recipient.chat.as_ref());
        (scope.chat.max, scope.chat_model) = (theirs.chat.max, theirs.chat_model);
    }
    scope
}

/// Runs the turn beside its preview and its events, and commits the outcome.
async fn run_turn(turn: &TurnContext<'_>) -> Result<(), Interruption> {
    let (output, queued) = (&turn.output, turn.queued);
    let (prompt, history) = match &queued.task {
        Task::Ask { text, quoted, attachments, .. } => {
            (Prompt::Message { text, quoted: quoted.as_deref(), attachments }, HistorySource::Own)
        }
        Task::Retry => (Prompt::LastQuestion, HistorySource::Own),
        Task::Harder { of } => (Prompt::Harder { of: *of }, HistorySource::Own),
        Task::Undo { own_only } => return undo::run(turn, *own_only).await,
        Task::Compact => (Prompt::Summary, HistorySource::Own),
        Task::Scheduled(scheduled) => {
            let reader = scheduled.recipient.as_ref().filter(|_| scheduled.reads_history);
            let history =
                reader.map_or(HistorySource::None, |to| HistorySource::Other(&to.session));
            (Prompt::Prepared { text: &scheduled.text, context: &scheduled.context }, history)
        }
        Task::LegacySend(message) => {
            let prepared = scheduled_message::prepare(&queued.run, message, None, output.target);
            return Ok(finish::send_only(turn, prepared).await?);
        }
    };
    if !turn.is_restart {
        output.emit(|| match prompt {
            Prompt::Message { text, .. } => EventKind::Started(text.into()),
            _ => EventKind::Started(String::new()),
        });
        if join::join_waiting(turn).await? {
            return Err(Interruption::Restart(RestartCause::Joined));
        }
    }
    let caller = caller(turn.snapshot, &turn.session.key, queued);
    let mut runner = TurnRunner::new(turn, TurnInput { prompt, history, caller });
    let resumed = runner.resume().await;

    let ended = CancellationToken::new();
    let work = async {
        let _cancel_at_the_end = ended.drop_guard_ref();
        resumed?;
        runner.run_until_interrupted().await
    };
    let reasoning = || turn.settings().reasoning.value;
    // The preview is awaited, not dropped, so that no update of it can arrive after the answer.
    let preview = async {
        let Some(target) = output.target else { return };
        let preview =
            Preview::new(&turn.snapshot.config, target, &output.claim, &output.stream, turn.began);
        preview
            .run(
                || reasoning() == Reasoning::Stream,
                || turn.can_hurry(),
                &output.send_lock,
                &ended,
            )
            .await;
    };
    let deltas = output.stream.publish_continuously(|| reasoning() != Reasoning::Off);
    let (outcome, (), _) = tokio::join!(biased; work, preview, ended.run_until_cancelled(deltas));

    let (steps, replaced) = runner.into_steps();
    if let Err(Interruption::Restart(cause)) = outcome {
        restart::commit(turn, cause, steps).await?;
        return Err(Interruption::Restart(cause));
    }
    let outcome = match outcome {
        Err(Interruption::Store(StoreError::Corrupt(_))) => {
            TurnOutcome::Failed(text::conversation_damaged(), None)
        }
        outcome => outcome?,
    };
    Ok(finish_turn(turn, outcome, steps, replaced).await?)
}

async fn finish_turn(
    turn: &TurnContext<'_>,
    outcome: TurnOutcome,
    steps: Vec<Entry>,
    replaced: Option<ReplacedTurn>,
) -> Result<(), Abandoned> {
    let queued = turn.queued;
    if let Some(target) = turn.output.target {
        hurry_button::remove(target, &turn.output.claim).await;
    }
    match &queued.task {
        Task::Scheduled(scheduled) => {
            finish::with_report(turn, &outcome, &steps, scheduled.recipient.as_ref()).await?;
        }
        _ => finish::with_reply(turn, &outcome, steps, replaced).await?,
    }
    Ok(())
}

fn caller(snapshot: &ConfigSnapshot, session: &SessionKey, queued: &QueuedTurn) -> Caller {
    let requester = queued.requester.clone();
    let (recipient, scheduled) = match &queued.task {
        Task::Scheduled(turn) => (turn.recipient.clone(), true),
        _ => {
            let chat = queued.chat.as_ref().map(Chat::without_message);
            (
                Some(Recipient { session: session.clone(), chat, requester: requester.clone() }),
                false,
            )
        }
    };
    let (config, owner, all_tools) = (snapshot.config.clone(), queued.owner, queued.all_tools);
    Caller { config, requester, owner, all_tools, recipient, scheduled }
}
