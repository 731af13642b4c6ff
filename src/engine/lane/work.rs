//! Gathers what a turn needs, and hands it to the agent.

use std::sync::Arc;

use super::{Ending, Interruption, Run};
use crate::{
    agent::{Persona, Privilege, Turn, TurnError, TurnHost},
    catalog::Model,
    conversation::{Entry, History, Question, close_interrupted_calls},
    level::{Level, Thinking},
    session::Task,
    settings::Resolved,
    store::{List, StoreError},
    text::{self, Text},
};

/// A turn during which this many processes have died may be what kills them.
const MAX_TAKEOVERS: u32 = 25;

/// How far a turn has come. It outlives the work, which a stop drops at any point.
pub(super) struct Progress {
    /// The steps, until the agent has them.
    steps: Vec<Entry>,
    turn: Option<Turn>,
}

impl Progress {
    pub(super) fn new(saved: Vec<Entry>) -> Self {
        Self { steps: saved, turn: None }
    }

    pub(super) fn into_steps(self) -> Vec<Entry> {
        self.turn.map_or(self.steps, |turn| turn.steps)
    }
}

/// The key that marks a model whose text is reasoning until a closing tag comes.
pub(super) fn orphan_tag_key(model: &Model) -> String {
    format!("orphan-tags/{}", model.id)
}

impl Run<'_> {
    pub(super) async fn work(&self, progress: &mut Progress) -> Result<Ending, Interruption> {
        let (engine, now) = (&self.live.engine, self.settings());
        if let Task::Relay(relay) = &self.queued.task {
            return Ok(self.pass_on(relay, &mut progress.steps));
        }
        let head = self.live.latest().head.clone();
        if head.takeovers > 0 {
            engine.close_approvals_of(&self.live.key).await?;
        }
        if head.takeovers >= MAX_TAKEOVERS {
            return Ok(Ending::Failed(text::reply_interrupted()));
        }
        let Some(model) = now.model.value.clone() else {
            return Ok(Ending::Failed(text::no_model()));
        };
        let spent = engine.over_budget(self.scope().agent, &self.queued.asker.person).await?;
        let steps = &mut progress.steps;
        if steps.is_empty() {
            let question = match (&self.queued.task, &spent) {
                // Made even if the budget refuses it, so that `/retry` can ask it tomorrow.
                (Task::Ask { text, quoted, attachments }, _) => self
                    .question(text, quoted.as_deref(), attachments, &model)
                    .await?
                    .map_err(|reason| Ending::Failed(reason.into())),
                (_, Some(refusal)) => Err(Ending::Failed(refusal.clone())),
                (Task::Retry, _) => self
                    .last_question()
                    .await?
                    .ok_or_else(|| Ending::Done(text::nothing_to_retry())),
                (Task::Errand(errand), _) => Ok(self.errand_question(errand)),
                (Task::Compact | Task::Relay(_), _) => return self.compact(&model).await,
            };
            match question {
                Ok(question) => {
                    self.tally.lock().context = question.context.len();
                    steps.push(Entry::Question(question));
                }
                Err(ending) => return Ok(ending),
            }
        }
        if let Some(refusal) = spent {
            return Ok(Ending::Failed(refusal));
        }
        close_interrupted_calls(steps);
        let level = self.level(&now, &model, steps).await;
        self.tally.lock().level = Some(level);
        if engine.store.get(&orphan_tag_key(&model)).await?.is_some() {
            self.feed.modify(|raw| raw.awaits_closing_tag = true);
        }
        let turn = self.turn(&now, model, level, self.history().await?);
        let turn = progress.turn.insert(Turn { steps: std::mem::take(steps), ..turn });
        ending(self.setup.agent.run(turn, self).await.map(Ending::Answered))
    }

    fn turn(&self, now: &Resolved, model: Arc<Model>, level: Level, history: History) -> Turn {
        let (agent, asker) = (self.scope().agent, &self.queued.asker);
        let in_group = self.queued.chat.as_ref().is_some_and(|chat| !chat.is_direct());
        Turn {
            persona: Persona { id: agent.id.clone(), workspace: agent.workspace.clone() },
            conversation: self.live.key.to_string(),
            person: asker.person.clone(),
            private: !asker.shared && !in_group,
            privilege: if self.queued.all_tools { Privilege::Owner } else { Privilege::Guest },
            models: self.setup.config.models.clone(),
            fallbacks: agent
                .fallbacks
                .iter()
                .filter(|other| other.id != model.id)
                .cloned()
                .collect(),
            model,
            level,
            ceiling: now.effort.ceiling,
            fast: now.fast_mode(),
            began: self.began,
            context_tokens: self.live.latest().latest.context_tokens,
            history,
            steps: Vec::new(),
        }
    }

    /// The earlier turns.
    async fn history(&self) -> Result<History, StoreError> {
        match self.errand() {
            Some(errand) => self.errand_history(errand).await,
            None => self.live.engine.history(&self.live.key, &self.live.latest()).await,
        }
    }

    /// The level in force or, under auto, the one that suits the question.
    async fn level(&self, now: &Resolved, model: &Arc<Model>, steps: &[Entry]) -> Level {
        let (Thinking::Auto, Some(Entry::Question(question))) =
            (now.effort.asked.value, steps.first())
        else {
            return now.effort.level;
        };
        let levels: Vec<_> = now
            .offers()
            .iter()
            .map(|offer| offer.level)
            .filter(|level| *level != Level::Ultra)
            .collect();
        if levels.contains(&Level::Adaptive) {
            return Level::Adaptive;
        }
        if levels.len() < 2 {
            return now.effort.level;
        }
        let grader = self.scope().agent.grader.as_ref().unwrap_or(model);
        let (pick, usage) = self.setup.agent.grade(grader, question, &levels).await;
        self.record_usage(usage);
        pick.unwrap_or(now.effort.level)
    }

    /// Takes back the last turn, and gives its question.
    async fn last_question(&self) -> Result<Option<Question>, Interruption> {
        let (live, log) = (self.live, self.live.latest().log.clone());
        let Some(asked) = log.question else { return Ok(None) };
        let since = asked.index..log.end.max(asked.index + 1);
        let entries: Vec<Entry> = live.engine.items(&live.key, List::Log, since).await?;
        let [entry @ Entry::Question(question), rest @ ..] = entries.as_slice() else {
            return Ok(None);
        };
        let answer = rest.iter().take_while(|entry| !matches!(entry, Entry::Question(_))).count();
        self.commit(|change| change.rewind(asked, entry, &rest[answer..])).await?;
        let mut question = question.clone();
        question.context.truncate(asked.context);
        Ok(Some(question))
    }

    async fn compact(&self, model: &Arc<Model>) -> Result<Ending, Interruption> {
        let history = self.history().await?;
        if history.entries.is_empty() {
            return Ok(Ending::Done(text::nothing_to_compact()));
        }
        let summed_up = async {
            let (summary, usage) = self.setup.agent.summarise(model, &history).await?;
            self.record_usage(usage);
            self.save_summary(&summary, history.entries.len()).await?;
            Ok(Ending::Done(text::compacted(Text::count(history.entries.len() as u64))))
        };
        ending(summed_up.await)
    }
}

fn ending(outcome: Result<Ending, TurnError>) -> Result<Ending, Interruption> {
    match outcome {
        Ok(ending) => Ok(ending),
        Err(TurnError::Model(cause)) => Ok(Ending::Failed(cause)),
        Err(TurnError::Abandoned(abandoned)) => Err(abandoned.into()),
    }
}
