//! Who has been let in: pairing codes and approved people.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use thinkd_channel::{Account, Address, MessageId};

use super::{ConfigSnapshot, Engine, now_ms, values::put};
use crate::{
    access::SenderStatus,
    config::Person,
    present::{self, Notice},
    session::{Chat, SessionKey},
    store::{StoreError, ValueChange},
    text,
};

/// `pairing/<account>/<id>`: a [`Pairing`].
const PAIRING: &str = "pairing/";
/// `paired/<account>/<id>`: a [`Grant`].
const PAIRED: &str = "paired/";
/// `owners/<person>`: a [`Grant`].
pub(super) const OWNERS: &str = "owners/";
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
    pub(super) fn key(&self) -> String {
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
    /// What is known about the sender `id` at the bot `account`.
    pub async fn standing(
        &self,
        setup: &ConfigSnapshot,
        account: &Account,
        id: Option<&str>,
    ) -> Result<SenderStatus, StoreError> {
        let Some(id) = id else { return Ok(SenderStatus::default()) };
        let person = Person::new(&account.channel, id);
        let owner = setup.config.people.owners.contains(&person)
            || self.store.get(&format!("{OWNERS}{person}")).await?.is_some();
        Ok(SenderStatus {
            owner,
            paired: !owner && self.store.get(&format!("{PAIRED}{account}/{id}")).await?.is_some(),
        })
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
        self.notify(
            chat,
            text::pairing_code(new.person.to_string(), &new.code).into(),
            None,
            values,
        )
        .await?;
        let _ = self.values.send(new.key());
        tracing::info!(person = %new.person, "asks for access; see `thinkd pairing list`");
        for owner in self.owner_chats(Some(&new.address.account)).await? {
            self.notify(
                &owner,
                present::access::pairing_request(&new.person, name, &new.code),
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
        self.notify(&Chat::direct(address), text::paired().into(), None, Vec::new()).await?;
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
