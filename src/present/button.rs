//! Buttons, and the data that a platform sends back when one is pressed.

use thinkd_channel::Button;

use crate::{
    settings::Setting,
    text::{Language, Text},
};

/// A button whose label is not rendered yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoticeButton {
    label: Text,
    data: String,
}

impl NoticeButton {
    pub(super) fn render(&self, language: Language) -> Button {
        Button { label: self.label.render(language), data: self.data.clone() }
    }
}

/// What a button does. A client can forge the data, so an action needs the same rights as the
/// equivalent typed message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ButtonAction {
    /// Sets a setting to a value.
    Set(Setting, String),
    /// Approves a pairing code.
    Pair(String),
    /// Allows or denies the command with this id.
    ApprovalDecision(String, bool),
}

impl ButtonAction {
    /// Reads a button's data.
    pub fn parse(data: &str) -> Option<Self> {
        let (kind, value) = data.split_once(':')?;
        match kind {
            "pair" => Some(Self::Pair(value.into())),
            "allow" | "deny" => Some(Self::ApprovalDecision(value.into(), kind == "allow")),
            _ => Some(Self::Set(Setting::parse(kind)?, value.into())),
        }
    }

    /// Makes a button, unless its data is longer than the platforms allow.
    pub(super) fn button(&self, label: Text) -> Option<NoticeButton> {
        let data = match self {
            Self::Set(setting, value) => format!("{setting}:{value}"),
            Self::Pair(code) => format!("pair:{code}"),
            Self::ApprovalDecision(id, true) => format!("allow:{id}"),
            Self::ApprovalDecision(id, false) => format!("deny:{id}"),
        };
        (data.len() <= Button::MAX_DATA).then_some(NoticeButton { label, data })
    }
}
