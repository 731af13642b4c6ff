//! Child processes: the daemon, and programs that run to completion.

use std::{
    fs,
    io::{Seek, Write},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{GATEWAY_TOKEN, Response, Socket, eventually, http};

/// A running program. Dropping it kills it, and fails the test if its log contains a secret.
pub(crate) struct Daemon {
    command: Command,
    child: Child,
    log: NamedTempFile,
}

impl Daemon {
    /// Starts `command`, with both of its outputs going to the log.
    pub(crate) fn spawn(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let file = || log.as_file().try_clone().unwrap();
        command.stdin(Stdio::null()).stdout(file()).stderr(file());
        Self { child: launch(&mut command), command, log }
    }

    /// Waits until the gateway listens.
    #[track_caller]
    pub(crate) fn ready(self) -> Self {
        self.address();
        self
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// Sends SIGKILL and waits for the process to exit.
    pub(crate) fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    /// Kills the process and starts it again without `THINKD_CRASH_AT`, appending to the same log.
    #[track_caller]
    pub(crate) fn restart(&mut self) {
        self.kill();
        self.child = launch(self.command.env_remove("THINKD_CRASH_AT"));
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Sends SIGSTOP and waits until every thread has stopped.
    pub(crate) fn pause(&self) {
        self.signal(Signal::STOP);
        waitpid(Some(Pid::from_child(&self.child)), WaitOptions::UNTRACED).unwrap();
    }

    /// Sends SIGTERM and waits for the process to exit.
    #[track_caller]
    pub(crate) fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.ended()
    }

    /// Waits for the process to end by itself.
    #[track_caller]
    pub(crate) fn ended(&mut self) -> ExitStatus {
        eventually("the process to end", || self.child.try_wait().unwrap())
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub(crate) fn log(&self) -> String {
        read(&self.log)
    }

    /// Waits for a line of the log that contains `part`.
    #[track_caller]
    pub(crate) fn logged(&self, part: &str) -> String {
        eventually(&format!("{part:?} in the log"), || {
            self.log().lines().find(|line| line.contains(part)).map(str::to_owned)
        })
    }

    /// Runs `save` and waits until the daemon has reloaded the config.
    #[track_caller]
    pub(crate) fn reloaded(&self, save: impl FnOnce()) {
        let reloads = || self.log().matches("the config was reloaded").count();
        let before = reloads();
        save();
        eventually("the config to be reloaded", || (reloads() > before).then_some(()));
    }

    /// The gateway's `ws://` address.
    #[track_caller]
    pub(crate) fn address(&self) -> String {
        let file = address_file(&self.command).expect("THINKD_STATE_DIR is set");
        let written = || fs::read_to_string(&file).ok().filter(|address| !address.is_empty());
        eventually("the gateway's address", written).trim().trim_end_matches('/').to_owned()
    }

    /// The `http://` address of `path` on the gateway.
    #[track_caller]
    pub(crate) fn url(&self, path: &str) -> String {
        self.address().replacen("ws", "http", 1) + path
    }

    /// Gets `path` from the gateway, with its token.
    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Response {
        let bearer = format!("Bearer {GATEWAY_TOKEN}");
        http("GET", &self.url(path), &[("authorization", &bearer)], "").unwrap()
    }

    /// Waits until the details of `/healthz` contain `part`.
    #[track_caller]
    pub(crate) fn health(&self, part: &str) -> Response {
        eventually(&format!("{part:?} in /healthz"), || {
            Some(self.get("/healthz")).filter(|health| health.text.contains(part))
        })
    }

    /// A gateway client with every scope.
    #[track_caller]
    pub(crate) fn socket(&self) -> Socket {
        let mut socket = Socket::open(&self.address(), &[]).unwrap();
        socket.connect(GATEWAY_TOKEN, &["operator.admin"]).unwrap();
        socket
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
        let log = self.log();
        if std::thread::panicking() {
            let lines: Vec<_> = log.lines().collect();
            eprintln!("--- the log\n{}", lines[lines.len().saturating_sub(60)..].join("\n"));
        } else {
            // Every secret of the harness contains "canary".
            let wrong = |line: &&str| line.contains("canary") || line.contains("panicked at");
            assert_eq!(log.lines().find(wrong), None, "a secret or a panic is in the log");
        }
    }
}

fn launch(command: &mut Command) -> Child {
    address_file(command).map(fs::remove_file);
    command.spawn().unwrap()
}

fn address_file(command: &Command) -> Option<PathBuf> {
    let (_, state) = command.get_envs().find(|(name, _)| *name == "THINKD_STATE_DIR")?;
    let runs_daemon = command.get_args().last().is_none_or(|argument| argument == "run");
    runs_daemon.then_some(PathBuf::from(state?).join("gateway-address"))
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

/// The exit status and output of a finished program.
#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Output {
    /// Runs `command` to its end, with `input` as its standard input.
    #[track_caller]
    pub(crate) fn of(mut command: Command, input: &str) -> Self {
        let [mut stdin, stdout, log] = [(); 3].map(|()| NamedTempFile::new().unwrap());
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        command.stdin(stdin.into_file()).stdout(stdout.reopen().unwrap());
        let child = command.stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut process = Daemon { command, child, log };
        Self { status: process.ended(), stdout: read(&stdout), stderr: process.log() }
    }

    /// The standard output of a program that must have succeeded.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert!(self.status.success(), "{self:#?}");
        self.stdout
    }

    /// The standard output of a program that must have succeeded, parsed as JSON.
    #[track_caller]
    pub(crate) fn json(self) -> Value {
        let text = self.ok();
        text.parse().unwrap_or_else(|_| panic!("not JSON: {text}"))
    }

    /// The standard error of a program that must have failed.
    #[track_caller]
    pub(crate) fn failed(self) -> String {
        assert!(self.status.code().is_some_and(|code| code != 0), "{self:#?}");
        self.stderr
    }
}
