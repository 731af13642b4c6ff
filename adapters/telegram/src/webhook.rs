//! Registers the webhook and authenticates its requests.

use secrecy::{ExposeSecret, SecretString};
use serde::de::IgnoredAny;
use subtle::ConstantTimeEq;
use thinkd_channel::Webhook;
use url::Url;

use crate::{
    api::Api,
    error::ApiError,
    payloads::{SetWebhook, WithAllowedUpdates},
};

const SECRET_HEADER: &str = "x-telegram-bot-api-secret-token";

pub(crate) async fn register(
    api: &Api,
    url: &Url,
    secret: &SecretString,
    on_retry: impl Fn(&ApiError),
) -> Result<(), ApiError> {
    // With one connection, a directive cannot be overtaken by the message after it.
    let payload = || {
        WithAllowedUpdates::new(SetWebhook {
            url: url.clone(),
            secret_token: secret.expose_secret().to_owned(),
            max_connections: 1,
        })
    };
    api.call_with_retries::<IgnoredAny, _>(payload, on_retry).await.map(drop)
}

pub(crate) fn is_authentic(request: Webhook<'_>, secret: &SecretString) -> bool {
    let header = request.headers.iter().find(|(name, _)| *name == SECRET_HEADER);
    header.is_some_and(|(_, given)| given.ct_eq(secret.expose_secret().as_bytes()).into())
}
