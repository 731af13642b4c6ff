//! A session's settings, as clients see them.

use crate::{
    catalog::Offer,
    engine::SessionView,
    level::Thinking,
    protocol::{
        ChoiceInfo, ModelOptions, OverrideValue, SessionInfo, SettingInfo, StoredOverrides,
    },
    settings::{Fast, Overrides, Setting, SettingsScope, Source, Sourced},
};

/// `scope` is that of the session's person, and `client` that of the client, who may be able to
/// choose more.
pub(super) fn row(
    view: &SessionView,
    scope: SettingsScope<'_>,
    client: SettingsScope<'_>,
) -> SessionInfo {
    let overrides = &view.session.overrides;
    let now = scope.resolve(overrides);
    let settings = Setting::ALL.iter().map(|&setting| {
        let Sourced { value, source } = now.get(setting);
        let (stored, inherited) = (overrides.get(setting), inherited(setting, scope, overrides));
        let (source, capped) =
            (source_name(source).into(), setting == Setting::Thinking && now.effort.capped);
        (setting.to_string(), SettingInfo { value, source, capped, stored, inherited })
    });
    SessionInfo {
        key: view.key.to_string(),
        display_name: view.session.names.display_name(),
        kind: match &view.session.chat {
            Some(chat) if chat.is_direct() => "direct".into(),
            Some(_) => "group".into(),
            None => "web".into(),
        },
        agent_removed: view.key.agent().is_some_and(|agent| scope.config.agent(agent).is_none()),
        updated_at: view.session.updated_at,
        running: !view.session.queue.is_empty(),
        offering: ModelOptions {
            thinking_default: inherited(Setting::Thinking, scope, overrides),
            ..offering(client, overrides)
        },
        overrides: StoredOverrides::from_fn(|setting| match (setting, overrides.fast) {
            // The protocol gives `fastMode` as a boolean unless it is `auto`.
            (Setting::Fast, Some(Fast::On)) => Some(OverrideValue::Switch(true)),
            (Setting::Fast, Some(Fast::Off)) => Some(OverrideValue::Switch(false)),
            _ => overrides.get(setting).map(OverrideValue::Text),
        }),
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

/// The value that `setting` would have if its override were cleared.
fn inherited(setting: Setting, scope: SettingsScope<'_>, overrides: &Overrides) -> String {
    let mut cleared = overrides.clone();
    cleared.clear(setting);
    scope.resolve(&cleared).get(setting).value
}

pub(super) fn source_name(source: Source) -> &'static str {
    match source {
        Source::Member | Source::Session => "session",
        Source::Chat => "chat",
        Source::Agent => "agent",
        Source::Model => "model",
        Source::Global => "global",
        Source::BuiltIn => "builtIn",
    }
}
