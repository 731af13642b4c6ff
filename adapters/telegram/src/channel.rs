//! The [`Channel`] of a Telegram bot.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use serde::de::IgnoredAny;
use teloxide_core::{
    payloads::{DeleteMessage, SendChatAction, SetMessageReaction},
    types::{ChatAction, ReactionType, UserId},
};
use thinkd_channel::{
    Account, Address, Attachment, BotHealth, Capabilities, Channel, Content, Host, MessageId,
    MessagePart, Origin, Outbound, OutgoingFile, PreviewContent, Reaction, SendError, Webhook,
    WebhookStatus, net,
};

use crate::{
    admins::Admins,
    api::Api,
    blocks,
    config::Config,
    error::ApiError,
    receive::UpdateReceiver,
    render, upload,
    write::{self, chat, message_id, thread},
};

/// One Telegram bot.
pub(crate) struct Telegram {
    api: Api,
    receiver: UpdateReceiver,
    admins: Admins,
    rich_messages: bool,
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
        match content {
            Content::Markdown(source) if self.rich_messages => blocks::parts(source),
            _ => render::parts(content),
        }
    }

    fn render_preview(&self, preview: &PreviewContent) -> MessagePart {
        render::preview(preview)
    }

    async fn send(&self, to: &Address, message: &Outbound) -> Result<MessageId, SendError> {
        Ok(write::send(&self.api, to, message).await?)
    }

    fn max_file_bytes(&self) -> u64 {
        upload::MAX_FILE_BYTES
    }

    async fn send_file(
        &self,
        to: &Address,
        caption: &Outbound,
        file: &OutgoingFile,
    ) -> Result<(), SendError> {
        Ok(upload::send(&self.api, to, &caption.part.text, file).await?)
    }

    async fn edit(
        &self,
        to: &Address,
        id: &MessageId,
        message: &Outbound,
    ) -> Result<(), SendError> {
        match write::edit(&self.api, to, id, message).await {
            Ok(()) | Err(ApiError::NotModified) => Ok(()),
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
        write::draft(&self.api, to, draft, part).await.map_err(|error| match error {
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
    pub(crate) fn new(account: Account, config: &Config) -> Result<Self, String> {
        let api = Api::new(config)?;
        let receiver = UpdateReceiver::new(account, api.clone(), config.update_mode()?);
        Ok(Self { api, receiver, admins: Admins::default(), rich_messages: config.rich_messages })
    }
}
