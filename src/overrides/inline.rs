//! The directives inside a question, which `/retry` applies again.

use serde::{Deserialize, Serialize};

use super::{Overrides, Setting};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InlineValues {
    values: Overrides,
    /// What was stored for the same settings at the time.
    replaced: Overrides,
}

impl InlineValues {
    /// Notes that a directive gave `setting` its value in `values`, in place of that in `stored`.
    pub fn record(&mut self, setting: Setting, values: &Overrides, stored: &Overrides) {
        self.values.copy_from(values, setting);
        self.replaced.copy_from(stored, setting);
    }

    /// Puts the values into `overrides`, and returns their settings. A setting that has been
    /// changed since, or that `newer` has, is left as it is.
    pub fn restore(&self, overrides: &mut Overrides, newer: &Self) -> Vec<Setting> {
        let still_applies = |setting: &Setting| {
            self.values.get(*setting).is_some()
                && newer.values.get(*setting).is_none()
                && overrides.get(*setting) == self.replaced.get(*setting)
        };
        let settings: Vec<_> = Setting::ALL.iter().copied().filter(still_applies).collect();
        settings.iter().for_each(|setting| overrides.copy_from(&self.values, *setting));
        settings
    }
}
