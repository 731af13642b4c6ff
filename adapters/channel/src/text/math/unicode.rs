//! Converts a LaTeX formula to one line of Unicode, if that means the same.

use super::symbols::{self, FUNCTIONS, SUBSCRIPTS, SUPERSCRIPTS};

/// Groups that nest deeper are not readable on one line.
const MAX_DEPTH: usize = 12;

pub(super) fn convert(latex: &str) -> Option<String> {
    let mut parser = Parser { rest: latex, depth: 0 };
    let text = parser.sequence()?;
    parser.rest.is_empty().then(|| text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Each method returns `None` for LaTeX that it cannot convert.
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    /// Reads up to a closing brace or the end.
    fn sequence(&mut self) -> Option<String> {
        let mut text = String::new();
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            text += &self.item(&text)?;
        }
        Some(text)
    }

    /// Reads one character, group or command, which follows the text `before`.
    fn item(&mut self, before: &str) -> Option<String> {
        let first = self.rest.chars().next().filter(|_| self.depth < MAX_DEPTH)?;
        self.rest = &self.rest[first.len_utf8()..];
        self.depth += 1;
        let text = match first {
            '{' => {
                let group = self.sequence()?;
                self.rest = self.rest.strip_prefix('}')?;
                group
            }
            '^' => match self.argument()?.as_str() {
                "∘" => "°".into(),
                raised @ ("∗" | "′" | "†") => raised.into(),
                raised => symbols::mapped(raised, SUPERSCRIPTS)?,
            },
            '_' => symbols::mapped(&self.argument()?, SUBSCRIPTS)?,
            '\\' => self.command(before)?,
            '&' | '}' | '#' => return None,
            '*' => "∗".into(),
            '~' => " ".into(),
            other => other.into(),
        };
        self.depth -= 1;
        Some(text)
    }

    fn argument(&mut self) -> Option<String> {
        self.rest = self.rest.trim_start();
        Some(self.item("")?.trim().into())
    }

    fn command(&mut self, before: &str) -> Option<String> {
        let letters = self.rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let name;
        (name, self.rest) = self.rest.split_at_checked(letters.max(1))?;
        Some(match name {
            "frac" | "dfrac" | "tfrac" => self.fraction(before)?,
            "sqrt" => self.root()?,
            "text" | "textrm" | "textbf" | "textit" | "mathrm" | "mathit" | "operatorname"
            | "boxed" => {
                self.rest = self.rest.trim_start();
                self.item("")?
            }
            "mathbb" => symbols::mapped(&self.argument()?, symbols::BLACKBOARD)?,
            "mathbf" => self.argument()?.chars().map(symbols::bold).collect::<Option<_>>()?,
            "bar" | "overline" => self.accent('\u{304}')?,
            "hat" => self.accent('\u{302}')?,
            "tilde" => self.accent('\u{303}')?,
            "dot" => self.accent('\u{307}')?,
            "vec" => self.accent('\u{20d7}')?,
            "pmod" => format!("(mod {})", self.argument()?),
            "left" | "right" => {
                self.rest = self.rest.strip_prefix('.').unwrap_or(self.rest);
                String::new()
            }
            "big" | "Big" | "bigl" | "bigr" | "displaystyle" | "limits" | "!" => String::new(),
            "," | ";" | ":" | " " | "quad" | "qquad" => " ".into(),
            "bmod" => " mod ".into(),
            "{" | "}" | "%" | "$" | "&" | "#" | "_" => name.into(),
            _ if FUNCTIONS.split(' ').any(|function| function == name) => {
                let space = |needed| if needed { " " } else { "" };
                let left = space(before.ends_with(char::is_alphanumeric));
                let right = space(self.rest.starts_with('\\') && !self.rest.starts_with(r"\left"));
                [left, name, right].concat()
            }
            _ => symbols::named(name)?.into(),
        })
    }

    fn fraction(&mut self, before: &str) -> Option<String> {
        let before = before.trim_end();
        // Two and a half would read as a product.
        if before.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let fraction = format!("{}/{}", operand(self.argument()?), operand(self.argument()?));
        let is_bound = before.ends_with(|c: char| c.is_alphanumeric() || "/÷)".contains(c));
        Some(if is_bound || self.is_before_operand() { format!("({fraction})") } else { fraction })
    }

    fn root(&mut self) -> Option<String> {
        let mut sign = '√';
        if let Some(rest) = self.rest.strip_prefix('[') {
            (sign, self.rest) = ('∛', rest.strip_prefix("3]")?);
        }
        let root = format!("{sign}{}", operand(self.argument()?));
        Some(if self.is_before_operand() { format!("({root})") } else { root })
    }

    fn accent(&mut self, mark: char) -> Option<String> {
        let letter = self.argument().filter(|letter| letter.chars().count() == 1)?;
        Some(format!("{letter}{mark}"))
    }

    /// Whether what follows could be read as part of a denominator or of a root.
    fn is_before_operand(&self) -> bool {
        let rest = self.rest.trim_start();
        let Some(command) = rest.strip_prefix('\\') else {
            return rest.starts_with(|c: char| c.is_alphanumeric() || "([{^_!/".contains(c));
        };
        let name = &command[..command.bytes().take_while(u8::is_ascii_alphabetic).count()];
        !symbols::is_operator(name) && !matches!(name, "right" | "quad" | "qquad" | "text")
    }
}

/// Puts `text` in parentheses, unless it is one number or one symbol.
fn operand(text: String) -> String {
    let is_number = text.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_symbol = text.chars().skip(1).all(symbols::is_script);
    if is_number || is_symbol { text } else { format!("({text})") }
}
