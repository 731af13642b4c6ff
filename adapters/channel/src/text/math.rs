//! Replaces the LaTeX in Markdown with Unicode where that is faithful, and with code elsewhere.

mod symbols;
#[cfg(test)]
mod tests;
mod unicode;

use std::borrow::Cow;

use super::prose::Layout;

/// A longer formula is left as it is.
const MAX_FORMULA_BYTES: usize = 8000;

/// A formula, with the text on either side of its delimiters.
struct Formula<'a> {
    before: &'a str,
    opener: &'a str,
    body: &'a str,
    after: &'a str,
}

pub(super) fn without_latex(source: &str) -> Cow<'_, str> {
    replace(source, |formula, in_table| match in_table {
        true => formula.markdown().replace('|', r"\|"),
        false => formula.markdown(),
    })
}

/// Replaces each formula by what `replacement` returns for its LaTeX and for whether it is a display
/// formula.
pub fn replace_formulas(
    source: &str,
    mut replacement: impl FnMut(&str, bool) -> String,
) -> Cow<'_, str> {
    replace(source, |formula, _| replacement(&formula.lines().join("\n"), formula.is_display()))
}

/// `replacement` also gets whether the formula is in a table.
fn replace(
    source: &str,
    mut replacement: impl FnMut(&Formula<'_>, bool) -> String,
) -> Cow<'_, str> {
    if !["$", r"\(", r"\["].iter().any(|opener| source.contains(opener)) {
        return source.into();
    }
    let layout = Layout::of(source);
    let signs = layout.signs(source, b"$");
    let (mut written, mut read) = (String::new(), 0);
    for (index, &(start, opener)) in signs.iter().enumerate() {
        let closer = match opener {
            _ if start < read => continue,
            "$" | "$$" => opener,
            r"\(" => r"\)",
            r"\[" => r"\]",
            _ => continue,
        };
        // Stopping at the next opener keeps the whole search linear.
        let next = signs[index + 1..].iter().find(|(_, sign)| [opener, closer].contains(sign));
        let Some(&(close, _)) = next.filter(|(_, sign)| *sign == closer) else { continue };
        let (body, end) = (&source[start + opener.len()..close], close + closer.len());
        let formula = Formula { before: &source[..start], opener, body, after: &source[end..] };
        if formula.is_math() {
            written.push_str(&source[read..start]);
            written.push_str(&replacement(&formula, layout.is_in_table(start)));
            read = end;
        }
    }
    (written + &source[read..]).into()
}

impl Formula<'_> {
    /// Whether this is neither prices, shell variables, nor brackets that Markdown escapes.
    fn is_math(&self) -> bool {
        let body = self.body.trim();
        let has_blank_line = || body.lines().any(|line| line.trim().is_empty());
        if body.is_empty()
            || body.len() > MAX_FORMULA_BYTES
            || body.contains('`')
            || has_blank_line()
        {
            return false;
        }
        let has_word = |letters: usize| {
            body.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().count() >= letters)
        };
        let has_latex = body.contains(['\\', '^']);
        let has_operator = has_latex || body.contains(['_', '=', '+', '<']);
        match self.opener {
            r"\(" => has_operator || !has_word(4),
            r"\[" => has_operator || self.body.contains('\n'),
            "$$" => has_operator || !has_word(2),
            _ if !self.has_math_dollars(has_latex) => false,
            _ if body.starts_with(|c: char| c.is_ascii_digit()) => {
                has_latex || !has_word(2) || body.contains('=') && !has_word(3)
            }
            _ => has_operator || !has_word(3) || body.chars().all(|c| c.is_ascii_graphic()),
        }
    }

    /// Whether two single dollar signs stand as they do around a formula.
    fn has_math_dollars(&self, has_latex: bool) -> bool {
        let Self { before, body, after, .. } = self;
        let is_operand = |c: char| c.is_ascii_alphanumeric();
        let ends_well = match body.strip_suffix(' ') {
            Some(_) => body.starts_with(' ') && (has_latex || body.contains('=')),
            None => {
                let may_end = |c: char| c.is_alphanumeric() || ")]}|'!*%.°".contains(c);
                !body.starts_with(' ') && (has_latex || body.len() == 1 || body.ends_with(may_end))
            }
        };
        // A unit or an ending may touch a formula, as in `5$\mu$m` and `$n$th`.
        let is_command = body.starts_with('\\') && body.len() > 1;
        let touches = before.ends_with(is_operand)
            || after.starts_with(|c| is_operand(c) || c == '{') && !after.starts_with("th");
        ends_well && !body.contains('\n') && (is_command || !touches)
    }

    fn is_display(&self) -> bool {
        matches!(self.opener, "$$" | r"\[")
    }

    /// The spaces and quotation marks before it, if it starts a line.
    fn indent(&self) -> Option<&str> {
        let text_end = self.before.trim_end_matches([' ', '\t', '>']).len();
        (text_end == 0 || self.before[..text_end].ends_with('\n')).then(|| &self.before[text_end..])
    }

    fn lines(&self) -> Vec<&str> {
        let indent = self.indent().unwrap_or_default().trim_end();
        let lines = self.body.lines().enumerate().map(|(number, line)| match number {
            0 => line.trim(),
            _ => line.strip_prefix(indent).unwrap_or(line).trim(),
        });
        lines.filter(|line| !line.is_empty()).collect()
    }

    fn markdown(&self) -> String {
        let (starts_line, indent) = (self.indent().is_some(), self.indent().unwrap_or_default());
        let lines = self.lines();
        let ends_line =
            self.after.trim_start_matches([' ', '\r']).chars().next().is_none_or(|c| c == '\n');
        let latex = lines.join(" ");
        match unicode::convert(&latex).filter(|text| !text.is_empty()) {
            Some(text) => escaped(&text, starts_line),
            None if starts_line && ends_line && self.is_display() => {
                let lines = ["```"].into_iter().chain(lines).chain(["```"]);
                lines.collect::<Vec<_>>().join(&format!("\n{indent}"))
            }
            None => format!("`{latex}`"),
        }
    }
}

/// `text` as Markdown that shows it literally.
fn escaped(text: &str, starts_line: bool) -> String {
    let is_marker = starts_line && text.starts_with(['>', '#'])
        || text.starts_with("- ")
        || text.starts_with("+ ");
    let text = text.replace('_', r"\_").replace("](", r"]\(").replace("||", "‖");
    if is_marker { format!("\\{text}") } else { text }
}
