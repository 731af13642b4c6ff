//! The [`Channel`] of a Telegram bot.

use std::{borrow::Cow, sync::Arc, time::Duration};

use async_trait::async_trait;
use serde::{Deserialize, de::IgnoredAny};
use teloxide_core::{
    payloads::{DeleteMessage, EditMessageText, SendChatAction, SendMessage, SetMessageReaction},
    types::{
        self, ChatAction, ChatId, LinkPreviewOptions, ReactionType, ReplyParameters, ThreadId,
        UserId,
    },
};
use thinkd_channel::{
    Account, Address, Attachment, BotHealth, Capabilities, Channel, Content, Host, MessageId,
    MessagePart, Origin, Outbound, PreviewContent, Reaction, SendError, Webhook, WebhookStatus,
    net,
};

use crate::{
    admins::Admins, api::Api, config::UpdateMode, error::ApiError, payloads::SendMessageDraft,
    receive::UpdateReceiver, render,
};

/// Telegram would fetch any URL that a model writes, and a URL can carry private data.
const NO_LINK_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

/// One Telegram bot.
pub(crate) struct Telegram {
    api: Api,
    receiver: UpdateReceiver,
    admins: Admins,
}

#[async_trait]
impl Channel for Telegram {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            draft_refresh: Some(Duration::from_secs(20)),
            typing_refresh: Duration::from_millis(4500),
            direct_preview_interval: Duration::from_secs(1),
            group_preview_interval: Duration::from_millis(3500),
            calls_per_second: 30,
        }
    }

    async fn run(&self, host: Arc<dyn Host>) {
        let Err(reason) = self.receiver.run(&*host).await;
        host.report(BotHealth::Failed(reason.to_string()));
    }

    async fn webhook(&self, host: Arc<dyn Host>, request: Webhook<'_>) -> WebhookStatus {
        self.receiver.handle_webhook(&*host, request).await
    }

    fn direct_chat(&self, user: &str) -> String {
        user.to_owned()
    }

    fn render(&self, content: &Content) -> Vec<MessagePart> {
        render::parts(content)
    }

    fn render_preview(&self, preview: &PreviewContent) -> MessagePart {
        render::preview(preview)
    }

    async fn send(&self, to: &Address, message: &Outbound) -> Result<MessageId, SendError> {
        let mut sent = self.send_part(to, message, &message.part).await;
        if sent == Err(ApiError::TooLong) {
            for half in render::halves(&message.part) {
                sent = Ok(self.send_part(to, message, &half).await?);
            }
        }
        Ok(sent?)
    }

    async fn edit(
        &self,
        to: &Address,
        id: &MessageId,
        message: &Outbound,
    ) -> Result<(), SendError> {
        let (chat, id) = (chat(to)?, message_id(id).ok_or(SendError::Gone)?);
        let edited = formatted_or_plain(&message.part, |part| {
            let mut edit = EditMessageText::new(chat, id, &part.text);
            edit.entities = render::entities(part);
            edit.link_preview_options = Some(NO_LINK_PREVIEW);
            edit.reply_markup = render::keyboard(&message.buttons);
            self.api.call::<IgnoredAny>(edit)
        });
        match edited.await {
            Ok(_) | Err(ApiError::NotModified) => Ok(()),
            Err(ApiError::TooLong) => Err(SendError::Gone),
            Err(error) => Err(error.into()),
        }
    }

    async fn delete(&self, to: &Address, id: &MessageId) -> Result<(), SendError> {
        let delete = DeleteMessage::new(chat(to)?, message_id(id).ok_or(SendError::Gone)?);
        self.api.call::<IgnoredAny>(delete).await?;
        Ok(())
    }

    async fn draft(&self, to: &Address, draft: u64, part: &MessagePart) -> Result<(), SendError> {
        let chat_id = chat(to)?.0;
        let drawn = formatted_or_plain(part, |part| {
            self.api.call_quickly::<IgnoredAny>(SendMessageDraft {
                chat_id,
                message_thread_id: thread(to),
                draft_id: draft.cast_signed(),
                text: part.text.clone(),
                entities: render::entities(part),
                can_stop: true,
            })
        });
        drawn.await.map(drop).map_err(|error| match error {
            ApiError::InvalidToken => SendError::Unsupported,
            error => error.into(),
        })
    }

    async fn typing(&self, to: &Address) -> Result<(), SendError> {
        let mut action = SendChatAction::new(chat(to)?, ChatAction::Typing);
        action.message_thread_id = thread(to);
        self.api.call_quickly::<IgnoredAny>(action).await?;
        Ok(())
    }

    async fn react(
        &self,
        to: &Address,
        id: &MessageId,
        reaction: Reaction,
    ) -> Result<(), SendError> {
        // Telegram takes only the emoji of a fixed list.
        let emoji = match reaction {
            Reaction::Busy => "🤯",
            Reaction::OverBudget => "😴",
            Reaction::Failed => "😢",
        };
        let mut set = SetMessageReaction::new(chat(to)?, message_id(id).ok_or(SendError::Gone)?);
        set.reaction = Some(vec![ReactionType::Emoji { emoji: emoji.into() }]);
        self.api.call::<IgnoredAny>(set).await?;
        Ok(())
    }

    async fn is_admin(&self, origin: &Origin) -> Result<bool, SendError> {
        let chat = chat(&origin.address)?;
        match origin.sender.id.as_ref().and_then(|id| id.parse().ok()) {
            Some(user) if chat.0 < 0 => {
                Ok(self.admins.includes(&self.api, chat, UserId(user)).await?)
            }
            _ => Ok(origin.sender.known_admin),
        }
    }

    async fn download(&self, file: &Attachment, limit: u64) -> Result<Vec<u8>, SendError> {
        net::within(file.size, limit)?;
        self.api.download(file.file()?, limit).await
    }
}

impl Telegram {
    pub(crate) fn new(account: Account, api: Api, update_mode: UpdateMode) -> Self {
        let receiver = UpdateReceiver::new(account, api.clone(), update_mode);
        Self { api, receiver, admins: Admins::default() }
    }

    /// In a group, a message is a reply, so that people see whom it answers.
    async fn send_part(
        &self,
        to: &Address,
        message: &Outbound,
        part: &MessagePart,
    ) -> Result<MessageId, ApiError> {
        #[derive(Deserialize)]
        struct Sent {
            message_id: i64,
        }
        let chat = chat(to)?;
        let answers = message.answers.as_ref().filter(|_| chat.0 < 0).and_then(message_id);
        let sent = formatted_or_plain(part, |part| {
            let mut send = SendMessage::new(chat, &part.text);
            send.message_thread_id = thread(to);
            send.entities = render::entities(part);
            send.link_preview_options = Some(NO_LINK_PREVIEW);
            send.reply_parameters =
                answers.map(|id| ReplyParameters::new(id).allow_sending_without_reply());
            send.reply_markup = render::keyboard(&message.buttons).map(Into::into);
            self.api.call_patiently::<Sent>(send)
        });
        Ok(MessageId(sent.await?.message_id.to_string()))
    }
}

/// Repeats `call` with less formatting for as long as Telegram refuses the formatting.
async fn formatted_or_plain<T, F>(
    part: &MessagePart,
    call: impl Fn(&MessagePart) -> F,
) -> Result<T, ApiError>
where
    F: Future<Output = Result<T, ApiError>>,
{
    let mut part = Cow::Borrowed(part);
    loop {
        match call(&part).await {
            Err(ApiError::Formatting(description)) if !part.spans.is_empty() => {
                part = Cow::Owned(render::simplified(&part, &description));
            }
            done => return done,
        }
    }
}

fn chat(to: &Address) -> Result<ChatId, SendError> {
    let id = to.chat.parse().map(ChatId);
    id.map_err(|_| SendError::Unreachable("a Telegram chat id is a number".to_owned()))
}

/// A forum's General topic has the id 1, which Telegram rejects in requests.
fn thread(to: &Address) -> Option<ThreadId> {
    let id = to.topic.as_ref()?.parse().ok()?;
    (id != 1 || !to.chat.starts_with('-')).then_some(ThreadId(types::MessageId(id)))
}

fn message_id(id: &MessageId) -> Option<types::MessageId> {
    id.0.parse().ok().map(types::MessageId)
}
