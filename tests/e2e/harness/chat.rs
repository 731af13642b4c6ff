//! A user's view of a chat, on any fake platform.

use serde_json::Value;

use super::{
    BotMessage, Call, CallKind, Failure, Observable,
    platform_state::{FailureRule, PlatformState},
};

/// A fake platform.
pub(crate) trait Platform: Sync {
    /// The platform's key under `channels` in the config.
    fn name(&self) -> &'static str;
    /// The text that mentions the bot.
    fn mention(&self) -> String;
    /// The maximum length of a message, in UTF-16 code units.
    fn limit(&self) -> usize;
    fn state(&self) -> &Observable<PlatformState>;
    /// The platform's id of the chat that `participant` is in.
    fn chat_id(&self, participant: Participant) -> String;
    /// Delivers a message to the bot, and returns its id.
    fn deliver(&self, participant: Participant, post: &UserMessage) -> u64;
    /// Delivers the latest message or tap once more.
    fn redeliver(&self);
    fn press(&self, participant: Participant, menu: &BotMessage, data: &str);

    /// The direct chat of `user`, whose name is `User<user>`.
    fn direct(&self, user: u64) -> Chat<'_>;

    /// `user` in a group: Telegram's `-<group>`, or Discord's channel `<group>`.
    fn group(&self, group: u64, user: u64) -> Chat<'_> {
        let mut chat = self.direct(user);
        chat.participant.group = Some(group);
        chat
    }

    /// Adds a rule that decides for each later call whether and how it fails.
    fn inject(&self, rule: FailureRule) {
        self.state().change(|state| state.failure_rules.push(rule));
    }

    /// Makes the next call of this kind fail.
    fn fail_next(&self, kind: CallKind, failure: Failure) {
        let mut failure = Some(failure);
        self.inject(Box::new(move |call| failure.take_if(|_| call.kind == kind)));
    }

    /// Removes every failure rule.
    fn clear_failures(&self) {
        self.state().change(|state| state.failure_rules.clear());
    }

    /// Every call so far whose method contains `method`, ignoring case.
    fn calls(&self, method: &str) -> Vec<Call> {
        let matches = |call: &&Call| call.method.to_lowercase().contains(&method.to_lowercase());
        self.state().read(|state| state.calls.iter().filter(matches).cloned().collect())
    }

    /// Waits for the first call that matches.
    #[track_caller]
    fn called(&self, matches: &dyn Fn(&Call) -> bool) -> Call {
        self.state().wait("a call", |state| state.calls.iter().find(|call| matches(call)).cloned())
    }
}

/// A user and the chat that they write in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Participant {
    pub(crate) user: u64,
    pub(crate) group: Option<u64>,
    /// A Telegram topic, or a Discord thread.
    pub(crate) topic: Option<u64>,
}

/// A message from a user, which may have a file or reply to another message.
#[derive(Clone, Debug, Default)]
pub(crate) struct UserMessage {
    pub(crate) text: String,
    /// The bot's message that it replies to.
    pub(crate) reply_to: Option<BotMessage>,
    /// The person's message that it replies to.
    pub(crate) quoted: Option<Box<UserMessage>>,
    /// A file's name, media type and content.
    pub(crate) file: Option<(&'static str, &'static str, Vec<u8>)>,
    pub(crate) forwarded: bool,
    /// Fields to merge into the platform's JSON for the message.
    pub(crate) fields: Option<Value>,
}

impl UserMessage {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub(crate) fn replying_to(self, shown: &BotMessage) -> Self {
        Self { reply_to: Some(shown.clone()), ..self }
    }

    pub(crate) fn quoting(self, post: &UserMessage) -> Self {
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
    pub(crate) participant: Participant,
}

impl<'a> Chat<'a> {
    pub(super) fn direct(platform: &'a dyn Platform, user: u64) -> Self {
        Self { platform, participant: Participant { user, ..Participant::default() } }
    }

    /// The same person in a topic or thread of this chat.
    pub(crate) fn topic(self, topic: u64) -> Self {
        Self { participant: Participant { topic: Some(topic), ..self.participant }, ..self }
    }

    pub(crate) fn id(&self) -> String {
        self.platform.chat_id(self.participant)
    }

    /// Writes `text`, and returns the message's id.
    pub(crate) fn say(&self, text: &str) -> u64 {
        self.post(UserMessage::new(text))
    }

    pub(crate) fn post(&self, post: UserMessage) -> u64 {
        self.platform.deliver(self.participant, &post)
    }

    /// Writes `text`, and returns the text of the [`Self::next`] message.
    #[track_caller]
    pub(crate) fn ask(&self, text: &str) -> String {
        self.say(text);
        self.next().text
    }

    /// Like [`Self::ask`], with a mention of the bot before the text.
    #[track_caller]
    pub(crate) fn ask_bot(&self, text: &str) -> String {
        self.ask(&format!("{} {text}", self.platform.mention()))
    }

    /// Waits for the first unread message. Outside Telegram's direct chats that may be a preview,
    /// unless `streaming` is `off`.
    #[track_caller]
    pub(crate) fn next(&self) -> BotMessage {
        self.expect("")
    }

    /// Waits for an unread message that contains `part`, and marks earlier messages as read.
    #[track_caller]
    pub(crate) fn expect(&self, part: &str) -> BotMessage {
        let id = self.id();
        self.platform.state().wait(&format!("a message with {part:?} in chat {id}"), |state| {
            let messages = state.chats.get_mut(&id)?;
            let at = messages.iter().position(|it| it.unread && it.text.contains(part))?;
            messages[..=at].iter_mut().for_each(|shown| shown.unread = false);
            Some(messages[at].clone())
        })
    }

    /// Taps the button with the shortest label that contains `label`.
    #[track_caller]
    pub(crate) fn tap(&self, menu: &BotMessage, label: &str) {
        let fitting = menu.buttons.iter().filter(|(own, _)| own.contains(label));
        let Some((_, data)) = fitting.min_by_key(|(own, _)| own.len()) else {
            panic!("no button {label:?} in {menu:#?}")
        };
        self.platform.press(self.participant, menu, data);
    }

    /// The bot's current messages in the chat, read or not.
    pub(crate) fn messages(&self) -> Vec<BotMessage> {
        self.platform.state().read(|it| it.chats.get(&self.id()).cloned().unwrap_or_default())
    }

    /// The text of each of [`Self::messages`].
    pub(crate) fn texts(&self) -> Vec<String> {
        self.messages().into_iter().map(|shown| shown.text).collect()
    }

    /// Every call about this chat so far.
    pub(crate) fn calls(&self) -> Vec<Call> {
        let id = self.id();
        self.platform.calls("").into_iter().filter(|call| call.chat == id).collect()
    }

    /// Waits for a call of this kind about this chat whose text contains `part`.
    #[track_caller]
    pub(crate) fn saw(&self, kind: CallKind, part: &str) -> Call {
        let id = self.id();
        self.platform
            .called(&|call| call.chat == id && call.kind == kind && call.text.contains(part))
    }
}
