//! A fake Discord for one bot in one server. A call that the real one would find malformed, or
//! that could ping somebody, fails the test.

mod gateway;
mod guild;
mod rest;

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use axum::{Router, routing::get};
use serde_json::{Value, json};

pub(crate) use self::{
    gateway::{Disconnect, Gateway},
    guild::{ADMINISTRATOR, MANAGE_MESSAGES, MODERATORS, SERVER_OWNER},
};
use super::{
    BotMessage, Call, Chat, Failure, Observable, Platform, Server, UserMessage,
    chat::Participant,
    platform_state::{PlatformState, check_calls},
};

/// The server that every group is a channel of. Of two shards, it belongs to the second.
pub(crate) const GUILD: u64 = 1 << 22;
/// The id of both the bot and its application.
pub(crate) const BOT: u64 = 4343;
/// A person's direct channel has their id plus this.
const DIRECT: u64 = 1_000_000_000;

/// An error response in Discord's format.
pub(crate) fn refusal(status: u16, code: u32, message: &str) -> Failure {
    Failure::Refuse(status, json!({"code": code, "message": message}))
}

pub(crate) struct Discord {
    bot: Arc<Bot>,
    server: Server,
}

#[derive(Default)]
struct Bot {
    url: OnceLock<String>,
    state: Observable<PlatformState>,
    gateway: Observable<Gateway>,
    records: Observable<Records>,
    guild: Observable<guild::Guild>,
    ids: AtomicU64,
}

#[derive(Default)]
struct Records {
    /// What people have written in each channel.
    history: HashMap<String, Vec<Value>>,
    /// The parent of each thread.
    threads: HashMap<String, String>,
    /// The emoji that the bot has put on each message.
    reactions: HashMap<u64, Vec<String>>,
    files: HashMap<String, Vec<u8>>,
    /// The message that each nonce has made.
    nonces: HashMap<String, u64>,
    /// Keyed by id. The token of an interaction ends with its id.
    interactions: HashMap<u64, Interaction>,
}

struct Interaction {
    chat: String,
    acknowledged: bool,
    original: Option<u64>,
}

impl Discord {
    pub(crate) const TOKEN: &str = "NDM0Mw.canary.discord";

    pub(crate) fn new() -> Self {
        let bot = Arc::<Bot>::default();
        let router = Router::new()
            .route("/gateway", get(gateway::open))
            .route("/resume", get(gateway::open));
        let server = Server::new(router.merge(rest::router()).with_state(bot.clone()));
        bot.url.set(server.url.clone()).unwrap();
        Self { bot, server }
    }

    pub(crate) fn url(&self) -> &str {
        &self.server.url
    }

    /// The gateway's settings and the handshakes that it has received.
    pub(crate) fn gateway(&self) -> &Observable<Gateway> {
        &self.bot.gateway
    }

    /// Waits until the bot has a session on an open socket.
    #[track_caller]
    pub(crate) fn connected(&self) {
        self.gateway().wait("the bot to connect", |gateway| gateway.is_connected().then_some(()));
    }

    /// Waits until the bot has no open socket.
    #[track_caller]
    pub(crate) fn disconnected(&self) {
        self.gateway().wait("the bot to leave", |gateway| (!gateway.is_connected()).then_some(()));
    }

    /// Writes without waiting for the bot to be connected, as [`Chat::say`] does.
    pub(crate) fn say_at_once(&self, chat: &Chat<'_>, text: &str) -> u64 {
        self.write(chat.participant, &UserMessage::new(text))
    }

    /// Runs a slash command, and returns the first response to it.
    #[track_caller]
    pub(crate) fn slash(&self, chat: &Chat<'_>, name: &str, value: Option<&str>) -> Call {
        self.response(self.interact(chat.participant, 2, command(name, value), Value::Null))
    }

    /// The emoji that the bot has put on the message `id`.
    pub(crate) fn reactions(&self, id: u64) -> Vec<String> {
        self.bot.records.read(|records| records.reactions.get(&id).cloned().unwrap_or_default())
    }

    /// Tells the bot of a message that it has `sent` itself, as Discord does.
    pub(crate) fn echo(&self, sent: &Call) {
        let message = json!({
            "id": self.bot.id().to_string(), "channel_id": sent.chat, "type": 0, "author": me(),
            "content": sent.text, "nonce": sent.body["nonce"],
        });
        self.gateway().change(|gateway| gateway.dispatch("MESSAGE_CREATE", message));
    }

    /// The values that a slash command offers for what has been `typed`.
    #[track_caller]
    pub(crate) fn autocomplete(&self, chat: &Chat<'_>, name: &str, typed: &str) -> Vec<String> {
        let call = self.response(self.interact(
            chat.participant,
            4,
            command(name, Some(typed)),
            Value::Null,
        ));
        let choices = super::items(&call.body["data"]["choices"]).iter();
        choices.map(|choice| choice["value"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn response(&self, interaction: u64) -> Call {
        self.called(&|call| call.method.starts_with(&format!("POST interactions/{interaction}/")))
    }

    fn interact(&self, participant: Participant, kind: u8, data: Value, message: Value) -> u64 {
        self.connected();
        let (id, mut event) = self.event(participant);
        let user = person(participant.user);
        let who = if participant.group.is_some() {
            json!({"member": {"user": user}})
        } else {
            json!({"user": user})
        };
        json_patch::merge(&mut event, &who);
        let token = format!("canary{id}");
        let own = json!({"application_id": BOT.to_string(), "type": kind, "token": token, "data": data, "message": message});
        json_patch::merge(&mut event, &own);
        let interaction =
            Interaction { chat: self.chat_id(participant), acknowledged: false, original: None };
        self.bot.records.change(|records| records.interactions.insert(id, interaction));
        self.gateway().change(|gateway| gateway.dispatch("INTERACTION_CREATE", event));
        id
    }

    /// The fields that messages and interactions share.
    fn event(&self, participant: Participant) -> (u64, Value) {
        let (id, channel) = (self.bot.id(), self.chat_id(participant));
        let mut event = json!({"id": id.to_string(), "channel_id": channel});
        if let Some(group) = participant.group {
            event["guild_id"] = GUILD.to_string().into();
            event["member"] = self.bot.guild.read(|guild| guild.member(participant.user));
            if participant.topic.is_some() {
                self.bot
                    .records
                    .change(|records| records.threads.insert(channel, group.to_string()));
            }
        }
        (id, event)
    }

    fn content(&self, id: u64, post: &UserMessage) -> Value {
        let mut content = json!({"content": post.text, "attachments": []});
        if let Some((name, kind, bytes)) = &post.file {
            self.bot.records.change(|records| records.files.insert(id.to_string(), bytes.clone()));
            let url = format!("{}/files/{id}", self.url());
            content["attachments"] =
                json!([{"filename": name, "content_type": kind, "size": bytes.len(), "url": url}]);
        }
        if post.forwarded {
            content = json!({"content": "", "message_snapshots": [{"message": content}]});
        }
        content
    }

    fn write(&self, participant: Participant, post: &UserMessage) -> u64 {
        let (id, mut message) = self.event(participant);
        let content = self.content(id, post);
        let mentions: Vec<_> = post.text.contains(&self.mention()).then(me).into_iter().collect();
        let replied = post
            .reply_to
            .as_ref()
            .map(|it| json!({"id": it.id.to_string(), "author": me(), "content": it.text}))
            .or_else(|| Some(self.content(id, post.quoted.as_ref()?)));
        let rest = json!({
            "type": if replied.is_some() { 19 } else { 0 }, "author": person(participant.user),
            "mentions": mentions, "mention_roles": [], "referenced_message": replied,
        });
        [&content, &rest]
            .into_iter()
            .chain(&post.fields)
            .for_each(|it| json_patch::merge(&mut message, it));
        self.bot.records.change(|it| {
            it.history.entry(self.chat_id(participant)).or_default().push(message.clone())
        });
        self.gateway().change(|gateway| gateway.dispatch("MESSAGE_CREATE", message));
        id
    }
}

impl Platform for Discord {
    fn name(&self) -> &'static str {
        "discord"
    }

    fn mention(&self) -> String {
        format!("<@{BOT}>")
    }

    fn limit(&self) -> usize {
        2000
    }

    fn state(&self) -> &Observable<PlatformState> {
        &self.bot.state
    }

    fn chat_id(&self, participant: Participant) -> String {
        participant.topic.or(participant.group).unwrap_or(DIRECT + participant.user).to_string()
    }

    fn deliver(&self, participant: Participant, post: &UserMessage) -> u64 {
        self.connected();
        self.write(participant, post)
    }

    fn redeliver(&self) {
        self.connected();
        self.gateway().change(Gateway::repeat);
    }

    fn press(&self, participant: Participant, menu: &BotMessage, data: &str) {
        self.interact(
            participant,
            3,
            json!({"custom_id": data, "component_type": 2}),
            json!({"id": menu.id.to_string()}),
        );
    }

    fn direct(&self, user: u64) -> Chat<'_> {
        Chat::direct(self, user)
    }
}

impl Drop for Discord {
    fn drop(&mut self) {
        check_calls("Discord", &self.bot.state);
    }
}

impl Bot {
    /// Returns a new id. Ids increase over time.
    fn id(&self) -> u64 {
        self.ids.fetch_add(1, Ordering::Relaxed) + (1 << 60)
    }

    fn socket_url(&self, path: &str) -> String {
        self.url.wait().replacen("http", "ws", 1) + path
    }
}

fn me() -> Value {
    json!({"id": BOT.to_string(), "username": "demo", "bot": true})
}

fn person(user: u64) -> Value {
    json!({"id": user.to_string(), "username": format!("user{user}"), "global_name": format!("User{user}")})
}

fn command(name: &str, value: Option<&str>) -> Value {
    let options: Vec<_> =
        value.iter().map(|it| json!({"name": "value", "type": 3, "value": it})).collect();
    json!({"name": name, "type": 1, "options": options})
}
