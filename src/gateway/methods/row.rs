//! A session's settings, as clients see them.

use crate::{
    catalog::Offer,
    engine::SessionView,
    level::Thinking,
    protocol::{ChoiceInfo, ModelOptions, OverrideValue, SessionInfo, SettingInfo},
    settings::{Fast, Overrides, Resolved, Setting, SettingsScope, Source, Sourced},
};

pub(super) fn row(view: &SessionView, scope: SettingsScope<'_>) -> SessionInfo {
    let overrides = &view.session.overrides;
    let now = scope.resolve(overrides);
    let stored = |setting| take(setting, &mut overrides.clone());
    let settings = Setting::ALL.iter().map(|&setting| {
        let (value, source) = in_force(setting, &now);
        let (stored, inherited) = (stored(setting), inherited(setting, scope, overrides));
        (setting.to_string(), SettingInfo { value, source: name(source).into(), stored, inherited })
    });
    SessionInfo {
        key: view.key.to_string(),
        updated_at: view.session.updated_at,
        running: !view.session.queue.is_empty(),
        offering: offering(scope, overrides),
        model_override: stored(Setting::Model),
        thinking_level: stored(Setting::Thinking),
        fast_mode: overrides.fast.map(|fast| match fast {
            Fast::Auto => OverrideValue::Text(fast.to_string()),
            Fast::On | Fast::Off => OverrideValue::Switch(fast == Fast::On),
        }),
        verbose_level: stored(Setting::Verbose),
        reasoning_level: stored(Setting::Reasoning),
        trace_level: stored(Setting::Trace),
        response_usage: stored(Setting::Usage),
        settings: settings.collect(),
    }
}

pub(super) fn offering(scope: SettingsScope<'_>, overrides: &Overrides) -> ModelOptions {
    let now = scope.resolve(overrides);
    let (model, levels) = (now.model.value.as_deref(), levels(now.offers()));
    let choices = scope.choices(Setting::Thinking, &now);
    ModelOptions {
        model_provider: model.map(|model| model.id.provider.clone()),
        model: model.map(|model| model.id.name.clone()),
        thinking_options: levels.iter().map(|level| level.label.clone()).collect(),
        thinking_levels: levels,
        thinking_default: inherited(Setting::Thinking, scope, overrides),
        thinking_auto: choices.iter().any(|choice| choice.value == Thinking::Auto.word()),
        fast_tier: model.is_some_and(|model| model.has_fast_tier()),
    }
}

pub(super) fn levels<'a>(offers: impl IntoIterator<Item = &'a Offer>) -> Vec<ChoiceInfo> {
    let choice =
        |offer: &Offer| ChoiceInfo { id: offer.level.to_string(), label: offer.label().into() };
    offers.into_iter().map(choice).collect()
}

/// The id of the value of `setting`, and its source.
pub(super) fn in_force(setting: Setting, now: &Resolved) -> (String, Source) {
    fn word(sourced: Sourced<impl ToString>) -> (String, Source) {
        (sourced.value.to_string(), sourced.source)
    }
    match setting {
        Setting::Model => {
            let id = now.model.value.as_ref().map(|model| model.id.to_string());
            (id.unwrap_or_default(), now.model.source)
        }
        Setting::Thinking => match now.effort.asked {
            auto @ Sourced { value: Thinking::Auto, .. } => word(auto),
            Sourced { source, .. } => (now.effort.level.to_string(), source),
        },
        Setting::Fast => word(now.fast),
        Setting::Reasoning => word(now.reasoning),
        Setting::Verbose => word(now.verbose),
        Setting::Trace => word(now.trace),
        Setting::Usage => word(now.usage),
    }
}

/// What would be in force if the override of `setting` were cleared.
fn inherited(setting: Setting, scope: SettingsScope<'_>, overrides: &Overrides) -> String {
    let mut cleared = overrides.clone();
    take(setting, &mut cleared);
    in_force(setting, &scope.resolve(&cleared)).0
}

/// Takes the override of `setting` out of `overrides`.
fn take(setting: Setting, overrides: &mut Overrides) -> Option<String> {
    fn word(value: &mut Option<impl ToString>) -> Option<String> {
        value.take().map(|value| value.to_string())
    }
    match setting {
        Setting::Model => overrides.model.take(),
        Setting::Thinking => word(&mut overrides.thinking),
        Setting::Fast => word(&mut overrides.fast),
        Setting::Reasoning => word(&mut overrides.reasoning),
        Setting::Verbose => word(&mut overrides.verbose),
        Setting::Trace => word(&mut overrides.trace),
        Setting::Usage => word(&mut overrides.usage),
    }
}

fn name(source: Source) -> &'static str {
    match source {
        Source::Session => "session",
        Source::Chat => "chat",
        Source::Agent => "agent",
        Source::Model => "model",
        Source::Global => "global",
        Source::BuiltIn => "builtIn",
    }
}
