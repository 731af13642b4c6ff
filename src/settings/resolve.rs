//! Finds the effective value of each setting, and its source.

use std::sync::Arc;

use thinkd_channel::Choice;

use crate::{
    catalog::{Model, Offer, Profile, Reach},
    config::{Agent, Config, Defaults},
    level::Level,
    overrides::{Overrides, Setting, Source, Sourced, setting_fields, values::*},
};

/// Everything apart from overrides that decides a setting: the requester, the agent and the chat.
#[derive(Clone, Copy)]
pub struct SettingsScope<'a> {
    pub config: &'a Config,
    pub agent: &'a Agent,
    /// The defaults of the chat's channel and rooms.
    pub chat: Defaults,
    /// The name of the model that the chat's rooms set.
    pub chat_model: Option<&'a str>,
    /// Whether the requester is an owner. Owners have no level cap and may name any model.
    pub owner: bool,
}

/// The values that each source sets, in order of precedence.
type Layers<'a> = [(Source, &'a Overrides); 5];

macro_rules! declare_resolved {
    ($($variant:ident $field:ident $type:ident $built_in:expr;)+) => {
        /// The effective value of every setting.
        #[derive(Clone, Debug)]
        pub struct Resolved {
            /// `None` if no model is configured.
            pub model: Sourced<Option<Arc<Model>>>,
            /// The model's profile, or the generic one if there is no model.
            pub profile: Arc<Profile>,
            pub effort: Effort,
            $(pub $field: Sourced<$type>,)+
        }

        impl Resolved {
            fn new(
                model: Sourced<Option<Arc<Model>>>,
                profile: Arc<Profile>,
                effort: Effort,
                layers: &Layers<'_>,
            ) -> Self {
                $(let $field = first_set(layers, |layer| layer.$field.clone(), $built_in);)+
                Self { model, profile, effort, $($field,)+ }
            }

            pub fn set_source(&mut self, setting: Setting, source: Source) {
                match setting {
                    Setting::Model => self.model.source = source,
                    Setting::Thinking => self.effort.asked.source = source,
                    $(Setting::$variant => self.$field.source = source,)+
                }
            }

            /// The effective value of `setting` in its canonical spelling. A missing model is empty.
            pub fn get(&self, setting: Setting) -> Sourced<String> {
                let (value, source) = match setting {
                    Setting::Model => {
                        let id = self.model.value.as_ref().map(|model| model.id.to_string());
                        (id.unwrap_or_default(), self.model.source)
                    }
                    Setting::Thinking => (self.effort.effective().to_string(), self.effort.asked.source),
                    $(Setting::$variant => (self.$field.value.to_string(), self.$field.source),)+
                };
                Sourced { value, source }
            }
        }
    };
}
setting_fields!(built_in => declare_resolved);

/// The requested thinking level, and the level that is used after remapping and capping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    pub asked: Sourced<Thinking>,
    /// The level that is used. Under `auto`, it is the fallback for when no level is picked.
    pub level: Level,
    /// The highest level that the requester may use.
    pub ceiling: Option<Level>,
    /// Whether the ceiling lowered the level.
    pub capped: bool,
}

impl Effort {
    /// `auto` if that was requested, and otherwise the level that is used.
    pub fn effective(&self) -> Thinking {
        match self.asked.value {
            Thinking::Auto => Thinking::Auto,
            Thinking::Level(_) => Thinking::Level(self.level),
        }
    }
}

impl<'a> SettingsScope<'a> {
    /// The scope of a request that comes from no chat.
    pub fn new(config: &'a Config, agent: &'a Agent, owner: bool) -> Self {
        Self { config, agent, chat: Defaults::default(), chat_model: None, owner }
    }

    /// Resolves every setting. Apply a message's inline directives to `overrides` first.
    pub fn resolve(&self, overrides: &Overrides) -> Resolved {
        let model = self.model(overrides);
        let params = model.value.as_deref();
        let profile = params.map_or_else(Profile::generic, |model| model.profile.clone());
        let model_defaults = Overrides {
            thinking: params.and_then(|model| model.thinking_default),
            fast: params.and_then(|model| model.fast_default),
            ..Overrides::default()
        };
        let layers = [
            (Source::Session, overrides),
            (Source::Chat, &self.chat.into()),
            (Source::Agent, &self.agent.own.into()),
            (Source::Model, &model_defaults),
            (Source::Global, &self.agent.global.into()),
        ];
        let effort = self.effort(&layers, &profile);
        Resolved::new(model, profile, effort, &layers)
    }

    /// If the stored model is no longer configured or is above the requester's cap, the default
    /// one is used.
    fn model(&self, overrides: &Overrides) -> Sourced<Option<Arc<Model>>> {
        let stored = overrides
            .model
            .as_ref()
            .and_then(|name| self.config.models.find(name, Reach::Any).ok())
            .filter(|model| self.allows(model));
        match stored {
            Some(model) => Sourced { value: Some(model), source: Source::Session },
            None => self.default_model(),
        }
    }

    /// The chat's model, or else the agent's.
    fn default_model(&self) -> Sourced<Option<Arc<Model>>> {
        match self.chat_model.and_then(|name| self.config.models.find(name, Reach::Any).ok()) {
            Some(model) => Sourced { value: Some(model), source: Source::Chat },
            None => self.agent.model.clone(),
        }
    }

    fn effort(&self, layers: &Layers<'_>, profile: &Profile) -> Effort {
        let named = layers.iter().find_map(|(_, layer)| match layer.thinking {
            Some(Thinking::Level(level)) => Some(level),
            _ => None,
        });
        let free = profile.remap(named.unwrap_or(profile.default_level())).level;
        let ceiling = self.ceiling();
        let level = profile.remap_within(free, ceiling).level;
        let asked =
            first_set(layers, |layer| layer.thinking, Thinking::Level(profile.default_level()));
        Effort { asked, level, ceiling, capped: level != free }
    }

    /// The lower of the chat's cap and the agent's cap. Owners have none.
    pub fn ceiling(&self) -> Option<Level> {
        let caps = [self.chat.max, self.agent.own.max.or(self.agent.global.max)];
        caps.into_iter().flatten().min_by_key(|level| level.rank()).filter(|_| !self.owner)
    }

    /// Whether the requester's cap lets them use `model`. The default model always runs, if need
    /// be at a lowest level that is above the cap.
    pub fn allows(&self, model: &Model) -> bool {
        model.profile.fits(self.ceiling())
            || self.default_model().value.is_some_and(|own| own.id == model.id)
    }

    /// Which models the requester may name.
    pub fn reach(&self) -> Reach {
        if self.owner { Reach::Any } else { Reach::Offered }
    }

    /// The values of `setting` that the requester may choose, given the `resolved` settings.
    pub fn choices(&self, setting: Setting, resolved: &Resolved) -> Vec<Choice> {
        let unlabelled = |value: String| Choice { label: value.clone(), value };
        match setting {
            Setting::Model => {
                let choice = |model: &Arc<Model>| {
                    let value = model.id.to_string();
                    Choice { label: model.alias.clone().unwrap_or_else(|| value.clone()), value }
                };
                self.config
                    .models
                    .offered()
                    .iter()
                    .filter(|model| self.allows(model))
                    .map(choice)
                    .collect()
            }
            Setting::Thinking => {
                let choice = |offer: &Offer| Choice {
                    label: offer.label().into(),
                    value: offer.level.to_string(),
                };
                let mut choices: Vec<_> = resolved.offers().into_iter().map(choice).collect();
                if choices.len() > 1 {
                    choices.push(unlabelled(Thinking::Auto.to_string()));
                }
                choices
            }
            _ => setting.suggestions().into_iter().map(unlabelled).collect(),
        }
    }
}

impl Resolved {
    /// The model's levels that the requester may use.
    pub fn offers(&self) -> Vec<&Offer> {
        self.profile.offers_within(self.effort.ceiling).collect()
    }

    /// The model's entry for the effective level.
    pub fn offer(&self) -> &Offer {
        self.profile.remap(self.effort.level)
    }

    /// Fast mode, or `None` if nothing sets it. In that case the request does not mention it.
    pub fn fast_mode(&self) -> Option<Fast> {
        (self.fast.source != Source::BuiltIn).then_some(self.fast.value)
    }

    /// The requester's cap, if even the model's lowest level is above it.
    pub fn exceeded_cap(&self) -> Option<Level> {
        self.effort.ceiling.filter(|cap| !self.profile.fits(Some(*cap)))
    }

    /// The requested level, if remapping or a cap replaced it.
    pub fn replaced_level(&self) -> Option<Level> {
        let Thinking::Level(asked) = self.effort.asked.value else { return None };
        let meant = self.profile.accept(asked).map(|offer| offer.level);
        (meant != Some(self.effort.level)).then_some(asked)
    }
}

/// Returns the value of the first layer that sets `field`, or else `built_in`.
fn first_set<T>(
    layers: &Layers<'_>,
    field: impl Fn(&Overrides) -> Option<T>,
    built_in: T,
) -> Sourced<T> {
    let set =
        layers.iter().find_map(|&(source, layer)| Some(Sourced { value: field(layer)?, source }));
    set.unwrap_or(Sourced { value: built_in, source: Source::BuiltIn })
}
