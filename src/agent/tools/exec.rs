//! `exec`: runs a shell command with a timeout and a limit on its output.

use std::{
    collections::VecDeque,
    io,
    path::Path,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::{io::AsyncReadExt, net::unix::pipe::Receiver, time::timeout};

use super::{approval, explain::explain, label_argument};
use crate::{
    agent::{
        Label, Scope, Tool, ToolError,
        process::{self, ProcessGroup},
        read_arguments, text, tool_spec,
        toolbox::OUTPUT_LIMIT,
    },
    config::tools::{ExecConfig, ToolsConfig},
    provider::ToolSpec,
};

/// Runs `$1` beside a watcher that ends the whole group when its input closes. The daemon holds the
/// other end, so even a daemon that is killed leaves no command running.
const WATCHDOG_SCRIPT: &str = r#"exec 3<&0 </dev/null
{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 &
/bin/sh -c -- "$1" 3<&-
status=$?; { kill $!; wait; } 2>/dev/null; exit $status"#;

/// How long to keep reading after the shell exits. A process that left the group may still hold the
/// pipe open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);
/// How many bytes are kept from each end of the output.
const KEPT_BYTES: usize = OUTPUT_LIMIT / 2 - 100;
/// How many bytes are kept of output that is not text.
const BINARY_PREVIEW_BYTES: usize = 500;

pub(super) struct Exec {
    spec: ToolSpec,
    config: ExecConfig,
}

#[derive(Deserialize, JsonSchema)]
struct ExecArguments<'a> {
    command: &'a str,
    timeout: Option<u32>,
}

impl Exec {
    pub(super) fn new(config: &ToolsConfig) -> Self {
        let config = config.exec.clone();
        let about = "Run a command with sh in the workspace. It gets no input, and background \
            processes end with it. An owner may be asked first.";
        let mut spec = tool_spec::<ExecArguments>("exec", about);
        spec.parameters["properties"]["timeout"]["description"] =
            format!("Seconds, at most {}", config.timeout_sec).into();
        Self { spec, config }
    }

    fn start(&self, script: &str, workspace: &Path) -> io::Result<(ProcessGroup, Receiver)> {
        let (reader, writer) = io::pipe()?;
        let mut command = process::command("/bin/sh", &self.config.env);
        command.args(["-c", WATCHDOG_SCRIPT, "sh", script]).current_dir(workspace);
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        Ok((ProcessGroup::start(command)?, Receiver::from_owned_fd(reader.into())?))
    }
}

#[async_trait]
impl Tool for Exec {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn label(&self, arguments: &Value) -> Label {
        let command = label_argument(arguments, "command");
        Label {
            raw: Some(command.into()),
            ..Label::new("🛠️", crate::text::title_exec(), explain(command))
        }
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let ExecArguments { command, timeout: asked } = read_arguments(arguments)?;
        let most = self.config.timeout_sec.get();
        let seconds = asked.filter(|asked| (1..most).contains(asked)).unwrap_or(most);
        approval::obtain(&self.config, command, scope.context.host).await?;

        let workspace = &scope.turn.persona.workspace;
        tokio::fs::create_dir_all(workspace).await?;
        let (group, mut pipe) = self.start(command, workspace)?;
        let mut output = CapturedOutput::default();
        let limit = Duration::from_secs(seconds.into());
        let ended = timeout(limit, finish(group, &mut pipe, &mut output)).await;
        let _ = timeout(DRAIN_TIMEOUT, output.read(&mut pipe)).await;
        let output = output.into_text();
        let Ok(status) = ended else {
            return Err(ToolError::new(crate::text::timed_out(seconds.into()), output));
        };
        match status?.code() {
            Some(0) => Ok(output),
            Some(code) => Err(ToolError::new(crate::text::exit_code(code.to_string()), output)),
            None => Err(ToolError::new(crate::text::ended_by_signal(), output)),
        }
    }
}

/// Collects output until the shell exits, then ends whatever it left behind.
async fn finish(
    mut group: ProcessGroup,
    pipe: &mut Receiver,
    output: &mut CapturedOutput,
) -> io::Result<ExitStatus> {
    let _watchdog_pipe = group.leader.stdin.take();
    tokio::select! {
        status = group.leader.wait() => return status,
        () = output.read(pipe) => {}
    }
    group.leader.wait().await
}

/// The start and the end of what a command printed.
#[derive(Default)]
struct CapturedOutput {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl CapturedOutput {
    async fn read(&mut self, pipe: &mut Receiver) {
        let mut buffer = vec![0; 16 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
            let (head, tail) = buffer[..count].split_at(count.min(KEPT_BYTES - self.head.len()));
            self.head.extend(head);
            self.tail.extend(tail);
            self.dropped += self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES)).len();
        }
    }

    fn into_text(self) -> String {
        let Self { mut head, tail, dropped } = self;
        let tail = Vec::from(tail);
        if is_binary(&head) {
            let (size, start) =
                (head.len() + dropped + tail.len(), &head[..head.len().min(BINARY_PREVIEW_BYTES)]);
            return format!(
                "{}\n[Binary output of {size} bytes; only its start is shown.]",
                printable(start)
            );
        }
        if dropped == 0 {
            head.extend(tail);
            return printable(&head);
        }
        let (head, tail) = (printable(&head), printable(&tail));
        let broken = char::REPLACEMENT_CHARACTER;
        [head.trim_end_matches(broken), &text::gap(dropped), tail.trim_start_matches(broken)]
            .concat()
    }
}

/// Whether `bytes` are longer than the preview and over a quarter of them are not text.
fn is_binary(bytes: &[u8]) -> bool {
    let odd = |c: &char| {
        *c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace() && *c != '\x1b')
    };
    bytes.len() > BINARY_PREVIEW_BYTES
        && String::from_utf8_lossy(bytes).chars().filter(odd).count() * 4 > bytes.len()
}

/// Some providers and databases refuse a NUL in text.
fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "␀")
}
