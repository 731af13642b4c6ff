//! The replies to `/language`.

use thinkd_channel::Choice;

use super::{ButtonAction, Notice};
use crate::text::{self, Language, Text, single_line};

/// The value that goes back to the language of the person's client.
pub const AUTO: &str = "auto";

/// Each language under its own name, so that a person finds theirs whatever the bot speaks.
pub fn choices() -> Vec<Choice> {
    let languages = Language::all().map(|language| (language.name(), language.tag()));
    let all = languages.chain([(AUTO, AUTO)]);
    all.map(|(label, value)| Choice { label: label.into(), value: value.into() }).collect()
}

pub fn current(chosen: Option<Language>) -> Text {
    chosen.map_or_else(text::language_automatic, |language| text::language_chosen(language.name()))
}

pub fn menu(chosen: Option<Language>) -> Notice {
    let button = |Choice { label, value }| ButtonAction::Language(value).button(label.into());
    let buttons = choices().into_iter().filter_map(button).collect();
    Notice { text: Text::lines([current(chosen), options()]), buttons }
}

pub fn unknown(choice: &str) -> Text {
    Text::join([text::unknown_language(single_line(choice, 60)), options()], " ")
}

fn options() -> Text {
    let languages = Language::all().map(|it| format!("{} ({})", it.tag(), it.name()));
    text::options(languages.chain([AUTO.into()]).collect::<Vec<_>>().join(", "))
}
