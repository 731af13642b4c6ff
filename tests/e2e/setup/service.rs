//! `thinkd service install`, with a script in the place of `systemctl`.

use super::*;

const UNIT: &str = "home/.config/systemd/user/thinkd.service";

fn with_systemctl(script: &str) -> Stage {
    let mut stage = Stage::new(json!({}));
    stage.write("systemctl.sh", format!("#!/bin/sh\n{script}\n"));
    // A file that this process wrote may still be open in another test's child, and could not run.
    Output::of(stage.command("install", &["-D", "systemctl.sh", "bin/systemctl"]), "").ok();
    stage.set("PATH", stage.path("bin").display());
    stage
}

#[test]
fn the_service_gets_this_shell_s_keys_in_a_private_file_and_is_started() {
    let mut stage = with_systemctl("echo \"$*\" >> calls");
    stage.set("OPENAI_API_KEY", "sk-\"canary\"$x");
    stage.set("UNRELATED", "canary");
    stage.set("THINKD_STATE_DIR", stage.path("100% mine").display());
    assert_lacks(thinkd(&stage, "service install").ok(), "canary");
    let calls = fs::read_to_string(stage.path("calls")).unwrap();
    assert_eq!(calls, "--user daemon-reload\n--user enable thinkd\n--user restart thinkd\n");

    let unit = private(&stage.path(UNIT));
    assert_has(&unit, &format!("ExecStart=\"{}\" run", binary().display()));
    assert_has(&unit, "100%% mine\"");
    assert_lacks(unit, "canary");
    let variables = private(&stage.path("home/.config/thinkd/thinkd.env"));
    assert_has(&variables, r#"OPENAI_API_KEY="sk-\"canary\"\$x""#);
    assert_has(&variables, "TELEGRAM_URL=");
    assert_lacks(variables, "UNRELATED");
}

#[test]
fn a_failure_of_systemctl_is_one_of_the_command() {
    let stage = with_systemctl("exit 1");
    assert_has(thinkd(&stage, "service install").failed(), "daemon-reload` failed");
    thinkd(&stage, "service install --no-start").ok();
}

#[test]
fn a_config_that_would_not_start_gets_no_service() {
    let stage = with_systemctl("");
    stage.configure(json!({"gateway": {"prot": 1}}));
    assert_has(thinkd(&stage, "service install").failed(), "gateway.prot");
    assert!(!stage.path(UNIT).exists());
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_finds_no_fault_in_the_unit() {
    let stage = Stage::new(json!({}));
    thinkd(&stage, "service install --no-start").ok();
    let output = Output::of(stage.command("systemd-analyze", &["verify", UNIT]), "");
    assert_lacks(&output.stderr, "thinkd.service");
    output.ok();
}
