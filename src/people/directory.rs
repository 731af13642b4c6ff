//! Everyone whom the config or the store knows, with their access and the reason for it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use thinkd_channel::{Account, Address, ChatKind, Origin, Sender};

use super::People;
use crate::{
    access::{self, AccessDecision, SenderStatus},
    config::{Bot, Config, DmPolicy, Person},
    protocol::PersonAccess,
    session::Name,
    store::{StoreError, fold},
};

/// One id of a person.
#[derive(Clone, Debug)]
pub struct DirectoryEntry {
    pub id: Person,
    /// Whose notes and budget they use: the id, or the name of a linked identity.
    pub identity: String,
    pub name: Name,
    pub access: PersonAccess,
    /// Why, as a sentence for an admin.
    pub reason: String,
    /// Whether a code has let them in, which can be revoked.
    pub has_grant: bool,
}

impl DirectoryEntry {
    pub fn label(&self) -> String {
        self.name.with_id(&self.id.to_string())
    }

    /// What they can be found by, folded.
    pub fn search_terms(&self) -> [String; 6] {
        let Name { name, username } = &self.name;
        let (handle, id) = (format!("@{username}"), self.id.to_string());
        [name, username, &handle, &id, &self.id.id, &self.identity].map(|term| fold(term))
    }
}

/// The store's people at one moment.
pub struct Directory<'a> {
    config: &'a Config,
    names: BTreeMap<Person, Name>,
    /// Strangers with an open pairing request. They are not listed, but their names count.
    waiting: BTreeMap<Person, Name>,
    owners: Vec<Person>,
    /// The bots through which a code has let each person in.
    grants: BTreeMap<Person, Vec<Account>>,
    /// Identities.
    blocked: HashSet<String>,
    denied: BTreeSet<Person>,
}

impl<'a> Directory<'a> {
    pub async fn load(people: &People, config: &'a Config) -> Result<Self, StoreError> {
        let (mut names, mut grants) = (people.names.all().await?, BTreeMap::<_, Vec<_>>::new());
        for grant in people.grants().await? {
            names.entry(grant.person.clone()).or_insert_with(|| Name::new(&grant.name, None));
            grants.entry(grant.person).or_default().push(grant.account);
        }
        let (owners, blocked) = (people.owners.all(config).await?, people.blocks.all().await?);
        let denied = people.pairings.denied().await?;
        let configured = config.bots.iter().flat_map(|bot| {
            let lists = [Some(&bot.config.allow_from), bot.config.group_allow_from.as_ref()];
            lists.into_iter().flatten().flat_map(|ids| ids.named_on(&bot.platform))
        });
        // An id without a channel names somebody on each platform, also on those without a bot.
        let has_bot =
            |id: &&Person| config.bots.iter().any(|bot| bot.account.channel == id.channel);
        let named = owners.iter().chain(config.people.links.keys()).filter(has_bot);
        let others = named.chain(&blocked).chain(&denied);
        for id in others.cloned().chain(configured) {
            names.entry(id).or_default();
        }
        let blocked = blocked.iter().map(|id| config.people.identity(id)).collect();
        let requests = people.pairings.open_requests().await?.into_iter();
        let strangers = requests.filter(|request| !names.contains_key(&request.person));
        let waiting = strangers.map(|it| (it.person.clone(), it.full_name())).collect();
        Ok(Self { config, names, waiting, owners, grants, blocked, denied })
    }

    /// Adds somebody who is known only from elsewhere, such as the ledger.
    pub fn add(&mut self, id: Person, name: &str) {
        let known = self.names.entry(id).or_default();
        if known.is_empty() {
            *known = Name::new(name, None);
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = DirectoryEntry> {
        self.names.keys().map(|id| self.entry(id))
    }

    /// The person with the id `text`, who need not have written yet, or else the only one with that
    /// whole name or user name. An id comes first, so that nobody can take one as their name.
    pub fn find(&self, text: &str) -> Result<DirectoryEntry, String> {
        let wanted = fold(text.trim());
        let is_id = |id: &Person| {
            let is_valid =
                |bot: &Bot| bot.platform.name == id.channel && (bot.platform.ids.is_id)(&id.id);
            self.names.contains_key(id) || self.config.bots.iter().any(is_valid)
        };
        if let Some(id) = Person::parse(&wanted).filter(is_id) {
            return Ok(self.entry(&id));
        }
        let is_match = |entry: &DirectoryEntry| entry.search_terms().contains(&wanted);
        let can_match = !matches!(wanted.as_str(), "" | "@");
        let everyone = self.entries().chain(self.waiting.keys().map(|id| self.entry(id)));
        let found: Vec<_> = everyone.filter(|entry| can_match && is_match(entry)).collect();
        match found.as_slice() {
            [] => Err("nobody has that id or name; `thinkd people list` shows everyone".into()),
            [first, rest @ ..] if rest.iter().all(|other| other.identity == first.identity) => {
                Ok(first.clone())
            }
            _ => {
                let some: Vec<_> = found.iter().take(10).map(DirectoryEntry::label).collect();
                Err(format!(
                    "{} people have that name, so give an id: {}",
                    found.len(),
                    some.join("; ")
                ))
            }
        }
    }

    fn entry(&self, id: &Person) -> DirectoryEntry {
        let identity = self.config.people.identity(id);
        let (access, reason) = self.access(id, &identity);
        let name = self.names.get(id).or(self.waiting.get(id)).cloned().unwrap_or_default();
        let has_grant = self.grants.contains_key(id);
        DirectoryEntry { id: id.clone(), identity, name, access, reason, has_grant }
    }

    fn access(&self, id: &Person, identity: &str) -> (PersonAccess, String) {
        if self.config.people.owners.contains(id) {
            return (PersonAccess::Owner, "Named in commands.ownerAllowFrom.".into());
        }
        if self.owners.contains(id) {
            return (PersonAccess::Owner, "Sent the owner code.".into());
        }
        if self.blocked.contains(identity) {
            return (PersonAccess::Blocked, "Ignored everywhere, in groups too.".into());
        }
        let bots = self.config.bots.iter().filter(|bot| bot.account.channel == id.channel);
        let best =
            bots.filter_map(|bot| self.direct_access(bot, id)).min_by_key(|(access, _)| *access);
        best.unwrap_or_else(|| match self.denied.contains(id) {
            true => (PersonAccess::Denied, "Their request was denied less than a week ago.".into()),
            false => (PersonAccess::GroupsOnly, "May write only in groups that admit them.".into()),
        })
    }

    fn direct_access(&self, bot: &Bot, id: &Person) -> Option<(PersonAccess, String)> {
        let Bot { account, path, config: rules, .. } = bot;
        let paired = self.grants.get(id).is_some_and(|bots| bots.contains(account));
        let origin = Origin {
            address: Address { account: account.clone(), chat: id.id.clone(), topic: None },
            place: ChatKind::Direct,
            title: None,
            sender: Sender { id: Some(id.id.clone()), ..Sender::default() },
        };
        let status = SenderStatus { paired, ..SenderStatus::default() };
        let AccessDecision::Admitted { .. } = access::admit(bot, &origin, status) else {
            return None;
        };
        Some(if rules.allow_from.name(&id.channel, Some(&id.id)) {
            (PersonAccess::Listed, format!("Named in {path}.allowFrom."))
        } else if paired && rules.dm_policy != Some(DmPolicy::Allowlist) {
            (PersonAccess::Paired, format!("An owner approved their code for {account}."))
        } else {
            (PersonAccess::Open, format!("{path} admits anyone."))
        })
    }
}
