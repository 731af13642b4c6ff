//! Models that a program runs. The ignored tests use the real `claude` and `codex`, with an empty
//! home folder, a made-up key, and the fake model server as their provider.

mod claude;
mod codex;
mod either;

use std::fs;

use crate::{
    harness::*,
    tools::{GUEST, ended, process_in, unasked, workshop},
};

const CLAUDE: &str = "claude-cli/claude-opus-4-8";
const CODEX: &str = "openai-codex/gpt-5.6-sol";

/// A fixture whose default is `model`, run by the real program. Each start of it leaves its process
/// id in the file `program`.
fn fixture_for(model: &str, patch: Value) -> Fixture {
    let fixture = workshop(patch);
    let (provider, _) = model.split_once('/').unwrap();
    let (name, env) = if provider == "claude-cli" {
        ("claude", json!({"ANTHROPIC_BASE_URL": "${MODEL_URL}", "ANTHROPIC_API_KEY": API_KEY}))
    } else {
        let url = fixture.model.url();
        let provider = format!(
            "model_provider = 'fake'\n[model_providers.fake]\nname = 'fake'\nbase_url = '{url}/v1'\n\
            wire_api = 'responses'\nenv_key = 'FAKE_KEY'\nrequest_max_retries = 0\n\
            stream_max_retries = 1\n"
        );
        fixture.write("home/.codex/config.toml", provider);
        ("codex", json!({"FAKE_KEY": API_KEY}))
    };
    let real = fs::canonicalize(program(&format!("bin/{name}"))).unwrap();
    let (file, real) = (fixture.path("program"), real.display());
    let script = format!("echo $$ > '{}'; exec '{real}' \"$@\"", file.display());
    fixture.configure(json!({
        "agents": {"defaults": {"model": model}},
        "models": {"providers": {provider: {"command": stand_in(&fixture, &script), "env": env}}},
    }));
    fixture
}

/// A program that runs `script`.
fn stand_in(fixture: &Fixture, script: &str) -> std::path::PathBuf {
    let file = fixture.path("stand-in");
    // Another test's child could inherit a file that we held open, which then could not be run.
    let write = ["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0"; chmod +x "$0""#];
    let mut command = fixture.command("sh", &write);
    command.arg(&file).arg(script);
    Output::of(command, "").ok();
    file
}

#[test]
fn a_missing_program_is_one_plain_sentence() {
    for (model, name) in [(CLAUDE, "claude"), (CODEX, "codex")] {
        let mut fixture = workshop(json!({"agents": {"defaults": {"model": model}}}));
        fixture.set("PATH", fixture.path("home").display());
        let _daemon = fixture.start();
        let expected = format!(
            "The {name} program was not found: install it, or give its path in the provider's \
            \"command\"."
        );
        assert_eq!(fixture.telegram.direct(GUEST).ask("hello"), expected);
    }
}

#[test]
fn a_program_gets_only_its_own_secrets_and_none_reaches_the_log() {
    let mut fixture = workshop(json!({"agents": {"defaults": {"model": CLAUDE}}}));
    let script =
        format!("env > '{}'; echo \"bad key $OWN\" >&2; exit 3", fixture.path("env").display());
    let provider = json!({"command": stand_in(&fixture, &script), "env": {"OWN": "canary-own"}});
    fixture.configure(json!({"models": {"providers": {"claude-cli": provider}}}));
    fixture.set("ANTHROPIC_API_KEY", "canary-other");
    let daemon = fixture.start();
    assert_has(fixture.telegram.direct(GUEST).ask("hello"), "ended with exit code 3");
    daemon.logged("bad key [hidden]");
    let variables = fs::read_to_string(fixture.path("env")).unwrap();
    assert_has(&variables, "OWN=canary-own");
    assert_lacks(&variables, "canary-other");
}

#[test]
fn only_so_many_programs_run_at_once() {
    let fixture = workshop(json!({"agents": {"defaults": {"model": CLAUDE}}}));
    let script =
        format!("echo >> '{}'; exec cat 3>&1 > /dev/null", fixture.path("starts").display());
    let provider = json!({"command": stand_in(&fixture, &script)});
    fixture.configure(json!({"models": {"providers": {"claude-cli": provider}}}));
    let _daemon = fixture.start();
    (100..132).for_each(|user| _ = fixture.telegram.direct(user).say("hello"));
    eventually("32 starts", || fs::read(fixture.path("starts")).ok().filter(|it| it.len() == 32));
    assert_has(
        fixture.telegram.direct(GUEST).ask("hello"),
        "32 model programs are already running",
    );
    fixture.telegram.direct(100).ask("/stop");
    fixture.telegram.direct(GUEST).say("hello");
    eventually("another start", || {
        fs::read(fixture.path("starts")).ok().filter(|it| it.len() == 33)
    });
}
