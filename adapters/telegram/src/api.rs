//! Calls to the Bot API.

use std::{path::Path, sync::Arc, time::Duration};

use reqwest::{RequestBuilder, StatusCode, multipart::Form};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, value::RawValue};
use teloxide_core::{
    Bot,
    net::TELEGRAM_API_URL,
    payloads::GetFile,
    requests::Payload,
    types::{File, FileId},
};
use thinkd_channel::{SendError, net};
use tokio::io::AsyncReadExt;

use crate::{
    config::Config,
    error::{ApiError, ErrorResponse},
    payloads::{GetUpdates, WithAllowedUpdates},
};

/// Telegram queues a message that it cannot send yet, and a repeated call would deliver it twice.
/// Connecting has a short timeout of its own.
const SEND_TIMEOUT: Duration = Duration::from_secs(300);

/// The Bot API client of one bot. It has no `Debug`, since `Bot`'s prints the token.
#[derive(Clone)]
pub(crate) struct Api {
    bot: Bot,
    client: Arc<net::ApiClient>,
}

impl Api {
    pub(crate) fn new(config: &Config) -> Result<Self, String> {
        let token = config.token()?;
        let root = net::api_root(config.api_root.as_deref().unwrap_or(TELEGRAM_API_URL))?;
        let options = net::ApiClientOptions::bot("thinkd", config.proxy.as_ref());
        let client = Arc::new(net::ApiClient::new(&root, &options)?);
        Ok(Self { bot: Bot::with_client(token, client.http1().clone()).set_api_url(root), client })
    }

    /// Makes a call, and reads of its result only what `T` names.
    pub(crate) async fn call<T: Reply>(&self, payload: impl Method) -> Result<T, ApiError> {
        self.request(payload, net::CALL_TIMEOUT).await
    }

    /// Makes a call that creates a message, and so must not be repeated while it may still succeed.
    pub(crate) async fn call_patiently<T: Reply>(
        &self,
        payload: impl Method,
    ) -> Result<T, ApiError> {
        self.request(payload, SEND_TIMEOUT).await
    }

    /// Makes a call that creates a message with a file.
    pub(crate) async fn upload(&self, method: &str, form: Form) -> Result<(), ApiError> {
        let post = self.bot.client().post(self.url(None, method)).multipart(form);
        self.execute::<IgnoredAny>(post.timeout(SEND_TIMEOUT)).await.map(drop)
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
        let File { path, .. } = self.call(GetFile::new(FileId(file.to_owned()))).await?;
        let is_self_hosted = self.bot.api_url().as_str().trim_end_matches('/') != TELEGRAM_API_URL;
        if is_self_hosted && Path::new(&path).is_absolute() {
            return read_local(&path, limit).await;
        }
        net::download(self.bot.client(), self.url(Some("file"), &path), limit).await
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
        let post = self.bot.client().post(self.url(None, P::NAME));
        self.execute(post.json(&payload).timeout(request_timeout)).await
    }

    async fn execute<T: Reply>(&self, post: RequestBuilder) -> Result<T, ApiError> {
        #[derive(Deserialize)]
        struct Success<T> {
            result: T,
        }
        let unreachable =
            |cause: &str| SendError::Transient(format!("cannot reach Telegram: {cause}"));
        let response = self.client.send(post).await.map_err(|cause| unreachable(&cause))?;
        // A proxy answers this in its own words, and would do so again.
        if response.status() == StatusCode::PAYLOAD_TOO_LARGE {
            return Err(SendError::Rejected("the server finds it too large".into()).into());
        }
        let body = response.bytes().await.map_err(|error| unreachable(&net::cause(&error)))?;
        serde_json::from_slice(&body).map(|Success { result }| result).map_err(|_| {
            let response = serde_json::from_slice::<ErrorResponse>(&body);
            response.map_or_else(
                |_| unreachable("the response is not from the Bot API").into(),
                ApiError::from,
            )
        })
    }
}

/// Reads a file of a server that runs with `--local`. No error holds the path, which has the token.
async fn read_local(path: &str, limit: u64) -> Result<Vec<u8>, SendError> {
    let mut bytes = Vec::new();
    let read = async {
        tokio::fs::File::open(path)
            .await?
            .take(limit.saturating_add(1))
            .read_to_end(&mut bytes)
            .await
    };
    let size = read.await.map_err(|error| {
        SendError::Rejected(format!("the Bot API server's folder cannot be read here: {error}"))
    })?;
    net::within(Some(size as u64), limit)?;
    Ok(bytes)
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
