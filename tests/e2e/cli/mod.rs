//! The subcommands that talk to the daemon.

mod agent;
mod chat;
mod schedules;
mod sessions;
mod status;
mod talk;

pub(crate) use self::talk::Talk;
use crate::harness::*;

/// Runs `thinkd` with the words of `line`, which are quoted as in a shell.
#[track_caller]
pub(crate) fn thinkd(stage: &Stage, line: &str) -> Output {
    piped(stage, line, "")
}

/// The same, with `input` as its standard input.
#[track_caller]
pub(crate) fn piped(stage: &Stage, line: &str, input: &str) -> Output {
    let words = shlex::split(line).unwrap();
    Output::of(stage.thinkd(&words.iter().map(String::as_str).collect::<Vec<_>>()), input)
}

#[test]
fn with_the_daemon_down_each_says_how_to_start_it() {
    let stage = Stage::new(json!({}));
    let each_says_so = || {
        for line in [
            "status",
            "open",
            "chat",
            "agent -m hi",
            "sessions list",
            "sessions patch main -t low",
            "pairing list",
            "heartbeat last",
            "cron list --json",
            "acp",
        ] {
            assert_has(thinkd(&stage, line).failed(), "not running; start it with `thinkd`");
        }
    };
    each_says_so();
    // A killed daemon leaves its address behind.
    let mut daemon = stage.start();
    daemon.address();
    daemon.kill();
    each_says_so();
}

#[test]
fn each_shell_gets_its_completions() {
    let stage = Stage::new(json!({}));
    for shell in ["bash", "zsh", "fish"] {
        assert_has(stage.run(&["completions", shell]).ok(), "scratch");
    }
}

/// A running daemon whose address is known.
#[track_caller]
pub(crate) fn up(patch: Value) -> (Stage, Daemon) {
    let (stage, daemon) = start(patch);
    daemon.address();
    (stage, daemon)
}
