//! What a button carries.

use thinkd_channel::Button;

use crate::settings::Setting;

/// The meaning of a button. A client can send any of these, so each is checked like typed text.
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

    /// A button that reads `label`, unless the platforms cannot carry so much.
    pub(super) fn button(&self, label: &str) -> Option<Button> {
        let data = match self {
            Self::Set(setting, value) => format!("{setting}:{value}"),
            Self::Pair(code) => format!("pair:{code}"),
            Self::ApprovalDecision(id, true) => format!("allow:{id}"),
            Self::ApprovalDecision(id, false) => format!("deny:{id}"),
        };
        (data.len() <= Button::MAX_DATA).then(|| Button { label: label.into(), data })
    }
}
