//! The [`Channel`] of a Discord bot.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use reqwest::Method;
use serenity::model::{
    Permissions,
    id::{self, ChannelId, GuildId, UserId},
};
use thinkd_channel::{
    Account, Address, Attachment, BotHealth, Capabilities, Channel, ChatKind, Content, Host,
    Message, MessageId, MessagePart, Origin, Outbound, OutgoingFile, PreviewContent, Reaction,
    SendError, net,
};
use tokio::sync::SetOnce;

use crate::{
    cache::{Cache, ChannelInfo, DIRECT_PREFIX},
    content, event, receive, render,
    resolver::EventResolver,
    responder::unless_permanent,
    rest::Rest,
    writer::MessageWriter,
};

/// A boosted server allows more.
const MAX_FILE_BYTES: u64 = 10 << 20;

/// One Discord bot.
pub(crate) struct Discord {
    account: Account,
    rest: Arc<Rest>,
    cache: Arc<Cache>,
    writer: MessageWriter,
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
        let open_interactions = self.writer.open_interactions.clone();
        let reason = receive::run(resolver, open_interactions, host.clone()).await;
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
        // In a server, a message is a reply, so that people see whom it answers.
        let answers = message.answers.as_ref().filter(|_| !to.chat.starts_with(DIRECT_PREFIX));
        let reply_to = answers.and_then(|id| snowflake(id).ok());
        let id = self.writer.send(self.channel(to).await?, message, reply_to).await?;
        Ok(MessageId(id.to_string()))
    }

    fn max_file_bytes(&self) -> u64 {
        MAX_FILE_BYTES
    }

    async fn send_file(
        &self,
        to: &Address,
        caption: &Outbound,
        file: &OutgoingFile,
    ) -> Result<(), SendError> {
        Ok(self.writer.send_file(self.channel(to).await?, caption, file).await?)
    }

    async fn edit(
        &self,
        to: &Address,
        id: &MessageId,
        message: &Outbound,
    ) -> Result<(), SendError> {
        Ok(self.writer.edit(self.channel(to).await?, snowflake(id)?, message).await?)
    }

    async fn delete(&self, to: &Address, id: &MessageId) -> Result<(), SendError> {
        Ok(self.writer.delete(self.channel(to).await?, snowflake(id)?).await?)
    }

    async fn typing(&self, to: &Address) -> Result<(), SendError> {
        Ok(self.writer.typing(self.channel(to).await?).await?)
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
        // A slash command cannot have reactions, so the emoji replaces its "thinking…".
        if let Some(command) = self.writer.open_interactions.command(Some(id)) {
            let message = Outbound { part: MessagePart::plain(emoji), ..Outbound::default() };
            return Ok(command.reply(&self.rest, &message).await.map(drop)?);
        }
        let (channel, id) = (self.channel(to).await?, snowflake(id)?);
        let path = format!("channels/{channel}/messages/{id}/reactions/{emoji}/@me");
        match self.rest.call(Method::PUT, &path).await.map_err(SendError::from) {
            // A bot that may not react, or that the author has blocked, may still write there.
            Err(SendError::Unreachable(reason)) => Err(SendError::Rejected(reason)),
            result => result.map(drop),
        }
    }

    async fn is_admin(&self, origin: &Origin) -> Result<bool, SendError> {
        let Some((guild, channel, user)) = membership(origin) else { return Ok(false) };
        if origin.sender.known_admin {
            return Ok(true);
        }
        let permissions = self.cache.permissions(&self.rest, guild, channel, user).await;
        let permissions = unless_permanent(permissions)?.unwrap_or_default();
        Ok(permissions.contains(Permissions::MANAGE_MESSAGES))
    }

    async fn thread_opener(&self, thread: &Address) -> Result<Option<Message>, SendError> {
        let Ok(thread) = thread.chat.parse::<ChannelId>() else { return Ok(None) };
        let ChannelInfo::Thread { parent } = self.cache.channel_info(&self.rest, thread).await?
        else {
            return Ok(None);
        };
        // The opener has the thread's id. It is in the parent channel, or in a forum's post itself.
        for channel in [parent, thread] {
            let fetched = self.rest.get(&format!("channels/{channel}/messages/{thread}")).await;
            if let Some(opener) = unless_permanent(fetched)?.and_then(content::decode_message) {
                return Ok(Some(content::read(&opener)).filter(|opener| !event::is_empty(opener)));
            }
        }
        Ok(None)
    }

    async fn download(&self, file: &Attachment, limit: u64) -> Result<Vec<u8>, SendError> {
        net::within(file.size, limit)?;
        self.rest.download(file.file()?, limit).await
    }
}

impl Discord {
    pub(crate) fn new(account: Account, rest: Rest) -> Self {
        let rest = Arc::new(rest);
        let writer = MessageWriter { rest: rest.clone(), open_interactions: Arc::default() };
        Self { account, rest, cache: Arc::default(), writer }
    }

    async fn channel(&self, to: &Address) -> Result<ChannelId, SendError> {
        Ok(self.cache.channel(&self.rest, &to.chat).await?)
    }
}

fn snowflake(id: &MessageId) -> Result<id::MessageId, SendError> {
    id.0.parse().map_err(|_| SendError::Gone)
}

/// In a thread, the channel is the thread's parent, whose overwrites apply.
fn membership(origin: &Origin) -> Option<(GuildId, ChannelId, UserId)> {
    let ChatKind::Group { rooms } = &origin.place else { return None };
    let ([guild, channel, ..], Some(user)) = (&rooms[..], &origin.sender.id) else { return None };
    Some((guild.parse().ok()?, channel.parse().ok()?, user.parse().ok()?))
}
