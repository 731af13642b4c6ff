//! Builds replies from the daemon's state: which messages of [`crate::text`] they hold, in which
//! order, and with which buttons. No wording is here.

pub mod access;
mod button;
pub mod commands;
pub mod costs;
pub mod directives;
pub mod jobs;
pub mod language;
pub mod standing;
mod status;
pub mod tools;
pub mod turn;

pub use button::{ButtonAction, NoticeButton};
pub use status::status;
use thinkd_channel::Button;

use crate::text::{Language, Text};

/// A message from the bot itself, as opposed to a model's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// Plain text, not Markdown.
    pub text: Text,
    pub buttons: Vec<NoticeButton>,
}

impl Notice {
    pub fn render(&self, language: Language) -> (String, Vec<Button>) {
        let buttons = self.buttons.iter().map(|button| button.render(language));
        (self.text.render(language), buttons.collect())
    }

    /// The notice in `language`, whoever it is rendered for.
    pub fn fixed_in(self, language: Language) -> Self {
        let buttons = self.buttons.into_iter().map(|button| button.fixed_in(language));
        Self { text: self.text.render(language).into(), buttons: buttons.collect() }
    }
}

impl From<Text> for Notice {
    fn from(text: Text) -> Self {
        Self { text, buttons: Vec::new() }
    }
}
