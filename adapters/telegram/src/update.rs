//! Updates as the host's events. They are read as plain JSON, field by field, so that nothing
//! Telegram adds can make a message unreadable.

mod attachment;
mod message;
mod rich;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde_json::Value;
use thinkd_channel::{
    Account, Address, ChatKind, Identity, Inbound, InboundEvent, MessageId, Origin, Sender,
};

/// The bot itself.
#[derive(Deserialize)]
pub(crate) struct Me {
    id: i64,
    username: String,
    #[serde(default)]
    pub(crate) can_read_all_group_messages: bool,
}

impl Me {
    pub(crate) fn identity(&self) -> Identity {
        let start_link = Some(format!("https://t.me/{}?start=", self.username));
        Identity { name: self.handle(), start_link, invite_link: None }
    }

    fn handle(&self) -> String {
        format!("@{}", self.username)
    }
}

/// What some updates amount to.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) events: Vec<Inbound>,
    /// The id of each press of a button, with the index of its event if it has one.
    pub(crate) presses: Vec<(String, Option<usize>)>,
}

/// Translates `updates`, skipping those of no use. An album's photos become one message.
pub(crate) fn read(account: &Account, me: &Me, updates: &[Value]) -> Batch {
    let mut batch = Batch::default();
    let mut last_album = None;
    for update in updates {
        let inbound = inbound(account, me, update);
        if let Some(query) = update["callback_query"]["id"].as_str() {
            batch.presses.push((query.to_owned(), inbound.as_ref().map(|_| batch.events.len())));
        }
        let Some(inbound) = inbound else {
            tracing::debug!(%account, update = update["update_id"].as_i64(), "skipped an update");
            continue;
        };
        let album = update["message"]["media_group_id"].as_str();
        match (batch.events.last_mut(), &inbound.event) {
            (
                Some(Inbound { origin, event: InboundEvent::Message(first), .. }),
                InboundEvent::Message(next),
            ) if album.is_some()
                && album == last_album
                && *origin == inbound.origin
                && next.text.is_empty() =>
            {
                first.attachments.extend_from_slice(&next.attachments);
            }
            _ => batch.events.push(inbound),
        }
        last_album = album;
    }
    batch
}

/// Update ids can come round again, so an event's id also holds something of its own.
fn inbound(account: &Account, me: &Me, update: &Value) -> Option<Inbound> {
    let (own, origin, event) = if let Some(message) = update.get("message") {
        let event = match id(&message["migrate_to_chat_id"]) {
            Some(chat) => InboundEvent::Moved { chat },
            None => InboundEvent::Message(message::read(me, message)?),
        };
        (&message["date"], origin(account, message, author(message)?)?, event)
    } else if let Some(query) = update.get("callback_query") {
        let message = &query["message"];
        let menu = id(&message["message_id"]).filter(|_| message["date"] != 0).map(MessageId);
        let event = InboundEvent::ButtonPress { data: query["data"].as_str()?.to_owned(), menu };
        (&query["id"], origin(account, message, person(&query["from"])?)?, event)
    } else {
        // Drafts exist only in private chats, where the chat is the person.
        let stop = update.get("stopped_message_generation")?;
        let draft: i64 = id(&stop["draft_id"])?.parse().ok()?;
        let mut origin = origin(account, stop, person(&stop["chat"])?)?;
        origin.address.topic = id(&stop["message_thread_id"]);
        (&stop["draft_id"], origin, InboundEvent::StopDraft(draft.cast_unsigned()))
    };
    let id = format!("{}:{}:{}", me.id, update["update_id"].as_i64()?, id(own).unwrap_or_default());
    Some(Inbound { id, origin, event })
}

/// Plain reply chains have a thread id too; only the flag makes it a topic.
fn origin(account: &Account, message: &Value, sender: Sender) -> Option<Origin> {
    let chat = id(&message["chat"]["id"])?;
    let topic = id(&message["message_thread_id"]).filter(|_| message["is_topic_message"] == true);
    let place = match message["chat"]["type"].as_str()? {
        "private" => ChatKind::Direct,
        "group" | "supergroup" => {
            ChatKind::Group { rooms: std::iter::once(chat.clone()).chain(topic.clone()).collect() }
        }
        _ => return None,
    };
    Some(Origin { address: Address { account: account.clone(), chat, topic }, place, sender })
}

/// Whoever writes as a chat shares one stand-in `from` with all others who do. Bots are not heard.
fn author(message: &Value) -> Option<Sender> {
    match message.get("sender_chat") {
        Some(chat) => {
            let name = message["author_signature"].as_str().or(chat["title"].as_str());
            Some(Sender { id: None, name: name.unwrap_or("Anonymous").to_owned() })
        }
        None if message["from"]["is_bot"] == true => None,
        None => person(&message["from"]),
    }
}

fn person(user: &Value) -> Option<Sender> {
    let names: Vec<_> =
        ["first_name", "last_name"].iter().filter_map(|key| user[key].as_str()).collect();
    Some(Sender { id: Some(id(&user["id"])?), name: names.join(" ") })
}

/// An id, whether it came as a number or as a string.
fn id(value: &Value) -> Option<String> {
    value.as_i64().map(|id| id.to_string()).or_else(|| value.as_str().map(str::to_owned))
}
