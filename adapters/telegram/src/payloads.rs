//! The calls that are newer than teloxide, or that need a field that it lacks.

use serde::Serialize;
use serde_json::Value;
use teloxide_core::{
    requests::Payload,
    types::{MessageEntity, ThreadId},
};
use thinkd_channel::MessagePart;

/// The kinds of update that the adapter reads. Telegram remembers the last list, so it is always sent.
const ALLOWED_UPDATES: [&str; 5] =
    ["message", "edited_message", "callback_query", "my_chat_member", "stopped_message_generation"];

/// A payload with [`ALLOWED_UPDATES`], which teloxide's own list cannot express.
#[derive(Serialize)]
pub(crate) struct WithAllowedUpdates<P> {
    #[serde(flatten)]
    payload: P,
    allowed_updates: [&'static str; 5],
}

impl<P> WithAllowedUpdates<P> {
    pub(crate) fn new(payload: P) -> Self {
        Self { payload, allowed_updates: ALLOWED_UPDATES }
    }
}

impl<P: Payload> Payload for WithAllowedUpdates<P> {
    type Output = Value;
    const NAME: &'static str = P::NAME;
}

#[derive(Serialize)]
pub(crate) struct GetUpdates {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) offset: Option<i64>,
    pub(crate) timeout: u32,
}

impl Payload for GetUpdates {
    type Output = Value;
    const NAME: &'static str = "getUpdates";
}

#[derive(Serialize)]
pub(crate) struct SetWebhook {
    pub(crate) url: url::Url,
    pub(crate) secret_token: String,
    pub(crate) max_connections: u8,
}

impl Payload for SetWebhook {
    type Output = Value;
    const NAME: &'static str = "setWebhook";
}

#[derive(Serialize)]
pub(crate) struct SendMessageDraft {
    pub(crate) chat_id: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message_thread_id: Option<ThreadId>,
    pub(crate) draft_id: i64,
    pub(crate) text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) entities: Option<Vec<MessageEntity>>,
    pub(crate) can_stop: bool,
}

impl Payload for SendMessageDraft {
    type Output = Value;
    const NAME: &'static str = "sendMessageDraft";
}

/// The fields of a teloxide payload, with the rich form of `part` in place of its text. Returns
/// `None` if `part` has no such form.
pub(crate) fn with_rich_message<P: Serialize>(
    payload: impl FnOnce() -> P,
    part: &MessagePart,
) -> Option<Value> {
    let rich = part.rich.as_ref()?.parse().ok()?;
    let mut fields = serde_json::to_value(payload()).ok()?;
    fields
        .as_object_mut()?
        .retain(|key, _| !matches!(&**key, "text" | "entities" | "link_preview_options"));
    fields["rich_message"] = rich;
    Some(fields)
}

#[derive(Serialize)]
pub(crate) struct SendRichMessage(pub(crate) Value);

impl Payload for SendRichMessage {
    type Output = Value;
    const NAME: &'static str = "sendRichMessage";
}

#[derive(Serialize)]
pub(crate) struct EditRichMessage(pub(crate) Value);

impl Payload for EditRichMessage {
    type Output = Value;
    const NAME: &'static str = "editMessageText";
}
