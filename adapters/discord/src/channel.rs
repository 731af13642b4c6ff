//! Writing to Discord.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use reqwest::Method;
use thinkd_channel::{
    Account, Address, Attachment, BotHealth, Capabilities, Channel, Content, Host, MessageId,
    MessagePart, Outbound, PreviewContent, SendError, net,
};

use crate::{
    directory::{DIRECT, Directory},
    event::{self, Id},
    fault::Fault,
    interaction::Slashes,
    link::Link,
    payload, render,
    rest::Rest,
};

/// One Discord bot.
#[derive(Clone)]
pub(crate) struct Discord {
    pub(crate) account: Account,
    pub(crate) rest: Arc<Rest>,
    pub(crate) directory: Arc<Directory>,
    pub(crate) slashes: Arc<Slashes>,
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
        let reason = Link::run(self.clone(), host.clone()).await;
        host.report(BotHealth::Failed(reason));
    }

    fn direct_chat(&self, user: &str) -> String {
        format!("{DIRECT}{user}")
    }

    fn render(&self, content: &Content) -> Vec<MessagePart> {
        render::parts(content)
    }

    fn render_preview(&self, frame: &PreviewContent) -> MessagePart {
        render::frame(frame)
    }

    async fn send(&self, to: &Address, message: &Outbound) -> Result<MessageId, SendError> {
        let sent = match self.slashes.resolve(&self.rest, message).await? {
            Some(sent) => sent,
            None => self.create(to, message).await?,
        };
        let id = event::id(&sent["id"]).ok_or(Fault::unreached("the answer names no message"))?;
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
        let channel = self.directory.channel(&self.rest, &to.chat).await?;
        self.rest.call(Method::POST, &format!("channels/{channel}/typing")).await?;
        Ok(())
    }

    async fn download(&self, file: &Attachment, limit: u64) -> Result<Vec<u8>, SendError> {
        net::within(file.size, limit)?;
        self.rest.download(file.file()?, limit).await
    }
}

impl Discord {
    pub(crate) fn new(account: Account, rest: Rest) -> Self {
        Self { account, rest: Arc::new(rest), directory: Arc::default(), slashes: Arc::default() }
    }

    /// In a server, a message is a reply, so that people see whom it answers.
    async fn create(&self, to: &Address, message: &Outbound) -> Result<serde_json::Value, Fault> {
        let channel = self.directory.channel(&self.rest, &to.chat).await?;
        let path = format!("channels/{channel}/messages");
        let answers = message.answers.as_ref().filter(|_| !to.chat.starts_with(DIRECT));
        let reply = payload::create(message, channel, answers.and_then(|id| id.0.parse().ok()));
        match self.rest.send(Method::POST, &path, &reply).await {
            Err(Fault::NoReplies) => {
                self.rest.send(Method::POST, &path, &payload::create(message, channel, None)).await
            }
            sent => sent,
        }
    }

    async fn message_path(&self, to: &Address, id: &MessageId) -> Result<String, SendError> {
        let id: Id = id.0.parse().map_err(|_| SendError::Gone)?;
        let channel = self.directory.channel(&self.rest, &to.chat).await?;
        Ok(format!("channels/{channel}/messages/{id}"))
    }
}
