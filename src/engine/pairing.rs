//! Who has been let in: pairing codes, approved people and the first owner.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use thinkd_channel::{Account, Address, MessageId};

use super::{
    Engine, Setup, now_ms,
    values::{expect, put},
};
use crate::{
    access::Standing,
    config::Person,
    present::{Notice, access as words},
    session::{Chat, SessionKey},
    store::{StoreError, ValueChange},
};

/// `pairing/<account>/<id>`: a [`Pairing`].
const PAIRING: &str = "pairing/";
/// `paired/<account>/<id>`: a [`Grant`].
const PAIRED: &str = "paired/";
/// `owners/<person>`: a [`Grant`].
const OWNERS: &str = "owners/";
/// The code that makes the first owner.
const CLAIM: &str = "owner-code";
const CLAIM_LENGTH: usize = 20;
const CODE_LIFE_MS: u64 = 3600 * 1000;
/// Past this many open codes, strangers get none.
const MAX_CODES: usize = 50;

/// A stranger's wish to use a bot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    /// The code that an owner approves.
    pub code: String,
    /// Who they are.
    pub person: Person,
    /// What they call themselves.
    pub name: String,
    /// Their direct chat.
    pub address: Address,
    /// When the code expires, in milliseconds since 1970.
    pub expires_at: u64,
}

/// Somebody who was let in while the daemon ran, not by the config.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    /// Who they are.
    pub person: Person,
    /// What they called themselves.
    pub name: String,
    /// The bot that they wrote to.
    pub account: Account,
    /// Whether they are an owner.
    pub owner: bool,
}

impl Grant {
    fn key(&self) -> String {
        if self.owner {
            format!("{OWNERS}{}", self.person)
        } else {
            format!("{PAIRED}{}/{}", self.account, self.person.id)
        }
    }
}

impl Pairing {
    fn key(&self) -> String {
        format!("{PAIRING}{}/{}", self.address.account, self.person.id)
    }
}

/// A random code without characters that look alike.
pub(super) fn code(length: usize) -> String {
    let signs = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    (0..length).filter_map(|_| signs.choose(&mut rand::rng()).copied().map(char::from)).collect()
}

impl Engine {
    pub(super) async fn standing(
        &self,
        setup: &Setup,
        account: &Account,
        id: Option<&str>,
    ) -> Result<Standing, StoreError> {
        let Some(id) = id else { return Ok(Standing::default()) };
        let person = Person::new(&account.channel, id);
        let owner = setup.config.people.owners.contains(&person)
            || self.store.get(&format!("{OWNERS}{person}")).await?.is_some();
        Ok(Standing {
            owner,
            paired: !owner && self.store.get(&format!("{PAIRED}{account}/{id}")).await?.is_some(),
        })
    }

    /// The owners: those of the config, then the one who used the owner link.
    pub async fn owners(&self) -> Result<Vec<Person>, StoreError> {
        let mut owners = self.setup().config.people.owners.clone();
        for (_, grant) in self.values::<Grant>(OWNERS).await? {
            if !owners.contains(&grant.person) {
                owners.push(grant.person);
            }
        }
        Ok(owners)
    }

    /// The direct chat of each owner, with the bot `preferred` where that is on their platform.
    pub async fn owner_chats(&self, preferred: Option<&Account>) -> Result<Vec<Chat>, StoreError> {
        let setup = self.setup();
        let chat = |owner: Person| {
            let theirs = setup.links.iter().filter(|link| link.account.channel == owner.channel);
            let link = theirs.min_by_key(|link| Some(&link.account) != preferred)?;
            Some(Chat::direct(link.direct_address(&owner.id)))
        };
        Ok(self.owners().await?.into_iter().filter_map(chat).collect())
    }

    /// The code that makes whoever sends it the owner, while there is none.
    pub async fn owner_code(&self) -> Result<Option<String>, StoreError> {
        if !self.owners().await?.is_empty() {
            return Ok(None);
        }
        self.write(vec![expect::<String>(CLAIM, None), put(CLAIM, &code(CLAIM_LENGTH))]).await?;
        self.value(CLAIM).await
    }

    /// Makes `grant` an owner if `text` ends in the owner code, which is then used up.
    pub(super) async fn claim(
        &self,
        text: &str,
        grant: impl FnOnce() -> Grant,
    ) -> Result<bool, StoreError> {
        let typed = text.split_whitespace().next_back().unwrap_or_default();
        if typed.len() != CLAIM_LENGTH {
            return Ok(false);
        }
        let Some(code) = self.value::<String>(CLAIM).await? else { return Ok(false) };
        if !bool::from(typed.to_ascii_uppercase().as_bytes().ct_eq(code.as_bytes()))
            || !self.owners().await?.is_empty()
        {
            return Ok(false);
        }
        let grant = grant();
        self.write(vec![
            expect(CLAIM, Some(&code)),
            ValueChange::Remove(CLAIM.into()),
            put(grant.key(), &grant),
        ])
        .await
    }

    /// The open pairing codes.
    pub async fn pairings(&self) -> Result<Vec<Pairing>, StoreError> {
        let all = self.values::<Pairing>(PAIRING).await?.into_iter().map(|(_, pairing)| pairing);
        Ok(all.filter(|pairing| pairing.expires_at > now_ms()).collect())
    }

    /// Gives a stranger a code and tells the owners; `false` if they have one, or too many are open.
    pub(super) async fn offer_pairing(
        self: &Arc<Self>,
        person: Person,
        name: &str,
        chat: &Chat,
    ) -> Result<bool, StoreError> {
        let (address, expires_at) = (chat.address.clone(), now_ms() + CODE_LIFE_MS);
        let new = Pairing { code: code(8), person, name: name.into(), address, expires_at };
        let all = self.values::<Pairing>(PAIRING).await?.into_iter().map(|(_, pairing)| pairing);
        let (open, expired): (Vec<_>, Vec<_>) =
            all.partition(|pairing| pairing.expires_at > now_ms());
        if open.len() >= MAX_CODES || open.iter().any(|pairing| pairing.key() == new.key()) {
            return Ok(false);
        }
        let removals = expired.iter().map(|pairing| ValueChange::Remove(pairing.key()));
        let values = removals.chain([put(new.key(), &new)]).collect();
        self.notify(chat, words::pairing_code(&new.person, &new.code).into(), None, values).await?;
        let _ = self.values.send(new.key());
        tracing::info!(person = %new.person, "asks for access; see `thinkd pairing list`");
        for owner in self.owner_chats(Some(&new.address.account)).await? {
            self.notify(
                &owner,
                words::pairing_request(&new.person, name, &new.code),
                None,
                Vec::new(),
            )
            .await?;
        }
        Ok(true)
    }

    /// Lets in the stranger who holds `code`, and tells them; `None` if it is unknown or expired.
    pub async fn approve_pairing(
        self: &Arc<Self>,
        code: &str,
    ) -> Result<Option<Pairing>, StoreError> {
        let mut open = self.pairings().await?.into_iter();
        let Some(pairing) = open.find(|pairing| pairing.code.eq_ignore_ascii_case(code.trim()))
        else {
            return Ok(None);
        };
        let Pairing { person, name, address, .. } = pairing.clone();
        let grant = Grant { person, name, account: address.account.clone(), owner: false };
        self.write(vec![ValueChange::Remove(pairing.key()), put(grant.key(), &grant)]).await?;
        self.notify(&Chat::direct(address), words::PAIRED.into(), None, Vec::new()).await?;
        Ok(Some(pairing))
    }

    /// Everyone who was let in by a code.
    pub async fn grants(&self) -> Result<Vec<Grant>, StoreError> {
        let all = [self.values(OWNERS).await?, self.values(PAIRED).await?].concat();
        Ok(all.into_iter().map(|(_, grant)| grant).collect())
    }

    /// Takes back all that codes gave `person`, written `telegram:123`; `false` if that is nothing.
    pub async fn revoke(&self, person: &str) -> Result<bool, StoreError> {
        let theirs = self
            .grants()
            .await?
            .into_iter()
            .filter(|grant| grant.person.to_string().eq_ignore_ascii_case(person.trim()));
        let removals: Vec<_> = theirs.map(|grant| ValueChange::Remove(grant.key())).collect();
        Ok(!removals.is_empty() && self.write(removals).await?)
    }

    /// Sends `notice` outside any conversation, perhaps in place of a message, and stores `values`
    /// with it.
    pub(super) async fn notify(
        self: &Arc<Self>,
        chat: &Chat,
        notice: Notice,
        replacing: Option<MessageId>,
        values: Vec<ValueChange>,
    ) -> Result<(), StoreError> {
        let Some(link) = self.setup().link(&chat.address.account).cloned() else { return Ok(()) };
        let live = self.session(&SessionKey::notices(&chat.address));
        let posted = live.update(None, |change| {
            (change.values, change.replacing) = (values.clone(), replacing.clone());
            change.post_notice(&link, chat, notice.clone());
        });
        posted.await.map(drop)
    }
}
