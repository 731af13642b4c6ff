//! Validates directives and applies them to a session's overrides.

use super::{Overrides, Setting, SettingsScope};
use crate::{
    catalog::{ModelId, NoSuchModel},
    level::{Level, Thinking},
    text::in_english,
};

const CLEAR_WORDS: [&str; 5] = ["default", "inherit", "clear", "reset", "unpin"];

/// A request to show or change one setting. Its value has not been validated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    pub setting: Setting,
    /// The value as it was typed. `None` asks for the current value.
    pub value: Option<String>,
}

impl Directive {
    /// Sets `setting` to `value`.
    pub fn set(setting: Setting, value: impl Into<String>) -> Self {
        Self { setting, value: Some(value.into()) }
    }

    /// Removes the override of `setting`.
    pub fn clear(setting: Setting) -> Self {
        Self::set(setting, CLEAR_WORDS[0])
    }

    /// The value to set, or `None` if the directive only asks for the current value.
    pub fn new_value(&self) -> Option<&str> {
        self.value.as_deref().filter(|value| !value.eq_ignore_ascii_case("status"))
    }
}

/// Which settings somebody may store for a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WritePermission {
    /// Every setting, but only for their own messages. They may not change the history, or stop
    /// other people's turns.
    OwnMessages,
    /// Every setting that is not `admin_only`.
    Steering,
    /// Every setting.
    Everything,
}

impl WritePermission {
    /// Whether this permission allows storing `setting`.
    pub fn covers(self, setting: Setting) -> bool {
        match self {
            Self::Steering => !setting.descriptor().admin_only,
            Self::OwnMessages | Self::Everything => true,
        }
    }
}

/// The result of applying directives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changed {
    pub overrides: Overrides,
    /// The settings that were set or cleared, the model first.
    pub settings: Vec<Setting>,
}

/// Why directives were not applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The setting whose value was refused.
    pub setting: Setting,
    /// The value as it was written.
    pub value: String,
    pub reason: RefusalReason,
    /// The labels of the valid values.
    pub options: Vec<String>,
}

/// What is wrong with a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefusalReason {
    /// The setting has no such value.
    Unknown,
    /// The name matches several models, which the refusal's options list.
    Ambiguous,
    /// The model does not offer the level.
    Lacking(Option<ModelId>),
    /// The level is above this cap.
    Capped(Level),
    /// Every level of the model is above this cap.
    ModelAboveCap(Level),
}

/// Whether `value` clears `setting` or is one of its keywords. Model names and model-specific level
/// labels need the catalog; see [`SettingsScope::is_value`].
pub fn is_word_of(setting: Setting, value: &str) -> bool {
    clears(value) || (setting != Setting::Model && Overrides::default().set(setting, value))
}

/// Whether `value` is a word that removes a setting, such as `default`.
pub fn clears(value: &str) -> bool {
    CLEAR_WORDS.iter().any(|word| word.eq_ignore_ascii_case(value))
}

impl SettingsScope<'_> {
    /// Whether `value`, in any language, is valid for `setting` on at least one model.
    pub fn is_value(&self, setting: Setting, value: &str) -> bool {
        self.is_own_word(setting, value) || self.is_own_word(setting, in_english(value))
    }

    /// Whether `value` is a keyword, or a name or label from the config. These come before a
    /// translation, so that a model may be called `standard`.
    fn is_own_word(&self, setting: Setting, value: &str) -> bool {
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

    /// Applies all of `directives` to `overrides`, or none if one is invalid. The model is applied
    /// first, so that levels are checked against it. If a setting is repeated, the last value wins.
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

    fn set(&self, overrides: &mut Overrides, setting: Setting, typed: &str) -> Result<(), Refusal> {
        let value = if self.is_own_word(setting, typed) { typed } else { in_english(typed) };
        if clears(value) {
            overrides.clear(setting);
            return Ok(());
        }
        let refuse = |reason, options| Refusal { setting, value: typed.into(), reason, options };
        let result = match setting {
            Setting::Model => match self.config.models.find(value, self.reach()) {
                Ok(model) => match self.ceiling().filter(|_| !self.allows(&model)) {
                    Some(cap) => Err(RefusalReason::ModelAboveCap(cap)),
                    None => Ok(model.id.to_string()),
                },
                Err(NoSuchModel::Unknown) => Err(RefusalReason::Unknown),
                Err(NoSuchModel::Ambiguous(models)) => {
                    let candidates = models.iter().map(ModelId::to_string).collect();
                    return Err(refuse(RefusalReason::Ambiguous, candidates));
                }
            },
            Setting::Thinking => self.thinking(overrides, value).map(|level| level.to_string()),
            _ => Ok(value.to_owned()),
        };
        let reason = match result {
            Ok(checked) if overrides.set(setting, &checked) => return Ok(()),
            Ok(_) => RefusalReason::Unknown,
            Err(reason) => reason,
        };
        let choices = self.choices(setting, &self.resolve(overrides));
        Err(refuse(reason, choices.into_iter().map(|choice| choice.label).collect()))
    }

    fn thinking(&self, overrides: &Overrides, value: &str) -> Result<Thinking, RefusalReason> {
        let resolved = self.resolve(overrides);
        let unsupported =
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
            Thinking::Auto => return Err(unsupported()),
            Thinking::Level(level) => resolved.profile.accept(level).ok_or_else(unsupported)?.level,
        };
        match resolved.effort.ceiling {
            Some(cap) if resolved.offers().iter().all(|offer| offer.level != level) => {
                Err(RefusalReason::Capped(cap))
            }
            _ => Ok(Thinking::Level(level)),
        }
    }
}
