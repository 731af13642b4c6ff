//! Where requests go, and what authorises them.

use ring::{digest, hmac};

use super::*;

fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers.get(name).map_or("", |value| value.to_str().unwrap())
}

fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn each_format_has_its_own_path_and_header_for_the_key() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    let converse = "/model/global.anthropic.claude-haiku-4-5-20251001-v1%3A0/converse-stream";
    let generate = "/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse";
    for (model, path, name) in [
        (CLAUDE, "/v1/messages", "x-api-key"),
        (BEDROCK, converse, "authorization"),
        (GPT, "/responses", "authorization"),
        (GEMINI, generate, "x-goog-api-key"),
        (ROUTED, "/chat/completions", "authorization"),
        (QWEN, "/api/chat", "authorization"),
    ] {
        fresh(&fixture, model).ask("hi");
        let request = fixture.model.last();
        let scheme = if name == "authorization" { "Bearer " } else { "" };
        assert_eq!(
            (&*request.path, header(&request, name)),
            (path, &*format!("{scheme}{API_KEY}"))
        );
    }
}

#[test]
fn an_oauth_token_alone_is_enough_to_chat() {
    let mut fixture =
        Fixture::new(json!({"models": null, "agents": {"defaults": {"model": null}}}));
    fixture.set("ANTHROPIC_BASE_URL", fixture.model.url().to_owned());
    fixture.set("ANTHROPIC_AUTH_TOKEN", "sk-ant-oat01-canary");
    let daemon = fixture.start();
    assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
    let request = fixture.model.last();
    let sent = ["authorization", "x-api-key", "anthropic-beta", "anthropic-version"];
    let expected = ["Bearer sk-ant-oat01-canary", "", "oauth-2025-04-20", "2023-06-01"];
    assert_eq!(sent.map(|name| header(&request, name)), expected);

    let provider = json!({"headers": {"Anthropic-Beta": "own"}});
    daemon
        .reloaded(|| fixture.configure(json!({"models": {"providers": {"anthropic": provider}}})));
    fixture.telegram.direct(7).ask("hi");
    assert_eq!(header(&fixture.model.last(), "anthropic-beta"), "own,oauth-2025-04-20");
}

#[test]
fn a_missing_key_is_named_with_where_it_goes() {
    let keyless = json!({"models": {"providers": {"fake": {"apiKey": null}}}});
    let (fixture, _daemon) =
        open(json!({"primary": "fake/m1", "fallbacks": ["zai/glm-5.2"]}), keyless);
    fixture.model.next(error(401, "Unauthorized"));
    let failure = fixture.telegram.direct(7).ask("hi");
    assert_has(&failure, "set models.providers.fake.apiKey");
    assert_has(&failure, "set ZAI_API_KEY");
}

/// Checks the signature as AWS would, without the library that made it.
#[test]
fn bedrock_is_signed_with_an_access_key() {
    let keyless = json!({"models": {"providers": {"amazon-bedrock": {"apiKey": null}}}});
    let mut fixture = fixture_for(BEDROCK, keyless);
    fixture.set("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE");
    fixture.set("AWS_SECRET_ACCESS_KEY", "canary-secret");
    fixture.set("AWS_SESSION_TOKEN", "canary-session");
    fixture.set("AWS_REGION", "eu-west-1");
    let _daemon = fixture.start();
    assert_eq!(fixture.telegram.direct(7).ask("héllo"), "ok");

    let request = fixture.model.last();
    let hash = |text: &str| hex(digest::digest(&digest::SHA256, text.as_bytes()));
    let (time, names) = (header(&request, "x-amz-date"), "host;x-amz-date;x-amz-security-token");
    let headers: String =
        names.split(';').map(|name| format!("{name}:{}\n", header(&request, name))).collect();
    let (path, body) = (request.path.replace('%', "%25"), hash(&request.body.to_string()));
    let canonical = hash(&format!("POST\n{path}\n\n{headers}\n{names}\n{body}"));
    let scope = format!("{}/eu-west-1/bedrock/aws4_request", &time[..8]);
    let text = format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{canonical}");
    let signature =
        scope.split('/').chain([&*text]).fold(b"AWS4canary-secret".to_vec(), |key, part| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().into()
        });
    let signature = hex(signature);
    assert_eq!(
        header(&request, "authorization"),
        format!(
            "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/{scope}, SignedHeaders={names}, Signature={signature}"
        )
    );
    assert_eq!(header(&request, "x-amz-security-token"), "canary-session");
}
