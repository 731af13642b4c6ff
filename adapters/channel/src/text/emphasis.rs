//! Makes emphasis work beside punctuation in text that has no spaces.
//!
//! In CommonMark, the signs in `**注意：**请` close nothing, because they stand between punctuation
//! and a letter. A [`FILLER`] after the punctuation counts as a letter, and is removed afterwards.

use std::{borrow::Cow, collections::HashSet};

use super::prose::Layout;

/// A noncharacter, which Unicode reserves for a program's internal use.
pub(super) const FILLER: char = '\u{fdd0}';

pub(super) fn with_fillers(source: &str) -> Cow<'_, str> {
    if !source.contains(['*', '~']) {
        return source.into();
    }
    let (mut filled, mut read, mut open) = (String::new(), 0, HashSet::new());
    for (start, sign) in Layout::of(source).signs(source, b"*~\n") {
        let end = start + sign.len();
        let before = source[..start].chars().next_back().filter(|c| !c.is_whitespace());
        let after = source[end..].chars().next().filter(|c| !c.is_whitespace());
        if sign.starts_with('\n') {
            open.clear();
        }
        if !matches!(sign, "*" | "**" | "***" | "~~") {
            continue;
        }
        let (inside, outside, at) = if before.is_some() && open.remove(sign) {
            (before.filter(|c| !"([{,=/".contains(*c)), after, start)
        } else if after.is_some() {
            open.insert(sign);
            (after, before, end)
        } else {
            continue;
        };
        let (Some(inside), Some(outside)) = (inside, outside) else { continue };
        let may_be_product = sign == "*" && inside.is_ascii() && outside.is_ascii();
        if !inside.is_alphanumeric() && !outside.is_ascii_punctuation() && !may_be_product {
            filled.push_str(&source[read..at]);
            filled.push(FILLER);
            read = at;
        }
    }
    (filled + &source[read..]).into()
}
