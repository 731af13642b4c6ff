//! A person in a chat, on any platform.

use serde_json::Value;

use super::{
    Act, Call, Shown, Trouble, Watched,
    screen::{Screen, Troubler},
};

/// A fake platform.
pub(crate) trait Platform: Sync {
    /// Its key under `channels`.
    fn name(&self) -> &'static str;
    /// How people mention the bot.
    fn mention(&self) -> String;
    /// The most UTF-16 units in a message.
    fn limit(&self) -> usize;
    fn screen(&self) -> &Watched<Screen>;
    /// The platform's id of the chat that `seat` is in.
    fn chat_id(&self, seat: Seat) -> String;
    /// Delivers a message to the bot, and returns its id.
    fn deliver(&self, seat: Seat, post: &Post) -> u64;
    /// Delivers the latest message or tap once more.
    fn redeliver(&self);
    fn press(&self, seat: Seat, menu: &Shown, data: &str);

    /// The direct chat of `user`, whose name is `User<user>`.
    fn direct(&self, user: u64) -> Chat<'_>;

    /// `user` in a group: Telegram's `-<group>`, or Discord's channel `<group>`.
    fn group(&self, group: u64, user: u64) -> Chat<'_> {
        let mut chat = self.direct(user);
        chat.seat.group = Some(group);
        chat
    }

    /// From now on, asks `troubler` what goes wrong with each call.
    fn trouble(&self, troubler: Troubler) {
        self.screen().change(|screen| screen.troublers.push(troubler));
    }

    /// Troubles the next call that does `act`.
    fn trouble_next(&self, act: Act, trouble: Trouble) {
        let mut trouble = Some(trouble);
        self.trouble(Box::new(move |call| trouble.take_if(|_| call.act == act)));
    }

    /// Ends all trouble.
    fn heal(&self) {
        self.screen().change(|screen| screen.troublers.clear());
    }

    /// Every call so far whose method holds `method`.
    fn calls(&self, method: &str) -> Vec<Call> {
        let fits = |call: &&Call| call.method.to_lowercase().contains(&method.to_lowercase());
        self.screen().read(|screen| screen.calls.iter().filter(fits).cloned().collect())
    }

    /// Waits for the first call that `fits`.
    #[track_caller]
    fn called(&self, fits: &dyn Fn(&Call) -> bool) -> Call {
        self.screen().wait("a call", |screen| screen.calls.iter().find(|call| fits(call)).cloned())
    }
}

/// Who writes, and where.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seat {
    pub(crate) user: u64,
    pub(crate) group: Option<u64>,
    /// A Telegram topic, or a Discord thread.
    pub(crate) topic: Option<u64>,
}

/// A message with more than text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Post {
    pub(crate) text: String,
    /// The bot's message that it replies to.
    pub(crate) reply_to: Option<Shown>,
    /// The person's message that it replies to.
    pub(crate) quoted: Option<Box<Post>>,
    /// A file's name, media type and content.
    pub(crate) file: Option<(&'static str, &'static str, Vec<u8>)>,
    pub(crate) forwarded: bool,
    /// Fields to lay over the platform's own form of the message.
    pub(crate) fields: Option<Value>,
}

impl Post {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub(crate) fn replying_to(self, shown: &Shown) -> Self {
        Self { reply_to: Some(shown.clone()), ..self }
    }

    pub(crate) fn quoting(self, post: &Post) -> Self {
        Self { quoted: Some(Box::new(post.clone())), ..self }
    }

    pub(crate) fn with_file(self, name: &'static str, kind: &'static str, bytes: &[u8]) -> Self {
        Self { file: Some((name, kind, bytes.to_vec())), ..self }
    }

    pub(crate) fn forwarded(self) -> Self {
        Self { forwarded: true, ..self }
    }

    pub(crate) fn with(self, fields: Value) -> Self {
        Self { fields: Some(fields), ..self }
    }
}

/// One person's view of one chat. A message is unread until a method here has returned it, and
/// again once its text has changed.
#[derive(Clone, Copy)]
pub(crate) struct Chat<'a> {
    pub(crate) platform: &'a dyn Platform,
    pub(crate) seat: Seat,
}

impl<'a> Chat<'a> {
    pub(super) fn direct(platform: &'a dyn Platform, user: u64) -> Self {
        Self { platform, seat: Seat { user, ..Seat::default() } }
    }

    /// The same person in a topic or thread of this chat.
    pub(crate) fn topic(self, topic: u64) -> Self {
        Self { seat: Seat { topic: Some(topic), ..self.seat }, ..self }
    }

    pub(crate) fn id(&self) -> String {
        self.platform.chat_id(self.seat)
    }

    /// Writes `text`, and returns the message's id.
    pub(crate) fn say(&self, text: &str) -> u64 {
        self.post(Post::new(text))
    }

    pub(crate) fn post(&self, post: Post) -> u64 {
        self.platform.deliver(self.seat, &post)
    }

    /// Writes `text`, and returns the text of the [`Self::next`] message.
    #[track_caller]
    pub(crate) fn ask(&self, text: &str) -> String {
        self.say(text);
        self.next().text
    }

    /// The same, after a mention of the bot.
    #[track_caller]
    pub(crate) fn ask_bot(&self, text: &str) -> String {
        self.ask(&format!("{} {text}", self.platform.mention()))
    }

    /// Waits for the first unread message. Outside Telegram's direct chats that may be a preview,
    /// unless `streaming` is `off`.
    #[track_caller]
    pub(crate) fn next(&self) -> Shown {
        self.expect("")
    }

    /// Waits for an unread message that holds `part`. Those before it count as read.
    #[track_caller]
    pub(crate) fn expect(&self, part: &str) -> Shown {
        let id = self.id();
        self.platform.screen().wait(&format!("a message with {part:?} in chat {id}"), |screen| {
            let messages = screen.chats.get_mut(&id)?;
            let at = messages.iter().position(|it| it.unread && it.text.contains(part))?;
            messages[..=at].iter_mut().for_each(|shown| shown.unread = false);
            Some(messages[at].clone())
        })
    }

    /// Taps the button whose label holds `label`, or best is `label`.
    #[track_caller]
    pub(crate) fn tap(&self, menu: &Shown, label: &str) {
        let fitting = menu.buttons.iter().filter(|(own, _)| own.contains(label));
        let Some((_, data)) = fitting.min_by_key(|(own, _)| own.len()) else {
            panic!("no button {label:?} in {menu:#?}")
        };
        self.platform.press(self.seat, menu, data);
    }

    /// The bot's messages that stand in the chat now, read or not.
    pub(crate) fn messages(&self) -> Vec<Shown> {
        self.platform.screen().read(|it| it.chats.get(&self.id()).cloned().unwrap_or_default())
    }

    /// The text of each of them.
    pub(crate) fn texts(&self) -> Vec<String> {
        self.messages().into_iter().map(|shown| shown.text).collect()
    }

    /// Every call about this chat so far.
    pub(crate) fn calls(&self) -> Vec<Call> {
        let id = self.id();
        self.platform.calls("").into_iter().filter(|call| call.chat == id).collect()
    }

    /// Waits for a call about this chat that does `act`, with a text that holds `part`.
    #[track_caller]
    pub(crate) fn saw(&self, act: Act, part: &str) -> Call {
        let id = self.id();
        self.platform.called(&|call| call.chat == id && call.act == act && call.text.contains(part))
    }
}
