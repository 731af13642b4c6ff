//! Turns updates into the host's events. Raw JSON is read only for what teloxide cannot parse.

mod lenient;
mod media;
mod message;
mod rich;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde_json::Value;
use teloxide_core::types::{
    CallbackQuery, CallbackQueryId, Chat, ChatMemberUpdated, Message, ThreadId, UpdateKind, User,
};
use thinkd_channel::{
    Account, Address, ChatKind, Fragment, Inbound, InboundEvent, MessageId, Origin, Sender,
};

use crate::bot_user::BotUser;

/// The result of parsing a list of updates.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) events: Vec<Inbound>,
    /// The id of each press of a button, with the index of its event if it has one.
    pub(crate) presses: Vec<(CallbackQueryId, Option<usize>)>,
}

/// Parses `updates` and skips the unsupported ones.
pub(crate) fn read(account: &Account, me: &BotUser, updates: &[Value]) -> Batch {
    let mut batch = Batch::default();
    for raw in updates {
        let reader = UpdateReader { account, me, raw };
        let inbound = match lenient::parse(raw) {
            UpdateKind::Message(message) => reader.message(&message),
            UpdateKind::EditedMessage(message) => reader.edit(&message),
            UpdateKind::CallbackQuery(query) => {
                let press = reader.press(&query);
                batch.presses.push((query.id, press.as_ref().map(|_| batch.events.len())));
                press
            }
            UpdateKind::MyChatMember(change) => reader.added(&change),
            _ => reader.stop(),
        };
        match inbound {
            Some(inbound) => batch.events.push(inbound),
            None => {
                tracing::debug!(%account, update = raw["update_id"].as_i64(), "skipped an update")
            }
        }
    }
    share_album_mentions(&mut batch.events);
    batch
}

/// An album of documents has its caption, and so its mention of the bot, on the last file.
fn share_album_mentions(events: &mut [Inbound]) {
    let mut addressed = Vec::new();
    for inbound in events.iter_mut().rev() {
        if let InboundEvent::Message(message) = &mut inbound.event
            && let Some(Fragment::Album(album)) = &message.fragment
        {
            message.addressed |= addressed.contains(album);
            addressed.extend(message.addressed.then(|| album.clone()));
        }
    }
}

struct UpdateReader<'a> {
    account: &'a Account,
    me: &'a BotUser,
    raw: &'a Value,
}

impl UpdateReader<'_> {
    fn message(&self, parsed: &Message) -> Option<Inbound> {
        let event = match parsed.migrate_to_chat_id() {
            Some(chat) => InboundEvent::Moved { chat: chat.to_string() },
            None => InboundEvent::Message(message::read(self.me, parsed, &self.raw["message"])?),
        };
        self.about_message(parsed, event)
    }

    /// A live location is edited each time that it moves, which is no correction.
    fn edit(&self, parsed: &Message) -> Option<Inbound> {
        let message = message::read(self.me, parsed, &self.raw["edited_message"])?;
        self.about_message(parsed, InboundEvent::Edit(message))
            .filter(|_| parsed.location().is_none())
    }

    fn about_message(&self, parsed: &Message, event: InboundEvent) -> Option<Inbound> {
        let origin = self.origin(&parsed.chat, topic(parsed), author(parsed)?)?;
        self.inbound(parsed.date.timestamp(), origin, event)
    }

    fn press(&self, query: &CallbackQuery) -> Option<Inbound> {
        let (chat, menu) = query.message.as_ref().map(|it| (it.chat(), it.regular_message()))?;
        let origin = self.origin(chat, menu.and_then(topic), person(&query.from))?;
        let menu = menu.map(|menu| MessageId(menu.id.to_string()));
        self.inbound(
            &query.id,
            origin,
            InboundEvent::ButtonPress { data: query.data.clone()?, menu },
        )
    }

    /// In a private chat, the same update says that the person has unblocked the bot.
    fn added(&self, change: &ChatMemberUpdated) -> Option<Inbound> {
        let is_added = change.new_chat_member.is_present() && !change.old_chat_member.is_present();
        // An anonymous administrator appears as a bot.
        let sender = if change.from.is_bot { Sender::default() } else { person(&change.from) };
        let origin = self.origin(&change.chat, None, sender)?;
        self.inbound(change.date.timestamp(), origin, InboundEvent::BotAdded)
            .filter(|_| is_added && !change.chat.is_private())
    }

    /// The stop button of a draft, which is newer than teloxide.
    fn stop(&self) -> Option<Inbound> {
        #[derive(Deserialize)]
        struct Stop {
            chat: Chat,
            message_thread_id: Option<ThreadId>,
            /// It is documented as a number, and reported to come as a string.
            draft_id: Value,
        }
        let stop = Stop::deserialize(self.raw.get("stopped_message_generation")?).ok()?;
        let draft = stop.draft_id.as_i64().or_else(|| stop.draft_id.as_str()?.parse().ok())?;
        // Drafts exist only in private chats, where the chat is the person.
        let name = [stop.chat.first_name(), stop.chat.last_name()].into_iter().flatten();
        let sender = Sender {
            id: Some(stop.chat.id.to_string()),
            name: name.collect::<Vec<_>>().join(" "),
            username: stop.chat.username().map(String::from),
            ..Sender::default()
        };
        let origin = self.origin(&stop.chat, stop.message_thread_id, sender)?;
        self.inbound(draft, origin, InboundEvent::StopDraft(draft.cast_unsigned()))
    }

    /// Telegram can reuse update ids, so an event id also includes a value from the update.
    fn inbound(
        &self,
        value: impl ToString,
        origin: Origin,
        event: InboundEvent,
    ) -> Option<Inbound> {
        let id =
            format!("{}:{}:{}", self.me.id, self.raw["update_id"].as_i64()?, value.to_string());
        Some(Inbound { id, origin, event })
    }

    fn origin(&self, chat: &Chat, topic: Option<ThreadId>, sender: Sender) -> Option<Origin> {
        let (id, topic) = (chat.id.to_string(), topic.map(|topic| topic.to_string()));
        let place = match chat.is_private() {
            true => ChatKind::Direct,
            false => {
                ChatKind::Group { rooms: [id.clone()].into_iter().chain(topic.clone()).collect() }
            }
        };
        let address = Address { account: self.account.clone(), chat: id, topic };
        let title = chat.title().map(String::from);
        (!chat.is_channel()).then_some(Origin { address, place, title, sender })
    }
}

/// Plain reply chains have a thread id too; only the flag makes it a topic.
fn topic(message: &Message) -> Option<ThreadId> {
    message.thread_id.filter(|_| message.is_topic_message)
}

/// Everybody who writes on behalf of a chat has the same placeholder `from`, so they get no id. Only
/// a group's administrators can write on its behalf. Bots are ignored.
fn author(message: &Message) -> Option<Sender> {
    let Some(chat) = &message.sender_chat else {
        return message.from.as_ref().filter(|user| !user.is_bot).map(person);
    };
    let name = message.author_signature().or(chat.title()).unwrap_or("Anonymous").to_owned();
    Some(Sender { id: None, name, known_admin: chat.id == message.chat.id, ..Sender::default() })
}

fn person(user: &User) -> Sender {
    Sender {
        id: Some(user.id.to_string()),
        name: user.full_name(),
        username: user.username.clone(),
        language: user.language_code.clone(),
        ..Sender::default()
    }
}
