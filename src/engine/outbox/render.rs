//! Turns what the bot says into outbox entries that fit a platform.

use thinkd_channel::{Button, Content, MessageId, MessagePart, Outbound, Reaction};

use crate::{
    clock::now_ms,
    conversation::StoredFile,
    engine::{BotHandle, ConfigSnapshot},
    present::Notice,
    session::{Chat, OutboxEntry, RecentNotices},
    text::{self, Language},
};

/// A chat, with the bot that writes to it and the language of the reader.
#[derive(Clone, Copy)]
pub(in crate::engine) struct ReplyTarget<'a> {
    pub(in crate::engine) bot: &'a BotHandle,
    pub(in crate::engine) chat: &'a Chat,
    pub(in crate::engine) language: Language,
}

impl<'a> ReplyTarget<'a> {
    /// Returns `None` if there is no chat, or if the config lacks its bot.
    pub(in crate::engine) fn find(
        snapshot: &'a ConfigSnapshot,
        chat: Option<&'a Chat>,
        language: Language,
    ) -> Option<Self> {
        let chat = chat?;
        Some(Self { bot: snapshot.bot(&chat.address.account)?, chat, language })
    }

    /// Splits `content` into as many entries as it takes. The first one takes `replaces` and refers
    /// to the chat's message, and the last one gets `buttons`. Blank content gives no entry.
    pub(in crate::engine) fn render(
        self,
        content: &Content,
        buttons: Vec<Button>,
        replaces: &mut Option<MessageId>,
    ) -> Vec<OutboxEntry> {
        let (mut answers, mut is_first) = (self.chat.message.clone(), true);
        let entry = |part| OutboxEntry {
            to: self.chat.address.clone(),
            message: Outbound {
                part,
                buttons: Vec::new(),
                answers: answers.take(),
                nonce: rand::random(),
                silent: false,
            },
            file: None,
            replaces: replaces.take(),
            reaction: None,
            in_direct_topic: self.chat.is_direct() && self.chat.address.topic.is_some(),
            continues: !std::mem::take(&mut is_first),
            language: self.language,
        };
        let mut entries: Vec<_> = self.bot.channel.render(content).into_iter().map(entry).collect();
        if let Some(last) = entries.last_mut() {
            last.message.buttons = buttons;
        }
        entries
    }

    /// The preview `replaces` is deleted, so that the rest of the reply comes after the file.
    pub(in crate::engine) fn render_file(
        self,
        file: &StoredFile,
        replaces: &mut Option<MessageId>,
    ) -> Vec<OutboxEntry> {
        let mut entries = self.render(&Content::Plain("file".into()), Vec::new(), replaces);
        for entry in &mut entries {
            entry.message.part = MessagePart::plain(file.caption.clone().unwrap_or_default());
            (entry.message.answers, entry.file) = (None, Some(file.clone()));
        }
        entries
    }

    pub(in crate::engine) fn render_notice(
        self,
        notice: Notice,
        mut replaces: Option<MessageId>,
    ) -> Vec<OutboxEntry> {
        let (text, buttons) = notice.render(self.language);
        self.render(&Content::Plain(text), buttons, &mut replaces)
    }

    /// A notice that many members of a group may cause at once. If the group has lately had one of
    /// this `kind`, the member's message gets a reaction instead.
    pub(in crate::engine) fn render_throttled(
        self,
        notice: Notice,
        kind: Reaction,
        recent: &mut RecentNotices,
        replaces: Option<MessageId>,
    ) -> Vec<OutboxEntry> {
        let is_repeat = !self.chat.is_direct() && !recent.allow(kind, now_ms());
        // Editing a preview adds no message, and the preview has to go in any case.
        let reacts = is_repeat && replaces.is_none() && self.chat.message.is_some();
        let mut entries = self.render_notice(notice, replaces);
        if reacts {
            entries.truncate(1);
            entries.iter_mut().for_each(|entry| entry.reaction = Some(kind));
        }
        entries
    }

    /// A model's Markdown, after its reasoning if that is given.
    pub(in crate::engine) fn render_answer(
        self,
        answer: &str,
        reasoning: Option<&str>,
        replaces: &mut Option<MessageId>,
    ) -> Vec<OutboxEntry> {
        let reasoning = reasoning.map(|body| Content::Aside {
            title: text::reasoning_title().render(self.language),
            body: body.into(),
        });
        let contents = reasoning.into_iter().chain([Content::Markdown(answer.into())]);
        contents.flat_map(|content| self.render(&content, Vec::new(), replaces)).collect()
    }
}
