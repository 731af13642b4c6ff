//! The slash commands, as they are registered.

use serenity::{
    builder::{CreateCommand, CreateCommandOption},
    model::application::CommandOptionType,
};
use thinkd_channel::{CommandInfo, TranslatedCommands};

/// Discord refuses a translation under any other name.
const LOCALES: &str = "bg cs da de el en-GB en-US es-419 es-ES fi fr hi hr hu id it ja ko lt nl no pl \
    pt-BR ro ru sv-SE th tr uk vi zh-CN zh-TW";

pub(crate) fn payload(
    commands: &[CommandInfo],
    translated: &[TranslatedCommands],
) -> Vec<CreateCommand> {
    let menus: Vec<_> = LOCALES
        .split(' ')
        .filter_map(|locale| Some((locale, menu_for(locale, translated)?)))
        .collect();
    let command = |info: &CommandInfo| {
        let translations = menus.iter().filter_map(|(locale, menu)| {
            Some((*locale, &menu.commands.iter().find(|it| it.name == info.name)?.description))
        });
        let mut command = CreateCommand::new(info.name).description(&info.description);
        let mut value = info.value.map(|name| {
            CreateCommandOption::new(CommandOptionType::String, name, &info.description)
                .set_autocomplete(true)
        });
        for (locale, description) in translations {
            command = command.description_localized(locale, description);
            value = value.map(|value| value.description_localized(locale, description));
        }
        command.set_options(value.into_iter().collect())
    };
    commands.iter().map(command).collect()
}

/// The menu for that very locale, or else for its language in another region.
fn menu_for<'a>(locale: &str, menus: &'a [TranslatedCommands]) -> Option<&'a TranslatedCommands> {
    let related =
        menus.iter().filter(|it| it.language.split('-').next() == locale.split('-').next());
    related.min_by_key(|menu| menu.language != locale)
}
