//! `thinkd chat` and `thinkd agent`.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::bail;
use serde_json::json;

use super::{
    files::FileArgs,
    incoming::print_incoming,
    input::text_or_input,
    output::{self, Format, remark, say},
    prompt::{LineInput, LinePrompt},
    screen::follow,
};
use crate::{
    client::ReplyEnd,
    config::LoadContext,
    protocol::{DescribeSession, FileUpload, ListCommands, SendChat, SessionDetails},
    setup::connect,
};

#[derive(clap::Args)]
struct SessionArgs {
    /// The session's name or full key
    #[arg(long, short, default_value = "main", value_name = "KEY")]
    session: String,
    /// The agent that the session belongs to, if not the default one
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
}

impl SessionArgs {
    fn key(&self) -> String {
        match &self.agent {
            Some(agent) if !self.session.starts_with("agent:") => {
                format!("agent:{agent}:{}", self.session)
            }
            _ => self.session.clone(),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct ChatArgs {
    #[command(flatten)]
    session: SessionArgs,
    #[command(flatten)]
    files: FileArgs,
}

#[derive(clap::Args)]
pub(super) struct AgentArgs {
    /// The message, which may contain directives; `-` reads standard input
    #[arg(long, short, allow_hyphen_values = true, required_unless_present = "files")]
    message: Option<String>,
    #[command(flatten)]
    files: FileArgs,
    /// The thinking level, for this message only
    #[arg(long, short, value_name = "LEVEL")]
    thinking: Option<String>,
    /// The model, for this message only
    #[arg(long)]
    model: Option<String>,
    #[command(flatten)]
    session: SessionArgs,
    #[command(flatten)]
    format: Format,
}

/// Sends one message. If standard output is a pipe, it gets only the complete answer.
pub(super) async fn agent(args: AgentArgs, load_context: &LoadContext) -> anyhow::Result<()> {
    let AgentArgs { message, files, thinking, model, session, format } = args;
    let message = text_or_input(message.unwrap_or_default())?;
    let attachments = files.uploads()?;
    let message = SendChat { message, attachments, thinking, model, ..SendChat::default() };
    let mut reply = connect(load_context).await?.send(&session.key(), message).await?;
    let live = io::stdout().is_terminal() && !format.json;
    match follow(&mut reply, live, files.save_to.as_deref(), None).await? {
        ReplyEnd::Answered { text, reasoning } if format.json => output::json(
            &json!({ "runId": reply.run, "sessionKey": reply.session, "text": text, "reasoning": reasoning, "files": reply.files() }),
        )?,
        ReplyEnd::Answered { text, .. } if !live => say(text)?,
        ReplyEnd::Answered { .. } => {}
        ReplyEnd::Stopped => bail!("the reply was stopped"),
        ReplyEnd::Failed(cause) => bail!(cause),
    }
    Ok(())
}

/// Each message opens its own connection, so the chat survives a restart of the daemon.
pub(super) async fn chat(args: ChatArgs, load_context: &LoadContext) -> anyhow::Result<()> {
    let ChatArgs { session, files } = args;
    let mut attachments = files.uploads()?;
    let (key, mut prompt) = (session.key(), LinePrompt::new()?);
    let details = refresh(&mut prompt, &key, load_context).await?;
    let at_terminal = io::stdin().is_terminal();
    if at_terminal {
        greet(&details);
    }
    let own_prefix = format!("chat-{:016x}", rand::random::<u64>());
    if let Some(printer) = prompt.printer() {
        print_incoming(details.session.key, own_prefix.clone(), printer, load_context.clone())
            .await?;
    }
    loop {
        let message = match prompt.read(if at_terminal { "> " } else { "" })? {
            LineInput::Line(line) if matches!(line.trim(), "/quit" | "/exit") => return Ok(()),
            LineInput::Line(line) if !line.trim().is_empty() => line,
            LineInput::Line(_) | LineInput::Interrupted => continue,
            LineInput::Ended => return Ok(()),
        };
        // The files go with the first message that is not a directive or a command.
        let attachments = attachments.take_if(|_| !message.starts_with('/'));
        match exchange(
            message,
            attachments,
            files.save_to.as_deref(),
            &own_prefix,
            &key,
            load_context,
        )
        .await
        {
            Err(error) if at_terminal && !error.is::<io::Error>() => {
                remark(format_args!("{error:#}"))
            }
            other => other?,
        }
        // A new model has different levels. If the daemon is down, the next message reports it.
        let _ = refresh(&mut prompt, &key, load_context).await;
    }
}

/// Sends `message` and shows its reply, and then the replies to what was typed meanwhile.
async fn exchange(
    message: String,
    attachments: Option<Vec<FileUpload>>,
    save_to: Option<&Path>,
    own_prefix: &str,
    key: &str,
    load_context: &LoadContext,
) -> anyhow::Result<()> {
    let (steer, live) = (io::stdin().is_terminal(), io::stdout().is_terminal());
    let as_message = |message| {
        let idempotency_key = Some(format!("{own_prefix}-{:016x}", rand::random::<u64>()));
        SendChat { message, idempotency_key, steer, ..SendChat::default() }
    };
    let message = SendChat { attachments, ..as_message(message) };
    let mut reply = connect(load_context).await?.send(key, message).await?;
    loop {
        match follow(&mut reply, live, save_to, steer.then_some(&as_message)).await? {
            ReplyEnd::Answered { text, .. } if !live => say(text)?,
            ReplyEnd::Answered { .. } => {}
            ReplyEnd::Stopped => remark("Stopped."),
            ReplyEnd::Failed(cause) if steer => remark(cause),
            ReplyEnd::Failed(cause) => bail!(cause),
        }
        if !reply.advance() {
            return Ok(());
        }
    }
}

fn greet(SessionDetails { session, .. }: &SessionDetails) {
    let value = |setting| session.settings.get(setting).map_or("", |setting| &setting.value);
    let model = Some(value("model")).filter(|model| !model.is_empty()).unwrap_or("no model");
    remark(format_args!("{}: {model}, thinking {}.", session.key, value("think")));
    let hint =
        if value("reasoning") == "off" { "/reasoning stream shows the thinking. " } else { "" };
    remark(format_args!("{hint}Tab completes, Ctrl-C stops a reply, Ctrl-D leaves."));
    remark(format_args!("While it thinks, type /now for the answer, or add to your question."));
}

/// Updates the prompt's completions with the commands and their values in this session.
async fn refresh(
    prompt: &mut LinePrompt,
    key: &str,
    load_context: &LoadContext,
) -> anyhow::Result<SessionDetails> {
    let mut client = connect(load_context).await?;
    let details = client.call(DescribeSession { key: key.into() }).await?;
    let mut lines = vec!["/quit".to_owned()];
    for command in client.call(ListCommands {}).await?.commands {
        let choices = command.setting.and_then(|setting| details.choices.get(&setting));
        lines.extend(
            choices.into_iter().flatten().map(|choice| format!("/{} {}", command.name, choice.id)),
        );
        lines.push(format!("/{}", command.name));
    }
    prompt.complete(lines);
    Ok(details)
}
