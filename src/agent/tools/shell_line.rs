//! Splits one line of shell into its commands, and finds the files that each one writes to.

use std::{iter::Peekable, str::Chars};

/// One program with its arguments.
#[derive(Debug, PartialEq)]
pub(super) struct SimpleCommand {
    pub(super) words: Vec<String>,
    /// The files that its output is redirected to.
    pub(super) outputs: Vec<String>,
}

/// Returns `None` if the line is malformed, or has a substitution or a subshell, since those run
/// commands that its words do not show.
pub(super) fn split(line: &str) -> Option<Vec<SimpleCommand>> {
    let (mut chars, mut commands) = (line.chars().peekable(), Vec::new());
    let (mut words, mut outputs) = (Vec::<String>::new(), Vec::new());
    loop {
        skip_blanks(&mut chars);
        let operator = chars.next_if(|c| OPERATORS.contains(*c));
        match operator {
            Some('(' | ')') => return None,
            Some('&') if chars.peek() == Some(&'>') => {}
            Some(direction @ ('<' | '>')) => outputs.extend(redirection(direction, &mut chars)?),
            None if chars.peek().is_some_and(|c| *c != '#') => {
                let word = word(&mut chars)?;
                if !(is_descriptor(&word) && matches!(chars.peek(), Some('<' | '>'))) {
                    words.push(word);
                }
            }
            _ => {
                if !words.is_empty() || !outputs.is_empty() {
                    let (words, outputs) =
                        (std::mem::take(&mut words), std::mem::take(&mut outputs));
                    commands.push(SimpleCommand { words, outputs });
                }
                if operator.is_none() {
                    return Some(commands);
                }
            }
        }
    }
}

const OPERATORS: &str = ";|&<>()";
const BLANKS: [char; 2] = [' ', '\t'];

fn skip_blanks(chars: &mut Peekable<Chars<'_>>) {
    while chars.next_if(|c| BLANKS.contains(c)).is_some() {}
}

fn is_descriptor(word: &str) -> bool {
    word.parse::<u8>().is_ok()
}

/// Reads what follows a `<` or `>`. The inner value is the file, if one is written.
fn redirection(direction: char, chars: &mut Peekable<Chars<'_>>) -> Option<Option<String>> {
    let rest: String = std::iter::from_fn(|| chars.next_if(|c| "<>|&".contains(*c))).collect();
    skip_blanks(chars);
    let target = word(chars).filter(|target| !target.is_empty())?;
    let is_file = !(rest.ends_with('&') && (is_descriptor(&target) || target == "-"));
    let writes = direction == '>' || rest.contains('>');
    Some((writes && is_file && target != "/dev/null").then_some(target))
}

fn word(chars: &mut Peekable<Chars<'_>>) -> Option<String> {
    let (mut source, mut quote) = (String::new(), None);
    let is_plain = |c: &char| !BLANKS.contains(c) && !OPERATORS.contains(*c);
    while let Some(c) = chars.next_if(|c| quote.is_some() || is_plain(c)) {
        source.push(c);
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => source.push(chars.next()?),
            (_, '`') => return None,
            (_, '$') if matches!(chars.peek(), Some('(' | '{')) => return None,
            (None, '$') if chars.peek() == Some(&'\'') => return None,
            (None, '\'' | '"') => quote = Some(c),
            _ => {}
        }
    }
    Some(shlex::split(&source)?.concat())
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn quoted_words_hide_no_command_and_no_output(
            commands in vec((vec("[a-z ;|&<>()'\"$#é\\\\]{1,6}", 2..5), select(&[">", " 2>> ", " &>", " >|"][..])), 1..4),
            joint in select(&[";", " | ", "&&", " & "][..]),
        ) {
            let quote = |word: &String| format!("'{}'", word.replace('\'', "'\\''"));
            let (line, expected): (Vec<_>, Vec<_>) = commands.iter().map(|(words, arrow)| {
                let (file, words) = words.split_first().unwrap();
                let quoted: Vec<_> = words.iter().map(quote).collect();
                let command = SimpleCommand { words: words.into(), outputs: vec![file.clone()] };
                (format!("{}{arrow}{}", quoted.join(" "), quote(file)), command)
            }).unzip();
            prop_assert_eq!(split(&line.join(joint)), Some(expected));
        }
    }
}
