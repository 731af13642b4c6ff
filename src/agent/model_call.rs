//! Gets the next reply from a model. Retries transient errors, repairs a request that the provider
//! refuses, and finally tries the fallback models.

use super::{
    Rejections, Turn, TurnError, TurnHost, compaction, metered::MeteredProviders,
    refused_history::Search, refused_media, retries::Retries, runtime::RuntimeProcess,
};
use crate::{
    catalog::ReasoningTags,
    conversation::{Entry, Question, Reply},
    level::Level,
    provider::{Completion, ModelRequest, ProviderError, Providers, RejectionCause, ToolSpec},
    settings::Fast,
    tags::{self, Progress, Split},
    text::{self, Text},
    usage::Purpose,
};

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
    tools: &[&ToolSpec],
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
                turn.rejections = Rejections::default();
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
    tools: &[&ToolSpec],
    host: &dyn TurnHost,
) -> Result<ModelStep, TurnError> {
    compaction::compact_if_needed(providers, turn, system, host).await?;
    let (mut retries, mut compacted, mut searched) = (Retries::new(), false, false);
    retries.has_fallback = !turn.fallbacks.is_empty();
    let cache_key = turn.conversation.clone();
    let metered = MeteredProviders { providers, host, purpose: Purpose::Answer };
    loop {
        refused_media::check_readable(turn)?;
        let tools = &turn.rejections.accepted_tools(tools);
        let bare = ModelRequest {
            level: turn.level,
            fast: fast(turn),
            tools,
            cache_key: &cache_key,
            ..ModelRequest::standalone(&turn.model, system)
        };
        let summary = compaction::summary_exchange(&turn.history);
        let entries = summary.iter().flatten().chain(&turn.history.entries).chain(&turn.steps);
        let request = ModelRequest { entries: entries.collect(), ..bare.clone() };
        host.begin_call();
        host.expect_reasoning_tags(turn.reasoning_tags());
        let error = match metered.attempt(runtime_process, &request, Some(host)).await? {
            Ok(done) => {
                turn.context_tokens = done.usage.total().saturating_sub(done.usage.thinking);
                turn.rejections.confirm(&turn.model, host).await;
                return validate_reply(done, turn);
            }
            Err(ProviderError::Rejected(RejectionCause::Images, _))
                if refused_media::omit_earlier(turn) =>
            {
                continue;
            }
            Err(ProviderError::Rejected(cause, error)) => {
                if turn.rejections.adjust(cause, &mut turn.model, &mut turn.level, turn.ceiling) {
                    continue;
                }
                *error
            }
            Err(error) => error,
        };
        host.begin_call();
        match error {
            ProviderError::Refused(_) | ProviderError::Overflow(_)
                if refused_media::send_pdfs_as_text(turn) => {}
            ProviderError::Refused(_) if refused_media::omit_from_results(turn) => {}
            ProviderError::Overflow(_) if !compacted && compaction::can_compact(turn) => {
                compacted = true;
                compaction::compact(providers, turn, turn.history.entries.len(), host).await?;
            }
            ProviderError::Overflow(_) if compaction::truncate_tool_outputs(&mut turn.steps) => {}
            ProviderError::Signature(_) if drop_raw(turn) => host.drop_raw_blocks().await?,
            _ if !searched && may_be_caused_by_history(&error, turn) => {
                searched = true;
                let search = Search { providers: metered, request: bare, refusal: &error, host };
                if !Box::pin(search.withhold_refused(turn)).await? {
                    return Err(TurnError::Model(error.into_message()));
                }
            }
            _ => retries.report_and_wait(error, host).await?,
        }
    }
}

/// After a turn's first call has succeeded, the history is not the cause. A refusal for an unknown
/// reason is worth a search only if the turn before has failed too.
fn may_be_caused_by_history(error: &ProviderError, turn: &Turn) -> bool {
    let is_refusal = matches!(error, ProviderError::Filtered(_))
        || matches!(error, ProviderError::Refused(_)) && turn.follows_failure;
    is_refusal && turn.steps.len() == 1
}

/// Asks the model of `request` one question without streaming, and returns the visible text. A
/// rejected level is replaced by the nearest one up to `ceiling`. The errors are those of
/// [`MeteredProviders::attempt`].
pub(super) async fn ask(
    providers: MeteredProviders<'_>,
    mut request: ModelRequest<'_>,
    ceiling: Option<Level>,
    text: String,
) -> Result<Result<String, ProviderError>, TurnError> {
    let question = Entry::Question(Question { text, ..Question::default() });
    let (mut rejections, runtime_process) = (Rejections::default(), &mut RuntimeProcess::default());
    loop {
        let asked = ModelRequest { entries: vec![&question], ..request.clone() };
        match providers.attempt(runtime_process, &asked, None).await? {
            Ok(done) => {
                let tags = tags::at_level(
                    request.model.reasoning_tags,
                    request.model.profile.remap(request.level),
                );
                return Ok(Ok(split(&done, tags).answer));
            }
            Err(ProviderError::Rejected(cause, error)) => {
                if !rejections.adjust(cause, &mut request.model, &mut request.level, ceiling) {
                    return Ok(Err(*error));
                }
                // The limit was chosen for the first level, and reasoning would use it up.
                request.max_output_tokens = None;
            }
            Err(error) => return Ok(Err(error)),
        }
    }
}

fn split(done: &Completion, tags: ReasoningTags) -> Split {
    let Completion { reply, usage, cut } = done;
    let is_parsed = !reply.reasoning.is_empty() || usage.thinking > 0;
    let progress =
        if *cut || !reply.calls.is_empty() { Progress::Interrupted } else { Progress::Complete };
    tags::split(&reply.text, tags::given_separate_reasoning(tags, is_parsed), progress)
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

fn validate_reply(done: Completion, turn: &Turn) -> Result<ModelStep, TurnError> {
    let Split { answer, reasoning, unpaired_closing_tag } = split(&done, turn.reasoning_tags());
    let Completion { mut reply, cut, .. } = done;
    reply.text = answer;
    if !reasoning.is_empty() {
        reply.reasoning = format!("{}\n\n{reasoning}", reply.reasoning).trim_start().into();
    }
    if reply.text.trim().is_empty() && reply.calls.is_empty() {
        let id = turn.model.id.to_string();
        if cut {
            let (cause, can_hurry) =
                (text::token_limit_before_answer(id), turn.model.can_hurry(turn.level));
            return Err(if can_hurry {
                TurnError::TokenLimit(cause)
            } else {
                TurnError::Model(cause)
            });
        }
        if !matches!(turn.steps.last(), Some(Entry::Results(_))) {
            return Err(TurnError::Model(text::empty_reply(id)));
        }
        // Some models say everything before their tool call.
        (reply.text, reply.raw) = (text::nothing_after_tools().to_string(), None);
    }
    Ok(ModelStep { reply, cut, unpaired_closing_tag, fell_back: None })
}
