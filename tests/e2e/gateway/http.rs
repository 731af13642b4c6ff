//! The page's files, health and metrics.

use super::*;
use crate::harness::http;

fn get(daemon: &Daemon, path: &str, headers: &[(&str, &str)]) -> Response {
    http("GET", &daemon.url(path), headers, "").unwrap()
}

#[test]
fn the_page_needs_no_token_and_nothing_beside_it_is_served() {
    let (_stage, daemon) = start(json!({}));
    let page = get(&daemon, "/", &[]);
    let header = |name: &str| page.headers[name].to_str().unwrap();
    assert_has(header("content-type"), "text/html");
    assert_has(header("content-security-policy"), "default-src 'none'");
    assert_lacks(header("content-security-policy"), "unsafe");
    assert_lacks(&page.text, GATEWAY_TOKEN);
    assert_eq!(get(&daemon, "/", &[("if-none-match", header("etag"))]).status, 304);
    assert_eq!(get(&daemon, "/main.js", &[]).status, 200);
    for path in ["/nothing.js", "/protocol.d.ts", "/..%2Ftests%2Fbrowser%2Feslint.config.js"] {
        assert_eq!(get(&daemon, path, &[]).status, 404, "{path}");
    }
}

#[test]
fn loopback_is_no_credential() {
    let (_stage, daemon) = start(json!({}));
    for headers in [&[][..], &[("x-forwarded-for", "127.0.0.1")], &[("authorization", "Bearer x")]]
    {
        assert_eq!(get(&daemon, "/metrics", headers).status, 401, "{headers:?}");
    }
    assert_eq!(get(&daemon, &format!("/metrics?token={GATEWAY_TOKEN}"), &[]).status, 401);
    assert_eq!(get(&daemon, "/healthz", &[("authorization", "Bearer x")]).status, 401);
    let bare = get(&daemon, "/healthz", &[]);
    assert_eq!((bare.status, bare.json()), (200, json!({"ok": true})));
}

#[test]
fn health_names_the_bot_that_is_down_until_it_recovers() {
    let (fixture, daemon) =
        start(json!({"channels": {"telegram": {"botToken": "1:canary-wrong"}}}));
    let health = daemon.health("does not accept the bot token");
    assert_eq!(health.status, 503);
    assert_eq!(each(&health.json()["channels"], "/channel"), ["telegram"]);
    assert_lacks(&health.text, "canary");
    let bare = get(&daemon, "/healthz", &[]);
    assert_eq!((bare.status, bare.json()), (503, json!({"ok": false})));
    measured(&daemon, r#"thinkd_channel_up{channel="telegram",account="default"} 0"#);

    fixture.configure(json!({"channels": {"telegram": {"botToken": fixture.telegram.token()}}}));
    assert_eq!(daemon.health(r#""state":"up""#).status, 200);
    measured(&daemon, r#"thinkd_channel_up{channel="telegram",account="default"} 1"#);
}

#[test]
fn metrics_count_what_has_happened_and_are_all_in_the_manual() {
    let (fixture, daemon) = start(json!({}));
    let mut socket = daemon.socket();
    fixture.model.next(say("a").usage(100, 20, 3)).next(refuse(400, json!({})));
    ask(&mut socket, "/t high one");
    let failing = send(&mut socket, "two");
    end_of(&mut socket, &failing);
    assert!(log_in(&daemon, "wrong", "read").is_err());
    for line in [
        r#"thinkd_turns_total{outcome="answered"} 1"#,
        r#"thinkd_turns_total{outcome="failed"} 1"#,
        r#"thinkd_tokens_today{level="high"} 123"#,
        "thinkd_sessions 1",
        "thinkd_turns_running 0",
        "thinkd_gateway_clients 1",
        "thinkd_gateway_requests_total 2",
        "thinkd_gateway_failed_logins_total 1",
    ] {
        measured(&daemon, line);
    }
    assert_eq!(socket.call("usage.list", json!({}))["usage"][0]["tokens"], 123);
    for sample in daemon.get("/metrics").text.lines().filter(|line| !line.starts_with('#')) {
        let name = sample.split([' ', '{']).next().unwrap();
        assert_has(include_str!("../../../docs/operating.md"), name);
    }
}
