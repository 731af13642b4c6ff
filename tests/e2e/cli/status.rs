//! `status`, `open`, `pairing` and `models`, and how the daemon is found.

use super::*;

#[test]
fn status_tells_the_model_and_fails_while_a_bot_is_down() {
    let (stage, daemon) = up(json!({}));
    stage.telegram.direct(7).ask("hi");
    let status = thinkd(&stage, "status --json").json();
    assert_eq!((&status["model"], &status["sessions"]), (&json!("fake/m1"), &json!(1)));
    assert_has(thinkd(&stage, "status").ok(), "demo4242_bot) up");
    daemon
        .reloaded(|| stage.configure(json!({"channels": {"telegram": {"botToken": "1:canary"}}})));
    let failing = eventually("the bot to fail", || {
        Some(thinkd(&stage, "status")).filter(|output| !output.status.success())
    });
    assert_has(&failing.stdout, "token");
    assert_lacks(failing.stdout, "canary");
}

#[test]
fn open_shows_an_address_that_lets_in_and_the_link_that_makes_an_owner() {
    let (stage, daemon) = up(json!({"commands": null, "gateway": {"auth": null}}));
    let chat = stage.telegram.direct(7);
    chat.ask("/whoami");
    let ways = thinkd(&stage, "open --json").json();
    let (page, token) = ways["url"].as_str().unwrap().split_once("#token=").unwrap();
    assert_eq!(page, daemon.url("/"));
    let token = percent_encoding::percent_decode_str(token).decode_utf8_lossy();
    Socket::open(&daemon.address(), &[]).unwrap().connect(&token, &["operator.admin"]).unwrap();

    let text = thinkd(&stage, "open").ok();
    let (_, code) = text.split_once("t.me/demo4242_bot?start=").unwrap();
    chat.ask(&format!("/start {}", code.trim()));
    assert_lacks(thinkd(&stage, "open").ok(), "owner");
    assert_eq!(thinkd(&stage, "pairing --json").json()["paired"][0]["owner"], true);
}

#[test]
fn a_stranger_is_listed_approved_and_revoked() {
    let (stage, _daemon) = up(json!({"channels": {"telegram": {"dmPolicy": "pairing"}}}));
    let stranger = stage.telegram.direct(7);
    let hint = stranger.ask("hi");
    let code = hint.split_whitespace().last().unwrap();
    assert_has(thinkd(&stage, "pairing list").ok(), code);
    assert_has(thinkd(&stage, "pairing approve NOSUCH").failed(), "code");
    let approve = format!("pairing approve {}", code.to_lowercase());
    assert_has(thinkd(&stage, &approve).ok(), "telegram:7");
    stranger.expect("approved");
    thinkd(&stage, "pairing revoke telegram:7").ok();
    assert_has(stranger.ask("hi"), "thinkd pairing approve");
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn models_lists_the_levels_and_what_each_sends() {
    let stage = Stage::new(json!({}));
    let listed = thinkd(&stage, "models --json").json();
    let names: Vec<_> = items(&listed).iter().map(|model| &model["model"]).collect();
    assert_eq!(names, ["fake/m1", "fake/wide", "fake/plain"]);
    let wide = thinkd(&stage, "models wide").ok();
    assert_has(wide.lines().find(|line| line.starts_with("xhigh")).unwrap(), "reasoning_effort");
    assert_has(thinkd(&stage, "models --all").ok(), "anthropic/");
    assert_has(thinkd(&stage, "models nothing").failed(), "provider/model");
}

#[test]
fn the_daemon_is_found_without_its_variables_and_another_needs_its_own_token() {
    let reader = json!({"token": "canary-reader", "scopes": ["operator.read"]});
    let (mut stage, daemon) = up(json!({"gateway": {"auth": {"tokens": [reader]}}}));
    stage.env.remove("MODEL_URL");
    thinkd(&stage, "sessions list").ok();
    stage.set("THINKD_GATEWAY_URL", daemon.url(""));
    assert_has(thinkd(&stage, "sessions list").failed(), "needs THINKD_GATEWAY_TOKEN");
    stage.set("THINKD_GATEWAY_TOKEN", "canary-wrong");
    assert_has(thinkd(&stage, "sessions list").failed(), "refused the token");
    stage.set("THINKD_GATEWAY_TOKEN", "canary-reader");
    thinkd(&stage, "sessions list").ok();
    assert_has(thinkd(&stage, "agent -m hi").failed(), "missing scope: operator.write");
}
