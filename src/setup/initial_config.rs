//! The first config, which `thinkd init` builds from its questions and flags.

use anyhow::{Context, anyhow, ensure};
use thinkd_channel::Diagnosis;

use super::{probe, startable};
use crate::{
    catalog::Vendor,
    config::{Config, ConfigFile, LoadContext, Platform},
    daemon::{platforms, with_listings},
};

/// The answers so far. A secret may be a `${VARIABLE}`.
#[derive(Default)]
pub struct InitialConfig {
    /// The model, as `provider/model`.
    pub model: Option<String>,
    /// The provider's URL, if it is not the default.
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub bots: Vec<InitialBot>,
}

/// One bot of a [`InitialConfig`].
pub struct InitialBot {
    pub platform: Platform,
    pub token: String,
    /// The platform's API server, if it is not the default.
    pub api_root: Option<String>,
}

impl InitialConfig {
    /// Whether the model's provider may need an API key.
    pub fn takes_key(&self) -> bool {
        let provider = self.model.as_deref().and_then(|model| model.split('/').next());
        let vendor = provider.and_then(|name| Vendor::named(&name.to_lowercase()));
        vendor.is_none_or(|vendor| !vendor.keyless && vendor.program.is_none())
    }

    /// The config file, in TOML.
    pub fn text(&self) -> String {
        let mut text = String::from(
            "# A saved change applies at once. `thinkd config schema` lists every key.\n\n\
             [agents.defaults]\n",
        );
        text += &line("model", self.model.as_deref());
        text += "# These hold until someone sends /t or /reasoning.\n\
                 # thinkingDefault = \"low\"\n\
                 # reasoningDefault = \"stream\"\n";
        if let Some((provider, id)) = self.model.as_deref().and_then(|model| model.split_once('/'))
        {
            let provider = provider.to_lowercase();
            let mut keys = line("baseUrl", self.base_url.as_deref());
            keys += &line("apiKey", self.api_key.as_deref());
            if Vendor::named(&provider).is_none() {
                keys += "# Set `reasoning` to false if the server refuses `reasoning_effort`.\n";
                keys += &format!("models = [{{ id = {}, reasoning = true }}]\n", quoted(id));
            }
            if !keys.is_empty() {
                text += &format!("\n[models.providers.{}]\n{keys}", quoted(&provider));
            }
        }
        for InitialBot { platform, token, api_root } in &self.bots {
            text += &format!("\n[channels.{}]\n", platform.name);
            text += &line(platform.token_key, Some(token));
            text += &line("apiRoot", api_root.as_deref());
            text += "# A stranger gets a code, which an owner approves.\ndmPolicy = \"pairing\"\n";
        }
        text
    }

    /// The config that [`InitialConfig::text`] gives.
    pub async fn config(&self, load_context: &LoadContext) -> anyhow::Result<Config> {
        if let Some((provider, id)) = self.model.as_deref().and_then(|name| name.split_once('/')) {
            ensure!(
                Vendor::named(&provider.to_lowercase()).is_some() || self.base_url.is_some(),
                "there is no built-in provider {provider}; name one, as in openai/MODEL, or give its address"
            );
            ensure!(
                !id.is_empty(),
                "{provider} has no default model; name one, as in {provider}/MODEL"
            );
        }
        let tree =
            toml::from_str(&self.text()).ok().context("the answers do not form valid TOML")?;
        let file = ConfigFile::from_tree(tree, &load_context.environment)?;
        let config = Config::new(file, load_context)?;
        Ok(startable(with_listings(config, |source| source.required).await?)?)
    }

    /// Checks that the model answers.
    pub async fn check_model(&self, load_context: &LoadContext) -> anyhow::Result<()> {
        let config = self.config(load_context).await?;
        let model = config.default_agent().model.value.as_ref().context("there is no model")?;
        probe(model).await.map_err(|problem| anyhow!("{} failed: {problem}", model.id))
    }

    /// Checks the bot's token with `platform`.
    pub async fn check_bot(
        &self,
        platform: &str,
        load_context: &LoadContext,
    ) -> anyhow::Result<Diagnosis> {
        let config = self.config(load_context).await?;
        let bot = config.bots.iter().find(|bot| bot.account.channel == platform);
        let bot = bot.context("there is no such bot")?;
        (platforms::of(bot).examine)(bot).await.map_err(|problem| anyhow!("{platform}: {problem}"))
    }
}

fn line(key: &str, value: Option<&str>) -> String {
    value.map(|value| format!("{key} = {}\n", quoted(value))).unwrap_or_default()
}

fn quoted(text: &str) -> String {
    toml::Value::from(text.trim()).to_string()
}
