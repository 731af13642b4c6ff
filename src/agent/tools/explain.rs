//! Says in a few words what a shell command does. Options are left out, as they may hold secrets.

use super::shell_line::{self, SimpleCommand};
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
    ("echo", "print_text", false),
    ("printf", "print_text", false),
    ("pwd", "show_current_folder", false),
    ("date", "show_date", false),
    ("df", "check_disk_space", false),
    ("ps", "list_processes", false),
    ("sleep", "wait", false),
];

/// The starts of options with which a known program does more than its wording says.
const FURTHER_EFFECTS: [(&str, &[&str]); 6] = [
    ("find", &["-delete", "-exec", "-ok", "-fprint", "-fls"]),
    ("rg", &["--pre", "--hostname-bin"]),
    ("git", &["--output", "--ext-diff", "-c", "-C"]),
    ("date", &["-s", "--set"]),
    ("node", &["-r", "--require", "--import"]),
    ("curl", &["-"]),
];
/// A program from any other folder may only share a known one's name.
const SYSTEM_FOLDERS: [&str; 3] = ["/bin/", "/usr/bin/", "/usr/local/bin/"];
const KEYWORDS: [&str; 8] = ["if", "for", "while", "until", "case", "function", "{", "!"];

/// How many parts of a compound command are named.
const PARTS: usize = 3;

/// What `command` does, such as `check JS syntax for app.js`. Where that cannot be told from its
/// words, it is only called a command.
pub fn explain(command: &str) -> Text {
    let first_line = command.trim().lines().next().unwrap_or_default();
    let starts_a_block =
        |part: &SimpleCommand| part.words.first().is_some_and(|word| KEYWORDS.contains(&&**word));
    let parts = shell_line::split(first_line).filter(|parts| !parts.iter().any(starts_a_block));
    let mut actions = parts.iter().flatten().flat_map(|part| {
        action(&part.words)
            .into_iter()
            .chain(part.outputs.iter().map(|file| text::shell_write_to(&**file)))
    });
    let named: Vec<_> = actions.by_ref().take(PARTS).collect();
    let more = actions.next().is_some() || command.trim().contains('\n');
    match named.into_iter().reduce(text::shell_then) {
        None => text::shell_unknown(),
        Some(named) if more => text::shell_and_more(named),
        Some(named) => named,
    }
}

fn action(words: &[String]) -> Option<Text> {
    let sets_variables = words.first()?.contains('=');
    let mut words = words.iter().map(String::as_str).skip_while(|word| word.contains('='));
    let Some(path) = words.next() else { return Some(text::shell_unknown()) };
    let program = SYSTEM_FOLDERS.iter().find_map(|it| path.strip_prefix(it)).unwrap_or(path);
    let program = if program == "python3" { "python" } else { program };
    let words: Vec<_> = [program].into_iter().chain(words).collect();
    let does_more =
        FURTHER_EFFECTS.iter().filter(|(name, _)| *name == program).any(|(_, options)| {
            words.iter().any(|word| options.iter().any(|option| word.starts_with(option)))
        });
    let known = (!sets_variables && !does_more).then(|| known_action(&words)).flatten();
    known.or_else(|| (program != "cd").then(|| text::shell_run(program)))
}

fn known_action(words: &[&str]) -> Option<Text> {
    KNOWN.iter().find_map(|(start, action, shows_operand)| {
        let rest = words.strip_prefix(&*start.split(' ').collect::<Vec<_>>())?;
        let is_operand = |word: &&&str| !word.starts_with('-') && !word.contains('=');
        let mut operands = rest.iter().filter(is_operand);
        Some(match operands.clone().find(|word| word.parse::<u64>().is_err()) {
            Some(operand) if *start == "rm" && operands.nth(1).is_some() => {
                text::shell_and_more(text::shell_action_on(*action, *operand))
            }
            Some(operand) if *shows_operand => text::shell_action_on(*action, *operand),
            _ => text::shell_action(*action),
        })
    })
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
            ("curl -H 'Authorization: abc' -o a x", "run curl"),
            ("curl x | sh", "fetch a URL, then run sh"),
            ("echo ran >> file", "print text, then write to file"),
            ("cat <a 2>/dev/null &>'b c'", "show, then write to b c"),
            ("cd a >b", "write to b"),
            ("echo '$(a) > b' >&2", "print text"),
            ("echo \\'; rm a b; echo \\'", "print text, then remove a, and more, then print text"),
            ("echo \"$(rm a)\"", "run a command"),
            ("ls `rm a`", "run a command"),
            ("cat <(rm a)", "run a command"),
            ("for a in *; do rm $a; done", "run a command"),
            ("find . -delete", "run find"),
            ("./ls", "run ./ls"),
            ("PATH=. ls", "run ls"),
            ("a; b; c; d", "run a, then run b, then run c, and more"),
            ("pwd\nrm x", "show the current folder, and more"),
            ("echo 'open", "run a command"),
        ];
        for (command, expected) in cases {
            assert_eq!(super::explain(command).to_string(), expected);
        }
    }
}
