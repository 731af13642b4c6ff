//! Buttons, and the data that a platform sends back when one is pressed.

use thinkd_channel::{Button, ButtonKind};

use crate::{
    directive::Command,
    settings::Setting,
    text::{Language, Text},
};

/// A button whose label is not rendered yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoticeButton {
    label: Text,
    data: String,
    kind: ButtonKind,
}

impl NoticeButton {
    pub fn render(&self, language: Language) -> Button {
        Button { label: self.label.render(language), data: self.data.clone(), kind: self.kind }
    }

    pub(super) fn fixed_in(self, language: Language) -> Self {
        Self { label: self.label.render(language).into(), ..self }
    }
}

/// What a button does. A client can forge the data, so an action needs the same rights as the
/// equivalent typed message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ButtonAction {
    /// Sets a setting to a value.
    Set(Setting, String),
    /// Gives this value to `/language`.
    Language(String),
    /// Approves a pairing code.
    Pair(String),
    /// Denies a pairing code.
    DenyPairing(String),
    /// Allows or denies the group with this code.
    GroupDecision(String, bool),
    /// Allows or denies the command with this id.
    ApprovalDecision(String, bool),
    /// Allows the command or host of the approval with this id from now on.
    AllowAlways(String),
    /// Revokes the standing approval with this id.
    RevokeApproval(String),
    /// Removes the job with this id.
    RemoveJob(String),
    /// Stops the reply whose preview has this draft id.
    Stop(u64),
    /// Runs a steering command for one reply. `/harder` names it by the checksum of its run's id, and
    /// the others by its draft id.
    Steer(Command, u64),
}

impl ButtonAction {
    /// Reads a button's data.
    pub fn parse(data: &str) -> Option<Self> {
        let (kind, value) = data.split_once(':')?;
        match kind {
            "stop" => value.parse().ok().map(Self::Stop),
            "now" | "apply" | "harder" => {
                Some(Self::Steer(Command::parse(kind)?, value.parse().ok()?))
            }
            "language" => Some(Self::Language(value.into())),
            "cron" => Some(Self::RemoveJob(value.into())),
            "pair" => Some(Self::Pair(value.into())),
            "no-pair" => Some(Self::DenyPairing(value.into())),
            "group" | "no-group" => Some(Self::GroupDecision(value.into(), kind == "group")),
            "revoke" => Some(Self::RevokeApproval(value.into())),
            "always" => Some(Self::AllowAlways(value.into())),
            "allow" | "deny" => Some(Self::ApprovalDecision(value.into(), kind == "allow")),
            _ => Some(Self::Set(Setting::parse(kind)?, value.into())),
        }
    }

    /// Makes a button, unless its data is longer than the platforms allow.
    pub(super) fn button(&self, label: Text) -> Option<NoticeButton> {
        let data = match self {
            Self::Set(setting, value) => format!("{setting}:{value}"),
            Self::Stop(draft) => format!("stop:{draft}"),
            Self::Steer(command, reply) => format!("{command}:{reply}"),
            Self::Language(choice) => format!("language:{choice}"),
            Self::RemoveJob(id) => format!("cron:{id}"),
            Self::Pair(code) => format!("pair:{code}"),
            Self::DenyPairing(code) => format!("no-pair:{code}"),
            Self::GroupDecision(code, true) => format!("group:{code}"),
            Self::GroupDecision(code, false) => format!("no-group:{code}"),
            Self::RevokeApproval(id) => format!("revoke:{id}"),
            Self::AllowAlways(id) => format!("always:{id}"),
            Self::ApprovalDecision(id, true) => format!("allow:{id}"),
            Self::ApprovalDecision(id, false) => format!("deny:{id}"),
        };
        let kind = match self {
            Self::Set(Setting::Model, _) => ButtonKind::ListItem,
            Self::Stop(_) => ButtonKind::Stop,
            _ => ButtonKind::Plain,
        };
        (data.len() <= Button::MAX_DATA).then_some(NoticeButton { label, data, kind })
    }
}
