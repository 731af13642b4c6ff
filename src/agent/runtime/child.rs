//! A runtime's process, which speaks one JSON value to a line.

use std::{
    io::{self, ErrorKind},
    process::Stdio,
    time::Duration,
};

use futures_util::StreamExt;
use indexmap::IndexMap;
use serde_json::Value;
use tokio::{
    io::AsyncWriteExt,
    process::{ChildStdout, Command},
    sync::{Semaphore, SemaphorePermit, mpsc},
    time::timeout,
};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::{
    agent::{
        process::{self, Group, LastWords},
        text,
    },
    catalog::Runtime,
    provider::ProviderError,
};

/// The most bytes in one line.
const LINE_LIMIT: usize = 64 << 20;
/// How many lines may wait to be written.
const BACKLOG: usize = 1_024;
/// How long the program gets to exit by itself.
const FAREWELL: Duration = Duration::from_secs(3);
/// The variables that tell a program how to reach the network.
const NETWORK: [&str; 5] = ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE"];
/// How many programs run at once. Past it a call fails rather than waits, since a program that
/// waits for its sub-agents keeps its place.
const AT_ONCE: usize = 32;

static PLACES: Semaphore = Semaphore::const_new(AT_ONCE);

/// The running program. Dropping it ends the program and all that it started.
pub(super) struct Child {
    name: &'static str,
    group: Group,
    _place: SemaphorePermit<'static>,
    input: mpsc::Sender<String>,
    output: FramedRead<ChildStdout, LinesCodec>,
    last_words: LastWords,
    /// The values of the variables that it was given, any of which may be a key.
    secrets: Vec<String>,
}

/// A program that is about to start.
pub(super) struct Launch {
    pub(super) command: Command,
    name: &'static str,
    secrets: Vec<String>,
}

impl Launch {
    /// Prepares the program `name`, which inherits its `own` variables. It starts in the root
    /// folder, where no file that a tool wrote can pass for a project's settings.
    pub(super) fn new(name: &'static str, runtime: &Runtime, own: &[&str]) -> Self {
        let inherit = |name: &&str| Some((name.to_string(), std::env::var(name).ok()?));
        let inherited = own.iter().chain(&NETWORK).filter_map(inherit);
        let env: IndexMap<_, _> = inherited.chain(runtime.env.clone()).collect();
        let mut command = process::command(&runtime.command, &IndexMap::new());
        command.envs(&env).current_dir("/").stderr(Stdio::piped());
        Self { command, name, secrets: env.into_values().collect() }
    }

    pub(super) fn start(self) -> Result<Child, ProviderError> {
        let Self { command, name, secrets } = self;
        let _place = PLACES.try_acquire().map_err(|_| {
            let busy = format!("{AT_ONCE} model programs are already running; try again soon.");
            ProviderError::Passing(busy, None)
        })?;
        let (mut group, mut pipe, output) =
            Group::converse(command).map_err(|error| cannot_start(name, &error))?;
        // A task of its own writes, or both sides could block on a full pipe.
        let (input, mut lines) = mpsc::channel::<String>(BACKLOG);
        tokio::spawn(async move {
            while let Some(line) = lines.recv().await
                && pipe.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        let output = FramedRead::new(output, LinesCodec::new_with_max_length(LINE_LIMIT));
        Ok(Child { name, last_words: group.last_words(), group, _place, input, output, secrets })
    }
}

fn cannot_start(name: &str, error: &io::Error) -> ProviderError {
    ProviderError::Final(match error.kind() {
        ErrorKind::NotFound => format!(
            "The {name} program was not found: install it, or give its path in the provider's \
            \"command\"."
        ),
        kind => format!("The {name} program cannot be started: {kind}."),
    })
}

impl Child {
    /// A program that has stopped reading shows that by its silence or its exit.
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

    /// Closes the input, and gives the program a moment to tidy up.
    pub(super) fn dismiss(self) {
        let Self { group, mut output, .. } = self;
        tokio::spawn(timeout(FAREWELL, async move {
            let _ended_when_dropped = group;
            while output.next().await.is_some() {}
        }));
    }

    /// The sentence for a failure that the program has put as `cause`.
    pub(super) fn blame(&self, cause: &str) -> String {
        let cause = text::one_line(&text::without(&self.secrets, cause), 300);
        format!("The {} program failed: {}.", self.name, cause.trim_end_matches('.'))
    }

    /// The error for a missing or rejected sign-in. The provider's words would quote a part of it.
    pub(super) fn stranger(&self) -> ProviderError {
        let name = self.name;
        ProviderError::Final(format!(
            "The {name} program is not signed in, or its key was rejected."
        ))
    }

    /// The error for an output that has ended before the reply.
    pub(super) async fn departure(mut self) -> ProviderError {
        let (name, said) = (self.name, self.last_words.get().await);
        tracing::warn!("the {name} program ended early: {}", text::without(&self.secrets, &said));
        let status = timeout(FAREWELL, self.group.leader.wait()).await;
        match status.ok().and_then(|status| status.ok()?.code()) {
            Some(code) => ProviderError::Final(format!(
                "The {name} program ended with exit code {code} before it had answered."
            )),
            None => ProviderError::Passing(format!("The {name} program was ended."), None),
        }
    }

    /// The error for a program that has said nothing for `time`.
    pub(super) fn silence(&self, time: Duration) -> ProviderError {
        ProviderError::Passing(
            self.blame(&format!("it sent nothing for {} s", time.as_secs())),
            None,
        )
    }
}
