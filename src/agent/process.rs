//! Starts child programs, each in its own process group and without the daemon's secrets.

use std::{ffi::OsStr, io, process::Stdio, time::Duration};

use indexmap::IndexMap;
use rustix::process::{Pid, Signal, kill_process_group};
use secrecy::{ExposeSecret, SecretString};
use tokio::{
    io::AsyncReadExt,
    process::{Child, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

/// The only variables that a program inherits.
const INHERITED: [&str; 11] = [
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR",
    "TERM",
];

/// How many bytes of error output are kept.
const STDERR_TAIL_BYTES: usize = 1_000;

/// A command for `program` with the harmless variables and those in `env`.
pub(super) fn command(program: impl AsRef<OsStr>, env: &IndexMap<String, SecretString>) -> Command {
    let mut command = Command::new(program);
    command.env_clear();
    command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.envs(env.iter().map(|(name, value)| (name, value.expose_secret())));
    command
}

/// A running program. Dropping it ends the program and all that it started.
pub(super) struct ProcessGroup {
    pub(super) leader: Child,
    id: Option<Pid>,
}

impl ProcessGroup {
    /// Starts `command`. It is consumed because it would otherwise keep the child's ends of the
    /// pipes open.
    pub(super) fn start(mut command: Command) -> io::Result<Self> {
        let leader = command.process_group(0).spawn()?;
        let id = leader.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok(Self { leader, id })
    }

    /// Starts `command` with pipes to its input and from its output.
    pub(super) fn start_piped(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut group = Self::start(command)?;
        let pipes = group.leader.stdin.take().zip(group.leader.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((group, input, output))
    }

    /// Starts to read the program's error output, which must have been piped.
    pub(super) fn stderr_tail(&mut self) -> StderrTail {
        let mut errors = self.leader.stderr.take();
        StderrTail(tokio::spawn(async move {
            let mut tail = Vec::new();
            while let Some(errors) = &mut errors
                && let Ok(1..) = errors.read_buf(&mut tail).await
            {
                tail.drain(..tail.len().saturating_sub(STDERR_TAIL_BYTES));
            }
            tail
        }))
    }
}

/// The end of a program's stderr, which usually says why it exited. It may contain secrets.
pub(super) struct StderrTail(JoinHandle<Vec<u8>>);

impl StderrTail {
    /// Returns the text, after waiting up to a second for stderr to close.
    pub(super) async fn get(self) -> String {
        let tail = timeout(Duration::from_secs(1), self.0).await;
        String::from_utf8_lossy(&tail.ok().and_then(Result::ok).unwrap_or_default()).trim().into()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            // This fails only if the group has already exited.
            let _ = kill_process_group(id, Signal::KILL);
        }
    }
}
