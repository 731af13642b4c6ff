//! `status`, `open`, `pairing` and `models`, and how the daemon is found.

use super::*;

#[test]
fn status_tells_the_model_and_fails_while_a_bot_is_down() {
    let (fixture, daemon) = up(json!({}));
    fixture.telegram.direct(7).ask("hi");
    let status = thinkd(&fixture, "status --json").json();
    assert_eq!((&status["model"], &status["sessions"]), (&json!("fake/m1"), &json!(1)));
    assert_has(thinkd(&fixture, "status").ok(), "demo4242_bot) up");
    daemon.reloaded(|| {
        fixture.configure(json!({"channels": {"telegram": {"botToken": "1:canary"}}}))
    });
    let failing = eventually("the bot to fail", || {
        Some(thinkd(&fixture, "status")).filter(|output| !output.status.success())
    });
    assert_has(&failing.stdout, "token");
    assert_lacks(failing.stdout, "canary");
}

#[test]
fn open_shows_an_address_that_lets_in_and_the_link_that_makes_an_owner() {
    let (fixture, daemon) = up(json!({"commands": null, "gateway": {"auth": null}}));
    let chat = fixture.telegram.direct(7);
    chat.ask("/whoami");
    let ways = thinkd(&fixture, "open --json").json();
    let (page, token) = ways["url"].as_str().unwrap().split_once("#token=").unwrap();
    assert_eq!(page, daemon.url("/"));
    let token = percent_encoding::percent_decode_str(token).decode_utf8_lossy();
    Socket::open(&daemon.address(), &[]).unwrap().connect(&token, &["operator.admin"]).unwrap();

    let text = thinkd(&fixture, "open").ok();
    let (_, code) = text.split_once("t.me/demo4242_bot?start=").unwrap();
    chat.ask(&format!("/start {}", code.trim()));
    assert_lacks(thinkd(&fixture, "open").ok(), "owner");
    assert_eq!(thinkd(&fixture, "pairing --json").json()["paired"][0]["owner"], true);
}

#[test]
fn a_stranger_is_listed_approved_and_revoked() {
    let (fixture, _daemon) = up(json!({"channels": {"telegram": {"dmPolicy": "pairing"}}}));
    let stranger = fixture.telegram.direct(7);
    let hint = stranger.ask("hi");
    let code = hint.split_whitespace().last().unwrap();
    assert_has(thinkd(&fixture, "pairing list").ok(), code);
    assert_has(thinkd(&fixture, "pairing approve NOSUCH").failed(), "code");
    let approve = format!("pairing approve {}", code.to_lowercase());
    assert_has(thinkd(&fixture, &approve).ok(), "telegram:7");
    stranger.expect("approved");
    thinkd(&fixture, "pairing revoke telegram:7").ok();
    assert_has(stranger.ask("hi"), "thinkd pairing approve");
    assert_eq!(fixture.model.count(), 0);
}

#[test]
fn models_lists_the_levels_and_what_each_sends() {
    let fixture = Fixture::new(json!({}));
    let listed = thinkd(&fixture, "models --json").json();
    let names: Vec<_> = items(&listed).iter().map(|model| &model["model"]).collect();
    assert_eq!(names, ["fake/m1", "fake/wide", "fake/plain"]);
    let wide = thinkd(&fixture, "models wide").ok();
    assert_has(wide.lines().find(|line| line.starts_with("xhigh")).unwrap(), "reasoning_effort");
    assert_has(thinkd(&fixture, "models --all").ok(), "anthropic/");
    assert_has(thinkd(&fixture, "models nothing").failed(), "provider/model");
}

#[test]
fn the_daemon_is_found_without_its_variables_and_another_needs_its_own_token() {
    let reader = json!({"token": "canary-reader", "scopes": ["operator.read"]});
    let (mut fixture, daemon) = up(json!({"gateway": {"auth": {"tokens": [reader]}}}));
    fixture.env.remove("MODEL_URL");
    thinkd(&fixture, "sessions list").ok();
    fixture.set("THINKD_GATEWAY_URL", daemon.url(""));
    assert_has(thinkd(&fixture, "sessions list").failed(), "needs THINKD_GATEWAY_TOKEN");
    fixture.set("THINKD_GATEWAY_TOKEN", "canary-wrong");
    assert_has(thinkd(&fixture, "sessions list").failed(), "refused the token");
    fixture.set("THINKD_GATEWAY_TOKEN", "canary-reader");
    thinkd(&fixture, "sessions list").ok();
    assert_has(thinkd(&fixture, "agent -m hi").failed(), "missing scope: operator.write");
}
