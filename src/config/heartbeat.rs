//! The keys of an agent's heartbeat.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActiveHours, Bot, ConfigError, Interval, Target, To};

/// A check that the agent makes by itself at an interval.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct HeartbeatConfig {
    /// The time between two beats; `30m` unless set, and `0m` is off.
    pub every: Option<Interval>,
    /// What the model is asked, in place of following its checklist. It may hold directives.
    pub prompt: Option<String>,
    /// The model that beats, if not the agent's.
    pub model: Option<String>,
    /// Who gets alerts: `owner` (the default), `last`, `none`, `web`, or a channel.
    pub target: Option<String>,
    /// The chat on that channel; its owner's unless set.
    pub to: Option<To>,
    /// The bot on that channel, if it has several.
    pub account_id: Option<String>,
    /// The hours in which it beats; all unless set.
    pub active_hours: Option<ActiveHours>,
    /// Whether an alert comes after a message with the model's reasoning.
    pub include_reasoning: Option<bool>,
    /// The most characters beside `HEARTBEAT_OK` that still count as all clear; 300 unless set.
    pub ack_max_chars: Option<usize>,
    /// Whether a beat has a small fresh context (the default), or reads its recipient's history.
    pub isolated_session: Option<bool>,
    /// Stops the beats while their recipient has not written for so long, such as `7d`.
    pub pause_after_idle: Option<Interval>,
}

/// An agent's heartbeat, with the defaults filled in.
#[derive(Clone, Debug)]
pub struct Heartbeat {
    /// The time between two beats; never 0.
    pub every: Interval,
    /// What the model is asked, unless that is the default.
    pub prompt: Option<String>,
    /// The model that beats, if not the agent's.
    pub model: Option<String>,
    /// Who gets alerts.
    pub target: Target,
    /// The hours in which it beats.
    pub active_hours: Option<ActiveHours>,
    /// Whether an alert comes after the model's reasoning.
    pub include_reasoning: bool,
    /// The most characters beside the token that still count as all clear.
    pub ack_max_chars: usize,
    /// Whether a beat has a fresh context.
    pub isolated: bool,
    /// How long its recipient may be silent before it pauses.
    pub pause_after_idle: Option<Interval>,
}

impl HeartbeatConfig {
    /// This block, which is at `path`, over that of `agents.defaults`; `None` if it is off.
    pub(super) fn check(
        &self,
        global: &Self,
        path: &str,
        bots: &[Bot],
    ) -> Result<Option<Heartbeat>, ConfigError> {
        let error = |(key, problem): (&str, String)| {
            ConfigError::new(format!("{path}.heartbeat.{key}"), problem)
        };
        // A chat's id means nothing on another channel than the one it was written for.
        let same_target = self.target.is_none() || self.target == global.target;
        let inherited = Some(global).filter(|_| same_target);
        let target = Target::new(
            self.target.as_deref().or(global.target.as_deref()),
            self.to.as_ref().or(inherited.and_then(|global| global.to.as_ref())),
            self.account_id
                .as_deref()
                .or(inherited.and_then(|global| global.account_id.as_deref())),
            bots,
        );
        let active_hours = self.active_hours.clone().or(global.active_hours.clone());
        if active_hours.as_ref().is_some_and(|hours| hours.start == hours.end) {
            return Err(error((
                "activeHours",
                "start and end are the same; the whole day is 00:00 to 24:00".into(),
            )));
        }
        let every = self.every.or(global.every).unwrap_or(Interval::minutes(30));
        if every.ms() == 0 {
            return Ok(None);
        }
        Ok(Some(Heartbeat {
            every,
            prompt: self
                .prompt
                .clone()
                .or(global.prompt.clone())
                .filter(|text| !text.trim().is_empty()),
            model: self.model.clone().or(global.model.clone()),
            target: target.map_err(error)?,
            active_hours,
            include_reasoning: self.include_reasoning.or(global.include_reasoning).unwrap_or(false),
            ack_max_chars: self.ack_max_chars.or(global.ack_max_chars).unwrap_or(300),
            isolated: self.isolated_session.or(global.isolated_session).unwrap_or(true),
            pause_after_idle: self
                .pause_after_idle
                .or(global.pause_after_idle)
                .filter(|idle| idle.ms() > 0),
        }))
    }
}
