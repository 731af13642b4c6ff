//! The tool loop: calls the model and runs its tools until it answers.

use futures_util::future::join_all;

use super::{
    Answer, Scope, Turn, TurnError, TurnEvent,
    model_call::{ModelStep, call},
    plugin::LoopContext,
    runtime::{RuntimeProcess, delegates_natively},
    toolbox::Toolbox,
};
use crate::{
    conversation::{Entry, ToolResult, omit_oldest_media},
    level::Level,
    text,
};

const ULTRA: &str = "For this message only: wherever the work has independent parts, hand them to \
sub-agents, with several `subagent` calls in one reply so that they run in parallel. Give each all \
that it needs to know. Then check their results and write the answer yourself.";

const LAST_STEP: &str = "\n\n[The step limit is reached. Call no more tools; answer with what you \
have, and say what is left to do.]";

/// Runs `turn` to its answer, which it leaves as the last of `turn.steps`.
pub(super) async fn run(context: LoopContext<'_>, turn: &mut Turn) -> Result<Answer, TurnError> {
    let LoopContext { agent, host, .. } = context;
    let toolbox = Toolbox::gather(&Scope { turn, context }).await;
    if context.depth == 0 && turn.steps.len() == 1 {
        add_context(context, turn, &toolbox).await;
    }
    let mut system = agent.prompts.get(&turn.persona.workspace, turn.is_owners_own());
    for prompt in turn.caller.rooms().into_iter().filter_map(|room| room.system_prompt.as_ref()) {
        system = format!("{system}\n\n# Instructions for this chat\n\n{prompt}").into();
    }
    let mut rounds = turn.steps.iter().filter(|step| matches!(step, Entry::Results(_))).count();
    let specs = toolbox.specs();
    let (mut runtime_process, mut fell_back) = (RuntimeProcess::default(), None);
    loop {
        let ModelStep { mut reply, cut, fell_back: cause, unpaired_closing_tag } =
            call(&agent.providers, &mut runtime_process, turn, &system, &specs, host).await?;
        fell_back = fell_back.or(cause);
        reply.level = Some(turn.level);
        if rounds >= agent.max_steps && !reply.calls.is_empty() {
            let notice = text::tool_step_limit(rounds as u64);
            reply.text = format!("{}\n\n{notice}", reply.text).trim_start().into();
            (reply.calls, reply.raw) = (Vec::new(), None);
        }
        if reply.calls.is_empty() {
            reply.model = Some(turn.model.id.to_string());
            turn.steps.push(Entry::Reply(reply));
            let (model, level, context_tokens) =
                (turn.model.clone(), turn.level, turn.context_tokens);
            return Ok(Answer {
                model,
                level,
                rejected_level: turn.rejections.asked_level,
                fell_back,
                cut,
                unpaired_closing_tag,
                context_tokens,
            });
        }
        let (remark, calls) = (reply.text.trim().to_owned(), reply.calls.clone());
        turn.steps.push(Entry::Reply(reply));
        host.save(&turn.steps).await?;
        if !remark.is_empty() {
            host.on_event(TurnEvent::Remark(remark)).await?;
        }
        let mut results = toolbox.run_all(&calls, &Scope { turn, context }).await?;
        rounds += 1;
        if rounds >= agent.max_steps
            && let Some(text) = results.iter_mut().flat_map(ToolResult::texts_mut).last()
        {
            text.push_str(LAST_STEP);
        }
        turn.steps.push(Entry::Results(results));
        omit_oldest_media(turn.history.entries.iter_mut().chain(&mut turn.steps));
        host.save(&turn.steps).await?;
    }
}

/// Puts the plugins' context and ultra's guidance in the question.
async fn add_context(context: LoopContext<'_>, turn: &mut Turn, toolbox: &Toolbox) {
    let scope = Scope { turn, context };
    let added = join_all(context.agent.plugins.iter().map(|plugin| plugin.context(&scope))).await;
    let delegates = turn.level == Level::Ultra
        && !delegates_natively(&turn.model, turn.level)
        && toolbox.find("subagent").is_some();
    if let Some(Entry::Question(question)) = turn.steps.first_mut() {
        question.context.extend(added.into_iter().flatten().chain(delegates.then(|| ULTRA.into())));
    }
}
