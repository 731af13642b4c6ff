//! Runs a parser of images or documents in a child process of this program.
//!
//! A release build aborts on a panic, so in the daemon one bug in a parser would let a stranger's
//! file stop every chat. The child also has a memory limit of its own, and gives all of its memory
//! back.

use std::{
    io,
    path::PathBuf,
    process::{Output, Stdio},
    time::Duration,
};

use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::{io::AsyncWriteExt, process::Command};

/// How long a caller lets a child run.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(60);

/// Starts this program with `argument`, and gives it `input`. Dropping the future kills the child.
pub(crate) async fn run(argument: &str, input: &[u8]) -> io::Result<Output> {
    let mut command = Command::new(own_program()?);
    command.arg(argument).env_clear().kill_on_drop(true);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // The child reads everything before it writes. If it dies first, its status says so.
        let _ = stdin.write_all(input).await;
    }
    child.wait_with_output().await
}

/// Limits the calling process, which is the child. The limit on CPU time ends a child whose daemon
/// was killed, and a core dump would hold the file.
pub(crate) fn limit_self(memory_bytes: u64) {
    for (resource, limit) in
        [(Resource::Data, memory_bytes), (Resource::Cpu, TIMEOUT.as_secs()), (Resource::Core, 0)]
    {
        // This fails only if a lower limit is in force.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
}

/// On Linux, this is the running program even after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
