//! One step of a model, through whatever gets in its way: passing faults, a full context, rejected
//! signatures, and at last another model.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::{Instant, sleep};

use super::{Turn, TurnError, TurnHost, context, runtime::Waiting};
use crate::{
    conversation::{Entry, Question, Reply, Usage},
    provider::{Completion, ProviderError, Providers, Request, StreamDelta, ToolSpec},
    settings::Fast,
    tags,
};

/// The waits between attempts on one model. Jitter lengthens each by up to its own length.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_times(3)
    .with_jitter();
/// The longest wait for a provider, and the time after which a second try is the last.
const PATIENCE: Duration = Duration::from_secs(120);

/// The answer of a model that ends its turn in silence after a tool, as some do when they have
/// said all before it.
pub const NOTHING_MORE: &str = "The model used its tools and said nothing more.";

/// One model step.
pub(super) struct Called {
    /// What the model said, with tagged reasoning moved out of the text.
    pub(super) reply: Reply,
    pub(super) cut: bool,
    pub(super) unpaired_closing_tag: bool,
    /// Why the turn's model did not answer, if a fallback did.
    pub(super) fell_back: Option<String>,
}

/// Gets the next reply of `turn`. A fallback that answers stays the turn's model.
pub(super) async fn call(
    providers: &Providers,
    waiting: &mut Waiting,
    turn: &mut Turn,
    system: &str,
    tools: &[ToolSpec],
    host: &dyn TurnHost,
) -> Result<Called, TurnError> {
    let (asked, mut first_cause) = (turn.level, None::<String>);
    loop {
        match (call_one(providers, waiting, turn, system, tools, host).await, first_cause) {
            (Ok(called), fell_back) => return Ok(Called { fell_back, ..called }),
            (Err(TurnError::Model(cause)), earlier) if !turn.fallbacks.is_empty() => {
                tracing::warn!(model = %turn.model.id, "trying a fallback: {cause}");
                first_cause = earlier.or(Some(cause));
                turn.model = turn.fallbacks.remove(0);
                turn.level = turn.model.profile.remap(asked).level;
            }
            (Err(TurnError::Model(cause)), Some(first)) if cause != first => {
                return Err(TurnError::Model(format!(
                    "{first} No fallback answered either. {cause}"
                )));
            }
            (Err(failure), _) => return Err(failure),
        }
    }
}

async fn call_one(
    providers: &Providers,
    waiting: &mut Waiting,
    turn: &mut Turn,
    system: &str,
    tools: &[ToolSpec],
    host: &dyn TurnHost,
) -> Result<Called, TurnError> {
    context::make_room(providers, turn, system, host).await?;
    let (mut retries, mut shortened) = (Retries::new(), false);
    loop {
        let summary = context::opening(&turn.history);
        let request = Request {
            model: turn.model.clone(),
            level: turn.level,
            fast: fast(turn),
            system,
            entries: summary
                .iter()
                .flatten()
                .chain(&turn.history.entries)
                .chain(&turn.steps)
                .collect(),
            tools,
            cache_key: &turn.conversation,
            longest: None,
        };
        host.begin_call();
        match attempt(providers, waiting, &request, Some(host)).await {
            Ok(done) => {
                host.record_usage(done.usage);
                turn.context_tokens = done.usage.total().saturating_sub(done.usage.thinking);
                return usable(done, turn);
            }
            Err(ProviderError::Overflow(_)) if !shortened && context::can_shorten(turn) => {
                shortened = true;
                context::shorten(providers, turn, turn.history.entries.len(), host).await?;
            }
            Err(ProviderError::Overflow(_)) if context::cut_outputs(&mut turn.steps) => {}
            Err(ProviderError::Signature(_)) if drop_raw(turn) => host.drop_raw_blocks().await?,
            Err(error) => {
                host.begin_call();
                retries.wait(error).await?;
            }
        }
    }
}

/// One attempt, which shows nothing without a `host`. Its usage is estimated where the provider
/// gives none, so that budgets hold.
async fn attempt(
    providers: &Providers,
    waiting: &mut Waiting,
    request: &Request<'_>,
    host: Option<&dyn TurnHost>,
) -> Result<Completion, ProviderError> {
    if let Some(runtime) = &request.model.runtime {
        return waiting.call(runtime, request, host).await;
    }
    let show = |delta: StreamDelta<'_>| host.iter().for_each(|host| host.on_delta(delta));
    let mut done = providers.call(request, &show).await?;
    if done.usage.total() == 0 {
        done.usage = context::estimated_usage(request, &done.reply);
    }
    Ok(done)
}

/// Asks one question of the model of `request`, with nothing shown, and gives the visible text.
pub(super) async fn ask(
    providers: &Providers,
    request: Request<'_>,
    text: String,
) -> Result<(String, Usage), ProviderError> {
    let question = Entry::Question(Question { text, ..Question::default() });
    let request = Request { entries: vec![&question], ..request };
    let done = attempt(providers, &mut Waiting::default(), &request, None).await?;
    Ok((tags::split(&done.reply.text, true).answer, done.usage))
}

fn fast(turn: &Turn) -> Option<bool> {
    turn.fast.map(|fast| match fast {
        Fast::Auto => turn.began.elapsed() < turn.model.fast_auto_window,
        fixed => fixed == Fast::On,
    })
}

/// Takes the signed reasoning out of the conversation; `false` if there is none.
fn drop_raw(turn: &mut Turn) -> bool {
    let entries = turn.history.entries.iter_mut().chain(&mut turn.steps);
    entries.filter_map(Entry::take_raw).count() > 0
}

fn usable(Completion { mut reply, cut, .. }: Completion, turn: &Turn) -> Result<Called, TurnError> {
    let tags::Split { answer, reasoning, unpaired_closing_tag } = tags::split(&reply.text, true);
    reply.text = answer;
    if !reasoning.is_empty() {
        reply.reasoning = format!("{}\n\n{reasoning}", reply.reasoning).trim_start().into();
    }
    if reply.text.trim().is_empty() && reply.calls.is_empty() {
        let id = &turn.model.id;
        if cut {
            return Err(TurnError::Model(format!(
                "{id} reached its token limit before it answered; try a lower thinking level."
            )));
        }
        if !matches!(turn.steps.last(), Some(Entry::Results(_))) {
            return Err(TurnError::Model(format!("{id} gave an empty reply.")));
        }
        (reply.text, reply.raw) = (NOTHING_MORE.into(), None);
    }
    Ok(Called { reply, cut, unpaired_closing_tag, fell_back: None })
}

/// The retry state of one model call.
pub(super) struct Retries {
    /// Created at the first failure.
    backoff: Option<ExponentialBackoff>,
    began: Instant,
}

impl Retries {
    pub(super) fn new() -> Self {
        Self { backoff: None, began: Instant::now() }
    }

    /// Waits until the next attempt. Fails if `error` is not transient or no attempts are left.
    pub(super) async fn wait(&mut self, error: ProviderError) -> Result<(), TurnError> {
        let has_time = self.backoff.is_none() || self.began.elapsed() < PATIENCE;
        if let ProviderError::Passing(cause, retry_after) = &error
            && has_time
            && retry_after.is_none_or(|wait| wait <= PATIENCE)
            && let Some(delay) = self.backoff.get_or_insert_with(|| BACKOFF.build()).next()
        {
            tracing::debug!("trying again: {cause}");
            sleep(retry_after.unwrap_or(delay)).await;
            return Ok(());
        }
        Err(TurnError::Model(error.to_string()))
    }
}
