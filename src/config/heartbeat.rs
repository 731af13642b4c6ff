//! The keys of an agent's heartbeat.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActiveHours, Bot, ConfigError, Interval, Target, To};

/// A check that the agent makes by itself at an interval.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct HeartbeatConfig {
    /// The time between two heartbeats. The default is `30m`, and `0m` turns them off.
    pub every: Option<Interval>,
    /// A prompt to use instead of following the checklist. It may contain directives.
    pub prompt: Option<String>,
    /// The model for heartbeats. The default is the agent's model.
    pub model: Option<String>,
    /// Who gets alerts: `owner` (the default), `last`, `none`, `web`, or a channel.
    pub target: Option<String>,
    /// The chat on that channel. The default is the owner's chat.
    pub to: Option<To>,
    /// The bot on that channel, if it has several.
    pub account_id: Option<String>,
    /// The hours in which heartbeats run. The default is the whole day.
    pub active_hours: Option<ActiveHours>,
    /// Whether an alert comes after a message with the model's reasoning.
    pub include_reasoning: Option<bool>,
    /// How many characters a reply may have besides `HEARTBEAT_OK` and still count as all clear.
    /// The default is 300.
    pub ack_max_chars: Option<usize>,
    /// Whether a heartbeat starts with an empty context (the default) instead of its recipient's
    /// history.
    pub isolated_session: Option<bool>,
    /// Pauses heartbeats when their recipient has not written for this long, such as `7d`.
    pub pause_after_idle: Option<Interval>,
}

/// An agent's heartbeat, with the defaults filled in.
#[derive(Clone, Debug)]
pub struct Heartbeat {
    /// The time between two heartbeats. It is never 0.
    pub every: Interval,
    /// `None` selects the default prompt.
    pub prompt: Option<String>,
    /// The model for heartbeats. The default is the agent's model.
    pub model: Option<String>,
    /// Who gets alerts.
    pub target: Target,
    /// `None` means the whole day.
    pub active_hours: Option<ActiveHours>,
    /// Whether an alert comes after the model's reasoning.
    pub include_reasoning: bool,
    /// How many characters a reply may have besides `HEARTBEAT_OK` and still count as all clear.
    pub ack_max_chars: usize,
    /// Whether a heartbeat starts with an empty context.
    pub isolated: bool,
    /// How long its recipient may be silent before it pauses.
    pub pause_after_idle: Option<Interval>,
}

impl HeartbeatConfig {
    /// Validates this table, which is at `path`, and fills in unset keys from `global`. Returns
    /// `None` if the heartbeat is off.
    pub(super) fn check(
        &self,
        global: &Self,
        path: &str,
        bots: &[Bot],
    ) -> Result<Option<Heartbeat>, ConfigError> {
        let error = |(key, problem): (&str, String)| {
            ConfigError::new(format!("{path}.heartbeat.{key}"), problem)
        };
        // A chat id is inherited only together with the channel that it belongs to.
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
