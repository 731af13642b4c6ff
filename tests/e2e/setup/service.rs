//! `thinkd service install`, with a script in the place of `systemctl`.

use super::*;

const UNIT: &str = "home/.config/systemd/user/thinkd.service";

fn with_systemctl(script: &str) -> Fixture {
    let mut fixture = Fixture::new(json!({}));
    fixture.write("systemctl.sh", format!("#!/bin/sh\n{script}\n"));
    // A file that this process wrote may still be open in another test's child, and could not run.
    Output::of(fixture.command("install", &["-D", "systemctl.sh", "bin/systemctl"]), "").ok();
    fixture.set("PATH", fixture.path("bin").display());
    fixture
}

#[test]
fn the_service_gets_this_shell_s_keys_in_a_private_file_and_is_started() {
    let mut fixture = with_systemctl("echo \"$*\" >> calls");
    fixture.set("OPENAI_API_KEY", "sk-\"canary\"$x");
    fixture.set("UNRELATED", "canary");
    fixture.set("THINKD_STATE_DIR", fixture.path("100% mine").display());
    assert_lacks(thinkd(&fixture, "service install").ok(), "canary");
    let calls = fs::read_to_string(fixture.path("calls")).unwrap();
    assert_eq!(calls, "--user daemon-reload\n--user enable thinkd\n--user restart thinkd\n");

    let unit = private(&fixture.path(UNIT));
    assert_has(&unit, &format!("ExecStart=\"{}\" run", binary().display()));
    assert_has(&unit, "100%% mine\"");
    assert_lacks(unit, "canary");
    let variables = private(&fixture.path("home/.config/thinkd/thinkd.env"));
    assert_has(&variables, r#"OPENAI_API_KEY="sk-\"canary\"\$x""#);
    assert_has(&variables, "TELEGRAM_URL=");
    assert_lacks(variables, "UNRELATED");
}

#[test]
fn a_failure_of_systemctl_is_one_of_the_command() {
    let fixture = with_systemctl("exit 1");
    assert_has(thinkd(&fixture, "service install").failed(), "daemon-reload` failed");
    thinkd(&fixture, "service install --no-start").ok();
}

#[test]
fn a_config_that_would_not_start_gets_no_service() {
    let fixture = with_systemctl("");
    fixture.configure(json!({"gateway": {"prot": 1}}));
    assert_has(thinkd(&fixture, "service install").failed(), "gateway.prot");
    assert!(!fixture.path(UNIT).exists());
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_unit() {
    let fixture = Fixture::new(json!({}));
    thinkd(&fixture, "service install --no-start").ok();
    let output = Output::of(fixture.command("systemd-analyze", &["verify", UNIT]), "");
    assert_lacks(&output.stderr, "thinkd.service");
    output.ok();
}
