//! Which settings exist, and the values that a session or the config can give them.
//!
//! This module knows neither the config nor the catalog. [`crate::settings`] combines all three.

mod declare;
mod inline;
mod table;
#[cfg(test)]
mod tests;
pub mod values;

pub use inline::InlineValues;
pub(crate) use table::setting_fields;
pub use table::{Defaults, Overrides, Setting};
pub use values::SettingValue;

/// How one setting behaves, and how clients show it.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    /// The caption of its picker on the page.
    pub label: &'static str,
    /// What usage texts call its value, such as `level`.
    pub value_name: &'static str,
    /// Whether storing it needs admin rights, because it reveals how the agent works.
    pub admin_only: bool,
    pub timing: Timing,
    /// Whether it may appear inside a message, where it applies to that message only.
    pub inline: bool,
    /// Whether a value may be two words long, as in `/think extra high`.
    pub two_word_values: bool,
    /// Values that are also ordinary words. Inside a message they count only at the end of a line.
    pub everyday_words: &'static [&'static str],
    /// Its short flag in `thinkd sessions patch`.
    pub short_flag: Option<char>,
    /// Its config option, if ACP clients get one.
    pub acp: Option<AcpOption>,
}

impl Descriptor {
    /// Describes a setting that works inline, needs no admin rights, and is fixed at admission.
    const fn new(label: &'static str, value_name: &'static str) -> Self {
        Self {
            label,
            value_name,
            admin_only: false,
            timing: Timing::FixedAtAdmission,
            inline: true,
            two_word_values: false,
            everyday_words: &[],
            short_flag: None,
            acp: None,
        }
    }
}

/// Whether a change to the session affects messages that are already queued or running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// A message keeps the value that applied when it was admitted.
    FixedAtAdmission,
    /// A message follows the session's current value, unless it set its own inline.
    Live,
}

/// The id and display name of an ACP config option.
#[derive(Clone, Copy, Debug)]
pub struct AcpOption {
    pub id: &'static str,
    pub name: &'static str,
}

impl Overrides {
    pub fn clear(&mut self, setting: Setting) {
        self.copy_from(&Self::default(), setting);
    }

    /// Returns the overrides of a turn that was admitted with `self` and set `inline` itself, now
    /// that its session has `current`. See [`Timing`].
    pub fn with_live(&self, current: &Self, inline: &[Setting]) -> Self {
        let mut overrides = self.clone();
        for &setting in Setting::ALL {
            if setting.descriptor().timing == Timing::Live && !inline.contains(&setting) {
                overrides.copy_from(current, setting);
            }
        }
        overrides
    }
}

/// Where a value comes from, in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// What a member of a shared session has stored for their own messages.
    Member,
    /// The session's override, or the message's inline directive.
    Session,
    /// The default of the chat's room or channel.
    Chat,
    /// The agent's default.
    Agent,
    /// The model's `params`.
    Model,
    /// `agents.defaults`.
    Global,
    /// Nothing sets the value.
    BuiltIn,
}

/// A value together with where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sourced<T> {
    pub value: T,
    pub source: Source,
}

/// Spells a field's name as serde's `rename_all = "camelCase"` does.
pub(crate) fn camel_case(field: &str) -> String {
    let mut parts = field.split('_');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| name + &part[..1].to_uppercase() + &part[1..])
}
