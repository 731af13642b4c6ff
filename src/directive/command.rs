//! The commands, and the menu that platforms show.

use super::{
    ParsedMessage,
    token::{SlashToken, Token, normalize},
};
use crate::{keyword::keyword_enum, settings::Setting};

/// Enough for `/default` with every directive.
const MAX_ARGUMENT_WORDS: usize = 24;

keyword_enum! {
    /// A slash word that does something other than change a setting.
    pub enum Command {
        /// Greets, or makes the first owner.
        Start = "start",
        /// Lists the directives and commands.
        Help = "help",
        /// Tells the sender's id.
        Whoami = "whoami",
        /// Shows the settings in force.
        Status = "status",
        /// Shows or sets the agent's defaults.
        Default = "default",
        /// Shows what the sender has spent.
        Cost = "cost",
        /// Lists the sender's notes, or deletes one.
        Memory = "memory",
        /// Shows or sets the sender's time zone.
        TimeZone = "tz" | "timezone",
        /// Shows or sets the language of the bot's own messages to the sender.
        Language = "language" | "lang",
        /// Lists the sender's jobs, or removes one.
        Cron = "cron",
        /// Removes the last exchange from the history.
        Undo = "undo",
        /// Lists what is always allowed, or revokes one entry.
        Approvals = "approvals",
        /// Clears the history.
        New = "new" | "reset",
        /// Ends the running reply.
        Stop = "stop",
        /// Summarises the history.
        Compact = "compact",
        /// Answers the last question again.
        Retry = "retry",
        /// Ends the thinking, and has the model answer with what it has.
        Now = "now",
        /// Gives the running reply the level that is now in force.
        Apply = "apply",
        /// Answers the last question again at the next higher level.
        Harder = "harder",
    }
}

impl Command {
    /// Parses a message that starts with `slash`. An informational command is ordinary text when
    /// more words follow, as in `/help me with this`.
    pub(super) fn read(
        slash: &SlashToken,
        rest: &[&Token<'_>],
        has_more: bool,
    ) -> Option<ParsedMessage> {
        let command = Self::parse(&slash.name)?;
        // `/retry /t high` means `/retry high`.
        if let (Self::Retry, [level, rest @ ..]) = (command, rest)
            && let Some(level) = &level.slash
            && level.setting() == Some(Setting::Thinking)
        {
            return (!has_more).then(|| ParsedMessage::Command(command, argument(level, rest)));
        }
        let argument = argument(slash, rest);
        let is_text = match command {
            Self::Help
            | Self::Whoami
            | Self::Status
            | Self::Cost
            | Self::Now
            | Self::Apply
            | Self::Harder => !argument.is_empty(),
            Self::Start => rest.len() > 1,
            Self::New
            | Self::Stop
            | Self::Compact
            | Self::Default
            | Self::Retry
            | Self::Undo
            | Self::Cron
            | Self::Memory
            | Self::Approvals
            | Self::Language
            | Self::TimeZone => false,
        };
        (!is_text && !has_more).then_some(ParsedMessage::Command(command, argument))
    }
}

/// The first words after `slash`.
pub(super) fn argument(slash: &SlashToken, rest: &[&Token<'_>]) -> String {
    let following = rest.iter().take(MAX_ARGUMENT_WORDS).map(|token| normalize(token.text));
    slash.attached.iter().cloned().chain(following).collect::<Vec<_>>().join(" ")
}

/// An entry of the command menu. Its description is `command_description` in the locale files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MenuEntry {
    /// The word after the slash.
    pub name: &'static str,
    /// The name of its optional value, if it takes one.
    pub value: Option<&'static str>,
}

const fn entry(name: &'static str, value: Option<&'static str>) -> MenuEntry {
    MenuEntry { name, value }
}

const fn directive_entry(setting: Setting) -> MenuEntry {
    entry(setting.word(), Some(setting.descriptor().value_name))
}

/// One entry for each setting and each command, and one for `/t`.
const MENU_LENGTH: usize = Setting::ALL.len() + COMMANDS.len() + 1;

/// Every directive and command, in the order of the menu and of `/help`. The directives about
/// thinking come first, then the other directives, and then the commands.
pub const MENU: [MenuEntry; MENU_LENGTH] = {
    let mut menu = [directive_entry(Setting::Thinking); MENU_LENGTH];
    menu[1] = entry("t", Some("level"));
    menu[2] = directive_entry(Setting::Reasoning);
    let (mut next, mut settings) = (3, Setting::ALL);
    while let [setting, rest @ ..] = settings {
        if !matches!(setting, Setting::Thinking | Setting::Reasoning) {
            menu[next] = directive_entry(*setting);
            next += 1;
        }
        settings = rest;
    }
    menu.split_at_mut(next).1.copy_from_slice(&COMMANDS);
    menu
};

const COMMANDS: [MenuEntry; Command::ALL.len()] = [
    entry("now", None),
    entry("harder", None),
    entry("apply", None),
    entry("retry", Some("level")),
    entry("undo", None),
    entry("stop", Some("what")),
    entry("new", None),
    entry("compact", None),
    entry("status", None),
    entry("default", Some("directives")),
    entry("cost", None),
    entry("memory", Some("action")),
    entry("cron", Some("action")),
    entry("tz", Some("zone")),
    entry("language", Some("language")),
    entry("approvals", Some("action")),
    entry("whoami", None),
    entry("help", None),
    entry("start", Some("code")),
];
