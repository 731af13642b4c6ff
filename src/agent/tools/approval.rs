//! Which commands need an owner's approval.

use crate::{
    agent::{ApprovalDecision, ApprovalRequest, ToolError, TurnHost},
    config::tools::{Ask, ExecConfig},
    text,
};

/// The most bytes in a command or a diff: an owner has to read all of it.
pub(super) const SHOWN_LIMIT: usize = 8_000;

/// Returns once `command` may run, after asking an owner if the config wants that.
pub(super) async fn obtain(
    config: &ExecConfig,
    command: &str,
    host: &dyn TurnHost,
) -> Result<(), ToolError> {
    if command.trim().is_empty() || command.len() > SHOWN_LIMIT {
        let rule = format!("command: must have 1 to {SHOWN_LIMIT} bytes; put more in a file");
        return Err(ToolError::bad_arguments(rule));
    }
    match config.ask {
        Ask::Off => return Ok(()),
        Ask::OnMiss if config.allowlist.iter().any(|entry| allows(entry, command)) => return Ok(()),
        Ask::OnMiss | Ask::Always => {}
    }
    if command.contains(is_deceptive) {
        return Err(ToolError::bad_arguments("command: write control characters as escapes"));
    }
    let asks_each_time = config.ask == Ask::Always;
    let request = ApprovalRequest { text: command, file: None, host: None, asks_each_time };
    ask(request, host, "The command did not run.").await
}

/// Returns once an owner has allowed `request`. Otherwise the model reads `consequence`.
pub(super) async fn ask(
    request: ApprovalRequest<'_>,
    host: &dyn TurnHost,
    consequence: &str,
) -> Result<(), ToolError> {
    match host.request_approval(request).await? {
        ApprovalDecision::Allowed => Ok(()),
        ApprovalDecision::Denied => Err(ToolError::new(text::owner_refused(), consequence)),
        ApprovalDecision::Expired => Err(ToolError::new(text::approval_expired(), consequence)),
    }
}

/// Whether `c` can make a command display differently from how it runs.
pub(super) fn is_deceptive(c: char) -> bool {
    let reorders = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    reorders || (c.is_control() && !matches!(c, '\n' | '\t'))
}

fn allows(entry: &str, command: &str) -> bool {
    let (entry, command) = (entry.trim(), command.trim_matches([' ', '\n']));
    let (start, open) = entry.strip_suffix(" *").map_or((entry, false), |start| (start, true));
    match (plain_words(start), plain_words(command)) {
        (Some(start), Some(words)) if open => words.starts_with(&start),
        (Some(start), Some(words)) => words == start,
        _ => entry == command,
    }
}

/// The words of `command`, if the shell would do nothing with it but start one program.
fn plain_words(command: &str) -> Option<Vec<String>> {
    let mut quote = None;
    for c in command.chars() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('"'), '$' | '`' | '\\') => return None,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(c),
            (None, _) if c.is_alphanumeric() || " -_./:=,+@%^~*?".contains(c) => {}
            (None, _) => return None,
        }
    }
    shlex::split(command)
}

#[cfg(test)]
mod tests {
    use super::allows;

    #[test]
    fn an_entry_allows_its_own_words_and_with_a_star_further_arguments() {
        let cases = [
            ("git status", "git  'status'\n", true),
            ("git status", "git status -s", false),
            ("git log *", "git log", true),
            ("git log *", "git log --grep 'a; $b' \"é | c\" *.rs", true),
            ("git log *", "git logs", false),
            ("git log *", "git -c a=b log", false),
            ("make && make test", "make && make test", true),
            ("make && make test", "make && make test && id", false),
        ];
        for (entry, command, expected) in cases {
            assert_eq!(allows(entry, command), expected, "{entry}: {command}");
        }
    }

    #[test]
    fn shell_syntax_cannot_extend_an_allowed_command() {
        let tails = [
            "; id",
            "&& id",
            "| id",
            "& id",
            "\nid",
            "\rid",
            "$(id)",
            "`id`",
            "\"$(id)\"",
            "\"`id`\"",
            "> a",
            "< a",
            "<(id)",
            "$HOME",
            "$'a'",
            "{a,b}",
            "\\'; id #'",
            "#'\nid #'",
            "\"\\\"\"; id #\"",
            "'a",
        ];
        for tail in tails {
            assert!(!allows("ls *", &format!("ls {tail}")), "{tail}");
        }
        for command in ["PATH=. ls", "./ls", "lsof", "ls;id", "(ls)", "\u{a0}ls", "l?"] {
            assert!(!allows("ls *", command), "{command}");
        }
    }
}
