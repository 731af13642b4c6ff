//! Keeps a conversation within its model's context window by summarising the oldest turns.

use super::{
    Turn, TurnError, TurnHost,
    summary::{MAX_TOOL_OUTPUT_BYTES, summarise},
    text,
};
use crate::{
    conversation::{ContentPart, Entry, History, Question, Reply, ToolResult, estimate_tokens},
    provider::{ModelRequest, Providers, ToolSpec},
};

/// The question and reply that present the summary to the model.
pub(super) fn summary_exchange(history: &History) -> Option<[Entry; 2]> {
    let text = format!("[Summary of the conversation so far]\n{}", history.summary.as_ref()?);
    Some([
        Entry::Question(Question { text, ..Question::default() }),
        Entry::Reply(Reply { text: "Understood.".into(), ..Reply::default() }),
    ])
}

fn estimated_tokens<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> u64 {
    let of = |entry: &Entry| match entry {
        Entry::Question(Question { context, text, parts, .. }) => {
            estimate_tokens(context.iter().map(String::len).sum::<usize>() + text.len())
                + parts.iter().map(ContentPart::estimated_tokens).sum::<u64>()
        }
        Entry::Reply(reply) => reply_tokens(reply),
        Entry::Results(results) => {
            results.iter().flat_map(|result| &result.parts).map(ContentPart::estimated_tokens).sum()
        }
    };
    entries.into_iter().map(of).sum()
}

fn reply_tokens(reply: &Reply) -> u64 {
    estimate_tokens(
        reply.text.len() + reply.calls.iter().map(|call| call.arguments.len()).sum::<usize>(),
    )
}

/// Estimates the size of a request's prompt in tokens.
pub(super) fn estimated_input(request: &ModelRequest<'_>) -> u64 {
    let size = |tool: &ToolSpec| tool.description.len() + tool.parameters.to_string().len();
    estimate_tokens(request.system.len() + request.tools.iter().copied().map(size).sum::<usize>())
        + estimated_tokens(request.entries.iter().copied())
}

/// Summarises all but the latest turns if the next call would come near the context limit.
pub(super) async fn compact_if_needed(
    providers: &Providers,
    turn: &mut Turn,
    system: &str,
    host: &dyn TurnHost,
) -> Result<(), TurnError> {
    let (window, entries) = (turn.model.working_context(), &turn.history.entries);
    let estimated =
        estimate_tokens(system.len()) + estimated_tokens(entries.iter().chain(&turn.steps));
    let counted = turn.context_tokens.saturating_add(estimated_tokens(turn.steps.last()));
    let limit = (window / 5 * 4).min(turn.max_context_tokens);
    if estimated.max(counted) < limit || !can_compact(turn) {
        return Ok(());
    }
    // If the provider counts more tokens than the estimate, proportionally less is kept.
    let room = (limit / 4) as f64 * estimated as f64 / estimated.max(counted) as f64;
    let (mut covered, mut kept) = (entries.len(), 0);
    for (index, entry) in entries.iter().enumerate().skip(1).rev() {
        kept += estimated_tokens([entry]);
        if kept as f64 > room {
            break;
        }
        if matches!(entry, Entry::Question(_)) {
            covered = index;
        }
    }
    match compact(providers, turn, covered, host).await {
        // The conversation may still fit.
        Err(TurnError::Model(cause)) => tracing::warn!("the history was not summarised: {cause}"),
        outcome => outcome?,
    }
    Ok(())
}

/// Whether there is a history, and the turn would fit without it.
pub(super) fn can_compact(turn: &Turn) -> bool {
    !turn.history.entries.is_empty() && estimated_tokens(&turn.steps) < turn.model.context_window
}

/// Truncates the tool outputs of a turn that is too large by itself: first all earlier outputs, and
/// on a later call the latest ones by half. Returns `false` if all are already short. The stored
/// outputs do not change.
pub(super) fn truncate_tool_outputs(steps: &mut [Entry]) -> bool {
    let mut rounds: Vec<_> = steps
        .iter_mut()
        .filter_map(|step| if let Entry::Results(results) = step { Some(results) } else { None })
        .collect();
    let Some(latest) = rounds.pop() else { return false };
    let longest = latest.iter().map(|result| result.text().len()).max().unwrap_or_default();
    let cut = |output: &mut String, limit: usize| {
        let is_long = output.len() > limit.max(MAX_TOOL_OUTPUT_BYTES);
        if is_long {
            *output = text::cut(std::mem::take(output), limit);
        }
        usize::from(is_long)
    };
    let earlier = rounds.into_iter().flatten().flat_map(ToolResult::texts_mut);
    let latest = latest.iter_mut().flat_map(ToolResult::texts_mut);
    earlier.map(|output| cut(output, MAX_TOOL_OUTPUT_BYTES / 2)).sum::<usize>() > 0
        || latest.map(|output| cut(output, longest / 2)).sum::<usize>() > 0
}

/// Replaces the first `covered` entries of the history with a summary.
pub(super) async fn compact(
    providers: &Providers,
    turn: &mut Turn,
    covered: usize,
    host: &dyn TurnHost,
) -> Result<(), TurnError> {
    let History { summary, entries } = &mut turn.history;
    let new = summarise(
        providers,
        host,
        &turn.model,
        turn.ceiling,
        summary.as_deref(),
        &entries[..covered],
    )
    .await?;
    host.save_summary(&new, covered).await?;
    entries.drain(..covered);
    // A signature covers everything before it, so the summary invalidates it.
    entries.iter_mut().for_each(|entry| drop(entry.take_raw()));
    (*summary, turn.context_tokens) = (Some(new), 0);
    Ok(())
}
