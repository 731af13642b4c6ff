//! Calls to the Bot API.

use std::{marker::PhantomData, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use teloxide_core::{
    Bot, RequestError,
    net::TELEGRAM_API_URL,
    payloads::GetFile,
    requests::{JsonRequest, Payload},
    types::{FileId, MessageEntity, ThreadId},
};
use thinkd_channel::{SendError, net};

use crate::{Config, fault::Fault};

/// The kinds of update that the adapter reads. Telegram remembers the last list, so it is always sent.
const ALLOWED_UPDATES: [&str; 3] = ["message", "callback_query", "stopped_message_generation"];

/// One bot's way to the Bot API. It has no `Debug`, since `Bot`'s prints the token.
#[derive(Clone)]
pub(crate) struct Api {
    bot: Bot,
}

impl Api {
    pub(crate) fn new(config: &Config) -> Result<Self, String> {
        let token = config.token()?;
        let root = net::api_root(config.api_root.as_deref().unwrap_or(TELEGRAM_API_URL))?;
        Ok(Self { bot: Bot::with_client(token, net::client("thinkd")?).set_api_url(root) })
    }

    /// Makes a call, and reads of its result only what `T` names.
    pub(crate) async fn call<T: Reply>(&self, payload: impl Method) -> Result<T, Fault> {
        Ok(self.request(payload, net::CALL_DEADLINE).await??)
    }

    /// Makes a call that is worthless once late. teloxide sleeps ten seconds on a server error.
    pub(crate) async fn hint(&self, payload: impl Method) -> Result<(), Fault> {
        self.request::<Value>(payload, Duration::from_secs(5)).await??;
        Ok(())
    }

    /// Confirms the updates before `offset`, and waits up to `timeout` seconds for later ones.
    pub(crate) async fn updates(
        &self,
        offset: Option<i64>,
        timeout: u32,
        deadline: Duration,
    ) -> Result<Vec<Value>, Fault> {
        match self.request(Allowing::new(GetUpdates { offset, timeout }), deadline).await? {
            Err(error) => salvage(&error).ok_or_else(|| error.into()),
            Ok(updates) => Ok(updates),
        }
    }

    pub(crate) async fn download(&self, file: &str, limit: u64) -> Result<Vec<u8>, SendError> {
        #[derive(Deserialize)]
        struct File {
            file_path: String,
        }
        let file: File = self.call(GetFile::new(FileId(file.to_owned()))).await?;
        let mut url = self.bot.api_url();
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(["file", &format!("bot{}", self.bot.token())])
                .extend(file.file_path.split('/'));
        }
        net::download(self.bot.client(), url, limit).await
    }

    async fn request<T: Reply>(
        &self,
        payload: impl Method,
        deadline: Duration,
    ) -> Result<Result<T, RequestError>, Fault> {
        let request = JsonRequest::new(self.bot.clone(), Reading(payload, PhantomData::<T>));
        tokio::time::timeout(deadline, request).await.map_err(|_| {
            SendError::Passing(format!("Telegram did not answer in {} s", deadline.as_secs()))
                .into()
        })
    }
}

/// One update that no JSON reader takes (half a surrogate pair, say) would block the queue for a
/// day. It is cut down to its id.
fn salvage(error: &RequestError) -> Option<Vec<Value>> {
    #[derive(Deserialize)]
    struct Batch {
        result: Vec<Box<RawValue>>,
    }
    #[derive(Deserialize, Serialize)]
    struct Bare {
        update_id: i64,
    }
    let RequestError::InvalidJson { raw, .. } = error else { return None };
    let bare = |raw: &str| serde_json::to_value(serde_json::from_str::<Bare>(raw).ok()?).ok();
    let updates = serde_json::from_str::<Batch>(raw).ok()?.result;
    Some(
        updates
            .iter()
            .filter_map(|raw| raw.get().parse().ok().or_else(|| bare(raw.get())))
            .collect(),
    )
}

pub(crate) trait Method: Payload + Serialize + Send + Sync + 'static {}
impl<P: Payload + Serialize + Send + Sync + 'static> Method for P {}

pub(crate) trait Reply: DeserializeOwned + Send + Sync + 'static {}
impl<T: DeserializeOwned + Send + Sync + 'static> Reply for T {}

/// A payload with our own result type: teloxide's fail on anything newer than they are.
#[derive(Serialize)]
#[serde(transparent, bound = "P: Serialize")]
struct Reading<P, T>(P, #[serde(skip)] PhantomData<T>);

impl<P: Payload, T> Payload for Reading<P, T> {
    type Output = T;
    const NAME: &'static str = P::NAME;
}

/// A payload with [`ALLOWED_UPDATES`], which teloxide's own list cannot express.
#[derive(Serialize)]
pub(crate) struct Allowing<P> {
    #[serde(flatten)]
    payload: P,
    allowed_updates: [&'static str; 3],
}

impl<P> Allowing<P> {
    pub(crate) fn new(payload: P) -> Self {
        Self { payload, allowed_updates: ALLOWED_UPDATES }
    }
}

impl<P: Payload> Payload for Allowing<P> {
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
    fn an_unreadable_update_does_not_take_its_batch_along() {
        let raw = r#"{"ok":true,"result":[{"update_id":1,"x":"\ud83d"},{"update_id":2,"x":"y"}]}"#;
        let source = raw.parse::<Value>().unwrap_err().into();
        let saved = salvage(&RequestError::InvalidJson { source, raw: raw.into() });
        assert_eq!(saved.unwrap(), [json!({"update_id": 1}), json!({"update_id": 2, "x": "y"})]);
    }
}
