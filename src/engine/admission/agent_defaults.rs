//! `/default`, with which an owner shows or changes the defaults of the chat's agent.

use serde_json::Map;

use super::pending::PendingRequest;
use crate::{
    config::{Config, Subject},
    directive::{self, ParsedMessage, ParserInput},
    engine::RequestOutcome,
    present::directives as present,
    settings::{Directive, Overrides, Setting, SettingsScope, Source},
    text::{self, Text},
};

pub(super) fn run(pending: &mut PendingRequest<'_>, argument: &str) -> RequestOutcome {
    if !pending.request.rights.owner {
        return pending.forbid(text::owners_only());
    }
    let scope = SettingsScope::new(pending.scope.config, pending.scope.agent, true);
    let is_value = &|setting, value: &str| scope.is_value(setting, value);
    let input =
        ParserInput { text: argument, literal: &[], handles: &[], has_more: false, is_value };
    let directives = match directive::parse(input) {
        ParsedMessage::Directives(directives) => directives,
        _ if argument.is_empty() => Vec::new(),
        _ => return pending.refuse(text::nothing_changed(text::default_usage())),
    };
    if directives.iter().all(|directive| directive.new_value().is_none()) {
        return pending.answer(list(scope));
    }
    match store(pending, scope, &directives) {
        Ok(confirmation) => pending.answer(confirmation),
        Err(reason) => pending.refuse(text::nothing_changed(reason)),
    }
}

fn list(scope: SettingsScope<'_>) -> Text {
    let now = scope.resolve(&Overrides::default());
    let keys = Subject::agent(&scope.agent.id).keys();
    let lines = keys.iter().filter_map(|key| Some(present::line(key.setting?, &now)));
    let list = text::agent_defaults(&scope.agent.id, Text::lines(lines));
    Text::join([list, text::default_usage()], "\n\n")
}

/// Adds the change to the session's commit, and returns its confirmation.
fn store(
    pending: &mut PendingRequest<'_>,
    scope: SettingsScope<'_>,
    directives: &[Directive],
) -> Result<Text, Text> {
    let changed =
        scope.apply(&Overrides::default(), directives).map_err(|why| present::refusal(&why))?;
    let subject = Subject::agent(&scope.agent.id);
    let (keys, mut values) = (subject.keys(), Map::new());
    for &setting in &changed.settings {
        let key = keys.iter().find(|key| key.setting == Some(setting));
        let key = key.ok_or_else(|| text::setting_has_no_default(present::title(setting)))?;
        values.insert(key.name.clone(), changed.overrides.get(setting).into());
    }
    let patch = scope.config.patch_defaults(&subject, &values).map_err(Text::verbatim)?;
    pending.update.values.extend(pending.services.defaults.changes(&patch));
    Ok(confirmation(pending, &patch.config, &changed.settings))
}

/// Shows the `changed` defaults in `config`, and which of them this chat does not follow.
fn confirmation(pending: &PendingRequest<'_>, config: &Config, changed: &[Setting]) -> Text {
    let agent = config.agent(&pending.scope.agent.id).unwrap_or(config.default_agent());
    let defaults = SettingsScope::new(config, agent, true).resolve(&Overrides::default());
    let scope = SettingsScope { config, agent, ..pending.scope };
    let here = pending.update.session.settings_for(&pending.request.requester.person, scope);
    let lines = changed.iter().map(|&setting| present::line(setting, &defaults));
    let hidden = changed.iter().filter(|&&setting| {
        matches!(here.get(setting).source, Source::Member | Source::Session | Source::Chat)
    });
    let hidden = hidden.map(|&setting| text::default_not_used_here(present::line(setting, &here)));
    // A default is always offered, so only the earlier config can show a typing error.
    let unlisted = present::unlisted_model(&defaults, &pending.scope.config.models)
        .filter(|_| changed.contains(&Setting::Model));
    text::agent_defaults_changed(&agent.id, Text::lines(lines.chain(unlisted).chain(hidden)))
}
