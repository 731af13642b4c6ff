//! Listing, changing and deleting sessions.

use super::{
    ClientState, DEFAULT_PAGE_SIZE, random_id,
    row::{offering, row},
};
use crate::{
    config::{DmScope, Person},
    engine::{ConfigSnapshot, RequestBody, RequestOutcome, SessionView},
    protocol::{
        ACK, Ack, ChoiceInfo, GatewayError, ListSessions, OperatorScope, OverrideValue,
        PatchResult, PatchSession, ResolvedModel, SessionDetails, SessionInfo, SessionList,
    },
    session::{MAX_NAME_CHARS, Requester, SessionKey},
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
        let owners = self.gateway.engine.people.owners.all(&snapshot.config).await?;
        let new = SessionKey::new(&snapshot.config.default_agent().id, "");
        Ok(SessionList {
            count: page.views.len(),
            total: page.total,
            cursor: page.cursor,
            defaults: offering(snapshot.scope(&new, None, admin), &Overrides::default()),
            sessions: page.views.iter().map(|view| self.row(view, &snapshot, &owners)).collect(),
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
        let choices = choices.collect();
        let owners = self.gateway.engine.people.owners.all(&snapshot.config).await?;
        Ok(SessionDetails { session: self.row(&view, &snapshot, &owners), choices })
    }

    fn row(&self, view: &SessionView, snapshot: &ConfigSnapshot, owners: &[Person]) -> SessionInfo {
        let is_an_owners = match &view.session.chat {
            Some(chat) => {
                let bot = snapshot.bot(&chat.address.account);
                let is_theirs = |owner: &Person| {
                    owner.channel == chat.address.account.channel
                        && bot.is_some_and(|bot| {
                            bot.direct_address(&owner.id).chat == chat.address.chat
                        })
                };
                chat.is_direct()
                    && snapshot.config.people.dm_scope != DmScope::Main
                    && owners.iter().any(is_theirs)
            }
            // A web chat is the client's own, unless only clients with a cap have written in it.
            None => {
                let authors = &view.session.log.authors;
                let is_capped_client =
                    |author: &String| author != Requester::ADMIN && author != Requester::SCHEDULE;
                self.is_admin() && (authors.is_empty() || !authors.iter().all(is_capped_client))
            }
        };
        row(view, view.scope(snapshot, is_an_owners), view.scope(snapshot, self.is_admin()))
    }

    /// A session of a removed agent can be deleted too.
    pub(super) async fn delete(&mut self, key: &str) -> Result<Ack, GatewayError> {
        let (sessions, stored) = (&self.gateway.engine.sessions, SessionKey::stored(key.into()));
        let is_stored = stored.is_listed() && sessions.view(&stored).await?.session.updated_at > 0;
        let key = if is_stored { stored } else { self.key(key)? };
        self.require_admin_for_platform_chat(&key).await?;
        self.submit(random_id(), &key, RequestBody::Delete).await?;
        // The deletion is stored, so it is completed even if this wait ends first.
        sessions.wait_until(&key, |session| !session.deleted).await?;
        Ok(ACK)
    }

    async fn require_admin_for_platform_chat(&self, key: &SessionKey) -> Result<(), GatewayError> {
        match self.is_admin()
            || self.gateway.engine.sessions.view(key).await?.session.chat.is_none()
        {
            true => Ok(()),
            false => Err(GatewayError::missing(OperatorScope::Admin)),
        }
    }

    pub(super) async fn patch(
        &mut self,
        params: PatchSession,
    ) -> Result<PatchResult, GatewayError> {
        let key = self.key(&params.key)?;
        let name = params.display_name.clone().map(Option::unwrap_or_default);
        if let Some(name) = &name {
            self.require_admin_for_platform_chat(&key).await?;
            if name.chars().count() > MAX_NAME_CHARS {
                let why = format!("displayName may have at most {MAX_NAME_CHARS} characters");
                return Err(GatewayError::invalid(why));
            }
        }
        let (directives, mut text) = (directives(params)?, String::new());
        // The settings come first, since only they can still be refused.
        if !directives.is_empty() {
            let body = RequestBody::Patch { directives, menu: None };
            if let RequestOutcome::Answered(reply) = self.submit(random_id(), &key, body).await? {
                text = reply.render(self.language);
            }
        }
        if let Some(name) = name {
            self.submit(random_id(), &key, RequestBody::Rename(name)).await?;
        }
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
    let is_empty = directives.is_empty() && patch.display_name.is_none();
    if is_empty || directives.iter().any(|one| one.new_value().is_none()) {
        let keys: Vec<_> = Setting::ALL.iter().map(|setting| setting.patch_key()).collect();
        let message =
            format!("a patch needs a value or null for one of {}, displayName", keys.join(", "));
        return Err(GatewayError::invalid(message));
    }
    Ok(directives)
}
