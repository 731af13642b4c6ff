//! What an adapter does for the host.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;

use crate::{
    Address, Attachment, Content, Host, Message, MessageId, MessagePart, Origin, Outbound,
    OutgoingFile, PreviewContent, Reaction,
};

/// One bot on one platform.
///
/// Each call has a timeout and is not retried after a delay, because the host retries. No error or
/// log line holds a token or the text of a message, and nothing that is sent pings anyone.
#[async_trait]
pub trait Channel: Send + Sync + 'static {
    /// What the platform can do, and how fast.
    fn capabilities(&self) -> Capabilities;

    /// Hands events to `host` in order until the future is dropped. It reconnects by itself, and
    /// returns only after reporting [`BotHealth::Failed`](crate::BotHealth::Failed).
    async fn run(&self, host: Arc<dyn Host>);

    /// Takes a request that the platform made to this account's webhook address.
    async fn webhook(&self, _host: Arc<dyn Host>, _request: Webhook<'_>) -> WebhookStatus {
        WebhookStatus::NotFound
    }

    /// The [`Address::chat`] that reaches the person `user` alone.
    fn direct_chat(&self, user: &str) -> String;

    /// Turns `content` into as many messages as it needs; none if it is blank.
    fn render(&self, content: &Content) -> Vec<MessagePart>;

    /// Turns `preview` into one message that shows the end of it.
    fn render_preview(&self, preview: &PreviewContent) -> MessagePart;

    /// Sends a permanent message.
    async fn send(&self, to: &Address, message: &Outbound) -> Result<MessageId, SendError>;

    /// The largest file that [`Channel::send_file`] takes; 0 if the platform takes none.
    fn max_file_bytes(&self) -> u64 {
        0
    }

    /// Sends a file, as a photo where that fits. The text of `caption` is plain, and may be empty.
    async fn send_file(
        &self,
        _to: &Address,
        _caption: &Outbound,
        _file: &OutgoingFile,
    ) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    /// Replaces a message of the bot's.
    async fn edit(&self, to: &Address, id: &MessageId, message: &Outbound)
    -> Result<(), SendError>;

    /// Removes a message of the bot's.
    async fn delete(&self, to: &Address, id: &MessageId) -> Result<(), SendError>;

    /// Shows `part` in the temporary draft bubble with the id `draft`, with a stop button. Empty
    /// text shows the platform's own placeholder.
    async fn draft(
        &self,
        _to: &Address,
        _draft: u64,
        _part: &MessagePart,
    ) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    /// Shows that the bot is writing.
    async fn typing(&self, to: &Address) -> Result<(), SendError>;

    /// Marks a person's message with an emoji, in place of a reply.
    async fn react(
        &self,
        _to: &Address,
        _id: &MessageId,
        _reaction: Reaction,
    ) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    /// Whether the sender administers the group of `origin`. The host asks only about a command or a
    /// directive, and before it acknowledges that event, so the answer must come quickly.
    async fn is_admin(&self, _origin: &Origin) -> Result<bool, SendError> {
        Ok(false)
    }

    /// The message from which the chat `thread` was started, if it is a thread that has one. The
    /// host asks when a conversation begins there.
    async fn thread_opener(&self, _thread: &Address) -> Result<Option<Message>, SendError> {
        Ok(None)
    }

    /// Downloads a file, and fails as soon as it exceeds `limit` bytes.
    async fn download(&self, file: &Attachment, limit: u64) -> Result<Vec<u8>, SendError>;
}

/// What a platform can do, and how fast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// How often a draft must be sent again to stay visible; `None` if direct chats have no drafts.
    pub draft_refresh: Option<Duration>,
    /// How often [`Channel::typing`] must be called to stay up.
    pub typing_refresh: Duration,
    /// The time between two preview updates in a direct chat.
    pub direct_preview_interval: Duration,
    /// The time between two preview updates in a group.
    pub group_preview_interval: Duration,
    /// How many calls a second the bot may make over all chats.
    pub calls_per_second: u32,
}

/// Why a call failed, classified by what the host does next.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// Send nothing to this chat for this long, then retry.
    #[error("rate limited for {0:?}")]
    RateLimited(Duration),
    /// Try again soon: the network, the server or the token may recover.
    #[error("{0}")]
    Transient(String),
    /// The chat has this new id; send there.
    #[error("the chat has moved")]
    Moved(String),
    /// The message to edit or delete cannot be changed; send a new one.
    #[error("the message is gone")]
    Gone,
    /// The server lacks the method; use another way.
    #[error("the server lacks the method")]
    Unsupported,
    /// The bot is blocked, removed or unknown there; stop writing to this chat.
    #[error("{0}")]
    Unreachable(String),
    /// This call will never succeed.
    #[error("{0}")]
    Rejected(String),
}

impl SendError {
    /// Whether the same call may succeed later.
    pub fn is_retryable(&self) -> bool {
        matches!(self, Self::RateLimited(_) | Self::Transient(_))
    }

    /// The delay that the platform demands before the next attempt; zero if it demands none.
    pub fn retry_after(&self) -> Duration {
        match self {
            Self::RateLimited(delay) => *delay,
            _ => Duration::ZERO,
        }
    }
}

/// A request from a platform to the daemon.
#[derive(Clone, Copy)]
pub struct Webhook<'a> {
    /// Header names are in lower case.
    pub headers: &'a [(&'a str, &'a [u8])],
    pub body: &'a [u8],
}

/// The answer to a [`Webhook`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WebhookStatus {
    /// It is stored, or of no use; the platform need not send it again.
    Taken,
    /// It lacks the secret.
    Unauthorized,
    /// This account takes no webhooks.
    NotFound,
    /// It could not be stored; the platform should send it again.
    Later,
}
