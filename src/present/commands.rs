//! Replies to commands.

use thinkd_channel::CommandInfo;

use crate::{
    directive::{Command, MENU},
    session::{Chat, Requester, SessionKey},
    text::{self, Language, Renderer, Text},
};

/// The command menu that a platform shows.
pub fn menu(language: Language) -> Vec<CommandInfo> {
    let renderer = Renderer::temporary(language);
    let entries = MENU.map(|entry| CommandInfo {
        name: entry.name,
        description: renderer.render(&text::command_description(entry.name)),
        value: entry.value,
        is_private: matches!(
            Command::parse(entry.name),
            Some(Command::Status | Command::Whoami | Command::Help)
        ),
    });
    entries.into()
}

pub fn help() -> Text {
    let entries = MENU
        .iter()
        .map(|entry| text::help_entry(entry.name, text::command_description(entry.name)));
    text::help(Text::lines(entries))
}

/// The reply to `/whoami`. `id` is the sender's id on the platform.
pub fn whoami(
    requester: &Requester,
    id: &str,
    chat: Option<&Chat>,
    key: &SessionKey,
    owner: bool,
) -> Text {
    let mut lines = vec![if owner { text::whoami_owner(id) } else { text::whoami(id) }];
    if requester.person != id {
        lines.push(text::whoami_linked(&requester.person));
    }
    if let Some(chat) = chat.filter(|chat| !chat.is_direct()) {
        lines.push(text::whoami_chat(chat.rooms.join(" > ")));
    }
    lines.push(text::status_session(key.to_string()));
    Text::lines(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_a_description_of_its_own_in_every_language() {
        for language in Language::all() {
            let general = text::command_description("?").render(language);
            for command in menu(language) {
                assert_ne!(command.description, general.replace('?', command.name));
            }
        }
    }

    #[test]
    fn every_menu_description_fits_the_platforms_limit_in_every_language() {
        for command in Language::all().flat_map(menu) {
            assert!((1..=100).contains(&command.description.chars().count()), "{command:?}");
        }
    }
}
