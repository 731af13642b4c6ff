//! Says in a few words what a shell command does. Options are left out, as they may hold secrets.

use crate::text::{self, Text};

/// Each row holds the start of a command, the key of its wording in the locale files, and whether
/// its first operand is shown. The first matching row is used.
const KNOWN: &[(&str, &str, bool)] = &[
    ("node --check", "check_js_syntax", true),
    ("node -c", "check_js_syntax", true),
    ("node -e", "run_inline_javascript", false),
    ("node", "run_node", true),
    ("python -c", "run_inline_python", false),
    ("python -m", "run_python_module", true),
    ("python", "run_python", true),
    ("git status", "check_git_status", false),
    ("git diff", "show_git_changes", false),
    ("git log", "show_git_history", false),
    ("git", "run_git", true),
    ("cargo test", "run_tests", false),
    ("npm test", "run_tests", false),
    ("pytest", "run_tests", false),
    ("cargo", "run_cargo", true),
    ("npm", "run_npm", true),
    ("make", "run_make", true),
    ("ls", "list_files", true),
    ("find", "find_files", true),
    ("grep", "search", true),
    ("rg", "search", true),
    ("cat", "show", true),
    ("head", "show_first_lines", true),
    ("tail", "show_last_lines", true),
    ("wc", "count_text", true),
    ("mkdir", "create_folder", true),
    ("rm", "remove", true),
    ("cp", "copy", true),
    ("mv", "move", true),
    ("curl", "fetch_url", false),
    ("wget", "fetch_url", false),
    ("echo", "print_text", false),
    ("printf", "print_text", false),
    ("pwd", "show_current_folder", false),
    ("date", "show_date", false),
    ("df", "check_disk_space", false),
    ("ps", "list_processes", false),
    ("sleep", "wait", false),
];

/// How many parts of a compound command are named.
const PARTS: usize = 3;

/// What `command` does, such as `check JS syntax for app.js`.
pub(super) fn explain(command: &str) -> Text {
    let first_line = command.trim().lines().next().unwrap_or_default();
    let mut parts = parts(first_line).filter_map(part);
    let named: Vec<_> = parts.by_ref().take(PARTS).collect();
    let more = parts.next().is_some() || command.trim().contains('\n');
    match named.into_iter().reduce(text::shell_then) {
        None => text::shell_unknown(),
        Some(named) if more => text::shell_and_more(named),
        Some(named) => named,
    }
}

/// Splits `line` at the `;`, `|` and `&` that join commands.
fn parts(line: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut before) = (None, ' ');
    line.split(move |c| {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '\'' | '"') => quote = Some(c),
            _ => {}
        }
        let redirects = std::mem::replace(&mut before, c) == '>';
        quote.is_none() && !redirects && matches!(c, ';' | '|' | '&')
    })
}

fn part(part: &str) -> Option<Text> {
    let words = shlex::split(part)?;
    let mut words = words.iter().map(String::as_str).skip_while(|word| word.contains('='));
    let program = words.next()?.rsplit('/').next().filter(|program| *program != "cd")?;
    let program = if program == "python3" { "python" } else { program };
    let words: Vec<_> = [program].into_iter().chain(words).collect();
    let known = KNOWN.iter().find_map(|(start, action, shows_operand)| {
        let rest = words.strip_prefix(&*start.split(' ').collect::<Vec<_>>())?;
        let is_operand = |word: &&&str| !word.starts_with('-') && !word.contains(['=', '<', '>']);
        let operand = rest.iter().filter(is_operand).find(|word| word.parse::<u64>().is_err());
        Some(match operand.filter(|_| *shows_operand) {
            Some(operand) => text::shell_action_on(*action, *operand),
            None => text::shell_action(*action),
        })
    });
    known.or_else(|| Some(text::shell_run(program)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_known_command_has_its_own_wording() {
        for (start, action, _) in super::KNOWN {
            for command in [start.to_string(), format!("{start} file")] {
                assert!(
                    !super::explain(&command).to_string().contains(&format!("({action})")),
                    "{command}"
                );
            }
        }
    }

    #[test]
    fn commands_are_put_in_words() {
        let cases = [
            ("node --check /tmp/app.js", "check JS syntax for /tmp/app.js"),
            ("/usr/bin/python3 'my job.py' 2>&1", "run Python on my job.py"),
            ("ls -la", "list files"),
            ("tail -n 20 log.txt", "show the last lines of log.txt"),
            ("cd src && grep -r 'a|b' . | wc -l", "search for a|b, then count the text"),
            ("TOKEN=abc deploy --key abc", "run deploy"),
            ("curl -H 'Authorization: abc' x", "fetch a URL"),
            ("a; b; c; d", "run a, then run b, then run c, and more"),
            ("pwd\nrm x", "show the current folder, and more"),
            ("echo 'open", "run a command"),
        ];
        for (command, expected) in cases {
            assert_eq!(super::explain(command).to_string(), expected);
        }
    }
}
