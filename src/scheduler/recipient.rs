//! Finds the session and the chat that a target stands for just now.

use thinkd_channel::{Account, Address, ChatKind, Origin, Sender};

use super::Scheduler;
use crate::{
    access::{self, AccessDecision},
    config::{Person, Target},
    session::{Chat, Recipient, Requester, SessionKey},
    store::StoreError,
    text::{self, Text},
};

/// Who a target stands for, which may be nobody on purpose; or why it cannot be reached.
pub(super) type Found = Result<Option<Recipient>, Text>;

impl Scheduler {
    pub(super) async fn recipient(
        &self,
        agent: &str,
        target: &Target,
    ) -> Result<Found, StoreError> {
        let setup = self.engine.setup();
        Ok(match target {
            Target::Nobody => Ok(None),
            Target::Web(name) => Ok(Some(web(agent, name))),
            Target::Owner(None) | Target::Last if setup.links.is_empty() => {
                Ok(Some(web(agent, "main")))
            }
            Target::Owner(account) => self.owner(agent, account.as_ref()).await?,
            Target::Last => match self.engine.last_owner().await? {
                Some(last) if self.is_owner(&last.asker).await? && self.can_reach(&last) => {
                    Ok(Some(last))
                }
                _ => self.owner(agent, None).await?,
            },
            Target::Chat { account, id, topic, person } => {
                let Some(link) = setup.link(account) else {
                    return Ok(Err(text::skipped_no_bot()));
                };
                let address = Address { topic: topic.clone(), ..link.direct_address(id) };
                let direct = self.at(address.clone(), Some(id));
                let is_person = match person {
                    Some(person) => *person,
                    None if address.chat == *id => true,
                    // The platform's ids do not tell people from channels.
                    None => {
                        self.is_owner(&direct.asker).await? || self.last_use(&direct).await? > 0
                    }
                };
                Ok(Some(if is_person {
                    direct
                } else {
                    self.at(Address { chat: id.clone(), ..address }, None)
                }))
            }
        })
    }

    /// The first owner's direct chat, with a bot that routes them to `agent` if there is one.
    async fn owner(&self, agent: &str, account: Option<&Account>) -> Result<Found, StoreError> {
        let (setup, owners) = (self.engine.setup(), self.engine.owners().await?);
        let chats = owners.iter().flat_map(|Person { channel, id }| {
            let links = setup.links.iter().filter(move |link| link.account.channel == *channel);
            let links = links.filter(|link| account.is_none_or(|account| *account == link.account));
            links.map(|link| self.at(link.direct_address(id), Some(id)))
        });
        Ok(chats
            .min_by_key(|chat| chat.session.agent() != Some(agent))
            .map(Some)
            .ok_or_else(text::skipped_no_owner))
    }

    /// The direct chat of `person` at `address`, or the group there.
    fn at(&self, address: Address, person: Option<&String>) -> Recipient {
        let rooms: Vec<_> = match person {
            Some(_) => Vec::new(),
            None => [address.chat.clone()].into_iter().chain(address.topic.clone()).collect(),
        };
        let place = if person.is_some() {
            ChatKind::Direct
        } else {
            ChatKind::Group { rooms: rooms.clone() }
        };
        let sender = Sender { id: person.cloned(), name: String::new() };
        let origin = Origin { address, place, sender };
        let route = access::route(&self.engine.setup().config, &origin, None);
        Recipient {
            session: route.session,
            chat: Some(Chat { address: origin.address, rooms, message: None }),
            asker: Requester {
                person: route.person,
                name: "a schedule".into(),
                shared: route.shared,
            },
        }
    }

    pub(super) async fn is_owner(&self, asker: &Requester) -> Result<bool, StoreError> {
        let links = &self.engine.setup().config.people.links;
        let is_them = |owner: &Person| {
            links.get(owner).cloned().unwrap_or_else(|| owner.to_string()) == asker.person
        };
        Ok(self.engine.owners().await?.iter().any(is_them))
    }

    /// Whether the asker of `recipient` may still write in its chat.
    pub(super) async fn is_admitted(&self, recipient: &Recipient) -> Result<bool, StoreError> {
        let (setup, person) = (self.engine.setup(), &recipient.asker.person);
        let Some(Chat { address, rooms, .. }) = &recipient.chat else { return Ok(true) };
        let Some(bot) = setup.config.bot(&address.account) else { return Ok(false) };
        let channel = &address.account.channel;
        let linked = setup.config.people.links.iter().filter(|(_, name)| *name == person);
        let linked = linked.filter(|(who, _)| who.channel == *channel).map(|(who, _)| &*who.id);
        let ids: Vec<_> = linked.chain(person.strip_prefix(&format!("{channel}:"))).collect();
        for id in ids {
            let place = if rooms.is_empty() {
                ChatKind::Direct
            } else {
                ChatKind::Group { rooms: rooms.clone() }
            };
            let sender = Sender { id: Some(id.into()), name: String::new() };
            let origin = Origin { address: address.clone(), place, sender };
            let standing = self.engine.standing(&setup, &address.account, Some(id)).await?;
            if matches!(access::admit(bot, &origin, standing), AccessDecision::Admitted { .. }) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn can_reach(&self, recipient: &Recipient) -> bool {
        let setup = self.engine.setup();
        recipient.chat.as_ref().is_none_or(|chat| setup.link(&chat.address.account).is_some())
    }

    /// When `recipient` last wrote; 0 if never.
    pub(super) async fn last_use(&self, recipient: &Recipient) -> Result<u64, StoreError> {
        Ok(self.engine.view(&recipient.session).await?.session.updated_at)
    }
}

fn web(agent: &str, name: &str) -> Recipient {
    Recipient { session: SessionKey::new(agent, name), chat: None, asker: nobody() }
}

/// Who asks when an errand is for no person in particular.
pub(super) fn nobody() -> Requester {
    Requester { person: "schedule".into(), name: "a schedule".into(), shared: false }
}
