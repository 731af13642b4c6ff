//! Which agent answers a message, and in which session.

use thinkd_channel::{Address, ChatKind, Origin};

use crate::{
    config::{BindingMatch, Config, DmScope, PeerKind, Person},
    session::SessionKey,
};

/// Where a message belongs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// The session's key, which includes the agent's id.
    pub session: SessionKey,
    /// Whose notes and budget it uses: `telegram:123`, or the name of a linked identity.
    pub person: String,
    /// Whether other people share the session.
    pub shared: bool,
}

/// Routes a message from `origin`. If the chat's id has changed, `former` is the id that its
/// session key still uses.
pub fn route(config: &Config, origin: &Origin, former: Option<&str>) -> Route {
    let bound = config
        .bindings
        .iter()
        .rev()
        .filter_map(|binding| Some((specificity(&binding.matches, origin)?, binding)));
    let agent = match bound.max_by_key(|(specificity, _)| *specificity) {
        Some((_, binding)) => binding.agent_id.to_ascii_lowercase(),
        None => config.default_agent().id.clone(),
    };
    let Address { account, chat, topic } = &origin.address;
    let sender = Person::new(&account.channel, origin.sender.id.as_ref().unwrap_or(chat));
    let link = config.people.links.get(&sender);
    let person = config.people.identity(&sender);
    let (name, shared) = match (&origin.place, config.people.dm_scope) {
        (ChatKind::Group { .. }, _) => (
            format!("{}:group:{}", account.channel, with_topic(former.unwrap_or(chat), topic)),
            true,
        ),
        (ChatKind::Direct, DmScope::Main) => ("main".into(), true),
        (ChatKind::Direct, DmScope::PerAccountChannelPeer) => {
            let peer = with_topic(&sender.id, topic);
            (format!("{}:{}:direct:{peer}", account.channel, account.id), false)
        }
        (ChatKind::Direct, DmScope::PerChannelPeer) if link.is_none() => {
            (format!("{}:direct:{}", account.channel, with_topic(&sender.id, topic)), false)
        }
        (ChatKind::Direct, _) => (format!("direct:{}", with_topic(&person, topic)), false),
    };
    Route { session: SessionKey::new(&agent, &name), person, shared }
}

/// Whether [`route`] gives `key` to a direct chat of `identity`, who has the `ids`, under any
/// `dmScope` but `main`.
pub fn is_direct_session_of(key: &SessionKey, identity: &str, ids: &[Person]) -> bool {
    let name = key.as_str().splitn(3, ':').nth(2).unwrap_or_default();
    let name = name.split_once(":topic:").map_or(name, |(name, _)| name);
    match name.strip_prefix("direct:") {
        Some(person) => person == identity || ids.iter().any(|id| id.to_string() == person),
        None => ids.iter().any(|Person { channel, id }| {
            name.starts_with(&format!("{channel}:")) && name.ends_with(&format!(":direct:{id}"))
        }),
    }
}

/// The kind of chat that [`route`] gives `key` to, if any, even before that chat has written.
pub fn chat_kind_of(key: &SessionKey, config: &Config) -> Option<PeerKind> {
    let name: Vec<_> = key.as_str().split(':').skip(2).collect();
    let has_bot = |channel: &str| config.bots.iter().any(|bot| bot.account.channel == channel);
    match name[..] {
        ["main"] if config.people.dm_scope == DmScope::Main && !config.bots.is_empty() => {
            Some(PeerKind::Direct)
        }
        ["direct", _, ..] => Some(PeerKind::Direct),
        [channel, "group", _, ..] if has_bot(channel) => Some(PeerKind::Group),
        [channel, "direct", _, ..] | [channel, _, "direct", _, ..] if has_bot(channel) => {
            Some(PeerKind::Direct)
        }
        _ => None,
    }
}

fn with_topic(chat: &str, topic: &Option<String>) -> String {
    topic.as_ref().map_or_else(|| chat.into(), |topic| format!("{chat}:topic:{topic}"))
}

/// Scores how closely `wanted` matches `origin`, or returns `None` if it does not match. A peer
/// outranks a server, which outranks an account, which outranks a channel.
fn specificity(wanted: &BindingMatch, origin: &Origin) -> Option<[usize; 4]> {
    let Address { account, chat, topic } = &origin.address;
    let (kind, rooms, peers) = match &origin.place {
        ChatKind::Direct => {
            (PeerKind::Direct, [].as_slice(), origin.sender.id.iter().cloned().collect())
        }
        ChatKind::Group { rooms } => {
            // A topic's own id is unique only inside its group.
            let chats = rooms.iter().filter(|room| Some(*room) != topic.as_ref()).cloned();
            (
                PeerKind::Group,
                rooms.as_slice(),
                chats.chain([with_topic(chat, topic)]).collect::<Vec<_>>(),
            )
        }
    };
    let peer = match &wanted.peer {
        None => 0,
        Some(peer) if peer.kind != kind => return None,
        Some(peer) if peer.id == "*" => 1,
        Some(peer) => 2 + peers.iter().rposition(|id| *id == peer.id)?,
    };
    let score = |matches: Option<bool>| matches.map_or(Some(0), |matches| matches.then_some(1));
    let outermost = rooms.first().map(String::as_str);
    Some([
        peer,
        score(
            wanted
                .guild_id
                .as_ref()
                .map(|guild| outermost.is_some() && guild.covers(&account.channel, outermost)),
        )?,
        score(
            wanted
                .account_id
                .as_ref()
                .filter(|id| *id != "*")
                .map(|id| id.eq_ignore_ascii_case(&account.id)),
        )?,
        score(
            wanted.channel.as_ref().map(|channel| channel.eq_ignore_ascii_case(&account.channel)),
        )?,
    ])
}
