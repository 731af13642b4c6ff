//! Which model transcribes a voice note.

use std::sync::Arc;

use super::{Credential, Model, Models, Vendor, config::Api, parse};

impl Models {
    /// The model `name` of a provider in use, if that provider's API can transcribe.
    pub fn speech_model(&self, provider: &str, name: &str) -> Option<Arc<Model>> {
        let id = parse(&format!("{provider}/{name}"))?;
        let api = self.sources.providers.get(&id.provider)?.endpoint.as_ref()?.api;
        matches!(api, Api::Completions | Api::Responses | Api::Gemini).then(|| self.other(id))?
    }

    /// The speech model that an API key alone supplies. The provider of `chat` is preferred, and is
    /// the only choice if `chat` may be local, since its users expect nothing to go elsewhere.
    pub fn default_speech_model(&self, chat: &Model) -> Option<Arc<Model>> {
        let others = self.sources.providers.keys().filter(|_| !chat.may_be_local());
        [&chat.id.provider].into_iter().chain(others).find_map(|provider| {
            let model = self.speech_model(provider, Vendor::named(provider)?.speech.as_ref()?)?;
            let credential = &model.endpoint.as_ref()?.credential;
            (!matches!(credential, Credential::Missing(_))).then_some(model)
        })
    }
}
