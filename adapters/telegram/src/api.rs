//! Calls to the Bot API.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use teloxide_core::{
    Bot,
    net::TELEGRAM_API_URL,
    payloads::GetFile,
    requests::Payload,
    types::{FileId, MessageEntity, ThreadId},
};
use thinkd_channel::{SendError, net};

use crate::{
    config::Config,
    error::{ApiError, ErrorResponse},
};

/// The kinds of update that the adapter reads. Telegram remembers the last list, so it is always sent.
const ALLOWED_UPDATES: [&str; 3] = ["message", "callback_query", "stopped_message_generation"];

/// The Bot API client of one bot. It has no `Debug`, since `Bot`'s prints the token.
#[derive(Clone)]
pub(crate) struct Api {
    bot: Bot,
}

impl Api {
    pub(crate) fn new(config: &Config) -> Result<Self, String> {
        let token = config.token()?;
        let root = net::api_root(config.api_root.as_deref().unwrap_or(TELEGRAM_API_URL))?;
        Ok(Self {
            bot: Bot::with_client(token, net::client("thinkd", config.proxy.as_ref())?)
                .set_api_url(root),
        })
    }

    /// Makes a call, and reads of its result only what `T` names.
    pub(crate) async fn call<T: Reply>(&self, payload: impl Method) -> Result<T, ApiError> {
        self.request(payload, net::CALL_TIMEOUT).await
    }

    /// Repeats a call while its errors are retryable, and passes each of them to `on_retry`.
    pub(crate) async fn call_with_retries<T: Reply, P: Method>(
        &self,
        payload: impl Fn() -> P,
        on_retry: impl Fn(&ApiError),
    ) -> Result<T, ApiError> {
        let on_error = |error: &ApiError| error.retry_after().inspect(|_| on_retry(error));
        net::retry(|| self.call(payload()), on_error).await
    }

    /// Makes a call that is useless when late, such as a typing indicator, with a short timeout.
    pub(crate) async fn call_quickly<T: Reply>(&self, payload: impl Method) -> Result<T, ApiError> {
        self.request(payload, Duration::from_secs(5)).await
    }

    /// Confirms the updates before `offset`, and waits up to `timeout` seconds for later ones.
    pub(crate) async fn updates(
        &self,
        offset: Option<i64>,
        timeout: u32,
        request_timeout: Duration,
    ) -> Result<Vec<Value>, ApiError> {
        let payload = WithAllowedUpdates::new(GetUpdates { offset, timeout });
        let updates: Vec<Box<RawValue>> = self.request(payload, request_timeout).await?;
        Ok(updates.iter().filter_map(|update| parse_update(update.get())).collect())
    }

    pub(crate) async fn download(&self, file: &str, limit: u64) -> Result<Vec<u8>, SendError> {
        #[derive(Deserialize)]
        struct File {
            file_path: String,
        }
        let file: File = self.call(GetFile::new(FileId(file.to_owned()))).await?;
        let url = self.url(Some("file"), &file.file_path);
        net::download(self.bot.client(), url, limit).await
    }

    /// The address of `path` for this bot, in an `area` of the server or at its root.
    fn url(&self, area: Option<&str>, path: &str) -> url::Url {
        let mut url = self.bot.api_url();
        if let Ok(mut segments) = url.path_segments_mut() {
            let bot = format!("bot{}", self.bot.token());
            segments.extend(area).push(&bot).extend(path.split('/'));
        }
        url
    }

    /// Sends the request without teloxide, which sleeps for ten seconds on a server error and fails
    /// on results with fields that it does not know.
    async fn request<T: Reply, P: Method>(
        &self,
        payload: P,
        request_timeout: Duration,
    ) -> Result<T, ApiError> {
        #[derive(Deserialize)]
        struct Success<T> {
            result: T,
        }
        let post =
            self.bot.client().post(self.url(None, P::NAME)).json(&payload).timeout(request_timeout);
        let unreachable =
            |cause: &str| SendError::Transient(format!("cannot reach Telegram: {cause}"));
        let body = async { post.send().await?.bytes().await }.await;
        let body = body.map_err(|error| unreachable(&net::cause(&error)))?;
        serde_json::from_slice(&body).map(|Success { result }| result).map_err(|_| {
            let response = serde_json::from_slice::<ErrorResponse>(&body);
            response.map_or_else(
                |_| unreachable("the response is not from the Bot API").into(),
                ApiError::from,
            )
        })
    }
}

/// Invalid JSON, such as half a surrogate pair, would block the queue for a day. Such an update is
/// reduced to its id, so that it can be confirmed.
fn parse_update(update: &str) -> Option<Value> {
    #[derive(Deserialize, Serialize)]
    struct UpdateId {
        update_id: i64,
    }
    let id_only = || serde_json::to_value(serde_json::from_str::<UpdateId>(update).ok()?).ok();
    update.parse().ok().or_else(id_only)
}

pub(crate) trait Method: Payload + Serialize + Send + Sync + 'static {}
impl<P: Payload + Serialize + Send + Sync + 'static> Method for P {}

pub(crate) trait Reply: DeserializeOwned + Send + Sync + 'static {}
impl<T: DeserializeOwned + Send + Sync + 'static> Reply for T {}

/// A payload with [`ALLOWED_UPDATES`], which teloxide's own list cannot express.
#[derive(Serialize)]
pub(crate) struct WithAllowedUpdates<P> {
    #[serde(flatten)]
    payload: P,
    allowed_updates: [&'static str; 3],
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
struct GetUpdates {
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<i64>,
    timeout: u32,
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_unreadable_update_is_cut_down_to_its_id() {
        assert_eq!(parse_update(r#"{"update_id":1,"x":"\ud83d"}"#), Some(json!({"update_id": 1})));
        assert_eq!(
            parse_update(r#"{"update_id":2,"x":"y"}"#),
            Some(json!({"update_id": 2, "x": "y"}))
        );
    }
}
