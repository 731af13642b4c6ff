//! Programs that the agent starts: each without the daemon's secrets, and in a group of its own.

use std::{ffi::OsStr, io, process::Stdio};

use indexmap::IndexMap;
use rustix::process::{Pid, Signal, kill_process_group};
use secrecy::{ExposeSecret, SecretString};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

/// The only variables that a program inherits.
const INHERITED: [&str; 11] = [
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR",
    "TERM",
];

/// A command for `program` with the harmless variables and those in `env`.
pub(super) fn command(program: impl AsRef<OsStr>, env: &IndexMap<String, SecretString>) -> Command {
    let mut command = Command::new(program);
    command.env_clear();
    command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.envs(env.iter().map(|(name, value)| (name, value.expose_secret())));
    command
}

/// A running program. Dropping it ends the program and all that it started.
pub(super) struct Group {
    /// The program itself.
    pub(super) leader: Child,
    id: Option<Pid>,
}

impl Group {
    /// Starts `command`. It is used up, since it would keep the child's ends of pipes open.
    pub(super) fn start(mut command: Command) -> io::Result<Self> {
        let leader = command.process_group(0).spawn()?;
        let id = leader.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok(Self { leader, id })
    }

    /// Starts `command` with pipes to its input and from its output.
    pub(super) fn converse(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut group = Self::start(command)?;
        let pipes = group.leader.stdin.take().zip(group.leader.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((group, input, output))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            // It fails only when nothing is left to end.
            let _ = kill_process_group(id, Signal::KILL);
        }
    }
}
