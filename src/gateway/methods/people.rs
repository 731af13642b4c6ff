//! Listing, blocking and forgetting people, and allowing groups.

use std::collections::HashMap;

use super::{DEFAULT_PAGE_SIZE, usage::amounts};
use crate::{
    agent::{StoredNotes, inbox},
    config::{Config, Person},
    engine::Engine,
    gateway::Gateway,
    people::{Directory, DirectoryEntry, GroupAccess},
    protocol::{
        DecideGroup, ErrorCode, FORGET_KEEPS, Forgotten, GatewayError, GroupInfo, GroupList,
        ListPeople, PeopleList, PersonAccess, PersonInfo, UsageGrouping,
    },
    session::SessionKey,
    store::{MAX_PAGE, StoreError, fold},
    usage::{Totals, days_back},
};

const SPENDING_DAYS: u16 = 30;

/// Everyone, with what each identity has spent.
struct Listing<'a> {
    directory: Directory<'a>,
    spending: HashMap<String, Totals>,
}

impl<'a> Listing<'a> {
    async fn load(engine: &Engine, config: &'a Config) -> Result<Self, StoreError> {
        let (mut directory, mut spending) =
            (Directory::load(&engine.people, config).await?, HashMap::new());
        let ledger = &engine.accounting.ledger;
        let has_bot = |id: &Person| config.bots.iter().any(|bot| bot.account.channel == id.channel);
        for row in ledger.report(UsageGrouping::Person, days_back(SPENDING_DAYS), None).await? {
            if let Some(id) = Person::parse(&row.key).filter(has_bot) {
                directory.add(id, &row.name);
            }
            spending.insert(row.key, row.totals);
        }
        Ok(Self { directory, spending })
    }

    fn find(&self, text: &str) -> Result<DirectoryEntry, GatewayError> {
        self.directory.find(text).map_err(GatewayError::invalid)
    }

    fn info(&self, entry: DirectoryEntry) -> PersonInfo {
        let person = entry.id.to_string();
        PersonInfo {
            spent: amounts(self.spending.get(&entry.identity).copied().unwrap_or_default()),
            name: entry.name.to_string(),
            identity: Some(entry.identity).filter(|identity| *identity != person),
            person,
            access: entry.access,
            reason: entry.reason,
            revocable: entry.has_grant,
        }
    }
}

pub(super) async fn list(engine: &Engine, params: ListPeople) -> Result<PeopleList, GatewayError> {
    let bad_cursor = |_| GatewayError::invalid("the cursor is not one that a page of people gave");
    let start: usize = params.cursor.map_or(Ok(0), |cursor| cursor.parse()).map_err(bad_cursor)?;
    let limit = params.limit.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE);
    let (search, snapshot) =
        (fold(params.search.unwrap_or_default().trim()), engine.config.snapshot());
    let listing = Listing::load(engine, &snapshot.config).await?;
    let mut entries: Vec<_> = listing.directory.entries().collect();
    let (total, end) = (entries.len(), start.saturating_add(limit));
    entries.retain(|entry| {
        fold(&format!("{}\n{}\n{}", entry.name, entry.id, entry.identity)).contains(&search)
    });
    entries.sort_by_cached_key(|entry| {
        (entry.access != PersonAccess::Owner, entry.name.is_empty(), fold(&entry.name.to_string()))
    });
    Ok(PeopleList {
        total,
        cursor: (end < entries.len()).then(|| end.to_string()),
        days: SPENDING_DAYS,
        people: entries
            .into_iter()
            .skip(start)
            .take(limit)
            .map(|entry| listing.info(entry))
            .collect(),
    })
}

pub(super) async fn describe(engine: &Engine, person: &str) -> Result<PersonInfo, GatewayError> {
    let snapshot = engine.config.snapshot();
    let listing = Listing::load(engine, &snapshot.config).await?;
    Ok(listing.info(listing.find(person)?))
}

/// The person that `text` names, and all of their ids.
async fn find(engine: &Engine, text: &str) -> Result<(DirectoryEntry, Vec<Person>), GatewayError> {
    let snapshot = engine.config.snapshot();
    let entry = Listing::load(engine, &snapshot.config).await?.find(text)?;
    let ids = snapshot.config.people.ids_of(&entry.identity);
    Ok((entry, ids))
}

pub(super) async fn block(engine: &Engine, person: &str) -> Result<PersonInfo, GatewayError> {
    let (entry, ids) = find(engine, person).await?;
    if engine.people.owners.has_identity(&engine.config.snapshot().config, &entry.identity).await? {
        let why = format!("{} is an owner, and an owner cannot be blocked", entry.label());
        return Err(GatewayError::invalid(why));
    }
    engine.people.block(&ids).await?;
    engine.removal.stop_turns(&entry.identity).await?;
    describe(engine, &entry.id.to_string()).await
}

pub(super) async fn unblock(engine: &Engine, person: &str) -> Result<PersonInfo, GatewayError> {
    let (entry, ids) = find(engine, person).await?;
    engine.people.unblock(&ids).await?;
    describe(engine, &entry.id.to_string()).await
}

/// Each step can be repeated. Their work ends first, so that it stores nothing after the rest is
/// erased, and their name goes last, so that it still finds them after a failure.
pub(super) async fn forget(gateway: &Gateway, person: &str) -> Result<Forgotten, GatewayError> {
    let (engine, snapshot) = (&*gateway.engine, gateway.engine.config.snapshot());
    let (DirectoryEntry { id, identity, .. }, ids) = find(engine, person).await?;
    let aliases = snapshot.config.people.aliases_of(&identity);

    let jobs = remove_jobs(gateway, &aliases).await?;
    let chats =
        ids.iter().flat_map(|id| snapshot.bots_for(id).map(|bot| bot.direct_address(&id.id)));
    let background: Vec<_> =
        jobs.iter().cloned().chain(chats.map(|chat| SessionKey::notices(&chat))).collect();
    let sessions = engine.removal.erase(&snapshot.config.people, &identity, &background).await?;
    // A turn of theirs may have added a job before it was stopped.
    let jobs = jobs.len() + remove_jobs(gateway, &aliases).await?.len();
    for alias in &aliases {
        StoredNotes::erase(&**engine.tables.store(), alias).await?;
        for agent in &snapshot.config.agents {
            inbox::remove(&agent.workspace, alias).await.map_err(|error| {
                let why = format!(
                    "their inbox in the workspace of {} was not removed: {error}",
                    agent.id
                );
                GatewayError::new(ErrorCode::Unavailable, why)
            })?;
        }
        engine.accounting.ledger.anonymize(alias).await?;
        engine.accounting.counters.remove_person(alias).await?;
    }
    engine.people.forget(&identity, &ids).await?;
    Ok(Forgotten { person: id.to_string(), sessions, jobs, stays: FORGET_KEEPS.into() })
}

/// Removes the jobs of the person with these `aliases`, and returns the sessions in which they ran.
async fn remove_jobs(
    gateway: &Gateway,
    aliases: &[String],
) -> Result<Vec<SessionKey>, GatewayError> {
    let mut sessions = Vec::new();
    for job in gateway.scheduler.jobs.list().await?.iter().filter(|job| job.is_made_by(aliases)) {
        gateway.scheduler.jobs.remove(&job.id).await?;
        sessions.push(SessionKey::background(&job.agent, &job.id));
    }
    Ok(sessions)
}

pub(super) async fn groups(engine: &Engine) -> Result<GroupList, GatewayError> {
    Ok(GroupList {
        groups: engine.people.groups.list().await?.into_iter().map(group_info).collect(),
    })
}

pub(super) async fn decide_group(
    engine: &Engine,
    DecideGroup { group, allow }: DecideGroup,
) -> Result<GroupInfo, GatewayError> {
    let (account, id) = group.trim().rsplit_once(':').unwrap_or_default();
    let (snapshot, mut id) = (engine.config.snapshot(), id.to_owned());
    if let Some(bot) = snapshot.config.bots.iter().find(|bot| bot.account.to_string() == account) {
        id = engine.moved_chats.id_for_rules(bot, &id).await?;
    }
    let key = format!("{account}:{id}");
    let decided = engine.people.groups.decide(|listed| listed.key() == key, allow).await?;
    let unknown = "that group is not in the list, which `thinkd groups` shows";
    decided.map(group_info).ok_or_else(|| GatewayError::invalid(unknown))
}

fn group_info(group: GroupAccess) -> GroupInfo {
    GroupInfo { group: group.key(), title: group.title, state: group.state, since: group.since }
}
