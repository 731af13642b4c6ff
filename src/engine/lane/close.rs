//! Ends a turn in one commit: its steps, its last words and its place in the queue.

use std::sync::atomic::Ordering;

use thinkd_channel::Content;

use super::{Ending, Run, work::orphan_tag_key};
use crate::{
    agent::{Abandoned, Answer},
    conversation::{Entry, Reply, close_interrupted_calls, estimate_tokens},
    engine::{EventKind, change::Change, values::put},
    level::Thinking,
    present::{self, directives},
    settings::{Reasoning, Switch},
    text::{self, Text},
};

/// What the history holds in place of a reply that was stopped.
pub const STOPPED_NOTE: &str = "[The user stopped this reply.]";
/// The same, for one that failed.
pub const FAILED_NOTE: &str = "[This reply failed.]";

impl Run<'_> {
    pub(super) async fn close(
        &self,
        ending: Ending,
        mut steps: Vec<Entry>,
    ) -> Result<(), Abandoned> {
        let (engine, took) = (&self.live.engine, self.began.elapsed());
        let unanswered = match &ending {
            Ending::Answered(answer) => {
                self.tally.lock().level = Some(answer.level);
                None
            }
            Ending::Relayed(..) => None,
            Ending::Stopped => Some(STOPPED_NOTE),
            Ending::Failed(_) | Ending::Done(_) => Some(FAILED_NOTE),
        };
        if let Some(note) = unanswered.filter(|_| !steps.is_empty()) {
            self.spend_unreported();
            close_interrupted_calls(&mut steps);
            steps.push(Entry::Reply(Reply { text: note.into(), ..Reply::default() }));
        }
        let happenings = self.commit(|change| self.closing(change, &ending, &steps)).await?;
        if self.errand().is_some() {
            let _ = engine.values.send(self.report_key());
        }
        if engine.has_listeners() {
            if matches!(ending, Ending::Answered(_)) {
                self.feed.publish(engine);
            }
            happenings.into_iter().for_each(|what| self.emit(|| what));
            engine.emit(&self.live.key, None, || EventKind::Changed);
        }
        let [answered, failed, stopped] = &engine.ended;
        let counter = match ending {
            Ending::Failed(cause) => {
                tracing::warn!(session = %self.live.key, "a turn failed: {cause}");
                failed
            }
            Ending::Stopped => stopped,
            _ => answered,
        };
        counter.fetch_add(1, Ordering::Relaxed);
        tracing::debug!(session = %self.live.key, ?took, "a turn ended");
        Ok(())
    }

    /// The transition, and what listeners are told once it is stored.
    fn closing(&self, change: &mut Change, ending: &Ending, steps: &[Entry]) -> Vec<EventKind> {
        let (context, spent) = {
            let tally = self.tally.lock();
            (tally.context, tally.usage.total())
        };
        self.count(change, spent);
        if let Some(errand) = self.errand() {
            change.values.push(put(self.report_key(), &self.report_on(errand, ending, steps)));
            change.dequeue();
            return Vec::new();
        }
        match (ending, steps.first()) {
            // What a model refused or never saw must not be sent again with every later message.
            (Ending::Failed(_), Some(question)) if change.session.head.saved == 0 => {
                change.set_aside(question, context)
            }
            (Ending::Relayed(..), _) => change.save_relayed(steps),
            _ => change.save(steps, context),
        }
        let happenings = match ending {
            Ending::Answered(answer) => self.answered(change, answer, steps),
            Ending::Relayed(text, reasoning) => {
                self.post_answer(change, text, reasoning.as_deref());
                vec![EventKind::Answered { text: text.clone(), reasoning: reasoning.clone() }]
            }
            Ending::Done(text) => {
                vec![EventKind::Answered { text: text.to_string(), reasoning: None }]
            }
            Ending::Failed(cause) => vec![EventKind::Failed(cause.to_string())],
            Ending::Stopped => vec![EventKind::Stopped],
        };
        match ending {
            Ending::Done(text) | Ending::Failed(text) => {
                self.post(change, &Content::Plain(text.to_string()))
            }
            Ending::Answered(_) | Ending::Relayed(..) | Ending::Stopped => {}
        }
        self.answer_stop(change, matches!(ending, Ending::Stopped));
        change.dequeue();
        happenings
    }

    /// Tells the turn's chat that it was stopped, and whoever stopped it what came of that.
    fn answer_stop(&self, change: &mut Change, in_time: bool) {
        let text =
            if in_time { text::stopped(change.session.spared()) } else { text::nothing_to_stop() };
        let (own, stopper) =
            (self.queued.chat.as_ref().filter(|_| in_time), change.session.head.stopped_by.take());
        let own =
            own.filter(|own| stopper.as_ref().is_none_or(|stopper| stopper.address != own.address));
        for chat in own.into_iter().chain(&stopper) {
            if self.queued.chat.as_ref().is_some_and(|own| own.address == chat.address) {
                change.replacing = change.session.head.preview.take();
            }
            if let Some(link) = self.setup.link(&chat.address.account) {
                change.post_notice(link, chat, text.clone().into());
            }
        }
    }

    fn answered(&self, change: &mut Change, answer: &Answer, steps: &[Entry]) -> Vec<EventKind> {
        let (now, tally) = (self.settings(), self.tally.lock());
        let (mut text, reasoning) = said(steps);
        let guess = reasoning.as_ref().map(|_| estimate_tokens(text.len()));
        let reasoning = reasoning.filter(|_| now.reasoning.value == Reasoning::On);
        let level = answer.model.profile.remap(answer.level).label();
        if now.usage.value == Switch::On {
            let footer = present::turn::footer(
                &answer.model.id,
                level,
                tally.usage,
                guess,
                self.began.elapsed(),
            );
            text = present::turn::followed_by(&text, &footer.to_string());
        }

        let latest = &mut change.session.latest;
        let replaced = now.replaced_level().map(|asked| (asked, now.effort.level));
        let new_level =
            replaced.is_some() && std::mem::replace(&mut latest.told_level, replaced) != replaced;
        let fallback = answer.fell_back.as_ref().map(|_| answer.model.id.to_string());
        let new_fallback =
            std::mem::replace(&mut latest.told_fallback, fallback.clone()) != fallback;
        if now.effort.asked.value == Thinking::Auto {
            latest.pick = Some(answer.level);
        }
        latest.context_tokens = answer.context_tokens;
        latest.trace.clone_from(&tally.trace);
        if answer.unpaired_closing_tag && !self.feed.watch().borrow().awaits_closing_tag {
            change.values.push(put(orphan_tag_key(&answer.model), &true));
        }

        let before = [
            directives::replaced_level(&now).filter(|_| new_level),
            answer.fell_back.as_ref().filter(|_| new_fallback).map(|cause| {
                text::fallback_used(cause.clone(), answer.model.id.to_string(), level)
            }),
        ];
        let traced = now.trace.value == Switch::On && !tally.trace.is_empty();
        let after = [
            answer.cut.then(text::reply_cut),
            traced.then(|| Text::lines(tally.trace.iter().map(Text::from))),
        ];
        for notice in before.iter().flatten() {
            self.post(change, &Content::Plain(notice.to_string()));
        }
        self.post_answer(change, &text, reasoning.as_deref());
        for notice in after.iter().flatten() {
            self.post(change, &Content::Plain(notice.to_string()));
        }
        let notices = before
            .into_iter()
            .chain(after)
            .flatten()
            .map(|notice| EventKind::Notice(notice.to_string()));
        notices.chain([EventKind::Answered { text, reasoning }]).collect()
    }

    fn post_answer(&self, change: &mut Change, text: &str, reasoning: Option<&str>) {
        if let Some(body) = reasoning {
            self.post(
                change,
                &Content::Aside { title: text::reasoning_title().to_string(), body: body.into() },
            );
        }
        self.post(change, &Content::Markdown(text.into()));
    }
}

/// The answer that `steps` end in, and all their reasoning.
pub(super) fn said(steps: &[Entry]) -> (String, Option<String>) {
    let mut replies = steps
        .iter()
        .filter_map(|step| if let Entry::Reply(reply) = step { Some(reply) } else { None });
    let thoughts =
        replies.clone().map(|reply| reply.reasoning.trim()).filter(|text| !text.is_empty());
    let reasoning = Some(thoughts.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty());
    (replies.next_back().map(|reply| reply.text.clone()).unwrap_or_default(), reasoning)
}
