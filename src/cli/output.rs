//! All output of the command line. Much of the text comes from models and strangers, so control
//! characters are replaced.

use std::{
    fmt::Display,
    io::{self, Write},
};

use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

/// Whether data is printed for people or for programs.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct Format {
    /// Print JSON
    #[arg(long, global = true)]
    pub(super) json: bool,
}

impl Format {
    /// Prints `data` as JSON, or lets `for_people` print it.
    pub(super) fn print<T: Serialize>(
        self,
        data: &T,
        for_people: impl FnOnce(&T) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        Ok(if self.json { json(data) } else { for_people(data) }?)
    }
}

/// Prints a line.
pub(super) fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", sanitize(&text.to_string()))
}

/// Prints a line that is not part of the result, on standard error.
pub(super) fn remark(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", sanitize(&text.to_string()));
}

/// Prints `data` as JSON.
pub(super) fn json(data: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", sanitize_json(&serde_json::to_string_pretty(data)?))
}

/// Prints `rows` in columns under `header`.
pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows = [header.map(String::from)].into_iter().chain(rows);
    let rows: Vec<_> = rows.map(|row| row.map(|cell| cell.replace(['\n', '\t'], " "))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [_; N] = std::array::from_fn(|column| width(column).unwrap_or(0).min(80));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        say(cells.collect::<String>().trim_end())
    })
}

/// Prints how to get the next page of a list, if there is one.
pub(super) fn more(total: impl Display, cursor: Option<&str>) {
    if let Some(cursor) = cursor {
        let cursor = shlex::try_quote(cursor).unwrap_or_default();
        remark(format_args!("There are {total} in all. For more, add --cursor {cursor}"));
    }
}

/// Formats milliseconds since 1970 in this machine's time zone.
pub(super) fn time(milliseconds: u64) -> String {
    let moment = Timestamp::from_millisecond(milliseconds.cast_signed()).unwrap_or_default();
    moment.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string()
}

/// Replaces each character that could control a terminal with U+FFFD.
pub(super) fn sanitize(text: &str) -> String {
    let shown = text.chars().filter(|&c| c != '\r');
    shown.map(|c| if is_terminal_control(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// Escapes those characters in JSON text. JSON itself requires that only below U+0020.
pub(super) fn sanitize_json(json: &str) -> String {
    json.chars().fold(String::with_capacity(json.len()), |mut text, c| {
        if is_terminal_control(c) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
        text
    })
}

/// Control characters, and the bidirectional overrides that reorder text.
fn is_terminal_control(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202d}' | '\u{202e}')
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b]52;c;eA==\x07\u{9b}2J\x08\x7f\u{202e}\r\n\tü";

    #[test]
    fn text_keeps_its_layout_and_loses_its_controls() {
        assert_eq!(sanitize(HOSTILE), "a�]52;c;eA==��2J���\n\tü");
    }

    #[test]
    fn json_keeps_every_character_and_shows_no_control() {
        let json = sanitize_json(&serde_json::to_string(HOSTILE).unwrap());
        assert!(!json.contains(char::is_control), "{json:?}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
