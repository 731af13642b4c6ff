//! Effort markers: items of a conversation that change the level and keep the prompt cache.

use serde_json::Value;

use super::{Model, Rejected, remove_field};
use crate::level::Level;

/// The field under which a provider's rejection of the markers is remembered.
pub const FIELD: &str = "effort markers";
const EFFORT_PATHS: [(&str, &str); 2] =
    [("output_config.effort", "/output_config/effort"), ("reasoning.effort", "/reasoning/effort")];

/// A level's request fields, split into the part that a marker can change and the rest.
pub struct MarkedEffort {
    pub effort: String,
    pub other_fields: Value,
}

impl Model {
    /// `None` if no marker can stand for `level`. A marker cannot turn the thinking off.
    pub fn marked_effort(&self, level: Level) -> Option<MarkedEffort> {
        let is_refused =
            |rejected: &Rejected| matches!(rejected, Rejected::Field(field) if field == FIELD);
        let markers = self.wire.effort_markers.filter(|_| !self.rejected.iter().any(is_refused))?;
        let offer = Some(self.profile.remap(level)).filter(|offer| offer.level != Level::Off)?;
        let mut other_fields = offer.fields.clone();
        let sent =
            EFFORT_PATHS.iter().find_map(|(_, pointer)| offer.fields.pointer(pointer)?.as_str());
        let implied = markers.default_effort.as_deref().filter(|_| offer.level == Level::Adaptive);
        EFFORT_PATHS.iter().for_each(|(path, _)| _ = remove_field(&mut other_fields, path));
        Some(MarkedEffort { effort: sent.or(implied)?.into(), other_fields })
    }
}
