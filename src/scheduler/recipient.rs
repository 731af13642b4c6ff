//! Finds the session and the chat that a heartbeat's or a job's target stands for at the moment.

use thinkd_channel::{Account, Address};

use crate::{
    access,
    config::{Config, Target, Zone},
    engine::{ConfigSnapshot, Engine},
    session::{Chat, Recipient, Requester, Session, SessionKey},
    store::StoreError,
    text::{self, Language, Text},
};

/// The recipient, which is `None` for the target "none"; or why the target cannot be reached.
pub(super) type ResolvedTarget = Result<Option<Recipient>, Text>;

const REQUESTER_NAME: &str = "a schedule";

pub(super) async fn resolve(
    engine: &Engine,
    agent: &str,
    target: &Target,
) -> Result<ResolvedTarget, StoreError> {
    let snapshot = engine.config.snapshot();
    let (config, owners) = (&*snapshot.config, &engine.people.owners);
    Ok(match target {
        Target::Nobody => Ok(None),
        Target::Web(name) => Ok(Some(on_the_web(agent, name))),
        Target::Owner(None) | Target::Last if snapshot.bots.is_empty() => {
            Ok(Some(on_the_web(agent, "main")))
        }
        Target::Owner(account) => first_owner(engine, agent, account.as_ref()).await?,
        Target::Last => match owners.last_chat().await? {
            Some(last)
                if owners.has_identity(config, &last.requester.person).await?
                    && has_bot(&snapshot, &last) =>
            {
                Ok(Some(last))
            }
            _ => first_owner(engine, agent, None).await?,
        },
        Target::Chat { account, id, topic, person } => {
            let Some(bot) = snapshot.bot(account) else { return Ok(Err(text::skipped_no_bot())) };
            let address = Address { topic: topic.clone(), ..bot.direct_address(id) };
            let direct = in_chat(config, Chat::direct(address.clone()), Some(id));
            let is_person = match person {
                Some(person) => *person,
                None if address.chat == *id => true,
                // On this platform, an id does not say whether it is a person's or a channel's.
                None => {
                    owners.has_identity(config, &direct.requester.person).await?
                        || engine.sessions.view(&direct.session).await?.session.updated_at > 0
                }
            };
            let rooms = [id.clone()].into_iter().chain(topic.clone()).collect();
            let group =
                Chat { address: Address { chat: id.clone(), ..address }, rooms, message: None };
            Ok(Some(if is_person { direct } else { in_chat(config, group, None) }))
        }
    })
}

/// The first owner's direct chat. A bot that routes that owner to `agent` is preferred.
async fn first_owner(
    engine: &Engine,
    agent: &str,
    account: Option<&Account>,
) -> Result<ResolvedTarget, StoreError> {
    let snapshot = engine.config.snapshot();
    let (config, owners) = (&*snapshot.config, engine.people.owners.all(&snapshot.config).await?);
    let chats = owners.iter().flat_map(|owner| {
        let bots =
            snapshot.bots_for(owner).filter(|bot| account.is_none_or(|one| *one == bot.account));
        bots.map(|bot| {
            in_chat(config, Chat::direct(bot.direct_address(&owner.id)), Some(&owner.id))
        })
    });
    let chat = chats.min_by_key(|chat| chat.session.agent() != Some(agent));
    Ok(chat.map(Some).ok_or_else(text::skipped_no_owner))
}

fn in_chat(config: &Config, chat: Chat, sender_id: Option<&str>) -> Recipient {
    let route = access::route(config, &chat.origin(sender_id), None);
    let requester = Requester {
        person: route.person,
        name: REQUESTER_NAME.into(),
        shared: route.shared,
        public: false,
    };
    Recipient { session: route.session, chat: Some(chat), requester }
}

fn on_the_web(agent: &str, name: &str) -> Recipient {
    Recipient { session: SessionKey::new(agent, name), chat: None, requester: requester_for(None) }
}

/// The origin that a message from `sender_id` in `chat` would have.
/// Whose notes and budget a scheduled turn for `recipient` uses.
pub(super) fn requester_for(recipient: Option<&Recipient>) -> Requester {
    match recipient {
        Some(recipient) => recipient.requester.clone(),
        None => Requester {
            person: Requester::SCHEDULE.into(),
            name: REQUESTER_NAME.into(),
            shared: false,
            public: false,
        },
    }
}

/// The language in which the recipient is written to now. The web page gets English.
pub(super) async fn language(
    engine: &Engine,
    recipient: Option<&Recipient>,
) -> Result<Language, StoreError> {
    let config = engine.config.snapshot().config.clone();
    match recipient.filter(|recipient| recipient.chat.is_some()) {
        Some(recipient) => engine.people.languages.of(&recipient.requester.person, &config).await,
        None => Ok(Language::ENGLISH),
    }
}

/// The time zone of the recipient of a schedule of `agent`.
pub(super) async fn zone(
    engine: &Engine,
    agent: &str,
    recipient: Option<&Recipient>,
) -> Result<Zone, StoreError> {
    let config = engine.config.snapshot().config.clone();
    let person = engine.people.owners.stands_for(&config, &requester_for(recipient).person).await?;
    let agent = config.agent(agent).unwrap_or(config.default_agent());
    engine.people.zones.of(&person, agent).await
}

/// The recipient's session. Without a recipient, it is the session in which an owner last wrote.
pub(super) async fn session_for_idle_check(
    engine: &Engine,
    recipient: Option<&Recipient>,
) -> Result<Session, StoreError> {
    let key = match recipient {
        Some(recipient) => Some(recipient.session.clone()),
        None => engine.people.owners.last_chat().await?.map(|owner| owner.session),
    };
    match key {
        Some(key) => Ok(engine.sessions.view(&key).await?.session),
        None => Ok(Session::default()),
    }
}

/// Whether the config still has the bot of the recipient's chat. The web page needs none.
pub(super) fn has_bot(snapshot: &ConfigSnapshot, recipient: &Recipient) -> bool {
    recipient.chat.as_ref().is_none_or(|chat| snapshot.bot(&chat.address.account).is_some())
}

/// Whether the recipient may still write in their chat, under any of their linked ids.
pub(super) async fn has_access(engine: &Engine, recipient: &Recipient) -> Result<bool, StoreError> {
    let Some(chat) = &recipient.chat else { return Ok(true) };
    let config = engine.config.snapshot().config.clone();
    engine.people.may_write_in(&config, chat, &recipient.requester.person).await
}
