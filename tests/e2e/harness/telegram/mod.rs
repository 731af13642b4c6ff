//! A fake Telegram for one bot. A call that the real one would find malformed fails the test.

mod api;
mod rules;

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use serde_json::{Value, json};

use super::{
    BotMessage, Chat, Failure, Observable, Platform, Server, UserMessage,
    chat::Participant,
    platform_state::{PlatformState, check_calls},
};

const DATE: u64 = 1_800_000_000;

pub(crate) const WEBHOOK_SECRET: &str = "canary-webhook";

/// Posts `update` to the daemon's webhook, and returns the status if there is an answer.
pub(crate) fn post(daemon: &super::Daemon, secret: &str, update: &Value) -> Option<u16> {
    let url = daemon.url("/webhooks/telegram/default");
    let headers =
        [("x-telegram-bot-api-secret-token", secret), ("content-type", "application/json")];
    super::http("POST", &url, &headers, &update.to_string()).ok().map(|answer| answer.status)
}

/// An error response in Telegram's format.
pub(crate) fn refusal(code: u16, description: &str) -> Failure {
    Failure::Refuse(code, json!({"ok": false, "error_code": code, "description": description}))
}

pub(crate) struct Telegram {
    bot: Arc<Bot>,
    server: Server,
}

#[derive(Default)]
struct Bot {
    id: u64,
    state: Observable<PlatformState>,
    inbox: Observable<Inbox>,
    message_ids: AtomicU64,
}

#[derive(Default)]
struct Inbox {
    /// The updates that have not been confirmed.
    pending: VecDeque<Value>,
    latest: Value,
    count: u64,
    /// Whether the next poll is given `latest` again, whatever its offset.
    repeat: bool,
    /// How many polls there have been. Only the newest may wait.
    polls: u64,
    webhook: Option<String>,
    files: HashMap<String, Vec<u8>>,
    /// Each administrator, with the id of their chat.
    admins: Vec<(Value, u64)>,
    /// The bot's emoji on each message that has one.
    reactions: HashMap<u64, String>,
}

impl Telegram {
    /// The bot `@demo<id>_bot`.
    pub(crate) fn new(id: u64) -> Self {
        let bot = Arc::new(Bot { id, ..Bot::default() });
        Self { server: Server::new(api::router(bot.clone())), bot }
    }

    /// The keys that make the bot use a webhook. Nothing is posted until a test calls [`post`].
    pub(crate) fn webhook_config() -> Value {
        json!({"webhookUrl": "https://bot.example/hook", "webhookSecret": WEBHOOK_SECRET})
    }

    pub(crate) fn url(&self) -> &str {
        &self.server.url
    }

    pub(crate) fn token(&self) -> String {
        self.bot.token()
    }

    /// Queues any update, and returns the id that it is given.
    pub(crate) fn push(&self, mut update: Value) -> u64 {
        self.bot.inbox.change(|inbox| {
            inbox.count += 1;
            update["update_id"] = inbox.count.into();
            inbox.latest = update.clone();
            inbox.pending.push_back(update);
            inbox.count
        })
    }

    /// Makes update ids go on after `id`, as Telegram does after a quiet week.
    pub(crate) fn count_from(&self, id: u64) {
        self.bot.inbox.change(|inbox| inbox.count = id);
    }

    /// Takes the unconfirmed updates, for a test that posts them to a webhook.
    pub(crate) fn take_updates(&self) -> Vec<Value> {
        self.bot.inbox.change(|inbox| inbox.pending.drain(..).collect())
    }

    pub(crate) fn unconfirmed(&self) -> usize {
        self.bot.inbox.read(|inbox| inbox.pending.len())
    }

    /// Waits until the bot has confirmed every update, which it does once they are stored.
    #[track_caller]
    pub(crate) fn confirmed(&self) {
        let done = |inbox: &mut Inbox| (inbox.pending.is_empty() && !inbox.repeat).then_some(());
        self.bot.inbox.wait("the updates to be confirmed", done);
    }

    /// Sets a webhook, as another program would.
    pub(crate) fn set_webhook(&self, url: &str) {
        self.bot.inbox.change(|inbox| inbox.webhook = Some(url.to_owned()));
    }

    /// Makes the person of `chat` an administrator of its group.
    pub(crate) fn make_admin(&self, chat: &Chat<'_>) {
        let admin = (place(chat.participant)["id"].clone(), chat.participant.user);
        self.bot.inbox.change(|inbox| inbox.admins.push(admin));
    }

    /// The bot's emoji on each message that has one, by the id that [`Chat::say`] returned.
    pub(crate) fn reactions(&self) -> HashMap<u64, String> {
        self.bot.inbox.read(|inbox| inbox.reactions.clone())
    }

    /// Waits for the bot's reaction to `message`, and returns its emoji.
    #[track_caller]
    pub(crate) fn reaction(&self, message: u64) -> String {
        self.bot.inbox.wait("a reaction", |inbox| inbox.reactions.get(&message).cloned())
    }

    /// Changes the text of the message `id`, which the person of `chat` wrote.
    pub(crate) fn edit(&self, chat: &Chat<'_>, id: u64, text: &str) {
        let mut message = self.message(chat.participant, id, &UserMessage::new(text));
        message["edit_date"] = (DATE + 1).into();
        self.push(json!({"edited_message": message}));
    }

    /// Presses the stop button of a draft.
    pub(crate) fn stop(&self, chat: &Chat<'_>, draft: &super::Call) {
        let id = draft.body["draft_id"].to_string();
        self.push(
            json!({"stopped_message_generation": {"chat": place(chat.participant), "draft_id": id}}),
        );
    }

    fn message(&self, participant: Participant, id: u64, post: &UserMessage) -> Value {
        let mut message = envelope(participant, id, person(participant.user));
        let keys = if post.file.is_some() {
            ["caption", "caption_entities"]
        } else {
            ["text", "entities"]
        };
        if !post.text.is_empty() {
            message[keys[0]] = post.text.as_str().into();
            message[keys[1]] = entities(&post.text);
        }
        if let Some(file) = &post.file {
            self.attach(&mut message, file);
        }
        if let Some(shown) = &post.reply_to {
            message["reply_to_message"] = envelope(participant, shown.id, self.bot.user());
            message["reply_to_message"]["text"] = shown.text.as_str().into();
        } else if let Some(quoted) = &post.quoted {
            message["reply_to_message"] = self.message(participant, self.bot.message_id(), quoted);
        } else if let Some(topic) = participant.topic {
            message["reply_to_message"] = envelope(participant, topic, self.bot.user());
            message["reply_to_message"]["forum_topic_created"] =
                json!({"name": "A topic", "icon_color": 7_322_096});
        }
        if post.forwarded {
            message["forward_origin"] =
                json!({"type": "user", "date": DATE, "sender_user": person(99)});
        }
        post.fields.iter().for_each(|fields| json_patch::merge(&mut message, fields));
        message
    }

    fn attach(&self, message: &mut Value, (name, kind, bytes): &(&str, &str, Vec<u8>)) {
        let id = format!("file{}", message["message_id"]);
        let file = json!({"file_id": id, "file_unique_id": id, "file_size": bytes.len()});
        if *kind == "image/jpeg" {
            message["photo"] = json!([file, file]);
            json_patch::merge(
                &mut message["photo"][0],
                &json!({"file_id": "thumbnail", "width": 90, "height": 60}),
            );
            json_patch::merge(&mut message["photo"][1], &json!({"width": 800, "height": 600}));
        } else {
            message["document"] = file;
            message["document"]["file_name"] = (*name).into();
            message["document"]["mime_type"] = (*kind).into();
        }
        self.bot.inbox.change(|inbox| inbox.files.insert(id, bytes.clone()));
    }
}

impl Platform for Telegram {
    fn name(&self) -> &'static str {
        "telegram"
    }

    fn mention(&self) -> String {
        format!("@demo{}_bot", self.bot.id)
    }

    fn limit(&self) -> usize {
        4096
    }

    fn state(&self) -> &Observable<PlatformState> {
        &self.bot.state
    }

    fn chat_id(&self, participant: Participant) -> String {
        chat_id(&place(participant)["id"], participant.topic)
    }

    fn deliver(&self, participant: Participant, post: &UserMessage) -> u64 {
        let id = self.bot.message_id();
        self.push(json!({"message": self.message(participant, id, post)}));
        id
    }

    fn redeliver(&self) {
        self.bot.inbox.change(|inbox| inbox.repeat = true);
    }

    fn press(&self, participant: Participant, menu: &BotMessage, data: &str) {
        self.push(json!({"callback_query": {
            "id": self.bot.message_id().to_string(), "from": person(participant.user), "data": data,
            "chat_instance": "1", "message": envelope(participant, menu.id, self.bot.user()),
        }}));
    }

    fn direct(&self, user: u64) -> Chat<'_> {
        Chat::direct(self, user)
    }
}

impl Drop for Telegram {
    fn drop(&mut self) {
        check_calls("Telegram", &self.bot.state);
    }
}

impl Bot {
    fn token(&self) -> String {
        format!("{}:canary-telegram", self.id)
    }

    fn user(&self) -> Value {
        let name = format!("demo{}_bot", self.id);
        json!({"id": self.id, "is_bot": true, "first_name": "Demo", "username": name})
    }

    fn message_id(&self) -> u64 {
        self.message_ids.fetch_add(1, Ordering::Relaxed) + 1000
    }
}

fn chat_id(chat: &Value, topic: Option<u64>) -> String {
    topic.map_or_else(|| chat.to_string(), |topic| format!("{chat}:topic:{topic}"))
}

fn person(user: u64) -> Value {
    json!({"id": user, "is_bot": false, "first_name": format!("User{user}")})
}

fn place(participant: Participant) -> Value {
    match participant.group {
        Some(group) => {
            json!({"id": -group.cast_signed(), "type": "supergroup", "title": "A group"})
        }
        None => {
            json!({"id": participant.user, "type": "private", "first_name": format!("User{}", participant.user)})
        }
    }
}

fn envelope(participant: Participant, id: u64, from: Value) -> Value {
    let mut message =
        json!({"message_id": id, "date": DATE, "chat": place(participant), "from": from});
    if let Some(topic) = participant.topic {
        message["message_thread_id"] = topic.into();
        message["is_topic_message"] = true.into();
    }
    message
}

/// The commands and mentions that Telegram would mark.
fn entities(text: &str) -> Value {
    let (mut offset, mut found) = (0, Vec::new());
    for word in text.split_inclusive([' ', '\n']) {
        let kind = [("/", "bot_command"), ("@", "mention")].into_iter().find_map(|(sign, kind)| {
            let is_name = |c: &char| c.is_ascii_alphanumeric() || "_@".contains(*c);
            let length = word.strip_prefix(sign)?.chars().take_while(is_name).count();
            (length > 0).then(|| json!({"type": kind, "offset": offset, "length": length + 1}))
        });
        found.extend(kind);
        offset += word.encode_utf16().count();
    }
    found.into()
}
