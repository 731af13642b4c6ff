//! Finds the value in force for each setting, with its source.

use std::sync::Arc;

use thinkd_channel::Choice;

use super::{Fast, Overrides, Reasoning, Setting, Switch, Verbose};
use crate::{
    catalog::{Model, Offer, Profile, Reach},
    config::{Agent, Config, Defaults},
    level::{Level, Thinking},
};

/// Everything but overrides that decides a setting: who asks which agent, and where.
#[derive(Clone, Copy)]
pub struct SettingsScope<'a> {
    /// The config.
    pub config: &'a Config,
    /// The agent.
    pub agent: &'a Agent,
    /// What the chat's channel and rooms set.
    pub chat: Defaults,
    /// Whether the asker is an owner, whom no cap binds and who may name any model.
    pub owner: bool,
}

/// Where a value comes from, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The session's override, or the message's own.
    Session,
    /// The chat's default.
    Chat,
    /// The agent's default.
    Agent,
    /// The model's `params`.
    Model,
    /// `agents.defaults`.
    Global,
    /// Nothing sets it.
    BuiltIn,
}

/// A value, and where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sourced<T> {
    /// The value.
    pub value: T,
    /// Its source.
    pub source: Source,
}

/// The values in force.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// The model; `None` if none is set up.
    pub model: Sourced<Option<Arc<Model>>>,
    /// The model's profile, or the generic one.
    pub profile: Arc<Profile>,
    /// The thinking level.
    pub effort: Effort,
    /// Fast mode.
    pub fast: Sourced<Fast>,
    /// How reasoning is shown.
    pub reasoning: Sourced<Reasoning>,
    /// How tool use is shown.
    pub verbose: Sourced<Verbose>,
    /// Whether trace lines are shown.
    pub trace: Sourced<Switch>,
    /// Whether replies get a footer.
    pub usage: Sourced<Switch>,
}

/// The thinking level: what was asked for, and what that comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// What was asked for.
    pub asked: Sourced<Thinking>,
    /// The offered level that is used; under auto, when no other is picked.
    pub level: Level,
    /// The highest level that the asker may use.
    pub ceiling: Option<Level>,
    /// Whether the ceiling lowered the level.
    pub capped: bool,
}

impl SettingsScope<'_> {
    /// The values in force under `overrides`. A message's inline directives are laid over its
    /// session's overrides first.
    pub fn resolve(&self, overrides: &Overrides) -> Resolved {
        use Source::{Agent, Chat, Global, Session};
        let (chat, agent, global) = (self.chat, self.agent.own, self.agent.global);
        let model = self.model(overrides);
        let params = model.value.as_deref();
        let profile = params.map_or_else(Profile::generic, |model| model.profile.clone());
        let thinking = [
            (Session, overrides.thinking),
            (Chat, chat.thinking),
            (Agent, agent.thinking),
            (Source::Model, params.and_then(|model| model.thinking_default)),
            (Global, global.thinking),
        ];
        let fast = [
            (Session, overrides.fast),
            (Chat, chat.fast),
            (Agent, agent.fast),
            (Source::Model, params.and_then(|model| model.fast_default)),
            (Global, global.fast),
        ];
        let reasoning = [
            (Session, overrides.reasoning),
            (Chat, chat.reasoning),
            (Agent, agent.reasoning),
            (Global, global.reasoning),
        ];
        let verbose = [
            (Session, overrides.verbose),
            (Chat, chat.verbose),
            (Agent, agent.verbose),
            (Global, global.verbose),
        ];
        let trace = [(Session, overrides.trace), (Agent, agent.trace), (Global, global.trace)];
        Resolved {
            effort: self.effort(&thinking, &profile),
            fast: first(&fast, Fast::Off),
            reasoning: first(&reasoning, Reasoning::Off),
            verbose: first(&verbose, Verbose::Off),
            trace: first(&trace, Switch::Off),
            usage: first(&[(Session, overrides.usage)], Switch::Off),
            model,
            profile,
        }
    }

    /// A stored model that the config no longer has gives way to the agent's.
    fn model(&self, overrides: &Overrides) -> Sourced<Option<Arc<Model>>> {
        let stored = overrides
            .model
            .as_ref()
            .and_then(|name| self.config.models.find(name, Reach::Any).ok());
        match stored {
            Some(model) => Sourced { value: Some(model), source: Source::Session },
            None => self.agent.model.clone(),
        }
    }

    fn effort(&self, layers: &[(Source, Option<Thinking>)], profile: &Profile) -> Effort {
        let named = layers.iter().find_map(|(_, thinking)| match thinking {
            Some(Thinking::Level(level)) => Some(*level),
            _ => None,
        });
        let free = profile.remap(named.unwrap_or(profile.default_level())).level;
        let ceiling = self.ceiling();
        let level = free.remap(allowed(profile, ceiling).iter().map(|offer| offer.level));
        let asked = first(layers, Thinking::Level(profile.default_level()));
        Effort { asked, level, ceiling, capped: level != free }
    }

    /// The chat's cap and the agent's both bind.
    fn ceiling(&self) -> Option<Level> {
        let caps = [self.chat.max, self.agent.own.max.or(self.agent.global.max)];
        caps.into_iter().flatten().min_by_key(|level| level.rank()).filter(|_| !self.owner)
    }

    /// Which models the asker may name.
    pub fn reach(&self) -> Reach {
        if self.owner { Reach::Any } else { Reach::Offered }
    }

    /// The values of `setting` that the asker may choose while `resolved` is in force.
    pub fn choices(&self, setting: Setting, resolved: &Resolved) -> Vec<Choice> {
        fn of<T: ToString>(values: &[T]) -> Vec<Choice> {
            values
                .iter()
                .map(|value| Choice { label: value.to_string(), value: value.to_string() })
                .collect()
        }
        match setting {
            Setting::Model => {
                let choice = |model: &Arc<Model>| {
                    let value = model.id.to_string();
                    Choice { label: model.alias.clone().unwrap_or_else(|| value.clone()), value }
                };
                self.config.models.offered().iter().map(choice).collect()
            }
            Setting::Thinking => {
                let choice = |offer: &Offer| Choice {
                    label: offer.label().into(),
                    value: offer.level.to_string(),
                };
                let mut choices: Vec<_> = resolved.offers().into_iter().map(choice).collect();
                if choices.len() > 1 {
                    choices.extend(of(&[Thinking::Auto]));
                }
                choices
            }
            Setting::Fast => of(Fast::ALL),
            Setting::Reasoning => of(Reasoning::ALL),
            Setting::Verbose => of(Verbose::ALL),
            Setting::Trace | Setting::Usage => of(Switch::ALL),
        }
    }
}

impl Resolved {
    /// The model's levels that the asker may use.
    pub fn offers(&self) -> Vec<&Offer> {
        allowed(&self.profile, self.effort.ceiling)
    }

    /// The level in force, as the model offers it.
    pub fn offer(&self) -> &Offer {
        self.profile.remap(self.effort.level)
    }

    /// Fast mode, if anything sets it. When nothing does, providers are told nothing.
    pub fn fast_mode(&self) -> Option<Fast> {
        (self.fast.source != Source::BuiltIn).then_some(self.fast.value)
    }

    /// The level that was asked for, if another is in force.
    pub fn replaced_level(&self) -> Option<Level> {
        let Thinking::Level(asked) = self.effort.asked.value else { return None };
        let meant = self.profile.accept(asked).map(|offer| offer.level);
        (meant != Some(self.effort.level)).then_some(asked)
    }
}

/// The offers within `ceiling`, or the lowest alone if the model has none so low.
fn allowed(profile: &Profile, ceiling: Option<Level>) -> Vec<&Offer> {
    let lowest = profile.remap(Level::Off).level;
    let within =
        |level: Level| level == lowest || ceiling.is_none_or(|cap| level.rank() <= cap.rank());
    profile.offers().iter().filter(|offer| within(offer.level)).collect()
}

fn first<T: Copy>(layers: &[(Source, Option<T>)], otherwise: T) -> Sourced<T> {
    let set = layers
        .iter()
        .find_map(|(source, value)| value.map(|value| Sourced { value, source: *source }));
    set.unwrap_or(Sourced { value: otherwise, source: Source::BuiltIn })
}
