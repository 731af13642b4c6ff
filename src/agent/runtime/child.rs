//! A runtime's child process, which reads and writes one JSON value per line.

use std::{
    io::{self, ErrorKind},
    process::Stdio,
    time::Duration,
};

use futures_util::StreamExt;
use indexmap::IndexMap;
use serde_json::Value;
use tempfile::TempDir;
use tokio::{
    io::AsyncWriteExt,
    process::{ChildStdout, Command},
    sync::{Semaphore, SemaphorePermit, mpsc},
    time::timeout,
};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::{
    agent::{
        process::{self, ProcessGroup, StderrTail},
        text,
    },
    catalog::Runtime,
    provider::ProviderError,
    text::Text,
};

/// The most bytes in one line.
const LINE_LIMIT: usize = 64 << 20;
/// How many lines may wait to be written.
const BACKLOG: usize = 1_024;
/// How long the program gets to exit by itself.
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);
/// The variables that name the trusted certificates.
const CERTIFICATES: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];
/// The most runtime processes at a time. Beyond it a call fails instead of waiting, because a
/// process that waits for its sub-agents keeps its slot and could deadlock.
const MAX_CONCURRENT: usize = 32;

static PROCESS_SLOTS: Semaphore = Semaphore::const_new(MAX_CONCURRENT);

/// The running program. Dropping it ends the program and all that it started.
pub(super) struct ChildProcess {
    name: &'static str,
    group: ProcessGroup,
    /// Declared after `group`, so that the program is killed before its folder is removed.
    folder: Option<TempDir>,
    _permit: SemaphorePermit<'static>,
    input: mpsc::Sender<String>,
    output: FramedRead<ChildStdout, LinesCodec>,
    stderr_tail: StderrTail,
    /// The values of the variables that it was given, any of which may be a key.
    secrets: Vec<String>,
}

/// A program that is about to start.
pub(super) struct Launch {
    pub(super) command: Command,
    /// A folder that is removed when the program ends.
    pub(super) folder: Option<TempDir>,
    name: &'static str,
    secrets: Vec<String>,
}

impl Launch {
    /// Prepares the program `name`, which inherits its `own` variables. It starts in the root
    /// folder, where no file that a tool wrote can pass for a project's settings.
    pub(super) fn new(name: &'static str, runtime: &Runtime, own: &[&str]) -> Self {
        let inherit = |name: &&str| Some((name.to_string(), std::env::var(name).ok()?));
        let inherited = own.iter().chain(&CERTIFICATES).filter_map(inherit);
        let proxies = thinkd_channel::net::proxy_variables(runtime.proxy.as_ref());
        let env: IndexMap<_, _> = inherited.chain(proxies).chain(runtime.env.clone()).collect();
        let mut command = process::command(&runtime.command, &IndexMap::new());
        command.envs(&env).current_dir("/").stderr(Stdio::piped());
        Self { command, folder: None, name, secrets: env.into_values().collect() }
    }

    pub(super) fn start(self) -> Result<ChildProcess, ProviderError> {
        let Self { command, folder, name, secrets } = self;
        let _permit = PROCESS_SLOTS.try_acquire().map_err(|_| {
            let busy = crate::text::programs_busy(MAX_CONCURRENT as u64);
            ProviderError::Transient(busy, None)
        })?;
        let (mut group, mut pipe, output) =
            ProcessGroup::start_piped(command).map_err(|error| cannot_start(name, &error))?;
        // A task of its own writes, or both sides could block on a full pipe.
        let (input, mut lines) = mpsc::channel::<String>(BACKLOG);
        tokio::spawn(async move {
            while let Some(line) = lines.recv().await
                && pipe.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        let output = FramedRead::new(output, LinesCodec::new_with_max_length(LINE_LIMIT));
        Ok(ChildProcess {
            name,
            stderr_tail: group.stderr_tail(),
            group,
            folder,
            _permit,
            input,
            output,
            secrets,
        })
    }
}

pub(super) fn cannot_start(name: &str, error: &io::Error) -> ProviderError {
    ProviderError::Permanent(match error.kind() {
        ErrorKind::NotFound => crate::text::program_not_found(name),
        kind => crate::text::program_cannot_start(name, kind.to_string()),
    })
}

impl ChildProcess {
    /// Queues `message`. If the program has stopped reading, a timeout or its exit reports that
    /// later.
    pub(super) fn send(&self, message: &Value) {
        let _ = self.input.try_send(format!("{message}\n"));
    }

    /// The next line that is JSON, or `None` at the end of the output.
    pub(super) async fn receive(&mut self) -> Option<Value> {
        loop {
            if let Ok(message) = serde_json::from_str(&self.output.next().await?.ok()?) {
                return Some(message);
            }
        }
    }

    /// Closes stdin and lets the program exit by itself, for up to [`EXIT_TIMEOUT`].
    pub(super) fn shut_down(self) {
        let Self { group, folder, mut output, .. } = self;
        tokio::spawn(timeout(EXIT_TIMEOUT, async move {
            let _ended_when_dropped = (group, folder);
            while output.next().await.is_some() {}
        }));
    }

    /// Words the program's own error message `cause` for the user, without secrets.
    pub(super) fn error_message(&self, cause: &str) -> Text {
        let cause = text::one_line(&text::hide_secrets(&self.secrets, cause), 300);
        self.failure(cause.trim_end_matches('.').into())
    }

    /// Says that the program failed because of `cause`.
    pub(super) fn failure(&self, cause: Text) -> Text {
        crate::text::program_failed(self.name, cause)
    }

    /// The error for a missing or rejected sign-in. The provider's message is omitted because it
    /// quotes part of the key.
    pub(super) fn not_signed_in(&self) -> ProviderError {
        let name = self.name;
        ProviderError::Unauthorized(crate::text::program_not_signed_in(name))
    }

    /// The error for an output that has ended before the reply.
    pub(super) async fn early_exit_error(mut self) -> ProviderError {
        let (name, message_text) = (self.name, self.stderr_tail.get().await);
        tracing::warn!(
            "the {name} program ended early: {}",
            text::hide_secrets(&self.secrets, &message_text)
        );
        let status = timeout(EXIT_TIMEOUT, self.group.leader.wait()).await;
        match status.ok().and_then(|status| status.ok()?.code()) {
            Some(code) => {
                ProviderError::Permanent(crate::text::program_exited(name, code.to_string()))
            }
            None => ProviderError::Transient(crate::text::program_killed(name), None),
        }
    }

    /// The error for a program that has said nothing for `time`.
    pub(super) fn idle_timeout_error(&self, time: Duration) -> ProviderError {
        ProviderError::Transient(self.failure(crate::text::program_silent(time.as_secs())), None)
    }
}
