//! Parses messages and interactions into the host's events. They are read as plain JSON, field by
//! field, so that a field that Discord adds cannot make one unreadable.

#[cfg(test)]
mod tests;

use serde_json::Value;
use serenity::model::Permissions;
use thinkd_channel::{
    Account, Address, Attachment, ChatKind, Identity, Inbound, InboundEvent, Message, MessageId,
    Origin, Sender,
};

use crate::{
    cache::{Cache, DIRECT_PREFIX},
    decode::decode,
    json::{Id, id, list},
};

/// The kinds of interaction.
pub(crate) const SLASH_COMMAND: u64 = 2;
pub(crate) const BUTTON_PRESS: u64 = 3;
pub(crate) const AUTOCOMPLETE: u64 = 4;

/// The bot's own user and application.
#[derive(Clone, Debug)]
pub(crate) struct BotUser {
    pub(crate) id: Id,
    pub(crate) application: Id,
    name: String,
}

impl BotUser {
    pub(crate) fn read(user: &Value, application: &Value) -> Option<Self> {
        let name = user["username"].as_str()?.to_owned();
        Some(Self { id: id(&user["id"])?, application: id(&application["id"])?, name })
    }

    pub(crate) fn identity(&self) -> Identity {
        let permissions = Permissions::VIEW_CHANNEL
            | Permissions::SEND_MESSAGES
            | Permissions::SEND_MESSAGES_IN_THREADS
            | Permissions::ADD_REACTIONS
            | Permissions::READ_MESSAGE_HISTORY;
        let (application, permissions) = (self.application, permissions.bits());
        let invite = format!(
            "https://discord.com/oauth2/authorize?client_id={application}&scope=bot+applications.commands&permissions={permissions}"
        );
        Identity { name: self.name.clone(), start_link: None, invite_link: Some(invite) }
    }
}

/// Whether a person wrote `message`, not a bot, a webhook or Discord.
pub(crate) fn is_from_person(message: &Value) -> bool {
    let author = &message["author"];
    matches!(message["type"].as_u64(), None | Some(0 | 19))
        && author["bot"] != true
        && author["system"] != true
        && message["webhook_id"].is_null()
}

/// The message id of a slash command. Its reply carries it in `Outbound::answers`.
pub(crate) fn slash_id(interaction: Id) -> MessageId {
    MessageId(format!("slash:{interaction}"))
}

/// The last digits of a [`slash_id`], which are short enough for a nonce.
pub(crate) fn slash_nonce_prefix(id: &MessageId) -> Option<&str> {
    let digits = id.0.strip_prefix("slash:")?;
    digits.get(digits.len().saturating_sub(8)..)
}

/// The value given, or typed so far, for a slash command's one option.
pub(crate) fn slash_value(interaction: &Value) -> &str {
    interaction["data"]["options"][0]["value"].as_str().unwrap_or_default()
}

/// Parses the events of one bot.
pub(crate) struct EventParser<'a> {
    pub(crate) account: &'a Account,
    pub(crate) me: &'a BotUser,
    pub(crate) cache: &'a Cache,
}

impl EventParser<'_> {
    /// Returns `None` for a message that no person wrote, or that is empty, as most are without the
    /// Message Content intent.
    pub(crate) fn message(&self, raw: &Value) -> Option<Inbound> {
        let (text, attachments) = content(raw);
        if !is_from_person(raw) || (text.is_empty() && attachments.is_empty()) {
            return None;
        }
        let literal_from = if forwarded(raw).is_some() { Some(0) } else { long_quote(&text) };
        let role =
            id(&raw["guild_id"]).and_then(|guild| self.cache.bot_role(guild.into())).map(Id::from);
        let replied = &raw["referenced_message"];
        let addressed = list(&raw["mentions"])
            .chain([&replied["author"]])
            .any(|user| id(&user["id"]) == Some(self.me.id))
            || (role.is_some() && list(&raw["mention_roles"]).any(|named| id(named) == role));
        let (quoted, quoted_files) = content(replied);
        let event_id = id(&raw["id"])?.to_string();
        let message = Message {
            id: Some(MessageId(event_id.clone())),
            literal: literal_from.map(|start| start..text.len()).into_iter().collect(),
            text,
            handles: self.handles(role),
            addressed,
            quoted: Some(quoted).filter(|text| !text.is_empty()),
            quoted_files: quoted_files.into_iter().filter(Attachment::is_file).collect(),
            attachments,
            ..Message::default()
        };
        Some(Inbound {
            id: event_id,
            origin: self.origin(raw)?,
            event: InboundEvent::Message(message),
        })
    }

    /// A slash command or the press of a button.
    pub(crate) fn interaction(&self, raw: &Value) -> Option<Inbound> {
        let event_id = id(&raw["id"])?;
        let event = if raw["type"] == BUTTON_PRESS {
            let menu = id(&raw["message"]["id"]).map(|id| MessageId(id.to_string()));
            InboundEvent::ButtonPress { data: raw["data"]["custom_id"].as_str()?.to_owned(), menu }
        } else {
            let typed = format!("/{} {}", raw["data"]["name"].as_str()?, slash_value(raw));
            InboundEvent::Message(Message {
                id: Some(slash_id(event_id)),
                text: typed.trim_end().to_owned(),
                handles: self.handles(None),
                addressed: true,
                ..Message::default()
            })
        };
        Some(Inbound { id: event_id.to_string(), origin: self.origin(raw)?, event })
    }

    /// Returns `None` for a command that was run in a private chat between other people, where the
    /// bot cannot write.
    pub(crate) fn origin(&self, raw: &Value) -> Option<Origin> {
        let channel = id(&raw["channel_id"]).filter(|_| raw["context"] != 2)?;
        let user = [&raw["author"], &raw["member"]["user"], &raw["user"]]
            .into_iter()
            .find(|user| user.is_object())?;
        let person = id(&user["id"])?;
        let names = [&raw["member"]["nick"], &user["global_name"], &user["username"]];
        let name = names.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned();
        let (chat, place) = if let Some(guild) = id(&raw["guild_id"]) {
            let roles = raw["member"].get("roles").cloned().and_then(decode::<Vec<_>>);
            self.cache.update_member(guild.into(), person.into(), roles.as_deref());
            let rooms =
                [Some(guild), self.cache.parent(channel.into()).map(Id::from), Some(channel)];
            let rooms = rooms.iter().flatten().map(Id::to_string).collect();
            (channel.to_string(), ChatKind::Group { rooms })
        } else {
            self.cache.set_direct_channel(person, channel);
            (format!("{DIRECT_PREFIX}{person}"), ChatKind::Direct)
        };
        let address = Address { account: self.account.clone(), chat, topic: None };
        Some(Origin {
            address,
            place,
            sender: Sender { id: Some(person.to_string()), name, ..Sender::default() },
        })
    }

    fn handles(&self, role: Option<Id>) -> Vec<String> {
        let BotUser { id, name, .. } = self.me;
        let user = [format!("<@{id}>"), format!("<@!{id}>"), format!("@{name}")];
        user.into_iter().chain(role.map(|role| format!("<@&{role}>"))).collect()
    }
}

/// Where `>>> ` begins a quotation that, unlike in other Markdown, lasts to the end of the message.
fn long_quote(text: &str) -> Option<usize> {
    let mut read = 0;
    let mut in_code = false;
    for line in text.split_inclusive('\n') {
        if !in_code && line.starts_with(">>> ") {
            return Some(read);
        }
        in_code ^= line.matches("```").count() % 2 == 1;
        read += line.len();
    }
    None
}

fn forwarded(message: &Value) -> Option<&Value> {
    message["message_snapshots"][0].get("message")
}

/// The text and the attachments of a message, or of the one that it forwards.
fn content(message: &Value) -> (String, Vec<Attachment>) {
    let body = forwarded(message).unwrap_or(message);
    (body["content"].as_str().unwrap_or_default().to_owned(), attachments(body))
}

fn attachments(body: &Value) -> Vec<Attachment> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let files = list(&body["attachments"]).map(|file| Attachment {
        name: text(&file["filename"]).unwrap_or_else(|| "file".to_owned()),
        mime: file["content_type"]
            .as_str()
            .and_then(|kind| kind.split(';').next())
            .map(str::to_owned),
        size: file["size"].as_u64(),
        handle: text(&file["url"]),
    });
    let others = [("sticker", &body["sticker_items"][0]), ("poll", &body["poll"])];
    let others = others.into_iter().filter(|(_, found)| found.is_object());
    files
        .chain(others.map(|(name, _)| Attachment {
            name: name.to_owned(),
            mime: None,
            size: None,
            handle: None,
        }))
        .collect()
}
