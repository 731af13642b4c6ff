//! An agent's heartbeat: when it beats, and which of its words are passed on.

use serde::{Deserialize, Serialize};

use super::{Run, Scheduler, all_clear, checklist, recipient::nobody, run::Order};
use crate::{
    access::Rights,
    config::{Agent, heartbeat::Heartbeat},
    engine::{now_ms, timestamp},
    protocol::RunStatus,
    session::{Errand, Recipient, Relay, Report, SessionKey},
    settings::Overrides,
    store::{StoreError, ValueChange},
    text::{self, Text},
};

/// `heartbeats/<agent>`: a [`State`].
pub(super) const PREFIX: &str = "heartbeats/";
const DAY: u64 = 86_400_000;
/// How soon a beat looks again at a recipient who is getting a reply.
const WHILE_BUSY: u64 = 500;
/// The failure in a row at which beats slow down, and their recipient is told.
const FAILING: u32 = 2;
/// How many alerts are remembered, to hold back their repeats.
const MAX_ALERTS: usize = 1000;
const OCCASION: &str = "[Nobody wrote. Your heartbeat found something, and you sent this:]";

pub(super) fn key(agent: &str) -> String {
    format!("{PREFIX}{agent}")
}

pub(super) fn scratch_key(agent: &str) -> String {
    format!("scratch/{agent}")
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct State {
    /// When it was first switched on.
    since: u64,
    /// When it last beat or was skipped; at first, `since`.
    ticked: u64,
    /// How many beats in a row have failed.
    failures: u32,
    pub(super) last: Option<Run>,
    /// The checksum and the time of each alert of the last day.
    alerts: Vec<(u32, u64)>,
}

impl State {
    pub(super) fn due(&self, beat: &Heartbeat) -> u64 {
        let (every, doublings) =
            (beat.every.ms(), (self.failures + 1).saturating_sub(FAILING).min(20));
        let usual = self.ticked + (every << doublings).min(every.max(DAY));
        // A tick outside the hours is made up for as they begin, or a daily beat might never run.
        let opening =
            beat.active_hours.as_ref().and_then(|hours| hours.closed_until(timestamp(self.ticked)));
        let opening = opening.filter(|_| self.ticked != self.since && doublings == 0);
        opening.map_or(usual, |opening| {
            usual.min(opening.as_millisecond().unsigned_abs().max(self.ticked + 1000))
        })
    }

    /// Its report may have been seen to before its start is noted.
    pub(super) fn note(&mut self, run: &Run) {
        if self.last.as_ref().is_none_or(|last| last.id != run.id) {
            self.last = Some(run.clone());
        }
    }
}

impl Scheduler {
    pub(super) async fn tend_heartbeat(&self, id: &str) -> Result<Option<u64>, StoreError> {
        let setup = self.engine.setup();
        let Some((agent, beat)) =
            setup.config.agent(id).and_then(|agent| Some((agent, agent.heartbeat.as_ref()?)))
        else {
            return Ok(None);
        };
        let state = match self.engine.value::<State>(&key(id)).await? {
            Some(state) => state,
            None => self.update_state(id, &[], |_| {}).await?,
        };
        let (due, now) = (state.due(beat), now_ms());
        if now < due {
            return Ok(Some(due));
        }
        let mut found = self.recipient(id, &beat.target).await?;
        if beat
            .active_hours
            .as_ref()
            .is_some_and(|hours| hours.closed_until(timestamp(now)).is_some())
        {
            found = Err(text::skipped_outside_hours());
        }
        if let Ok(recipient) = &found {
            let last_owner =
                if recipient.is_none() { self.engine.last_owner().await? } else { None };
            let session = match recipient.as_ref().or(last_owner.as_ref()) {
                Some(reader) => self.engine.view(&reader.session).await?.session,
                None => Default::default(),
            };
            if recipient.is_some() && !session.queue.is_empty() {
                return Ok(Some(now + WHILE_BUSY));
            }
            if beat
                .pause_after_idle
                .is_some_and(|idle| session.updated_at.max(state.since) + idle.ms() < now)
            {
                found = Err(text::skipped_idle());
            }
        }
        let run = self.beat(agent, beat, &format!("{}/{}", key(id), state.ticked), found).await?;
        let ticked = |state: &mut State| {
            state.ticked = now;
            state.note(&run);
        };
        Ok(Some(self.update_state(id, &[], ticked).await?.due(beat)))
    }

    pub(super) async fn beat(
        &self,
        agent: &Agent,
        beat: &Heartbeat,
        id: &str,
        found: Result<Option<Recipient>, Text>,
    ) -> Result<Run, StoreError> {
        let skipped = |why: Text| Ok(Run::new(id, RunStatus::Skipped, why));
        let session = SessionKey::errands(&agent.id, "heartbeat");
        let prompt = checklist::prompt(self.engine.setup().scope(&session, None, true), beat);
        let scratch: String = self.engine.value(&scratch_key(&agent.id)).await?.unwrap_or_default();
        let (context, recipient) = match (checklist::read(&agent.workspace, &scratch).await, found)
        {
            (Err(why), _) => {
                tracing::warn!(agent = agent.id, "a heartbeat was skipped: {why}");
                return skipped(why.into());
            }
            (Ok(parts), _) if parts.is_empty() && prompt.needs_checklist => {
                return skipped(text::skipped_empty_checklist());
            }
            (_, Err(why)) => return skipped(why),
            _ if agent.model.value.is_none() => return skipped(text::no_model()),
            (Ok(parts), Ok(recipient)) => (parts, recipient),
        };
        let order = Order {
            session,
            asker: recipient.as_ref().map_or_else(nobody, |recipient| recipient.asker.clone()),
            rights: Rights::ALL,
            overrides: Overrides { model: beat.model.clone(), ..Overrides::default() },
            errand: Errand { text: prompt.text, context, recipient, reads_history: !beat.isolated },
        };
        self.start(id, order).await
    }

    pub(super) async fn beat_ended(
        &self,
        agent: &str,
        id: &str,
        report: Report,
        seen_to: ValueChange,
    ) -> Result<(), StoreError> {
        let (setup, now) = (self.engine.setup(), now_ms());
        let Some(beat) = setup.config.agent(agent).and_then(|agent| agent.heartbeat.as_ref())
        else {
            return self.engine.write(vec![seen_to]).await.map(drop);
        };
        let state = self.engine.value::<State>(&key(agent)).await?.unwrap_or_default();
        let alert = report
            .answer
            .as_ref()
            .ok()
            .and_then(|reply| all_clear::alert(reply, beat.ack_max_chars));
        let sum = alert.as_ref().map(|text| crc32fast::hash(text.as_bytes()));
        let repeated = state.alerts.iter().any(|(sent, at)| Some(*sent) == sum && at + DAY > now);
        let (status, relay) = match (&report.answer, alert) {
            (Err(cause), _) => (
                RunStatus::Failed,
                (state.failures + 1 == FAILING)
                    .then(|| Relay::Notice(text::heartbeat_failing(cause).to_string())),
            ),
            (_, None) => (RunStatus::Quiet, None),
            _ if report.recipient.is_none() => (RunStatus::Unsent, None),
            _ if repeated => (RunStatus::Repeated, None),
            (_, Some(text)) => {
                let reasoning = report.reasoning.clone().filter(|_| beat.include_reasoning);
                (RunStatus::Sent, Some(Relay::Said { occasion: OCCASION.into(), text, reasoning }))
            }
        };
        if let Some((recipient, relay)) = report.recipient.as_ref().zip(relay) {
            self.relay(id, recipient, relay).await?;
        }
        let ended = |state: &mut State| {
            state.failures = if status == RunStatus::Failed { state.failures + 1 } else { 0 };
            state.last = Some(Run::reported(id, status, &report));
            state.alerts.retain(|(_, at)| at + DAY > now);
            state.alerts.extend(sum.filter(|_| status == RunStatus::Sent).map(|sum| (sum, now)));
            state.alerts.drain(..state.alerts.len().saturating_sub(MAX_ALERTS));
        };
        self.update_state(agent, &[seen_to], ended).await.map(drop)
    }

    pub(super) async fn update_state(
        &self,
        agent: &str,
        more: &[ValueChange],
        change: impl Fn(&mut State),
    ) -> Result<State, StoreError> {
        let (key, now) = (key(agent), now_ms());
        let revise = |state: Option<State>| {
            let mut state = state.unwrap_or(State { since: now, ticked: now, ..State::default() });
            change(&mut state);
            Some(state)
        };
        Ok(self.engine.revise(&key, more, revise).await?.unwrap_or_default())
    }
}
