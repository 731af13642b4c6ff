//! Gathers what a turn needs, hands it to the agent, and returns the outcome.

use std::sync::Arc;

use thinkd_channel::{Attachment, Reaction};
use tokio_util::sync::CancellationToken;

use super::{
    TurnOutcome,
    context::TurnContext,
    host::AgentHost,
    level, media, question,
    restart::{self, RestartCause},
    retry::{self, Retry},
    trust::{self, Trust},
    voice,
};
use crate::{
    access::Caller,
    agent::{Abandoned, Persona, Privilege, Rejections, Turn, TurnError, TurnHost},
    catalog::Model,
    conversation::{Entry, History, Question, close_interrupted_calls},
    engine::{EventKind, session::ReplacedTurn},
    level::Level,
    session::SessionKey,
    settings::Resolved,
    store::StoreError,
    text::{self, Text},
};

/// A turn during which this many processes have died is given up, since it may be the cause.
const MAX_TAKEOVERS: u32 = 25;

pub(super) struct TurnInput<'a> {
    pub(super) prompt: Prompt<'a>,
    pub(super) history: HistorySource<'a>,
    pub(super) caller: Caller,
}

/// What the model is asked.
#[derive(Clone, Copy)]
pub(super) enum Prompt<'a> {
    /// A person's message.
    Message { text: &'a str, quoted: Option<&'a str>, attachments: &'a [Attachment] },
    /// A question whose context is ready.
    Prepared { text: &'a str, context: &'a [String] },
    /// The session's last question, once more.
    LastQuestion,
    /// The same, at the next higher level. See [`Task::Harder`](crate::session::Task::Harder).
    Harder { of: Option<u64> },
    /// A summary of the history.
    Summary,
}

/// Whose earlier turns the model reads. Only a session's own history may be changed.
#[derive(Clone, Copy)]
pub(super) enum HistorySource<'a> {
    Own,
    Other(&'a SessionKey),
    None,
}

/// Why a turn has no outcome yet. It stays in the queue.
pub(super) enum Interruption {
    /// It has been revised, or another replica or the next start will run it.
    Abandoned,
    Restart(RestartCause),
    Store(StoreError),
}

impl From<Abandoned> for Interruption {
    fn from(Abandoned: Abandoned) -> Self {
        Self::Abandoned
    }
}

impl From<StoreError> for Interruption {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

pub(super) struct TurnRunner<'a> {
    context: &'a TurnContext<'a>,
    input: TurnInput<'a>,
    /// The turn's steps, until they move into `agent_turn`. They are kept here so that a stopped
    /// turn retains them.
    steps: Vec<Entry>,
    agent_turn: Option<Turn>,
    retry: Option<Retry>,
}

impl<'a> TurnRunner<'a> {
    pub(super) fn new(context: &'a TurnContext<'a>, input: TurnInput<'a>) -> Self {
        Self { context, input, steps: Vec::new(), agent_turn: None, retry: None }
    }

    /// Loads the steps that an earlier process saved for this turn, and what a `/retry` asks again.
    pub(super) async fn resume(&mut self) -> Result<(), StoreError> {
        let TurnContext { services, session, queued, .. } = self.context;
        let record = session.current();
        let saved = record.finished_log_end()..record.log.end;
        self.steps = services.sessions.entries(&session.key, &record, saved).await?;
        if let Prompt::LastQuestion | Prompt::Harder { .. } = self.input.prompt {
            self.retry = retry::find(&services.sessions, session, queued.author()).await?;
        }
        if let Some(run) = self.retry.as_ref().and_then(|retry| retry.question.run.clone()) {
            self.context.output.show(EventKind::Replaces { run });
        }
        if record.running.takeovers > 0 && !self.context.is_restart {
            services.approvals.close_all_of(&session.key).await?;
            let was_calling = match self.steps.last() {
                None => record.running.is_prepared || !queued.needs_preparation(),
                // The process was running that reply's tools.
                Some(Entry::Reply(_)) => false,
                Some(_) => true,
            };
            if was_calling {
                self.context.meter.note_lost_call();
            }
        }
        Ok(())
    }

    pub(super) async fn run_until_interrupted(&mut self) -> Result<TurnOutcome, Interruption> {
        let context = self.context;
        // A restart waits for a transcription, which would otherwise be paid for twice.
        let asked = CancellationToken::new();
        let has_audio = matches!(self.input.prompt, Prompt::Message { attachments, .. }
            if attachments.iter().any(voice::is_audio));
        let restart = async {
            if has_audio {
                asked.cancelled().await;
            }
            restart::wait(context).await
        };
        tokio::select! {
            biased;
            stopped = context.output.claim.stopped() => Ok(stopped.map(|()| TurnOutcome::Stopped)?),
            outcome = self.run(&asked) => outcome,
            cause = restart => Err(Interruption::Restart(cause?)),
        }
    }

    /// Returns the question with every step that followed it, and the turn that it is to replace.
    pub(super) fn into_steps(self) -> (Vec<Entry>, Option<ReplacedTurn>) {
        let steps = self.agent_turn.map_or(self.steps, |turn| turn.steps);
        (steps, self.retry.and_then(|retry| retry.replaces))
    }

    fn replaced(&self) -> Option<&ReplacedTurn> {
        self.retry.as_ref()?.replaces.as_ref()
    }

    /// Cancels `asked` once the question is ready.
    async fn run(&mut self, asked: &CancellationToken) -> Result<TurnOutcome, Interruption> {
        let context = self.context;
        let services = context.services;
        let (settings, harder_level) = match self.input.prompt {
            Prompt::Harder { of } => match retry::harder(context, self.retry.as_ref(), of) {
                Ok((settings, level)) => (settings, Some(level)),
                Err(reason) => return Ok(TurnOutcome::Completed(reason)),
            },
            _ => (context.settings(), None),
        };
        let takeovers = context.session.current().running.takeovers;
        if takeovers >= MAX_TAKEOVERS {
            return Ok(TurnOutcome::Failed(text::reply_interrupted(), Some(Reaction::Failed)));
        }
        let Some(model) = settings.model.value.clone() else {
            return Ok(TurnOutcome::Failed(text::no_model(), Some(Reaction::Failed)));
        };
        if self.steps.is_empty()
            && let Some(outcome) = self.begin(&model).await?
        {
            return Ok(outcome);
        }
        if context.queued.needs_preparation() && !context.session.current().running.is_prepared {
            context.output.commit(|update| update.session.running.is_prepared = true).await?;
        }
        asked.cancel();
        close_interrupted_calls(&mut self.steps);
        let ((history, authors), host) = (self.load_history().await?, self.host());
        let question = self.steps.first().and_then(Entry::as_question);
        let level = level::choose(&host, &settings, &model, harder_level, question, &history).await;
        let _ = context.level.set(level);
        let trust = trust::assess(context, &authors).await?;
        if context.queued.all_tools && !trust.all_tools {
            host.trace(text::tools_withheld());
            if let [Entry::Question(question)] = self.steps.as_mut_slice() {
                question.context.push(trust::TOOLS_WITHHELD.into());
            }
        }
        let turn = self.build_turn(&settings, model, level, history, trust);
        let store = services.sessions.0.store().attachments();
        let history_owner = match self.input.history {
            HistorySource::Other(key) => key,
            _ => &context.session.key,
        };
        let turn = self.agent_turn.insert(turn);
        media::load(store, turn, history_owner, &context.session.key).await?;
        let answer = context.snapshot.agent.run(turn, &host).await;
        match answer {
            Err(TurnError::TokenLimit(_)) if context.can_hurry() => {
                Err(Interruption::Restart(RestartCause::Hurried))
            }
            answer => into_outcome(answer.map(TurnOutcome::Answered)),
        }
    }

    /// Makes the question the turn's first step. Returns an outcome if there is no question to ask.
    async fn begin(&mut self, model: &Arc<Model>) -> Result<Option<TurnOutcome>, Interruption> {
        let context = self.context;
        let mut question = match self.input.prompt {
            Prompt::Message { text, quoted, attachments } => {
                let caller = &self.input.caller;
                match question::from_message(context, text, quoted, attachments, model, caller)
                    .await?
                {
                    Ok(question) => question,
                    Err(unreadable) => return Ok(Some(TurnOutcome::Failed(unreadable, None))),
                }
            }
            Prompt::Prepared { text, context: more } => {
                let mut question = question::from_text(context, text, model).await?;
                question.context.extend_from_slice(more);
                question
            }
            Prompt::LastQuestion | Prompt::Harder { .. } => match &self.retry {
                Some(retry) => {
                    let thought_harder = matches!(self.input.prompt, Prompt::Harder { .. });
                    Question { thought_harder, ..retry.question.clone() }
                }
                None => return Ok(Some(TurnOutcome::Completed(text::nothing_to_retry()))),
            },
            Prompt::Summary => return self.summarise(model).await.map(Some),
        };
        question.run = Some(context.queued.run.clone());
        question.own_context = Some(question.context.len());
        self.steps.push(Entry::Question(question));
        Ok(None)
    }

    async fn summarise(&self, model: &Arc<Model>) -> Result<TurnOutcome, Interruption> {
        let ((history, _), host) = (self.load_history().await?, self.host());
        let count = history.entries.len();
        if count == 0 {
            return Ok(TurnOutcome::Completed(text::nothing_to_compact()));
        }
        let ceiling = self.context.settings().effort.ceiling;
        let summarised = async {
            let summary =
                self.context.snapshot.agent.summarise(model, ceiling, &history, &host).await?;
            host.save_summary(&summary, count).await?;
            Ok(TurnOutcome::Completed(text::compacted(Text::count(count as u64))))
        };
        into_outcome(summarised.await)
    }

    /// Returns the history with its authors.
    async fn load_history(&self) -> Result<(History, Vec<String>), StoreError> {
        let requester = &self.context.queued.requester;
        let (sessions, own) = (&self.context.services.sessions, self.context.session);
        match self.input.history {
            HistorySource::Own => {
                let session = own.current();
                let mut history = sessions.history(&own.key, &session).await?;
                if let Some(ReplacedTurn { range, later }) = self.replaced() {
                    let first_seen = session.log.context_from;
                    history.entries.truncate(range.start.saturating_sub(first_seen) as usize);
                    let summarised = first_seen.saturating_sub(range.end) as usize;
                    history.entries.extend(later.iter().skip(summarised).cloned());
                    history.withhold(&session.log.withheld);
                }
                Ok((history, session.authors(requester)))
            }
            HistorySource::Other(key) => {
                let session = sessions.view(key).await?.session;
                Ok((sessions.history(key, &session).await?, session.authors(requester)))
            }
            HistorySource::None => Ok(Default::default()),
        }
    }

    fn host(&self) -> AgentHost<'a> {
        AgentHost {
            turn: self.context,
            owns_history: matches!(self.input.history, HistorySource::Own),
            left_out: self.replaced().map(|turn| turn.range.clone()),
        }
    }

    fn build_turn(
        &mut self,
        settings: &Resolved,
        model: Arc<Model>,
        level: Level,
        history: History,
        Trust { all_tools, private, identity }: Trust,
    ) -> Turn {
        let TurnContext { snapshot, scope, session, queued, began, .. } = self.context;
        let fallbacks = scope.agent.fallbacks.iter().filter(|fallback| {
            fallback.id != model.id && fallback.profile.fits(settings.effort.ceiling)
        });
        Turn {
            persona: Persona {
                id: scope.agent.id.clone(),
                workspace: scope.agent.workspace.clone(),
            },
            conversation: session.key.to_string(),
            person: queued.requester.person.clone(),
            identity,
            caller: Arc::new(Caller { all_tools, ..self.input.caller.clone() }),
            private,
            privilege: if all_tools { Privilege::Owner } else { Privilege::Guest },
            models: snapshot.config.models.clone(),
            fallbacks: fallbacks.cloned().collect(),
            model,
            level,
            ceiling: settings.effort.ceiling,
            fast: settings.fast_mode(),
            began: *began,
            context_tokens: session.current().last_turn.context_tokens,
            unpaired_tag_model: session.current().last_turn.unpaired_tag_model.clone(),
            follows_failure: session.current().last_turn.failed,
            rejections: Rejections::default(),
            max_context_tokens: scope.agent.max_context_tokens,
            history,
            steps: std::mem::take(&mut self.steps),
        }
    }
}

fn into_outcome(result: Result<TurnOutcome, TurnError>) -> Result<TurnOutcome, Interruption> {
    match result {
        Ok(outcome) => Ok(outcome),
        Err(TurnError::Model(cause) | TurnError::TokenLimit(cause)) => {
            Ok(TurnOutcome::Failed(cause, Some(Reaction::Failed)))
        }
        Err(TurnError::OverBudget(cause)) => {
            Ok(TurnOutcome::Failed(cause, Some(Reaction::OverBudget)))
        }
        Err(TurnError::Abandoned(abandoned)) => Err(abandoned.into()),
    }
}
