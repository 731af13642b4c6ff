//! `thinkd doctor`.

use super::*;
use crate::cli::up;

/// Whether it passed, and its line that holds `part`.
#[track_caller]
fn finding(fixture: &Fixture, part: &str) -> (bool, String) {
    let Output { status, stdout, .. } = thinkd(fixture, "doctor");
    assert_lacks(&stdout, "canary");
    assert_has(&stdout, part);
    (status.success(), stdout.lines().find(|line| line.contains(part)).unwrap().into())
}

#[test]
fn a_valid_setup_passes_with_the_daemon_up_or_down() {
    let (fixture, mut daemon) = up(
        json!({"channels": {"discord": {}}, "agents": {"defaults": {"budget": {"dailyTokens": {"total": 1000}}}}}),
    );
    fs::set_permissions(fixture.path("thinkd.json"), PermissionsExt::from_mode(0o600)).unwrap();
    for _ in ["up", "down"] {
        let report = thinkd(&fixture, "doctor --json").json();
        let findings = items(&report["findings"]);
        let subjects: Vec<_> = findings.iter().map(|finding| &finding["subject"]).collect();
        assert_eq!(subjects, ["config", "daemon", "store", "telegram", "discord", "fake/m1"]);
        assert!(findings.iter().all(|finding| finding["verdict"] == "ok"), "{report:#}");
        daemon.kill();
    }
}

#[test]
fn a_missing_owner_is_reported_with_the_daemon_up_or_down() {
    let (fixture, mut daemon) = up(json!({"commands": null}));
    for _ in ["up", "down"] {
        let (passed, line) = finding(&fixture, "There is no owner");
        assert!(passed && line.contains("commands.ownerAllowFrom"), "{line}");
        daemon.kill();
    }
}

#[test]
fn a_doubtful_setup_gets_a_warning_and_the_fix_is_named() {
    let fixture = Fixture::new(json!({
        "agents": {"defaults": {"thinkingDefault": "xhigh"}},
        "tools": {"deny": ["group:fs", "git__push", "Cron", "exce"]},
        "channels": {"discord": {}, "telegram": {"groups": {"-5": {"thinkingDefault": "max"}}}},
    }));
    fs::set_permissions(fixture.path("thinkd.json"), PermissionsExt::from_mode(0o644)).unwrap();
    fixture.discord.gateway().change(|gateway| gateway.grants_content = false);
    let private_bot = json!({"ok": true, "result": {"id": 4242, "is_bot": true, "first_name": "D", "username": "d_bot"}});
    fixture.telegram.inject(Box::new(move |call| {
        (call.method == "getme").then(|| Failure::Refuse(200, private_bot.clone()))
    }));
    for (part, cure) in [
        ("Other users", "chmod 600"),
        ("tools.deny", "[3]: unknown tool; did you mean exec?"),
        ("Privacy mode", "/setprivacy"),
        ("discord: In servers", "Message Content Intent"),
        ("agents.defaults.thinkingDefault", "lacks xhigh, so it runs at high"),
        ("channels.telegram.groups.-5.thinkingDefault", "lacks max"),
    ] {
        let (passed, line) = finding(&fixture, part);
        assert!(passed && line.starts_with("warning") && line.contains(cure), "{line}");
    }
}

#[test]
fn a_broken_setup_fails_and_the_fix_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    for (patch, cure) in [
        (json!({"gateway": {"prot": 1}}), "did you mean port?"),
        (json!({"gateway": {"port": port}}), "change gateway.port"),
        (json!({"channels": {"telegram": {"botToken": "1:canary"}}}), "@BotFather"),
        (json!({"agents": {"defaults": {"model": "openai/gpt-5"}}}), "Set OPENAI_API_KEY"),
        (json!({"agents": null, "models": null}), "thinkd init"),
        (json!({"store": {"url": "postgres://me:canary@127.0.0.1:1/db"}}), "store:"),
    ] {
        let (passed, line) = finding(&Fixture::new(patch), cure);
        assert!(!passed && line.starts_with("error"), "{line}");
    }
    let fixture = Fixture::new(json!({}));
    fixture.model.next(refuse(401, json!({"error": {"message": format!("Bad key {API_KEY}")}})));
    assert!(!finding(&fixture, "models.providers.fake").0);
}
