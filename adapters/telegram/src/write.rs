//! Sends, edits and drafts a message, in the richest form that Telegram accepts.

use std::borrow::Cow;

use serde::{Deserialize, de::IgnoredAny};
use teloxide_core::{
    payloads::{EditMessageText, SendMessage},
    types::{self, ChatId, LinkPreviewOptions, ReplyParameters, ThreadId},
};
use thinkd_channel::{Address, MessageId, MessagePart, Outbound, SendError};

use crate::{
    api::Api,
    error::ApiError,
    payloads::{EditRichMessage, SendMessageDraft, SendRichMessage, with_rich_message},
    render,
};

/// Telegram would fetch any URL that a model writes, and a URL can carry private data.
const NO_LINK_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

#[derive(Deserialize)]
struct Sent {
    message_id: i64,
}

/// In a group, a message is a reply, so that people see whom it answers.
pub(crate) async fn send(
    api: &Api,
    to: &Address,
    message: &Outbound,
) -> Result<MessageId, ApiError> {
    let chat = chat(to)?;
    let answers = message.answers.as_ref().filter(|_| chat.0 < 0).and_then(message_id);
    let payload = |part: &MessagePart| {
        let mut send = SendMessage::new(chat, &part.text);
        send.disable_notification = message.silent.then_some(true);
        send.message_thread_id = thread(to);
        send.entities = render::entities(part);
        send.link_preview_options = Some(NO_LINK_PREVIEW);
        send.reply_parameters =
            answers.map(|id| ReplyParameters::new(id).allow_sending_without_reply());
        send.reply_markup = render::keyboard(&message.buttons).map(Into::into);
        send
    };
    let (part, call) =
        (&message.part, |part: &MessagePart| api.call_patiently::<Sent>(payload(part)));
    let mut sent = match with_rich_message(|| payload(part), part) {
        Some(rich) => match api.call_patiently(SendRichMessage(rich)).await {
            Err(error) if error.may_be_about_content() => formatted_or_plain(part, call).await,
            done => done,
        },
        None => formatted_or_plain(part, call).await,
    };
    if matches!(sent, Err(ApiError::TooLong)) {
        for half in render::halves(part) {
            sent = Ok(formatted_or_plain(&half, call).await?);
        }
    }
    Ok(MessageId(sent?.message_id.to_string()))
}

pub(crate) async fn edit(
    api: &Api,
    to: &Address,
    id: &MessageId,
    message: &Outbound,
) -> Result<(), ApiError> {
    let (chat, id) = (chat(to)?, message_id(id).ok_or(SendError::Gone)?);
    let payload = |part: &MessagePart| {
        let mut edit = EditMessageText::new(chat, id, &part.text);
        edit.entities = render::entities(part);
        edit.link_preview_options = Some(NO_LINK_PREVIEW);
        edit.reply_markup = render::keyboard(&message.buttons);
        edit
    };
    if let Some(rich) = with_rich_message(|| payload(&message.part), &message.part) {
        match api.call::<IgnoredAny>(EditRichMessage(rich)).await {
            Err(error) if error.may_be_about_content() => {}
            done => return done.map(drop),
        }
    }
    formatted_or_plain(&message.part, |part| api.call::<IgnoredAny>(payload(part))).await.map(drop)
}

pub(crate) async fn draft(
    api: &Api,
    to: &Address,
    draft: u64,
    part: &MessagePart,
) -> Result<(), ApiError> {
    let chat_id = chat(to)?.0;
    let call = |part: &MessagePart| {
        api.call_quickly::<IgnoredAny>(SendMessageDraft {
            chat_id,
            message_thread_id: thread(to),
            draft_id: draft.cast_signed(),
            text: part.text.clone(),
            entities: render::entities(part),
            can_stop: true,
        })
    };
    formatted_or_plain(part, call).await.map(drop)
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

pub(crate) fn chat(to: &Address) -> Result<ChatId, SendError> {
    let id = to.chat.parse().map(ChatId);
    id.map_err(|_| SendError::Unreachable("a Telegram chat id is a number".to_owned()))
}

/// A forum's General topic has the id 1, which Telegram rejects in requests.
pub(crate) fn thread(to: &Address) -> Option<ThreadId> {
    let id = to.topic.as_ref()?.parse().ok()?;
    (id != 1 || !to.chat.starts_with('-')).then_some(ThreadId(types::MessageId(id)))
}

pub(crate) fn message_id(id: &MessageId) -> Option<types::MessageId> {
    id.0.parse().ok().map(types::MessageId)
}
