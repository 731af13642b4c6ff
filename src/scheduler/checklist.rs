//! Reads the prompt and the checklist of a heartbeat.

use std::{io, path::Path};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use thinkd_channel::Message;
use tokio::{fs::File, io::AsyncReadExt};

use super::alert::TOKEN;
use crate::{
    agent::HEARTBEAT_FILE as FILE, config::heartbeat::Heartbeat, directive::ParsedMessage,
    encoding, engine, settings::SettingsScope,
};

/// The most bytes of the file, and of the scratch text.
pub(super) const MAX_BYTES: usize = 32_000;

pub(super) struct HeartbeatPrompt {
    pub(super) text: String,
    /// Whether the heartbeat is skipped if its checklist is empty.
    pub(super) needs_checklist: bool,
}

/// The configured prompt, or the default one. If the configured prompt has only directives, they
/// apply to the default one.
pub(super) fn prompt(scope: SettingsScope<'_>, heartbeat: &Heartbeat) -> HeartbeatPrompt {
    let own = Message { text: heartbeat.prompt.clone().unwrap_or_default(), ..Message::default() };
    if heartbeat.prompt.is_some()
        && !matches!(engine::parse_message(scope, &own), ParsedMessage::Directives(_))
    {
        return HeartbeatPrompt { text: own.text, needs_checklist: false };
    }
    let text = format!(
        "{}\nThis is your heartbeat; nobody wrote. Follow the checklist above. Recurring work \
        belongs in cron jobs, not in the checklist. Do not infer or revive old tasks from earlier \
        chats. If nothing needs attention, reply {TOKEN} and nothing else. Otherwise reply with \
        the message to send.",
        own.text
    );
    HeartbeatPrompt { text: text.trim_start().into(), needs_checklist: true }
}

/// Returns the file and the scratch text as the model gets them, leaving out one that has no content.
pub(super) async fn read(workspace: &Path, scratch: &str) -> Result<Vec<String>, String> {
    let mut bytes = Vec::new();
    let read = async {
        File::open(workspace.join(FILE))
            .await?
            .take(MAX_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .await
    };
    match read.await {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            return Err(format!("{FILE} cannot be read: {error}."));
        }
        Ok(length) if length > MAX_BYTES => {
            return Err(format!("{FILE} is larger than {MAX_BYTES} bytes."));
        }
        _ => {}
    }
    let text = encoding::decode(&bytes).ok_or_else(|| format!("{FILE} is not a text file."))?;
    let parts =
        [(FILE, &*text), ("scratch", scratch)].map(|(name, text)| (name, without_comments(text)));
    let parts = parts.into_iter().filter(|(_, text)| has_content(text));
    Ok(parts
        .map(|(name, text)| format!("<checklist from=\"{name}\">\n{text}\n</checklist>"))
        .collect())
}

fn without_comments(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut kept, mut rest) = (String::new(), text.as_str());
    while let Some((before, (_, after))) = rest
        .split_once("<!--")
        .and_then(|(before, comment)| Some((before, comment.split_once("-->")?)))
    {
        kept += before;
        rest = after;
    }
    (kept + rest).trim().into()
}

/// Whether there is more than headings, rules and empty items. Code fences are ignored, since a
/// template is often copied with the fence around it.
fn has_content(markdown: &str) -> bool {
    let is_fence = |line: &str| {
        let rest = line.trim().strip_prefix("```").or(line.trim().strip_prefix("~~~"));
        rest.is_some_and(|rest| {
            rest.trim_start_matches(['`', '~', ' ']).chars().all(|c| c.is_ascii_alphanumeric())
        })
    };
    let lines: Vec<_> =
        markdown.lines().map(|line| if is_fence(line) { "" } else { line }).collect();
    let mut in_heading = false;
    Parser::new_ext(&lines.join("\n"), Options::ENABLE_TASKLISTS).any(|event| match event {
        Event::Start(Tag::Heading { .. }) | Event::End(TagEnd::Heading(_)) => {
            in_heading = !in_heading;
            false
        }
        Event::Text(text) | Event::Code(text) | Event::Html(text) => {
            !in_heading && text.contains(|c: char| !c.is_whitespace() && !"[]".contains(c))
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn checklist(bytes: &[u8]) -> Result<Vec<String>, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), bytes).unwrap();
        read(folder.path(), "").await
    }

    #[tokio::test]
    async fn a_file_reads_the_same_however_it_was_saved() {
        for (text, parts) in [
            ("# Checks\n\n<!-- one\ntwo -->\n- [ ]\n-\n\n---\n", 0),
            ("# Checks\n<!-- a --> - café\n", 1),
            ("```markdown\n# Checks\n\n# Add tasks below.\n```\n", 0),
            ("~~~\n# Checks\ndf -h\n~~~\n", 1),
            ("```uptime```\n", 1),
        ] {
            let clean = checklist(text.as_bytes()).await.unwrap();
            assert_eq!(clean.len(), parts, "{text:?}");
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for saved in [windows.as_bytes(), &utf16, text.replace('\n', "\r").as_bytes()] {
                assert_eq!(checklist(saved).await.unwrap(), clean);
            }
        }
        assert!(checklist(b"- caf\xe9 cr\xe8me").await.unwrap()[0].contains("café crème"));
        assert!(checklist(b"\x7fELF\0").await.unwrap_err().contains("not a text file"));
        assert!(checklist(&[b'a'; 40_000]).await.unwrap_err().contains("larger than"));
    }
}
