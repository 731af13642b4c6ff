//! The subcommands that talk to the daemon.

mod agent;
mod chat;
mod compare;
mod interactive;
mod schedules;
mod sessions;
mod status;
mod store;

pub(crate) use self::interactive::InteractiveProcess;
use crate::harness::*;

/// Runs `thinkd` with the words of `line`, which are quoted as in a shell.
#[track_caller]
pub(crate) fn thinkd(fixture: &Fixture, line: &str) -> Output {
    piped(fixture, line, "")
}

/// The same, with `input` as its standard input.
#[track_caller]
pub(crate) fn piped(fixture: &Fixture, line: &str, input: &str) -> Output {
    let words = shlex::split(line).unwrap();
    Output::of(fixture.thinkd(&words.iter().map(String::as_str).collect::<Vec<_>>()), input)
}

#[test]
fn with_the_daemon_down_each_says_how_to_start_it() {
    let fixture = Fixture::new(json!({}));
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
            assert_has(thinkd(&fixture, line).failed(), "not running; start it with `thinkd`");
        }
    };
    each_says_so();
    // A killed daemon leaves its address behind.
    let mut daemon = fixture.start();
    daemon.address();
    daemon.kill();
    each_says_so();
}

#[test]
fn each_shell_gets_its_completions() {
    let fixture = Fixture::new(json!({}));
    for shell in ["bash", "zsh", "fish"] {
        assert_has(fixture.run(&["completions", shell]).ok(), "scratch");
    }
}

/// A running daemon whose address is known.
#[track_caller]
pub(crate) fn up(patch: Value) -> (Fixture, Daemon) {
    let (fixture, daemon) = start(patch);
    daemon.address();
    (fixture, daemon)
}
