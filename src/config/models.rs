//! The keys that name providers and models.

use schemars::JsonSchema;
use serde::Deserialize;

/// Providers, and profiles of your own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelsConfig {}

/// An alias and parameters for one model.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct NamedModel {}
