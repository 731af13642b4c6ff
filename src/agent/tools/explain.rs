//! Says in a few words what a shell command does. Options are left out, as they may hold secrets.

/// Each row holds the start of a command, what it does, and the word that introduces its first
/// operand if that is shown. The first matching row is used.
const KNOWN: &[(&str, &str, Option<&str>)] = &[
    ("node --check", "check JS syntax", Some(" for")),
    ("node -c", "check JS syntax", Some(" for")),
    ("node -e", "run inline JavaScript", None),
    ("node", "run node", Some(" on")),
    ("python -c", "run inline Python", None),
    ("python -m", "run Python module", Some("")),
    ("python", "run Python", Some(" on")),
    ("git status", "check git status", None),
    ("git diff", "show git changes", None),
    ("git log", "show git history", None),
    ("git", "run git", Some("")),
    ("cargo test", "run tests", None),
    ("npm test", "run tests", None),
    ("pytest", "run tests", None),
    ("cargo", "run cargo", Some("")),
    ("npm", "run npm", Some("")),
    ("make", "run make", Some("")),
    ("ls", "list files", Some(" in")),
    ("find", "find files", Some(" in")),
    ("grep", "search", Some(" for")),
    ("rg", "search", Some(" for")),
    ("cat", "show", Some("")),
    ("head", "show the first lines", Some(" of")),
    ("tail", "show the last lines", Some(" of")),
    ("wc", "count the text", Some(" in")),
    ("mkdir", "create folder", Some("")),
    ("rm", "remove", Some("")),
    ("cp", "copy", Some("")),
    ("mv", "move", Some("")),
    ("curl", "fetch a URL", None),
    ("wget", "fetch a URL", None),
    ("echo", "print text", None),
    ("printf", "print text", None),
    ("pwd", "show the current folder", None),
    ("date", "show the date", None),
    ("df", "check disk space", None),
    ("ps", "list processes", None),
    ("sleep", "wait", None),
];

/// How many parts of a compound command are named.
const PARTS: usize = 3;

/// What `command` does, such as `check JS syntax for app.js`.
pub(super) fn explain(command: &str) -> String {
    let first_line = command.trim().lines().next().unwrap_or_default();
    let mut parts = parts(first_line).filter_map(part);
    let named: Vec<_> = parts.by_ref().take(PARTS).collect();
    let more = parts.next().is_some() || command.trim().contains('\n');
    match (named.join(", then "), more) {
        (named, _) if named.is_empty() => "run a command".into(),
        (named, true) => named + ", and more",
        (named, false) => named,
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

fn part(part: &str) -> Option<String> {
    let words = shlex::split(part)?;
    let mut words = words.iter().map(String::as_str).skip_while(|word| word.contains('='));
    let program = words.next()?.rsplit('/').next().filter(|program| *program != "cd")?;
    let program = if program == "python3" { "python" } else { program };
    let words: Vec<_> = [program].into_iter().chain(words).collect();
    let known = KNOWN.iter().find_map(|(start, does, link)| {
        let rest = words.strip_prefix(&*start.split(' ').collect::<Vec<_>>())?;
        let is_operand = |word: &&&str| !word.starts_with('-') && !word.contains(['=', '<', '>']);
        let operand = rest.iter().filter(is_operand).find(|word| word.parse::<u64>().is_err());
        let object = link.zip(operand).map(|(link, operand)| format!("{link} {operand}"));
        Some(format!("{does}{}", object.unwrap_or_default()))
    });
    known.or_else(|| Some(format!("run {program}")))
}

#[cfg(test)]
mod tests {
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
            assert_eq!(super::explain(command), expected);
        }
    }
}
