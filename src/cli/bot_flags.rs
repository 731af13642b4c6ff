//! The flags `--PLATFORM-token` and `--PLATFORM-api-root` of `thinkd init`, for every adapter.

use std::collections::BTreeMap;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use crate::{config::Platform, daemon::platforms};

/// The flags' values, by the platform's name.
pub(super) struct BotFlags(BTreeMap<&'static str, BotOptions>);

#[derive(Clone, Default)]
pub(super) struct BotOptions {
    pub(super) token: Option<String>,
    pub(super) api_root: Option<String>,
}

impl BotFlags {
    pub(super) fn of(&self, platform: &Platform) -> BotOptions {
        self.0.get(platform.name).cloned().unwrap_or_default()
    }
}

impl Args for BotFlags {
    fn augment_args(command: Command) -> Command {
        platforms::ALL.iter().fold(command, |command, adapter| {
            let Platform { name, title, token_source, token_variable, .. } = adapter.platform;
            let flag = |suffix: &str, value_name: &'static str, help: String| {
                // clap takes only static names.
                let long: &'static str = format!("{name}-{suffix}").leak();
                Arg::new(long).long(long).value_name(value_name).help(help)
            };
            let token_help =
                format!("The token from {token_source}; the default is {token_variable}");
            command.arg(flag("token", "TOKEN", token_help)).arg(flag(
                "api-root",
                "URL",
                format!("The API server, if not {title}'s own"),
            ))
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for BotFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let options = platforms::ALL.iter().map(|adapter| {
            let name = adapter.platform.name;
            let value = |suffix: &str| matches.get_one(&format!("{name}-{suffix}")).cloned();
            (name, BotOptions { token: value("token"), api_root: value("api-root") })
        });
        Ok(Self(options.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
