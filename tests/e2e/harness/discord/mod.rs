//! A fake Discord for one bot in one server. A call that the real one would find malformed, or
//! that could ping somebody, fails the test.

mod gateway;
mod guild;
mod payloads;
mod rest;

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::{Router, routing::get};
use serde_json::{Value, json};

use self::payloads::{command, me, person, with};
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
    message_limit: Option<rest::Bucket>,
    /// The method of each call and its response, if a test has asked for them.
    responses: Option<Vec<(String, Value)>>,
}

struct Interaction {
    chat: String,
    acknowledged: bool,
    /// The reply to a command, or the message whose button was pressed.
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
        self.response(self.interact(chat.participant, 2, command(name, value, false), None))
    }

    /// The emoji that the bot has put on the message `id`.
    pub(crate) fn reactions(&self, id: u64) -> Vec<String> {
        self.bot.records.read(|records| records.reactions.get(&id).cloned().unwrap_or_default())
    }

    /// Tells the bot of a message that it has `sent` itself, as Discord does.
    pub(crate) fn echo(&self, sent: &Call) {
        let mut message = payloads::message(self.bot.id(), &sent.chat, me(), &sent.text);
        message["nonce"] = sent.body["nonce"].clone();
        self.gateway().change(|gateway| gateway.dispatch("MESSAGE_CREATE", message));
    }

    /// Changes the text of a person's message.
    pub(crate) fn edit_message(&self, chat: &Chat<'_>, id: u64, text: &str) {
        let id = id.to_string();
        let edited_at = format!("2026-01-01T00:00:01.{:03}Z", self.bot.id() % 1000);
        let message = self.bot.records.change(|records| {
            let mut history = records.history.get_mut(&chat.id()).unwrap().iter_mut();
            let message = history.find(|message| message["id"] == id).unwrap();
            *message =
                with(message.take(), json!({"content": text, "edited_timestamp": edited_at}));
            message.clone()
        });
        self.gateway().change(|gateway| gateway.dispatch("MESSAGE_UPDATE", message));
    }

    /// Allows `count` new messages in each `window`, and announces that in rate-limit headers.
    pub(crate) fn limit_messages(&self, count: u32, window: Duration) {
        self.bot.records.change(|it| it.message_limit = Some(rest::Bucket::new(count, window)));
    }

    pub(crate) fn record_responses(&self) {
        self.bot.records.change(|records| records.responses = Some(Vec::new()));
    }

    /// The method and the body of each successful response since [`Self::record_responses`].
    pub(crate) fn responses(&self) -> Vec<(String, Value)> {
        self.bot.records.read(|records| records.responses.clone().unwrap_or_default())
    }

    /// The values that a slash command offers for what has been `typed`.
    #[track_caller]
    pub(crate) fn autocomplete(&self, chat: &Chat<'_>, name: &str, typed: &str) -> Vec<String> {
        let call = self.response(self.interact(
            chat.participant,
            4,
            command(name, Some(typed), true),
            None,
        ));
        let choices = super::items(&call.body["data"]["choices"]).iter();
        choices.map(|choice| choice["value"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn response(&self, interaction: u64) -> Call {
        self.called(&|call| call.method.starts_with(&format!("POST interactions/{interaction}/")))
    }

    fn interact(
        &self,
        participant: Participant,
        kind: u8,
        data: Value,
        menu: Option<&BotMessage>,
    ) -> u64 {
        self.connected();
        let (id, chat) = (self.bot.id(), self.chat_id(participant));
        let mut event = with(payloads::interaction(id, kind, data), self.place(participant));
        if let Some(group) = participant.group {
            let parent = participant.topic.map(|_| group.to_string());
            event["channel"] = self.bot.guild.read(|guild| guild.channel(&chat, parent));
            event["member"]["user"] = person(participant.user);
            event["member"]["permissions"] = "0".into();
        } else {
            event["channel"] = payloads::direct_channel(&chat);
            event["user"] = person(participant.user);
        }
        if let Some(menu) = menu {
            event["message"] = payloads::message(menu.id, &chat, me(), &menu.text);
        }
        let interaction = Interaction { chat, acknowledged: false, original: menu.map(|it| it.id) };
        self.bot.records.change(|records| records.interactions.insert(id, interaction));
        self.gateway().change(|gateway| gateway.dispatch("INTERACTION_CREATE", event));
        id
    }

    /// The fields that say where a message or an interaction happened.
    fn place(&self, participant: Participant) -> Value {
        let channel = self.chat_id(participant);
        let mut place = json!({"channel_id": channel});
        if let Some(group) = participant.group {
            place["guild_id"] = GUILD.to_string().into();
            place["member"] = self.bot.guild.read(|guild| guild.member(participant.user));
            if participant.topic.is_some() {
                self.bot
                    .records
                    .change(|records| records.threads.insert(channel, group.to_string()));
            }
        }
        place
    }

    /// A person's message, without what it mentions or replies to.
    fn message(&self, participant: Participant, post: &UserMessage) -> Value {
        let (id, channel) = (self.bot.id(), self.chat_id(participant));
        let mut content = payloads::snapshot(&post.text);
        if let Some((name, kind, bytes)) = &post.file {
            self.bot.records.change(|records| records.files.insert(id.to_string(), bytes.clone()));
            let url = format!("{}/files/{id}", self.url());
            content["attachments"] = json!([{
                "id": id.to_string(), "filename": name, "content_type": kind, "size": bytes.len(),
                "url": url, "proxy_url": url,
            }]);
        }
        if post.forwarded {
            content = json!({"message_snapshots": [{"message": content}]});
        }
        with(payloads::message(id, &channel, person(participant.user), ""), content)
    }

    fn write(&self, participant: Participant, post: &UserMessage) -> u64 {
        let channel = self.chat_id(participant);
        let answer =
            post.reply_to.as_ref().map(|it| payloads::message(it.id, &channel, me(), &it.text));
        let replied = answer.or_else(|| Some(self.message(participant, post.quoted.as_ref()?)));
        let mut message = with(self.message(participant, post), self.place(participant));
        let id = message["id"].as_str().unwrap().parse().unwrap();
        if post.text.contains(&self.mention()) {
            message["mentions"] = json!([me()]);
        }
        if let Some(replied) = replied {
            message = with(message, json!({"type": 19, "referenced_message": replied}));
        }
        post.fields.iter().for_each(|fields| json_patch::merge(&mut message, fields));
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
        let component = &menu.body["components"][0]["components"][0];
        let data = match component["type"] == 3 {
            true => {
                json!({"custom_id": component["custom_id"], "component_type": 3, "values": [data]})
            }
            false => json!({"custom_id": data, "component_type": 2}),
        };
        self.interact(participant, 3, data, Some(menu));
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
        let url = self.gateway.read(|gateway| gateway.url.clone());
        url.as_ref().unwrap_or(self.url.wait()).replacen("http", "ws", 1) + path
    }
}
