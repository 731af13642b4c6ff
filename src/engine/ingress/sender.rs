//! Looks up who sent an event, whether they have access, and which session they write to.

use thinkd_channel::{ChatKind, Origin, Receipt};

use crate::{
    access::{self, AccessDecision, Rights, Route, SenderStatus},
    config::{Config, Person},
    engine::{Engine, Request, RequestBody, RequestNames, moved_chats},
    people::LanguagePreference,
    session::{Chat, Name, Requester},
    store::StoreError,
    text::{Language, Text},
};

pub(super) struct ResolvedSender {
    pub(super) origin: Origin,
    pub(super) chat: Chat,
    pub(super) status: SenderStatus,
    pub(super) access: AccessDecision,
    pub(super) route: Route,
    pub(super) language: Language,
    stored_language: LanguagePreference,
    /// See [`Requester::public`].
    public: bool,
}

impl ResolvedSender {
    /// Returns `None` if the config no longer has the bot, or if the sender is blocked.
    pub(super) async fn resolve(
        engine: &Engine,
        config: &Config,
        mut origin: Origin,
    ) -> Result<Option<Self>, StoreError> {
        let Some(bot) = config.bot(&origin.address.account) else { return Ok(None) };
        let (mut chat, mut former_id) = (Chat::direct(origin.address.clone()), None);
        if let ChatKind::Group { rooms } = &mut origin.place {
            former_id = engine.moved_chats.former_id(&chat.address).await?;
            if let Some(group) = rooms.first_mut() {
                *group = moved_chats::id_for_rules(bot, group, former_id.as_deref()).into();
            }
            chat.rooms.clone_from(rooms);
        }
        let status = engine.people.status(config, &origin).await?;
        if status.blocked {
            return Ok(None);
        }
        let access = access::admit(bot, &origin, status);
        let route = access::route(config, &origin, former_id.as_deref());
        let public = access::is_public(bot, &origin, status);
        let stored_language = engine.people.languages.preference(&route.person).await?;
        let language =
            stored_language.with_client(origin.sender.language.as_deref()).resolve(config);
        Ok(Some(Self { origin, chat, status, access, route, language, stored_language, public }))
    }

    /// Call this only for a sender whom the bot answers, so that strangers cannot fill the store.
    pub(super) async fn remember_language(
        &self,
        engine: &Engine,
        config: &Config,
    ) -> Result<(), StoreError> {
        let (person, tag) = (&self.route.person, self.origin.sender.language.as_deref());
        engine.people.languages.remember_client(person, self.stored_language, tag, config).await
    }

    pub(super) fn refuse(&self, reason: &Text) -> Receipt {
        Receipt::Refused(reason.render(self.language))
    }

    pub(super) fn person(&self) -> Person {
        let Origin { address, sender, .. } = &self.origin;
        Person::new(&address.account.channel, sender.id.as_deref().unwrap_or("anonymous"))
    }

    pub(super) fn name(&self) -> Name {
        Name::new(&self.origin.sender.name, self.origin.sender.username.as_deref())
    }

    /// The request for the platform's event `event_id`.
    pub(super) fn into_request(
        self,
        config: &Config,
        event_id: &str,
        body: RequestBody,
    ) -> Request {
        let rights = Rights::of(config, &self.origin, self.status, &self.route);
        let (id, sender) = (format!("{}/{event_id}", self.origin.address.account), self.person());
        let name = self.origin.sender.id.as_ref().map(|_| self.name());
        let names = Some(RequestNames { sender: name, title: self.origin.title });
        let Route { session, person, shared } = self.route;
        let requester =
            Requester { person, name: self.origin.sender.name, shared, public: self.public };
        let (sender, chat) = (sender.to_string(), Some(self.chat));
        Request {
            id,
            session,
            requester,
            sender,
            rights,
            chat,
            language: self.language,
            names,
            body,
        }
    }
}
