//! Shows a reply as it streams.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
};

use tokio::signal::unix::{SignalKind, signal};

use super::{
    files,
    output::{remark, sanitize},
    prompt::LinePrompt,
    typing,
};
use crate::{
    client::{ReplyEnd, ReplyReader, ReplyStep},
    protocol::{ApprovalInfo, DecideApproval, SendChat, ToolPhase},
};

/// Follows `reply` to its end. Reasoning, tool calls and notices go to standard error. With `live`,
/// the answer streams to standard output. Ctrl-C stops the reply, and a second one stops waiting.
/// With `as_message`, each line that is typed meanwhile is sent as well.
pub(super) async fn follow(
    reply: &mut ReplyReader,
    live: bool,
    save_to: Option<&Path>,
    as_message: Option<&dyn Fn(String) -> SendChat>,
) -> anyhow::Result<ReplyEnd> {
    let next_message = async || match as_message {
        Some(as_message) => typing::next_line().await.map(as_message),
        None => std::future::pending().await,
    };
    let mut screen = Screen::default();
    let (mut interrupts, mut stopping) = (signal(SignalKind::interrupt())?, false);
    loop {
        let step = tokio::select! {
            step = reply.next() => step,
            message = next_message() => {
                screen.open = None;
                reply.send_more(message?).await?;
                continue;
            }
            _ = interrupts.recv() => match std::mem::replace(&mut stopping, true) {
                false => {
                    reply.stop().await?;
                    continue;
                }
                true => Ok(ReplyStep::End(ReplyEnd::Stopped)),
            },
        };
        match step.inspect_err(|_| _ = screen.end_line())? {
            ReplyStep::Reasoning(more) => screen.write(OutputStream::Aside, &more)?,
            ReplyStep::Text(more) if live => screen.write(OutputStream::Answer, &more)?,
            ReplyStep::Retracted if live => screen.aside("(Disregard that.)")?,
            ReplyStep::Tool { phase, text, lasting, .. }
                if lasting || live && phase == ToolPhase::Start =>
            {
                screen.aside(&text)?;
            }
            ReplyStep::Notice(text) => screen.aside(&text)?,
            ReplyStep::File(file) => screen.aside(&files::receive(reply, &file, save_to).await?)?,
            ReplyStep::Approval(approval) => {
                screen.end_line()?;
                reply.decide(ask(approval)?).await?;
            }
            ReplyStep::End(ending) => return Ok(screen.end_line().map(|()| ending)?),
            ReplyStep::Text(_) | ReplyStep::Retracted | ReplyStep::Tool { .. } => {}
        }
    }
}

/// Only a person at a terminal can allow a command, because a piped line could be mistaken for yes.
fn ask(approval: ApprovalInfo) -> anyhow::Result<DecideApproval> {
    let command: Vec<_> = approval.command.lines().map(|line| format!("  | {line}")).collect();
    let (action, hint) = match &approval.file {
        Some(file) => (format!("change {file}"), ""),
        None if approval.host.is_some() => ("fetch".into(), ""),
        None => ("run".into(), " tools.exec.allowlist can allow it."),
    };
    remark(format_args!("The model wants to {action}:\n{}", command.join("\n")));
    if !io::stdin().is_terminal() {
        remark(format_args!("Denied, since there is no terminal to ask.{hint}"));
        return Ok(DecideApproval { id: approval.id, allow: false, always: false });
    }
    let choices = match (approval.offers_always, &approval.host) {
        (false, _) => "y/N".into(),
        (true, None) => "y/N, or a to always allow this command".into(),
        (true, Some(host)) => format!("y/N, or a to always allow {host}"),
    };
    let answer = LinePrompt::new()?.ask(&format!("Allow it? [{choices}] "), false)?;
    let answer = answer.unwrap_or_default().to_lowercase();
    let always = approval.offers_always && matches!(&*answer, "a" | "always");
    Ok(DecideApproval { id: approval.id, allow: always || matches!(&*answer, "y" | "yes"), always })
}

#[derive(Clone, Copy, PartialEq)]
enum OutputStream {
    Answer,
    Aside,
}

#[derive(Default)]
struct Screen {
    /// The stream whose last line has no newline yet.
    open: Option<OutputStream>,
}

impl Screen {
    fn write(&mut self, stream: OutputStream, text: &str) -> io::Result<()> {
        if self.open != Some(stream) {
            self.end_line()?;
        }
        self.open = (!text.ends_with('\n')).then_some(stream);
        let text = sanitize(text);
        if stream == OutputStream::Answer {
            return io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
        }
        let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let dim = io::stderr().is_terminal() && !plain;
        io::stderr().write_all(if dim { format!("\x1b[2m{text}\x1b[0m") } else { text }.as_bytes())
    }

    fn aside(&mut self, line: &str) -> io::Result<()> {
        self.end_line()?;
        self.write(OutputStream::Aside, line)?;
        self.end_line()
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.open.map_or(Ok(()), |stream| self.write(stream, "\n"))
    }
}
