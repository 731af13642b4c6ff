//! The [`Channel`] of a Discord bot.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use reqwest::Method;
use serenity::model::Permissions;
use thinkd_channel::{
    Account, Address, Attachment, BotHealth, Capabilities, Channel, ChatKind, Content, Host,
    MessageId, MessagePart, Origin, Outbound, PreviewContent, Reaction, SendError, net,
};
use tokio::sync::SetOnce;

use crate::{
    cache::{Cache, DIRECT_PREFIX},
    error::ApiError,
    json::{self, Id},
    payload,
    pending::PendingCommands,
    receive, render,
    resolver::EventResolver,
    rest::Rest,
};

/// One Discord bot.
pub(crate) struct Discord {
    account: Account,
    rest: Arc<Rest>,
    cache: Arc<Cache>,
    pending_commands: Arc<PendingCommands>,
}

#[async_trait]
impl Channel for Discord {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            draft_refresh: None,
            typing_refresh: Duration::from_secs(9),
            direct_preview_interval: Duration::from_millis(1200),
            group_preview_interval: Duration::from_millis(1500),
            calls_per_second: 50,
        }
    }

    async fn run(&self, host: Arc<dyn Host>) {
        let resolver = Arc::new(EventResolver {
            account: self.account.clone(),
            rest: self.rest.clone(),
            cache: self.cache.clone(),
            bot_user: SetOnce::new(),
        });
        let reason = receive::run(resolver, self.pending_commands.clone(), host.clone()).await;
        host.report(BotHealth::Failed(reason));
    }

    fn direct_chat(&self, user: &str) -> String {
        format!("{DIRECT_PREFIX}{user}")
    }

    fn render(&self, content: &Content) -> Vec<MessagePart> {
        render::parts(content)
    }

    fn render_preview(&self, preview: &PreviewContent) -> MessagePart {
        render::preview(preview)
    }

    async fn send(&self, to: &Address, message: &Outbound) -> Result<MessageId, SendError> {
        let command_reply = match self.pending_commands.answered_by(message) {
            Some(command) => command.reply(&self.rest, message).await?,
            None => None,
        };
        let sent = match command_reply {
            Some(sent) => sent,
            None => self.create(to, message).await?,
        };
        let id =
            json::id(&sent["id"]).ok_or(ApiError::transport("the response has no message id"))?;
        Ok(MessageId(id.to_string()))
    }

    async fn edit(
        &self,
        to: &Address,
        id: &MessageId,
        message: &Outbound,
    ) -> Result<(), SendError> {
        let path = self.message_path(to, id).await?;
        self.rest.send(Method::PATCH, &path, &payload::edit(message)).await?;
        Ok(())
    }

    async fn delete(&self, to: &Address, id: &MessageId) -> Result<(), SendError> {
        self.rest.call(Method::DELETE, &self.message_path(to, id).await?).await?;
        Ok(())
    }

    async fn typing(&self, to: &Address) -> Result<(), SendError> {
        let channel = self.cache.channel(&self.rest, &to.chat).await?;
        self.rest.call(Method::POST, &format!("channels/{channel}/typing")).await?;
        Ok(())
    }

    async fn react(
        &self,
        to: &Address,
        id: &MessageId,
        reaction: Reaction,
    ) -> Result<(), SendError> {
        let emoji = match reaction {
            Reaction::Busy => "⏳",
            Reaction::OverBudget => "💸",
            Reaction::Failed => "❌",
        };
        let path = format!("{}/reactions/{emoji}/@me", self.message_path(to, id).await?);
        match self.rest.call(Method::PUT, &path).await.map_err(SendError::from) {
            // A bot that may not react, or that the author has blocked, may still write there.
            Err(SendError::Unreachable(reason)) => Err(SendError::Rejected(reason)),
            result => result.map(drop),
        }
    }

    async fn is_admin(&self, origin: &Origin) -> Result<bool, SendError> {
        let ChatKind::Group { rooms } = &origin.place else { return Ok(false) };
        // In a thread, the second room is its parent, whose overwrites apply.
        let ids = [rooms.first(), rooms.get(1), origin.sender.id.as_ref()];
        let [Some(guild), Some(channel), Some(user)] = ids.map(|id| id?.parse::<Id>().ok()) else {
            return Ok(false);
        };
        let permissions =
            self.cache.permissions(&self.rest, guild.into(), channel.into(), user.into()).await?;
        Ok(permissions.contains(Permissions::MANAGE_MESSAGES))
    }

    async fn download(&self, file: &Attachment, limit: u64) -> Result<Vec<u8>, SendError> {
        net::within(file.size, limit)?;
        self.rest.download(file.file()?, limit).await
    }
}

impl Discord {
    pub(crate) fn new(account: Account, rest: Rest) -> Self {
        Self {
            account,
            rest: Arc::new(rest),
            cache: Arc::default(),
            pending_commands: Arc::default(),
        }
    }

    /// In a server, a message is a reply, so that people see whom it answers.
    async fn create(
        &self,
        to: &Address,
        message: &Outbound,
    ) -> Result<serde_json::Value, ApiError> {
        let channel = self.cache.channel(&self.rest, &to.chat).await?;
        let path = format!("channels/{channel}/messages");
        let answers = message.answers.as_ref().filter(|_| !to.chat.starts_with(DIRECT_PREFIX));
        let reply = payload::create(message, channel, answers.and_then(|id| id.0.parse().ok()));
        match self.rest.send(Method::POST, &path, &reply).await {
            Err(ApiError::CannotReply) => {
                self.rest.send(Method::POST, &path, &payload::create(message, channel, None)).await
            }
            sent => sent,
        }
    }

    async fn message_path(&self, to: &Address, id: &MessageId) -> Result<String, SendError> {
        let id: Id = id.0.parse().map_err(|_| SendError::Gone)?;
        let channel = self.cache.channel(&self.rest, &to.chat).await?;
        Ok(format!("channels/{channel}/messages/{id}"))
    }
}
