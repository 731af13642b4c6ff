//! Listing sessions, and changing their settings.

use super::{
    ClientState, DEFAULT_PAGE_SIZE, random_id,
    row::{offering, row},
};
use crate::{
    engine::{RequestBody, RequestOutcome},
    protocol::{
        ChoiceInfo, GatewayError, ListSessions, OverrideValue, PatchResult, PatchSession,
        ResolvedModel, SessionDetails, SessionList,
    },
    session::SessionKey,
    settings::{Directive, Overrides, Setting},
    store::SessionQuery,
};

impl ClientState<'_> {
    pub(super) async fn list(&self, params: ListSessions) -> Result<SessionList, GatewayError> {
        let query = SessionQuery {
            search: params.search.unwrap_or_default().trim().into(),
            cursor: params.cursor,
            limit: params.limit.unwrap_or(DEFAULT_PAGE_SIZE),
        };
        query.check_cursor().map_err(GatewayError::invalid)?;
        let page = self.gateway.engine.sessions.list(&query).await?;
        let (snapshot, admin) = (self.gateway.engine.config.snapshot(), self.is_admin());
        let new = SessionKey::new(&snapshot.config.default_agent().id, "");
        Ok(SessionList {
            count: page.views.len(),
            total: page.total,
            cursor: page.cursor,
            defaults: offering(snapshot.scope(&new, None, admin), &Overrides::default()),
            sessions: page
                .views
                .iter()
                .map(|view| row(view, view.scope(&snapshot, admin)))
                .collect(),
        })
    }

    pub(super) async fn describe(&self, key: &str) -> Result<SessionDetails, GatewayError> {
        let view = self.gateway.engine.sessions.view(&self.key(key)?).await?;
        let snapshot = self.gateway.engine.config.snapshot();
        let scope = view.scope(&snapshot, self.is_admin());
        let now = scope.resolve(&view.session.overrides);
        let choices = Setting::ALL.iter().map(|&setting| {
            let choices = scope.choices(setting, &now).into_iter();
            let choices =
                choices.map(|choice| ChoiceInfo { id: choice.value, label: choice.label });
            (setting.to_string(), choices.collect())
        });
        Ok(SessionDetails { session: row(&view, scope), choices: choices.collect() })
    }

    pub(super) async fn patch(
        &mut self,
        params: PatchSession,
    ) -> Result<PatchResult, GatewayError> {
        let key = self.key(&params.key)?;
        let body = RequestBody::Patch { directives: directives(params)?, menu: None };
        let text = match self.submit(random_id(), &key, body).await? {
            RequestOutcome::Answered(text) => text.render(self.language),
            _ => String::new(),
        };
        let entry = self.describe(key.as_str()).await?.session;
        let resolved = ResolvedModel {
            model_provider: entry.offering.model_provider.clone(),
            model: entry.offering.model.clone(),
            thinking_level: entry.settings[Setting::Thinking.word()].value.clone(),
            thinking_levels: entry.offering.thinking_levels.clone(),
        };
        Ok(PatchResult { ok: true, key: key.to_string(), text, entry, resolved })
    }
}

/// The directives that a person would type for `patch`.
fn directives(mut patch: PatchSession) -> Result<Vec<Directive>, GatewayError> {
    let given = Setting::ALL.iter().filter_map(|&setting| {
        Some(match patch.field_mut(setting).take()? {
            None => Directive::clear(setting),
            Some(OverrideValue::Switch(on)) => {
                Directive::set(setting, if on { "on" } else { "off" })
            }
            Some(OverrideValue::Text(text)) => Directive::set(setting, text.trim()),
        })
    });
    let directives: Vec<_> = given.collect();
    if directives.is_empty() || directives.iter().any(|one| one.new_value().is_none()) {
        let keys: Vec<_> = Setting::ALL.iter().map(|setting| setting.patch_key()).collect();
        let message = format!("a patch needs a value or null for one of {}", keys.join(", "));
        return Err(GatewayError::invalid(message));
    }
    Ok(directives)
}
