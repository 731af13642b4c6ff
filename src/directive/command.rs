//! The commands, and the menu that platforms show.

use thinkd_channel::CommandInfo;

use super::{
    ParsedMessage,
    token::{SlashToken, Token, normalize},
};
use crate::{keyword::keyword_enum, settings::Setting};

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
        /// Clears the history.
        New = "new" | "reset",
        /// Ends the running reply.
        Stop = "stop",
        /// Summarises the history.
        Compact = "compact",
        /// Answers the last question again.
        Retry = "retry",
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
            Self::Help | Self::Whoami | Self::Status => !argument.is_empty(),
            Self::Start => rest.len() > 1,
            Self::New | Self::Stop | Self::Compact | Self::Retry => false,
        };
        (!is_text && !has_more).then_some(ParsedMessage::Command(command, argument))
    }
}

/// The first words after `slash`.
fn argument(slash: &SlashToken, rest: &[&Token<'_>]) -> String {
    let following = rest.iter().take(8).map(|token| normalize(token.text));
    slash.attached.iter().cloned().chain(following).collect::<Vec<_>>().join(" ")
}

const fn entry(
    name: &'static str,
    value: Option<&'static str>,
    description: &'static str,
) -> CommandInfo {
    CommandInfo { name, description, value }
}

/// Every directive and command, in the order of the menu and of `/help`.
pub const MENU: [CommandInfo; 16] = [
    entry("think", Some("level"), "Set how hard the model thinks"),
    entry("t", Some("level"), "Short for /think"),
    entry("reasoning", Some("mode"), "Show the model's reasoning: on, off or stream"),
    entry("model", Some("model"), "Choose the model"),
    entry("fast", Some("mode"), "Use the provider's fast tier: auto, on or off"),
    entry("verbose", Some("mode"), "Show tool calls: on, full or off"),
    entry("trace", Some("mode"), "Show what plugins did: on or off"),
    entry("usage", Some("mode"), "Add model, level and tokens to each reply: on or off"),
    entry(
        "retry",
        Some("level"),
        "Answer the last question again, at another level if you name one",
    ),
    entry("stop", Some("what"), "Stop the current reply; /stop all also drops waiting messages"),
    entry("new", None, "Clear the history and keep the settings"),
    entry("compact", None, "Summarise the history to free context"),
    entry("status", None, "Show the settings in force and where they come from"),
    entry("whoami", None, "Show your id and this chat's"),
    entry("help", None, "List directives and commands"),
    entry("start", Some("code"), "Say hello"),
];
