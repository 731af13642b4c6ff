//! The keys under `tools.media`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::ConfigError;
use crate::catalog::{Model, Models};

/// How the files in messages are read.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MediaConfig {
    /// Voice notes and audio files.
    pub audio: AudioConfig,
}

/// How voice notes and audio files are transcribed.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AudioConfig {
    /// Whether they are transcribed. The default is true.
    pub enabled: bool,
    /// The speech models, in the order in which they are tried. By default, an OpenAI, Groq,
    /// Mistral or Gemini key supplies one, unless the chat's model is local.
    pub models: Vec<SpeechModel>,
}

/// A model that transcribes audio.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpeechModel {
    /// A key of `models.providers`, or a built-in provider whose API key is set.
    pub provider: String,
    /// The provider's name for the model.
    pub model: String,
}

impl Default for AudioConfig {
    fn default() -> Self {
        Self { enabled: true, models: Vec::new() }
    }
}

impl AudioConfig {
    pub(super) fn check(&self, models: &Models) -> Result<(), ConfigError> {
        let unusable = |it: &SpeechModel| models.speech_model(&it.provider, &it.model).is_none();
        let Some(index) = self.models.iter().position(unusable) else { return Ok(()) };
        Err(ConfigError::new(
            format!("tools.media.audio.models[{index}]"),
            "needs a model's name, and a provider with OpenAI's or Gemini's API that is under \
             models.providers or has its API key set",
        ))
    }

    /// The speech models for a chat whose model is `chat`, in the order in which to try them.
    pub fn speech_models(&self, models: &Models, chat: &Model) -> Vec<Arc<Model>> {
        if self.models.is_empty() {
            return Vec::from_iter(models.default_speech_model(chat));
        }
        self.models.iter().filter_map(|it| models.speech_model(&it.provider, &it.model)).collect()
    }
}
