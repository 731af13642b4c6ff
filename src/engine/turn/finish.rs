//! Ends a turn in one commit, which stores its result and removes it from the queue.

use thinkd_channel::Reaction;

use super::{TurnOutcome, context::TurnContext, meter, save, shown};
use crate::{
    agent::{Abandoned, Answer},
    conversation::{
        Entry, Reply, ReplyStatus, Turns, close_interrupted_calls, drop_reasoning_notes,
        estimate_tokens, silence,
    },
    engine::{
        EventKind,
        outbox::ReplyTarget,
        scheduled_message,
        session::{ReplacedTurn, SessionUpdate},
    },
    level::{Level, Thinking},
    present,
    session::{LastTurn, PreparedMessage, Recipient, TurnReport},
    settings::{Reasoning, Switch},
    text::{self, Text},
};

/// What a model reads in place of a reply that was stopped.
const STOPPED_NOTE: &str = "[The user stopped this reply.]";
/// What a model reads in place of a reply that failed.
const FAILED_NOTE: &str = "[This reply failed.]";

/// Adds the turn to the log and its reply to the outbox.
pub(super) async fn with_reply(
    turn: &TurnContext<'_>,
    outcome: &TurnOutcome,
    mut steps: Vec<Entry>,
    replaced: Option<ReplacedTurn>,
) -> Result<(), Abandoned> {
    let unanswered = match outcome {
        TurnOutcome::Answered(_) => None,
        TurnOutcome::Stopped => Some((STOPPED_NOTE, ReplyStatus::Stopped)),
        TurnOutcome::Failed(..) | TurnOutcome::Completed(_) => {
            Some((FAILED_NOTE, ReplyStatus::Failed))
        }
    };
    if let Some((note, status)) = unanswered.filter(|_| !steps.is_empty()) {
        close_interrupted_calls(&mut steps);
        steps.push(Entry::Reply(Reply { text: note.into(), status, ..Reply::default() }));
    }
    if let (Some(Entry::Reply(reply)), Some(target)) = (steps.last(), turn.output.target)
        && silence::is_silent(&reply.text)
    {
        target.delete_later(&turn.output.claim, |running| running.preview.take()).await;
    }
    if let Some(Entry::Reply(reply)) = steps.last_mut() {
        reply.files.clone_from(&turn.session.current().running.sent_files);
    }
    let had_notes = drop_reasoning_notes(&mut steps);
    commit(turn, outcome, |update| {
        if !steps.is_empty() {
            update.session.add_authors_of(&steps, &turn.queued.requester);
        } else if turn.queued.uploads().next().is_some() {
            update.request_cleanup();
        }
        // The group's other messages may be what the provider refuses.
        let model_failed = matches!(outcome, TurnOutcome::Failed(_, Some(Reaction::Failed)));
        if model_failed && update.session.last_turn.failed {
            update.session.use_background_of(&steps);
        }
        if had_notes {
            update.log().discard_steps();
        }
        update.session.last_turn.failed = matches!(outcome, TurnOutcome::Failed(..));
        let events = push_reply(turn, update, outcome, &steps);
        let shown = shown::record(turn, &steps, &events);
        save::ended_turn(turn, update, outcome, &mut steps, shown, replaced.as_ref());
        push_stop_replies(turn, update, matches!(outcome, TurnOutcome::Stopped));
        events
    })
    .await
}

/// Ends a turn that asked no model with its `change` and its reply, unless it has been stopped.
pub(super) async fn with_change(
    turn: &TurnContext<'_>,
    outcome: &TurnOutcome,
    change: impl Fn(&mut SessionUpdate),
) -> Result<(), Abandoned> {
    commit(turn, outcome, |update| {
        let stopped = update.session.running.stopped;
        if !stopped {
            change(update);
        }
        let events =
            push_reply(turn, update, if stopped { &TurnOutcome::Stopped } else { outcome }, &[]);
        push_stop_replies(turn, update, stopped);
        events
    })
    .await
}

/// Stores the outcome as a report, and sends nothing.
pub(super) async fn with_report(
    turn: &TurnContext<'_>,
    outcome: &TurnOutcome,
    steps: &[Entry],
    recipient: Option<&Recipient>,
) -> Result<(), Abandoned> {
    let (text, reasoning) = answer_and_reasoning(steps);
    let (answer, model_and_level) = match outcome {
        TurnOutcome::Answered(answer) => {
            (Ok(text), Some((answer.model.id.to_string(), answer.level)))
        }
        TurnOutcome::Failed(cause, _) | TurnOutcome::Completed(cause) => (Err(cause.clone()), None),
        TurnOutcome::Stopped => (Err(text::stopped(0)), None),
    };
    let (language, cause) = (turn.queued.language, answer.as_ref().err());
    let translated_cause = cause.filter(|_| !language.is_english()).map(|it| it.render(language));
    let answer = answer.map_err(|cause| cause.to_string());
    let mut report = TurnReport {
        recipient: recipient.cloned(),
        answer,
        translated_cause,
        reasoning,
        model_and_level,
        tokens: 0,
    };
    commit(turn, outcome, |update| {
        report.tokens = turn.meter.totals().tokens;
        if steps.iter().flat_map(Entry::attachment_ids).next().is_some() {
            update.log().discard_steps();
            update.request_cleanup();
        }
        update.values.push(turn.services.reports.put(&turn.queued.run, &report));
        Vec::new()
    })
    .await
}

/// Ends a queue item that only sends a message.
pub(super) async fn send_only(
    turn: &TurnContext<'_>,
    message: PreparedMessage,
) -> Result<(), Abandoned> {
    let sent = turn.output.commit(|update| {
        update.session.deferred.insert(0, message.clone());
        update.finish_turn()
    });
    scheduled_message::emit(&turn.services.events, &turn.session.key, sent.await?);
    Ok(())
}

/// Commits `store_result` with the ledger's entries and the end of the turn. Then it emits the events
/// that `store_result` returned.
async fn commit(
    turn: &TurnContext<'_>,
    outcome: &TurnOutcome,
    mut store_result: impl FnMut(&mut SessionUpdate) -> Vec<EventKind>,
) -> Result<(), Abandoned> {
    let (bus, key) = (&turn.services.events, &turn.session.key);
    let committed = meter::commit(turn, |update| {
        // `/retry` can no longer reach the author's earlier questions.
        if let Some(sources) = turn.queued.sources() {
            update.session.late_edits.retain(|edit| {
                edit.author.as_deref() != turn.queued.author() || sources.contains(&edit.message)
            });
        }
        let events = store_result(update);
        (events, update.finish_turn())
    });
    let (events, scheduled) = committed.await?;
    if bus.has_subscribers() {
        if matches!(outcome, TurnOutcome::Answered(_)) {
            turn.output.stream.publish();
        }
        events.into_iter().for_each(|event| turn.output.emit(|| event));
        bus.emit_changed(key);
        scheduled_message::emit(bus, key, scheduled);
    }
    if let TurnOutcome::Failed(cause, _) = outcome {
        tracing::warn!("a turn failed: {cause}");
    }
    turn.services.slots.count(outcome);
    tracing::debug!(took = ?turn.began.elapsed(), "a turn ended");
    Ok(())
}

/// Puts the turn's last messages in the outbox, and returns the same as events.
fn push_reply(
    turn: &TurnContext<'_>,
    update: &mut SessionUpdate,
    outcome: &TurnOutcome,
    steps: &[Entry],
) -> Vec<EventKind> {
    match outcome {
        TurnOutcome::Answered(answer) => push_answer(turn, update, answer, steps),
        TurnOutcome::Completed(text) => {
            turn.output.push_notice(update, text.clone());
            let text = text.render(turn.queued.language);
            vec![EventKind::Answered { text, reasoning: None, files: Vec::new(), is_notice: true }]
        }
        TurnOutcome::Failed(cause, kind) => {
            match kind {
                Some(kind) => turn.output.push_throttled(update, cause.clone(), *kind),
                None => turn.output.push_notice(update, cause.clone()),
            }
            vec![EventKind::Failed(cause.clone())]
        }
        TurnOutcome::Stopped => vec![EventKind::Stopped],
    }
}

fn push_answer(
    turn: &TurnContext<'_>,
    update: &mut SessionUpdate,
    answer: &Answer,
    steps: &[Entry],
) -> Vec<EventKind> {
    let settings = turn.settings();
    let trace = turn.trace.lock().0.clone();
    let (mut text, reasoning) = answer_and_reasoning(steps);
    // The history has this sentence in English, since the model reads it there.
    if !turn.queued.language.is_english() && text == text::nothing_after_tools().to_string() {
        text = text::nothing_after_tools().render(turn.queued.language);
    }
    let is_silent = silence::is_silent(&text);
    let (model, level) = (&answer.model.id, answer.model.profile.remap(answer.level).label());
    if turn.steering.hurry {
        text =
            present::turn::followed_by(&text, &text::answered_early().render(turn.queued.language));
    }
    let invites_more = turn.steering.hurry
        || settings.usage.value == Switch::On
        || settings.effort.asked.value == Thinking::Auto;
    let can_rise = turn.steering.hurry
        || answer.model.next_level(answer.level, settings.effort.ceiling).is_some();
    let button =
        present::turn::harder_button(&turn.queued.run).filter(|_| invites_more && can_rise);
    if settings.usage.value == Switch::On {
        let estimate = reasoning.as_ref().map(|_| estimate_tokens(text.len()));
        let (used, elapsed) = (turn.meter.totals(), turn.began.elapsed());
        let footer = present::turn::footer(
            model,
            level,
            turn.meter.reported_usage(),
            used.cost,
            estimate,
            elapsed,
        );
        text = present::turn::followed_by(&text, &footer.render(turn.queued.language));
    }
    let reasoning = reasoning.filter(|_| settings.reasoning.value == Reasoning::On);

    // A replaced level and a fallback model are announced only when they differ from the last turn's.
    let (last, mut before, mut after) = (&mut update.session.last_turn, Vec::new(), Vec::new());
    let rejected = answer.rejected_level.filter(|_| answer.fell_back.is_none());
    let used = if rejected.is_some() { answer.level } else { settings.effort.level };
    let replaced = settings.replaced_level().or(rejected).map(|asked| (asked, used));
    if replaced.is_some() && std::mem::replace(&mut last.announced_level, replaced) != replaced {
        let announce = |asked| present::turn::rejected_level(&answer.model, asked, answer.level);
        before.extend(
            rejected.map(announce).or_else(|| present::directives::replaced_level(&settings)),
        );
    }
    let fallback = answer.fell_back.as_ref().map(|_| model.to_string());
    if std::mem::replace(&mut last.announced_fallback, fallback.clone()) != fallback {
        let announce = |cause| text::fallback_used(cause, model.to_string(), level);
        before.extend(answer.fell_back.clone().map(announce));
    }
    after.extend(answer.cut.then(text::reply_cut));
    if settings.trace.value == Switch::On && !trace.is_empty() {
        after.push(Text::verbatim(trace.join("\n")));
    }
    if settings.effort.asked.value == Thinking::Auto {
        last.auto_level = Some(answer.level);
    }
    (last.context_tokens, last.trace) = (answer.context_tokens, trace);
    remember_unpaired_tag(last, answer);

    before.iter().for_each(|notice| turn.output.push_notice(update, notice.clone()));
    if !is_silent {
        turn.output.push_answer(update, &text, reasoning.as_deref(), button.as_ref());
    }
    after.iter().for_each(|notice| turn.output.push_notice(update, notice.clone()));
    let notices = before.into_iter().chain(after).map(EventKind::Notice);
    let files = steps.last().map_or(&[][..], Entry::files).to_vec();
    notices.chain([EventKind::Answered { text, reasoning, files, is_notice: false }]).collect()
}

/// Notes that the model's text starts inside a reasoning block. A whole answer that was asked to
/// think and has no such block disproves it again.
fn remember_unpaired_tag(last: &mut LastTurn, answer: &Answer) {
    let model = answer.model.id.to_string();
    if answer.unpaired_closing_tag {
        last.unpaired_tag_model = Some(model);
    } else if answer.level != Level::Off && !answer.cut {
        last.unpaired_tag_model.take_if(|known| *known == model);
    }
}

/// Tells the turn's chat if the turn was stopped, and tells whoever asked for a stop whether it came
/// in time.
fn push_stop_replies(turn: &TurnContext<'_>, update: &mut SessionUpdate, stopped: bool) {
    let stopper = update.session.running.stopped_by.take();
    if !stopped && stopper.is_none() {
        return;
    }
    let reply = match stopped {
        // In a shared chat the waiting turns are other people's.
        true if turn.queued.author().is_some() => text::stopped(0),
        true => text::stopped(update.session.waiting_after_stop()),
        false => text::nothing_to_stop(),
    };
    let own_address = turn.queued.chat.as_ref().map(|chat| &chat.address);
    let stopped_here = stopper.as_ref().is_some_and(|chat| Some(&chat.address) == own_address);
    if stopped && !stopped_here {
        turn.output.push_notice(update, reply.clone());
    }
    if let Some(target) =
        ReplyTarget::find(turn.snapshot, stopper.as_ref(), update.session.language)
    {
        let preview = update.session.running.preview.take_if(|_| stopped_here);
        update.push_outbox(target.render_notice(reply.into(), preview));
    }
}

/// The text of the last reply in `steps`, and the reasoning of all of them.
fn answer_and_reasoning(steps: &[Entry]) -> (String, Option<String>) {
    let answer = steps.iter().rev().find_map(|step| match step {
        Entry::Reply(reply) => Some(reply.text.clone()),
        _ => None,
    });
    (answer.unwrap_or_default(), Turns(steps).reasoning())
}
