//! Replaces a workspace file's content, after an owner's approval if it holds instructions.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    time::Duration,
};

use parking_lot::Mutex;
use similar::TextDiff;

use super::{
    approval::{self, SHOWN_LIMIT},
    workspace::WorkspacePath,
};
use crate::{
    agent::{ApprovalRequest, Scope, ToolError, instructions},
    encoding::decode,
    text,
};

/// How many unchanged lines are shown around each change.
const CONTEXT_LINES: usize = 1;
/// After this time, the diff is still correct but may be longer than it needs to be.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);

/// Held while a file is changed, so that concurrent edits of one file are both kept.
static WRITE_LOCK: Mutex<()> = Mutex::new(());

/// A change to an instruction file that has not been made yet.
struct Proposal {
    instruction_file: &'static str,
    /// `None` if the file does not exist.
    old: Option<Vec<u8>>,
    new: Vec<u8>,
    diff: String,
}

/// Gives the file at `path` the content that `new_content` makes for it.
pub(super) async fn apply(
    scope: &Scope<'_>,
    path: PathBuf,
    new_content: impl FnOnce(&WorkspacePath) -> Result<Vec<u8>, ToolError> + Send + 'static,
) -> Result<(), ToolError> {
    // One agent's workspace may lie inside another's.
    let config = scope.turn.caller.config.clone();
    let instruction_file = move |file: &WorkspacePath| {
        let mut workspaces = config.agents.iter().map(|agent| &agent.workspace);
        workspaces.find_map(|workspace| instructions::reached_by(&file.full_path(), workspace))
    };
    let (find, shown_path) = (instruction_file.clone(), path.clone());
    let proposal = WorkspacePath::with_blocking(scope, path.clone(), move |file| {
        let _guard = WRITE_LOCK.lock();
        let new = new_content(&file)?;
        let Some(instruction_file) = find(&file) else {
            file.replace(new.as_slice())?;
            return Ok(None);
        };
        let old = content(&file)?;
        if old.as_deref() == Some(new.as_slice()) {
            return Ok(None);
        }
        let diff = diff(&shown_path, old.as_deref().unwrap_or_default(), &new)?;
        Ok(Some(Proposal { instruction_file, old, new, diff }))
    });
    let Some(proposal) = proposal.await? else { return Ok(()) };

    let name = proposal.instruction_file;
    let request = ApprovalRequest {
        text: &proposal.diff,
        file: Some(name),
        host: None,
        asks_each_time: true,
    };
    approval::ask(request, scope.context.host, "The file was not changed.").await?;
    WorkspacePath::with_blocking(scope, path, move |file| {
        let _guard = WRITE_LOCK.lock();
        if instruction_file(&file) != Some(name) || content(&file)? != proposal.old {
            return Err(ToolError::new(text::file_changed_meanwhile(), "Read it again."));
        }
        Ok(file.replace(&proposal.new)?)
    })
    .await?;
    tracing::info!(person = scope.turn.person, "{name} was changed with an owner's approval");
    Ok(())
}

fn content(file: &WorkspacePath) -> Result<Option<Vec<u8>>, ToolError> {
    match file.read() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?.0)),
    }
}

/// A unified diff that hides nothing. One that is too long to read is refused, never cut.
fn diff(path: &Path, old: &[u8], new: &[u8]) -> Result<String, ToolError> {
    let [old, new] = [old, new].map(|bytes| {
        visible(&decode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into()))
    });
    let path = visible(&path.to_string_lossy()).replace('\n', "\\n");
    let lines = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&old, &new);
    let hunks =
        lines.unified_diff().context_radius(CONTEXT_LINES).missing_newline_hint(false).to_string();
    let diff = format!("+++ {path}\n{hunks}");
    if diff.len() > SHOWN_LIMIT {
        let rule =
            format!("An owner reads at most {SHOWN_LIMIT} bytes; make several smaller edits.");
        return Err(ToolError::new(text::change_too_large(), rule));
    }
    Ok(diff.trim_end_matches('\n').into())
}

/// Writes the characters that a model reads but a person cannot see as escapes.
fn visible(text: &str) -> String {
    let is_invisible = |c| {
        approval::is_deceptive(c)
            || matches!(
                c,
                '\u{200B}' | '\u{2028}' | '\u{2029}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}'
            )
            || matches!(c, '\u{FE00}'..='\u{FE0D}' | '\u{E0000}'..='\u{E0FFF}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_invisible(c) { shown.extend(c.escape_unicode()) } else { shown.push(c) }
    }
    shown
}
