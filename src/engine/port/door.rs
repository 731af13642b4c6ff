//! Applies the access rules to one event, and turns it into a request.

use thinkd_channel::{
    Address, ChatKind, Inbound, InboundEvent, Message, MessageId, Origin, Receipt,
};

use super::Port;
use crate::{
    access::{self, AccessDecision, Rights, Route, SenderStatus},
    config::Person,
    engine::{Body, ConfigSnapshot, Engine, Grant, Outcome, Request, admit::read, values::put},
    present::{self, ButtonAction},
    session::{Chat, Requester},
    settings::Directive,
    store::StoreError,
    text,
};

/// Somebody at the door, and what the rules say about them.
pub(super) struct Visitor {
    origin: Origin,
    pub(super) chat: Chat,
    pub(super) standing: SenderStatus,
    pub(super) admission: AccessDecision,
    pub(super) route: Route,
}

impl Visitor {
    fn person(&self) -> Person {
        let Origin { address, sender, .. } = &self.origin;
        Person::new(&address.account.channel, sender.id.as_deref().unwrap_or("anonymous"))
    }
}

fn former_id_key(address: &Address, chat: &str) -> String {
    format!("moved/{}/{chat}", address.account.channel)
}

impl Engine {
    /// Notes that the chat at `old` has the id `new`. It keeps its session and its rules.
    pub(in crate::engine) async fn note_move(
        &self,
        old: &Address,
        new: &str,
    ) -> Result<(), StoreError> {
        tracing::info!(bot = %old.account, "the chat {} has the new id {new}", old.chat);
        self.write(vec![put(former_id_key(old, new), &old.chat)]).await.map(drop)
    }
}

impl Port {
    /// `None` if the config no longer has this bot.
    pub(super) async fn visitor(
        &self,
        setup: &ConfigSnapshot,
        mut origin: Origin,
    ) -> Result<Option<Visitor>, StoreError> {
        let Some(bot) = setup.config.bot(&self.link.account) else { return Ok(None) };
        let standing =
            self.engine.standing(setup, &bot.account, origin.sender.id.as_deref()).await?;
        let mut chat = Chat::direct(origin.address.clone());
        let mut former = None;
        if let ChatKind::Group { rooms } = &mut origin.place {
            former = self
                .engine
                .value::<String>(&former_id_key(&chat.address, &chat.address.chat))
                .await?;
            if let Some((former, outermost)) = former.as_ref().zip(rooms.first_mut())
                && !bot.config.groups.contains_key(outermost)
            {
                outermost.clone_from(former);
            }
            chat.rooms.clone_from(rooms);
        }
        let admission = access::admit(bot, &origin, standing);
        let route = access::route(&setup.config, &origin, former.as_deref());
        Ok(Some(Visitor { origin, chat, standing, admission, route }))
    }

    pub(super) async fn take(&self, inbound: Inbound) -> Result<Receipt, StoreError> {
        let setup = self.engine.setup();
        let Some(mut visitor) = self.visitor(&setup, inbound.origin).await? else {
            return Ok(Receipt::Ignored);
        };
        let admitted = matches!(visitor.admission, AccessDecision::Admitted { .. });
        let body = match inbound.event {
            InboundEvent::Message(message) => {
                visitor.chat.message = message.id.clone();
                if let Some(receipt) = self.screen(&setup, &visitor, &message).await? {
                    return Ok(receipt);
                }
                Body::Message { message, inline: Vec::new() }
            }
            _ if !admitted => return Ok(Receipt::Refused(text::no_access().to_string())),
            InboundEvent::ButtonPress { data, menu } => match ButtonAction::parse(&data) {
                Some(ButtonAction::Set(setting, value)) => {
                    Body::Patch { directives: vec![Directive::set(setting, value)], menu }
                }
                press => return self.owners_press(&visitor, press, menu).await,
            },
            InboundEvent::StopDraft(draft) => Body::Stop { draft: Some(draft) },
            InboundEvent::Moved { .. } => return Ok(Receipt::Ignored),
        };
        let pressed = matches!(body, Body::Patch { .. });
        let request = Request {
            id: format!("{}/{}", self.link.account, inbound.id),
            rights: Rights::of(&setup.config, &visitor.origin, visitor.standing, &visitor.route),
            sender: visitor.person().to_string(),
            session: visitor.route.session,
            asker: Requester {
                person: visitor.route.person,
                name: visitor.origin.sender.name,
                shared: visitor.route.shared,
            },
            chat: Some(visitor.chat),
            body,
        };
        Ok(match self.engine.admit(request).await? {
            Outcome::Repeat | Outcome::Ignored => Receipt::Ignored,
            Outcome::Forbidden(why) if pressed => Receipt::Refused(why),
            _ => Receipt::Accepted,
        })
    }

    /// The receipt for a message that goes no further than the door.
    async fn screen(
        &self,
        setup: &ConfigSnapshot,
        visitor: &Visitor,
        message: &Message,
    ) -> Result<Option<Receipt>, StoreError> {
        let (engine, chat, name) = (&self.engine, &visitor.chat, &visitor.origin.sender.name);
        let owner = || Grant {
            person: visitor.person(),
            name: name.clone(),
            account: self.link.account.clone(),
            owner: true,
        };
        if chat.is_direct()
            && visitor.origin.sender.id.is_some()
            && engine.claim(&message.text, owner).await?
        {
            tracing::info!(person = %visitor.person(), "is now the owner");
            engine.notify(chat, text::now_owner().into(), None, Vec::new()).await?;
            return Ok(Some(Receipt::Accepted));
        }
        let scope = setup.scope(&visitor.route.session, Some(chat), visitor.standing.owner);
        let addressed =
            || chat.is_direct() || message.addressed || read(scope, message).addresses_bot();
        Ok(match visitor.admission {
            AccessDecision::Admitted { needs_mention } => {
                (needs_mention && !addressed()).then_some(Receipt::Ignored)
            }
            AccessDecision::Unpaired
                if engine.offer_pairing(visitor.person(), name, chat).await? =>
            {
                Some(Receipt::Accepted)
            }
            AccessDecision::Denied(key) if addressed() => {
                let (bot, rooms) = (&self.link.account, chat.rooms.join(" > "));
                tracing::info!(%bot, person = %visitor.person(), rooms, "a message was turned away by {key}");
                Some(Receipt::Refused(text::no_access().to_string()))
            }
            AccessDecision::Unpaired => Some(Receipt::Refused(text::no_access().to_string())),
            AccessDecision::Denied(_) => Some(Receipt::Ignored),
        })
    }

    /// Takes a press that approves somebody or something.
    async fn owners_press(
        &self,
        visitor: &Visitor,
        press: Option<ButtonAction>,
        menu: Option<MessageId>,
    ) -> Result<Receipt, StoreError> {
        let done = match press {
            Some(_) if !visitor.standing.owner => {
                return Ok(Receipt::Refused(text::owners_only().to_string()));
            }
            Some(ButtonAction::Pair(code)) => self
                .engine
                .approve_pairing(&code)
                .await?
                .map(|pairing| text::approved(pairing.person.to_string())),
            Some(ButtonAction::ApprovalDecision(id, allowed)) => self
                .engine
                .decide(&id, allowed)
                .await?
                .map(|approval| present::access::verdict(&approval.command, allowed)),
            Some(ButtonAction::Set(..)) | None => None,
        };
        let Some(text) = done else {
            return Ok(Receipt::Refused(text::button_expired().to_string()));
        };
        self.engine.notify(&visitor.chat, text.into(), menu, Vec::new()).await?;
        Ok(Receipt::Accepted)
    }
}
