//! Remembers which models keep failing, so that the daemon's status can say why.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::ProviderError;
use crate::{
    catalog::{Model, ModelId, Models, Reach},
    text::Text,
};

/// After this many failed calls in a row, an error that may pass counts as an outage.
const OUTAGE_FAILURES: u32 = 3;
/// Owners can name any number of models, so only this many are remembered.
const MAX_MODELS: usize = 256;

/// The models whose latest call from this process has failed.
#[derive(Default)]
pub struct ProviderHealth(Mutex<HashMap<ModelId, Failure>>);

struct Failure {
    model: Arc<Model>,
    error: ProviderError,
    count: u32,
}

impl ProviderHealth {
    pub fn record(&self, model: &Arc<Model>, error: Option<&ProviderError>) {
        let mut failures = self.0.lock();
        match error {
            None => failures.retain(|id, failure| {
                *id != model.id && !(id.provider == model.id.provider && failure.is_unauthorized())
            }),
            // These concern one conversation, and not the provider.
            Some(
                ProviderError::Overflow(_)
                | ProviderError::Signature(_)
                | ProviderError::Filtered(_)
                | ProviderError::Rejected(..),
            ) => {}
            Some(error) => {
                let count = failures.remove(&model.id).map_or(1, |it| it.count.saturating_add(1));
                if failures.len() < MAX_MODELS {
                    let failure = Failure { model: model.clone(), error: error.clone(), count };
                    failures.insert(model.id.clone(), failure);
                }
            }
        }
    }

    /// The cause for each provider that refuses the account, and for each of the `defaults` that
    /// does not answer. A failure no longer counts once `models` has another URL or key for it.
    pub fn problems(&self, models: &Models, defaults: &[ModelId]) -> Vec<Text> {
        let failures = self.0.lock();
        let lasting = failures.values().filter(|failure| {
            let is_outage = failure.count >= OUTAGE_FAILURES
                || matches!(failure.error, ProviderError::Permanent(_));
            (failure.is_unauthorized() || is_outage && defaults.contains(&failure.model.id))
                && failure.is_current(models)
        });
        lasting.map(|failure| failure.error.clone().into_message()).collect()
    }
}

impl Failure {
    fn is_unauthorized(&self) -> bool {
        matches!(self.error, ProviderError::Unauthorized(_))
    }

    fn is_current(&self, models: &Models) -> bool {
        let Ok(now) = models.find(&self.model.id.to_string(), Reach::Any) else { return false };
        match (&self.model.endpoint, &now.endpoint) {
            (Some(old), Some(new)) => old.base == new.base && old.secrets().eq(new.secrets()),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}
