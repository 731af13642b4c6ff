//! Shows a reply while it is written.

use std::io::{self, IsTerminal, Write};

use tokio::signal::unix::{SignalKind, signal};

use super::{
    output::{inert, remark},
    prompt::Prompt,
};
use crate::{
    client::{Ending, Reply, Step},
    protocol::{ApprovalInfo, ToolPhase},
};

/// Follows `reply` to its end. Reasoning, tools and notices go to standard error. With `live`, the
/// answer goes to standard output as it grows. Ctrl-C stops the reply, and a second one the wait.
pub(super) async fn follow(reply: &mut Reply, live: bool) -> anyhow::Result<Ending> {
    let mut screen = Screen::default();
    let (mut interrupts, mut stopping) = (signal(SignalKind::interrupt())?, false);
    loop {
        let step = tokio::select! {
            step = reply.next() => step,
            _ = interrupts.recv() => match std::mem::replace(&mut stopping, true) {
                false => {
                    reply.stop().await?;
                    continue;
                }
                true => Ok(Step::End(Ending::Stopped)),
            },
        };
        match step.inspect_err(|_| _ = screen.end_line())? {
            Step::Reasoning(more) => screen.write(Pen::Aside, &more)?,
            Step::Text(more) if live => screen.write(Pen::Answer, &more)?,
            Step::Retracted if live => screen.aside("(Disregard that.)")?,
            Step::Tool { phase, text, lasting, .. }
                if lasting || live && phase == ToolPhase::Start =>
            {
                screen.aside(&text)?;
            }
            Step::Notice(text) => screen.aside(&text)?,
            Step::Approval(approval) => {
                screen.end_line()?;
                let allow = ask(&approval)?;
                reply.decide(approval, allow).await?;
            }
            Step::End(ending) => return Ok(screen.end_line().map(|()| ending)?),
            Step::Text(_) | Step::Retracted | Step::Tool { .. } => {}
        }
    }
}

/// Only a person at a terminal can allow a command; a piped line might pass for a yes.
fn ask(approval: &ApprovalInfo) -> anyhow::Result<bool> {
    let command: Vec<_> = approval.command.lines().map(|line| format!("  | {line}")).collect();
    remark(format_args!("The model wants to run:\n{}", command.join("\n")));
    if !io::stdin().is_terminal() {
        remark("Denied, since there is no terminal to ask. tools.exec.allowlist can allow it.");
        return Ok(false);
    }
    let answer = Prompt::new()?.ask("Allow it? [y/N] ", false)?.unwrap_or_default();
    Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

#[derive(Clone, Copy, PartialEq)]
enum Pen {
    Answer,
    Aside,
}

#[derive(Default)]
struct Screen {
    /// The pen whose last line has no end yet.
    open: Option<Pen>,
}

impl Screen {
    fn write(&mut self, pen: Pen, text: &str) -> io::Result<()> {
        if self.open != Some(pen) {
            self.end_line()?;
        }
        self.open = (!text.ends_with('\n')).then_some(pen);
        let text = inert(text);
        if pen == Pen::Answer {
            return io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
        }
        let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let dim = io::stderr().is_terminal() && !plain;
        io::stderr().write_all(if dim { format!("\x1b[2m{text}\x1b[0m") } else { text }.as_bytes())
    }

    fn aside(&mut self, line: &str) -> io::Result<()> {
        self.end_line()?;
        self.write(Pen::Aside, line)?;
        self.end_line()
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.open.map_or(Ok(()), |pen| self.write(pen, "\n"))
    }
}
