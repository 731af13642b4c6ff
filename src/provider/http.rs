//! Sends a request with its credentials and streams the response body.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4::SigningParams,
};
use bytes::Bytes;
use futures_util::{Stream, stream};
use reqwest::{RequestBuilder, Response, header::HeaderValue};
use secrecy::ExposeSecret;
use thinkd_channel::net::{self, ApiClient, ApiClientOptions};
use tokio::time::timeout;
use url::Url;

use super::{CallError, ModelRequest, formats::WireFormat};
use crate::{
    catalog::{Credential, Endpoint},
    config::models::Api,
};

/// The most bytes that are read of an error.
const MAX_ERROR: u64 = 256 << 10;
const BETA: &str = "anthropic-beta";
const EFFORT_MARKERS: &str = "mid-conversation-output-config-2026-07-01";
/// Anthropic takes an OAuth token only with this.
const OAUTH: &str = "oauth-2025-04-20";
/// For how long after its last call a provider's connection is kept ready.
const KEEP_WARM: Duration = Duration::from_secs(7 * 86_400);
const USER_AGENT: &str = concat!("thinkd/", env!("CARGO_PKG_VERSION"));

pub(super) fn client(endpoint: &Endpoint) -> Result<ApiClient, CallError> {
    let options = ApiClientOptions {
        user_agent: USER_AGENT,
        proxy: endpoint.proxy.as_ref(),
        max_idle_connections: crate::open_files::idle_connections(),
        keep_warm: KEEP_WARM,
    };
    let server = Url::parse(&endpoint.base).map_err(|error| error.to_string());
    server.and_then(|server| ApiClient::new(&server, &options)).map_err(CallError::Unreachable)
}

pub(super) async fn send(
    client: &ApiClient,
    request: &ModelRequest<'_>,
    json: serde_json::Value,
    endpoint: &Endpoint,
    format: &dyn WireFormat,
) -> Result<impl Stream<Item = Result<Bytes, CallError>> + Send + use<>, CallError> {
    let (model, idle) = (&request.model, request.model.idle_timeout);
    let url = format.url(&endpoint.base, &model.wire.name);
    let body = serde_json::to_vec(&json)?;
    drop(json);
    let mut builder = with_credentials(client.http1().post(&url), endpoint, format.key_header())?;
    builder = signed(builder, endpoint, &url, &body)?.header("content-type", "application/json");
    let own = format.headers().iter().copied().chain(endpoint.is_oauth().then_some((BETA, OAUTH)));
    let fast = model.fast_headers(request.fast).map(|(name, value)| (&**name, &**value));
    let has_markers = endpoint.api == Api::Messages && !request.marker_plan().is_empty();
    for (name, value) in own.chain(fast).chain(has_markers.then_some((BETA, EFFORT_MARKERS))) {
        if name == BETA || !endpoint.headers.keys().any(|set| set.eq_ignore_ascii_case(name)) {
            builder = builder.header(name, value);
        }
    }
    let answered = async {
        let response = client
            .execute(with_joined_betas(builder.body(body).build()?))
            .await
            .map_err(CallError::Unreachable)?;
        if response.status().is_success() {
            Ok(response)
        } else {
            Err(error_from_response(response).await)
        }
    };
    let response = timeout(idle, answered).await.map_err(|_| CallError::IdleTimeout(idle))??;
    Ok(stream::try_unfold(response, move |mut response| async move {
        let chunk =
            timeout(idle, response.chunk()).await.map_err(|_| CallError::IdleTimeout(idle))?;
        Ok(chunk.map_err(|_| CallError::Interrupted)?.map(|chunk| (chunk, response)))
    }))
}

/// Joins the `anthropic-beta` values into one header, which is the form that Anthropic documents.
fn with_joined_betas(mut request: reqwest::Request) -> reqwest::Request {
    let betas: Vec<_> = request.headers().get_all(BETA).iter().map(HeaderValue::as_bytes).collect();
    if let (2.., Ok(joined)) = (betas.len(), HeaderValue::from_bytes(&betas.join(&b','))) {
        request.headers_mut().insert(BETA, joined);
    }
    request
}

pub(super) async fn error_from_response(response: Response) -> CallError {
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let body = net::body(response, MAX_ERROR).await.unwrap_or_default();
    CallError::from_response(status, &headers, &String::from_utf8_lossy(&body))
}

/// Adds the key and the configured headers.
pub(super) fn with_credentials(
    builder: RequestBuilder,
    endpoint: &Endpoint,
    key_header: Option<&str>,
) -> Result<RequestBuilder, CallError> {
    let builder = match (&endpoint.credential, key_header) {
        (Credential::Missing(variable), _) => return Err(CallError::MissingKey(variable)),
        (Credential::Key(key), Some(header)) => builder.header(header, key.expose_secret()),
        (Credential::Key(key) | Credential::Bearer(key), _) => {
            builder.bearer_auth(key.expose_secret())
        }
        (Credential::None | Credential::Aws { .. }, _) => builder,
    };
    let headers = endpoint.headers.iter();
    Ok(headers.fold(builder, |builder, (name, value)| builder.header(name, value.expose_secret())))
}

/// Adds a SigV4 signature, where the credential is an AWS key.
fn signed(
    builder: RequestBuilder,
    endpoint: &Endpoint,
    url: &str,
    body: &[u8],
) -> Result<RequestBuilder, CallError> {
    let Credential::Aws { id, secret, session, region } = &endpoint.credential else {
        return Ok(builder);
    };
    let session = session.as_ref().map(|token| token.expose_secret().into());
    let identity = Credentials::new(id, secret.expose_secret(), session, None, "thinkd").into();
    let params = SigningParams::builder()
        .identity(&identity)
        .region(region)
        .name("bedrock")
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build()
        .map_err(|_| CallError::InvalidHeader)?;
    let signable = SignableRequest::new("POST", url, std::iter::empty(), SignableBody::Bytes(body));
    let signed = signable.and_then(|signable| sign(signable, &params.into()));
    let (instructions, _) = signed.map_err(|_| CallError::InvalidHeader)?.into_parts();
    Ok(instructions.headers().fold(builder, |builder, (name, value)| builder.header(name, value)))
}
