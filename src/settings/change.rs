//! Checks directives and lays them over a session's overrides.

use super::{Fast, Overrides, Reasoning, Setting, SettingsScope, Switch, Verbose};
use crate::{
    catalog::{ModelId, NoSuchModel},
    level::{Level, Thinking},
};

const CLEARING: [&str; 5] = ["default", "inherit", "clear", "reset", "unpin"];

/// A wish to see or to change one setting, not yet checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// The setting.
    pub setting: Setting,
    /// The value as it was written; `None` asks for the one in force.
    pub value: Option<String>,
}

impl Directive {
    /// Sets `setting` to `value`.
    pub fn set(setting: Setting, value: impl Into<String>) -> Self {
        Self { setting, value: Some(value.into()) }
    }

    /// Removes the override of `setting`.
    pub fn clear(setting: Setting) -> Self {
        Self::set(setting, CLEARING[0])
    }

    /// The value to set, unless it only asks.
    pub fn new_value(&self) -> Option<&str> {
        self.value.as_deref().filter(|value| !value.eq_ignore_ascii_case("status"))
    }
}

/// Which settings somebody may store for a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WritePermission {
    /// None.
    Nothing,
    /// The model, the thinking level, fast mode and the footer.
    Steering,
    /// Also those that reveal how the agent works.
    Everything,
}

impl WritePermission {
    /// Whether that covers `setting`.
    pub fn covers(self, setting: Setting) -> bool {
        match self {
            Self::Nothing => false,
            Self::Steering => {
                !matches!(setting, Setting::Verbose | Setting::Reasoning | Setting::Trace)
            }
            Self::Everything => true,
        }
    }
}

/// Overrides with directives laid over them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changed {
    /// The new overrides.
    pub overrides: Overrides,
    /// The settings that were set or cleared, the model first.
    pub settings: Vec<Setting>,
}

/// Why directives were not applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The setting at fault.
    pub setting: Setting,
    /// The value as it was written.
    pub value: String,
    /// What is wrong with it.
    pub reason: RefusalReason,
    /// The labels of the values that would do.
    pub options: Vec<String>,
}

/// What is wrong with a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefusalReason {
    /// It is no value of the setting.
    Unknown,
    /// It names each of the options.
    Ambiguous,
    /// The model lacks the level.
    Lacking(Option<ModelId>),
    /// The level is above this cap.
    Capped(Level),
}

/// Whether `value` clears `setting` or is one of its values on some model. Models' own names and
/// labels are not known here.
pub fn is_word_of(setting: Setting, value: &str) -> bool {
    clears(value)
        || match setting {
            Setting::Model => false,
            Setting::Thinking => Thinking::parse(value).is_some(),
            Setting::Fast => Fast::parse(value).is_some(),
            Setting::Reasoning => Reasoning::parse(value).is_some(),
            Setting::Verbose => Verbose::parse(value).is_some(),
            Setting::Trace | Setting::Usage => Switch::parse(value).is_some(),
        }
}

fn clears(value: &str) -> bool {
    CLEARING.iter().any(|word| word.eq_ignore_ascii_case(value))
}

impl SettingsScope<'_> {
    /// Whether `value` is a value of `setting`, if perhaps not on the session's model.
    pub fn is_value(&self, setting: Setting, value: &str) -> bool {
        let models = &self.config.models;
        is_word_of(setting, value)
            || match setting {
                Setting::Model => {
                    !matches!(models.find(value, self.reach()), Err(NoSuchModel::Unknown))
                }
                Setting::Thinking => {
                    let mut offers =
                        models.offered().iter().flat_map(|model| model.profile.offers());
                    offers.any(|offer| offer.label().eq_ignore_ascii_case(value))
                }
                _ => false,
            }
    }

    /// Lays all of `directives` over `overrides`, or none. The model goes first, so that levels are
    /// checked against it, and the last of a repeat wins.
    pub fn apply(
        &self,
        overrides: &Overrides,
        directives: &[Directive],
    ) -> Result<Changed, Refusal> {
        let mut changed = Changed { overrides: overrides.clone(), settings: Vec::new() };
        for &setting in Setting::ALL {
            let ours = directives.iter().filter(|directive| directive.setting == setting);
            let mut values = ours.filter_map(Directive::new_value).peekable();
            if values.peek().is_some() {
                changed.settings.push(setting);
            }
            for value in values {
                self.set(&mut changed.overrides, setting, value)?;
            }
        }
        Ok(changed)
    }

    fn set(&self, overrides: &mut Overrides, setting: Setting, value: &str) -> Result<(), Refusal> {
        fn read<T>(
            value: &str,
            parse: impl FnOnce(&str) -> Result<T, RefusalReason>,
        ) -> Result<Option<T>, RefusalReason> {
            (!clears(value)).then(|| parse(value)).transpose()
        }
        fn word<T>(value: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>, RefusalReason> {
            read(value, |value| parse(value).ok_or(RefusalReason::Unknown))
        }
        let mut candidates = None;
        let outcome = match setting {
            Setting::Model => {
                read(value, |name| match self.config.models.find(name, self.reach()) {
                    Ok(model) => Ok(model.id.to_string()),
                    Err(NoSuchModel::Unknown) => Err(RefusalReason::Unknown),
                    Err(NoSuchModel::Ambiguous(models)) => {
                        candidates = Some(models.iter().map(ModelId::to_string).collect());
                        Err(RefusalReason::Ambiguous)
                    }
                })
                .map(|model| overrides.model = model)
            }
            Setting::Thinking => read(value, |value| self.thinking(overrides, value))
                .map(|thinking| overrides.thinking = thinking),
            Setting::Fast => word(value, Fast::parse).map(|fast| overrides.fast = fast),
            Setting::Reasoning => {
                word(value, Reasoning::parse).map(|mode| overrides.reasoning = mode)
            }
            Setting::Verbose => word(value, Verbose::parse).map(|mode| overrides.verbose = mode),
            Setting::Trace => word(value, Switch::parse).map(|trace| overrides.trace = trace),
            Setting::Usage => word(value, Switch::parse).map(|usage| overrides.usage = usage),
        };
        outcome.map_err(|reason| {
            let choices = self.choices(setting, &self.resolve(overrides));
            let options = candidates
                .unwrap_or_else(|| choices.into_iter().map(|choice| choice.label).collect());
            Refusal { setting, value: value.into(), reason, options }
        })
    }

    fn thinking(&self, overrides: &Overrides, value: &str) -> Result<Thinking, RefusalReason> {
        let resolved = self.resolve(overrides);
        let lacking =
            || RefusalReason::Lacking(resolved.model.value.as_ref().map(|model| model.id.clone()));
        let labelled = resolved
            .profile
            .offers()
            .iter()
            .find(|offer| offer.label().eq_ignore_ascii_case(value));
        let asked =
            labelled.map(|offer| Thinking::Level(offer.level)).or_else(|| Thinking::parse(value));
        let level = match asked.ok_or(RefusalReason::Unknown)? {
            Thinking::Auto if resolved.offers().len() > 1 => return Ok(Thinking::Auto),
            Thinking::Auto => return Err(lacking()),
            Thinking::Level(level) => resolved.profile.accept(level).ok_or_else(lacking)?.level,
        };
        match resolved.effort.ceiling {
            Some(cap) if resolved.offers().iter().all(|offer| offer.level != level) => {
                Err(RefusalReason::Capped(cap))
            }
            _ => Ok(Thinking::Level(level)),
        }
    }
}
