//! Recognises a misspelt directive or command, so that it costs no model call.

use super::{Command, MENU, ParserInput, token::Token};
use crate::settings::Setting;

/// Shorter names are too close to other words, as `/new` is to `/net`.
const MIN_NAME_LENGTH: usize = 4;

/// Returns what was probably meant, if `tokens` are one slash word that is one typing error away
/// from a name, and at most its value. Directives may come before it.
pub(super) fn suggest(tokens: &[&Token<'_>], source: ParserInput<'_>) -> Option<String> {
    let (before, last) = tokens.split_at(tokens.iter().rposition(|token| token.slash.is_some())?);
    let meant = correct(last, source)?;
    if !before.is_empty() {
        super::only_directives(before, source)?;
    }
    Some(before.iter().map(|token| token.text).chain([&*meant]).collect::<Vec<_>>().join(" "))
}

fn correct(tokens: &[&Token<'_>], source: ParserInput<'_>) -> Option<String> {
    let (first, rest) = tokens.split_first().filter(|(_, rest)| rest.len() <= 2)?;
    let slash = first.slash.as_ref()?;
    if slash.setting().is_some() || Command::parse(&slash.name).is_some() {
        return None;
    }
    let aliases = ["thinking", "reason", "reset"];
    let name = MENU.iter().map(|entry| entry.name).chain(aliases).find(|name| {
        name.len() >= MIN_NAME_LENGTH && strsim::osa_distance(name, &slash.name) == 1
    })?;
    let value = super::command::argument(slash, rest);
    let is_value = Setting::parse(name).is_some_and(|setting| (source.is_value)(setting, &value));
    match is_value {
        true => Some(format!("/{name} {value}")),
        false => (!value.contains(' ')).then(|| format!("/{name}")),
    }
}
