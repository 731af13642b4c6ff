//! Parses updates into the host's events. They are read as plain JSON, field by field, so that a
//! field that Telegram adds cannot make a message unreadable.

mod attachment;
mod message;
mod rich;
#[cfg(test)]
mod tests;

use serde_json::Value;
use thinkd_channel::{
    Account, Address, ChatKind, Inbound, InboundEvent, MessageId, Origin, Sender,
};

use crate::{bot_user::BotUser, json::id};

/// The result of parsing a list of updates.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) events: Vec<Inbound>,
    /// The id of each press of a button, with the index of its event if it has one.
    pub(crate) presses: Vec<(String, Option<usize>)>,
}

/// Parses `updates` and skips the unsupported ones. An album's photos become one message.
pub(crate) fn read(account: &Account, me: &BotUser, updates: &[Value]) -> Batch {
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

/// Telegram can reuse update ids, so an event id also includes a value from the update.
fn inbound(account: &Account, me: &BotUser, update: &Value) -> Option<Inbound> {
    let (discriminator, origin, event) = if let Some(message) = update.get("message") {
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
    let id = format!(
        "{}:{}:{}",
        me.id,
        update["update_id"].as_i64()?,
        id(discriminator).unwrap_or_default()
    );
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

/// Everybody who writes on behalf of a chat has the same placeholder `from`, so they get no id.
/// Bots are ignored.
fn author(message: &Value) -> Option<Sender> {
    match message.get("sender_chat") {
        Some(chat) => {
            let name = message["author_signature"].as_str().or(chat["title"].as_str());
            let known_admin = chat["id"] == message["chat"]["id"];
            Some(Sender { id: None, name: name.unwrap_or("Anonymous").to_owned(), known_admin })
        }
        None if message["from"]["is_bot"] == true => None,
        None => person(&message["from"]),
    }
}

fn person(user: &Value) -> Option<Sender> {
    let names: Vec<_> =
        ["first_name", "last_name"].iter().filter_map(|key| user[key].as_str()).collect();
    Some(Sender { id: Some(id(&user["id"])?), name: names.join(" "), known_admin: false })
}
