//! Sends, edits and deletes the bot's messages, through an interaction's token or the channel.

use std::sync::Arc;

use reqwest::{Method, multipart::Form};
use serde_json::json;
use serenity::model::id::{ChannelId, MessageId};
use thinkd_channel::{Outbound, OutgoingFile, SendError};

use crate::{
    error::ApiError, open_interactions::OpenInteractions, payload, responder::unless_permanent,
    rest::Rest,
};

pub(crate) struct MessageWriter {
    pub(crate) rest: Arc<Rest>,
    pub(crate) open_interactions: Arc<OpenInteractions>,
}

impl MessageWriter {
    /// Where the bot may not write, a recent slash command or press lends its token.
    pub(crate) async fn send(
        &self,
        channel: ChannelId,
        message: &Outbound,
        reply_to: Option<MessageId>,
    ) -> Result<MessageId, ApiError> {
        if let Some(command) = self.open_interactions.command(message.answers.as_ref())
            && let Some(id) = command.reply(&self.rest, message).await?
        {
            return Ok(id);
        }
        let created = self.create(channel, message, reply_to).await;
        if matches!(created, Err(ApiError::Other(SendError::Unreachable(_)))) {
            for responder in self.open_interactions.in_channel(channel) {
                if responder.can_post_publicly(&self.rest).await {
                    let posted = unless_permanent(responder.post(&self.rest, message).await)?;
                    return posted.map_or(created, Ok);
                }
            }
        }
        created
    }

    pub(crate) async fn send_file(
        &self,
        channel: ChannelId,
        caption: &Outbound,
        file: &OutgoingFile,
    ) -> Result<(), ApiError> {
        let mut message = json!(payload::create(caption, channel, None));
        message["attachments"] = json!([{ "id": 0, "filename": file.name }]);
        let form = Form::new().percent_encode_noop().text("payload_json", message.to_string());
        let form = form.part("files[0]", file.part());
        self.rest.upload(&format!("channels/{channel}/messages"), form).await
    }

    pub(crate) async fn edit(
        &self,
        channel: ChannelId,
        id: MessageId,
        message: &Outbound,
    ) -> Result<(), ApiError> {
        let (rest, body) = (&self.rest, &payload::edit(message));
        let edit =
            |path: String| async move { rest.send(Method::PATCH, &path, body).await.map(drop) };
        self.change(channel, id, edit).await?;
        // The reply to `/stop` takes the place of the preview, so its "thinking…" must go.
        if let Some(command) = self.open_interactions.command(message.answers.as_ref()) {
            command.mark_replied();
        }
        Ok(())
    }

    pub(crate) async fn delete(&self, channel: ChannelId, id: MessageId) -> Result<(), ApiError> {
        let rest = &self.rest;
        let delete = |path: String| async move { rest.call(Method::DELETE, &path).await.map(drop) };
        self.change(channel, id, delete).await
    }

    /// The host stops its previews in a chat that is unreachable, which is wrong while a token works.
    pub(crate) async fn typing(&self, channel: ChannelId) -> Result<(), ApiError> {
        match self.rest.typing(channel).await {
            Err(ApiError::Other(SendError::Unreachable(_)))
                if !self.open_interactions.in_channel(channel).is_empty() =>
            {
                Ok(())
            }
            result => result,
        }
    }

    async fn create(
        &self,
        channel: ChannelId,
        message: &Outbound,
        reply_to: Option<MessageId>,
    ) -> Result<MessageId, ApiError> {
        let path = format!("channels/{channel}/messages");
        let reply = payload::create(message, channel, reply_to);
        match self.rest.write_message(Method::POST, &path, &reply).await {
            Err(ApiError::CannotReply) => {
                let plain = payload::create(message, channel, None);
                self.rest.write_message(Method::POST, &path, &plain).await
            }
            sent => sent,
        }
    }

    /// Makes `call` on the message's path under a token that reaches it, or else under the channel.
    async fn change<F: Future<Output = Result<(), ApiError>>>(
        &self,
        channel: ChannelId,
        id: MessageId,
        call: impl Fn(String) -> F,
    ) -> Result<(), ApiError> {
        for responder in self.open_interactions.in_channel(channel) {
            if let Some(path) = responder.path_of(&self.rest, id).await {
                match unless_permanent(call(path).await)? {
                    Some(()) => return Ok(()),
                    None => break,
                }
            }
        }
        call(format!("channels/{channel}/messages/{id}")).await
    }
}
