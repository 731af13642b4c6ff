//! Gets the next reply from a model. Retries transient errors, compacts a full context, drops
//! rejected signatures, and finally tries the fallback models.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::time::{Instant, sleep};

use super::{Turn, TurnError, TurnHost, compaction, runtime::RuntimeProcess};
use crate::{
    conversation::{Entry, Question, Reply, Usage},
    provider::{Completion, ModelRequest, ProviderError, Providers, StreamDelta, ToolSpec},
    settings::Fast,
    tags,
    text::{self, Text},
};

/// The waits between attempts on one model. Jitter lengthens each by up to its own length.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_times(3)
    .with_jitter();
/// The longest delay that a provider may ask for. Once a call has taken this long, only a first
/// retry is still made.
const RETRY_TIME_LIMIT: Duration = Duration::from_secs(120);

/// A validated reply and how it was obtained.
pub(super) struct ModelStep {
    /// What the model said, with tagged reasoning moved out of the text.
    pub(super) reply: Reply,
    pub(super) cut: bool,
    pub(super) unpaired_closing_tag: bool,
    /// Why the turn's model did not answer, if a fallback did.
    pub(super) fell_back: Option<Text>,
}

/// Gets the next reply of `turn`. A fallback that answers stays the turn's model.
pub(super) async fn call(
    providers: &Providers,
    runtime_process: &mut RuntimeProcess,
    turn: &mut Turn,
    system: &str,
    tools: &[ToolSpec],
    host: &dyn TurnHost,
) -> Result<ModelStep, TurnError> {
    let (asked, mut first_error) = (turn.level, None::<Text>);
    loop {
        match (
            call_with_retries(providers, runtime_process, turn, system, tools, host).await,
            first_error,
        ) {
            (Ok(called), fell_back) => return Ok(ModelStep { fell_back, ..called }),
            (Err(TurnError::Model(cause)), earlier) if !turn.fallbacks.is_empty() => {
                tracing::warn!(model = %turn.model.id, "trying a fallback: {cause}");
                first_error = earlier.or(Some(cause));
                turn.model = turn.fallbacks.remove(0);
                turn.level = turn.model.profile.remap_within(asked, turn.ceiling).level;
            }
            (Err(TurnError::Model(cause)), Some(first)) if cause != first => {
                return Err(TurnError::Model(text::no_fallback_answered(first, cause)));
            }
            (Err(error), _) => return Err(error),
        }
    }
}

async fn call_with_retries(
    providers: &Providers,
    runtime_process: &mut RuntimeProcess,
    turn: &mut Turn,
    system: &str,
    tools: &[ToolSpec],
    host: &dyn TurnHost,
) -> Result<ModelStep, TurnError> {
    compaction::compact_if_needed(providers, turn, system, host).await?;
    let (mut retries, mut compacted) = (Retries::new(), false);
    loop {
        let summary = compaction::summary_exchange(&turn.history);
        let request = ModelRequest {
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
            max_output_tokens: None,
        };
        host.begin_call();
        match attempt(providers, runtime_process, &request, Some(host)).await {
            Ok(done) => {
                host.record_usage(done.usage);
                turn.context_tokens = done.usage.total().saturating_sub(done.usage.thinking);
                return validate_reply(done, turn);
            }
            Err(ProviderError::Overflow(_)) if !compacted && compaction::can_compact(turn) => {
                compacted = true;
                compaction::compact(providers, turn, turn.history.entries.len(), host).await?;
            }
            Err(ProviderError::Overflow(_))
                if compaction::truncate_tool_outputs(&mut turn.steps) => {}
            Err(ProviderError::Signature(_)) if drop_raw(turn) => host.drop_raw_blocks().await?,
            Err(error) => {
                host.begin_call();
                retries.wait(error).await?;
            }
        }
    }
}

/// Makes one attempt, and streams it to `host` if there is one. If the provider reports no usage,
/// it is estimated so that budgets still apply.
async fn attempt(
    providers: &Providers,
    runtime_process: &mut RuntimeProcess,
    request: &ModelRequest<'_>,
    host: Option<&dyn TurnHost>,
) -> Result<Completion, ProviderError> {
    if let Some(runtime) = &request.model.runtime {
        return runtime_process.call(runtime, request, host).await;
    }
    let show = |delta: StreamDelta<'_>| host.iter().for_each(|host| host.on_delta(delta));
    let mut done = providers.call(request, &show).await?;
    if done.usage.total() == 0 {
        done.usage = compaction::estimated_usage(request, &done.reply);
    }
    Ok(done)
}

/// Asks the model of `request` one question without streaming, and returns the visible text.
pub(super) async fn ask(
    providers: &Providers,
    request: ModelRequest<'_>,
    text: String,
) -> Result<(String, Usage), ProviderError> {
    let question = Entry::Question(Question { text, ..Question::default() });
    let request = ModelRequest { entries: vec![&question], ..request };
    let done = attempt(providers, &mut RuntimeProcess::default(), &request, None).await?;
    Ok((tags::split(&done.reply.text, true).answer, done.usage))
}

fn fast(turn: &Turn) -> Option<bool> {
    turn.fast.map(|fast| match fast {
        Fast::Auto => turn.began.elapsed() < turn.model.fast_auto_window,
        fixed => fixed == Fast::On,
    })
}

/// Removes the signed reasoning from the conversation. Returns `false` if there was none.
fn drop_raw(turn: &mut Turn) -> bool {
    let entries = turn.history.entries.iter_mut().chain(&mut turn.steps);
    entries.filter_map(Entry::take_raw).count() > 0
}

fn validate_reply(
    Completion { mut reply, cut, .. }: Completion,
    turn: &Turn,
) -> Result<ModelStep, TurnError> {
    let tags::Split { answer, reasoning, unpaired_closing_tag } = tags::split(&reply.text, true);
    reply.text = answer;
    if !reasoning.is_empty() {
        reply.reasoning = format!("{}\n\n{reasoning}", reply.reasoning).trim_start().into();
    }
    if reply.text.trim().is_empty() && reply.calls.is_empty() {
        let id = turn.model.id.to_string();
        if cut {
            return Err(TurnError::Model(text::token_limit_before_answer(id)));
        }
        if !matches!(turn.steps.last(), Some(Entry::Results(_))) {
            return Err(TurnError::Model(text::empty_reply(id)));
        }
        // Some models say everything before their tool call.
        (reply.text, reply.raw) = (text::nothing_after_tools().to_string(), None);
    }
    Ok(ModelStep { reply, cut, unpaired_closing_tag, fell_back: None })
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
        let has_time = self.backoff.is_none() || self.began.elapsed() < RETRY_TIME_LIMIT;
        if let ProviderError::Transient(cause, retry_after) = &error
            && has_time
            && retry_after.is_none_or(|wait| wait <= RETRY_TIME_LIMIT)
            && let Some(delay) = self.backoff.get_or_insert_with(|| BACKOFF.build()).next()
        {
            tracing::debug!("trying again: {cause}");
            sleep(retry_after.unwrap_or(delay)).await;
            return Ok(());
        }
        Err(TurnError::Model(error.into_message()))
    }
}
