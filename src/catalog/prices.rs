//! What a call to a model costs. The built-in prices are in `config/prices.toml`.

use std::{collections::HashMap, sync::LazyLock};

use serde::Deserialize;

use super::{
    Endpoint, Listing, ListingKind, Model, ModelId, Price, Program, PublishedModel, Rates,
    config::{Api, CostConfig},
    listing::ANY_MODEL,
    vendors::CATALOG,
};
use crate::{
    conversation::Usage,
    money::{Dollars, Usd},
};

/// Staying below a lower step would have short conversations summarised, which costs more than it
/// saves.
const LOWEST_STEP: u64 = 100_000;

/// How the ledger counts a recording whose provider reports no tokens. It is Gemini's rate.
pub const AUDIO_TOKENS_PER_SECOND: u64 = 32;

static PRICES: LazyLock<PriceList> = LazyLock::new(|| {
    toml::from_str(include_str!("../../config/prices.toml")).expect("the prices are tested")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PriceList {
    date: String,
    /// The providers that charge another vendor's prices.
    like: HashMap<String, String>,
    /// By vendor, then by normalised model id.
    vendors: HashMap<String, HashMap<String, ListedPrice>>,
    /// Dollars per minute of audio, by `provider/model`.
    speech: HashMap<String, f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListedPrice {
    #[serde(rename = "usd")]
    rates: Rates,
    #[serde(default, rename = "above")]
    long_prompts: Vec<(u64, Rates)>,
    /// What the fast tier multiplies every rate by.
    fast: Option<f64>,
}

/// The day on which the built-in prices were collected.
pub fn prices_date() -> &'static str {
    &PRICES.date
}

/// The price that a model's provider publishes. The models of Ollama, LM Studio and llama.cpp are
/// free, except those that Ollama runs in its cloud.
pub(super) fn of_provider(
    id: &ModelId,
    endpoint: Option<&Endpoint>,
    listing: Option<(ListingKind, &Listing)>,
    published: Option<&PublishedModel>,
) -> Option<Price> {
    let endpoint = endpoint?;
    let is_llama_cpp = listing.is_some_and(|(_, listing)| listing.models.contains_key(ANY_MODEL));
    let is_ollama = endpoint.api == Api::Ollama || id.provider == "ollama";
    let in_cloud = endpoint.base.starts_with("https://ollama.com")
        || id.name.ends_with(":cloud")
        || id.name.ends_with("-cloud");
    let free = Rates { input: 0.0, output: 0.0, cache_read: None, cache_write: None };
    match is_llama_cpp || id.provider == "lmstudio" || is_ollama && !in_cloud {
        true => Some(Price { rates: free, long_prompts: Vec::new() }),
        false => published?.price.clone(),
    }
}

impl From<CostConfig> for Rates {
    fn from(cost: CostConfig) -> Self {
        let rate = |amount: Dollars| amount.0.dollars();
        Self {
            input: rate(cost.input),
            output: rate(cost.output),
            cache_read: cost.cache_read.map(rate),
            cache_write: cost.cache_write.map(rate),
        }
    }
}

impl Model {
    /// What `usage` costs, or `None` if the price is unknown. `fast` is the request's fast mode.
    pub fn cost(&self, usage: Usage, fast: Option<bool>) -> Option<Usd> {
        if usage.billed.is_some() && self.configured_rates.is_none() {
            return usage.billed;
        }
        if let Some(per_minute) = self.price_per_minute() {
            let minutes = usage.input as f64 / (60 * AUDIO_TOKENS_PER_SECOND) as f64;
            return Usd::from_dollars(minutes * per_minute);
        }
        let (base, steps) = self.rates()?;
        let step = steps.iter().rev().find(|(above, _)| usage.input > *above);
        let rates = step.map_or(base, |(_, rates)| rates);
        let uncached =
            usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write);
        let per_million = uncached as f64 * rates.input
            + usage.cache_read as f64 * rates.cache_read.unwrap_or(rates.input)
            + usage.cache_write as f64 * rates.cache_write.unwrap_or(rates.input)
            + usage.output as f64 * rates.output;
        let factor = self.uses_fast_tier(fast).then(|| self.listed_price()?.fast).flatten();
        Usd::from_dollars(per_million * factor.unwrap_or(1.0) / 1e6)
    }

    pub fn is_priced_by_the_minute(&self) -> bool {
        self.price_per_minute().is_some()
    }

    fn price_per_minute(&self) -> Option<f64> {
        PRICES.speech.get(&self.id.to_string()).copied().filter(|_| self.configured_rates.is_none())
    }

    pub fn has_price(&self) -> bool {
        self.rates().is_some()
    }

    /// The size of a prompt above which each of its tokens costs more.
    pub(super) fn price_step(&self) -> Option<u64> {
        let steps = self.rates()?.1.iter().map(|(above, _)| *above);
        steps.filter(|above| *above >= LOWEST_STEP).min()
    }

    /// The rates from the config, the provider or the catalog, and their steps for long prompts.
    fn rates(&self) -> Option<(&Rates, &[(u64, Rates)])> {
        match (&self.configured_rates, &self.price) {
            (Some(rates), _) => Some((rates, &[])),
            (None, Some(price)) => Some((&price.rates, &price.long_prompts)),
            (None, None) => self.listed_price().map(|it| (&it.rates, it.long_prompts.as_slice())),
        }
    }

    fn uses_fast_tier(&self, fast: Option<bool>) -> bool {
        let tiers = self.wire.tier.iter().filter_map(|fields| fields.as_object());
        fast == Some(true) && self.has_fast_tier()
            || tiers.flat_map(|fields| fields.values()).any(|tier| tier == "priority")
    }

    /// A runtime or a proxy is taken to charge the list prices of the vendor behind it.
    fn listed_price(&self) -> Option<&'static ListedPrice> {
        let provider = PRICES.like.get(&self.id.provider).unwrap_or(&self.id.provider);
        let vendor = match (&self.runtime, &self.endpoint) {
            (Some(runtime), _) if runtime.program == Program::Claude => "anthropic",
            (Some(_), _) => "openai",
            _ if PRICES.vendors.contains_key(provider) => provider,
            (None, endpoint) => CATALOG.apis[&endpoint.as_ref()?.api].like.as_ref()?,
        };
        let (models, id) =
            (PRICES.vendors.get(vendor)?, self.id.name.to_lowercase().replace('.', "-"));
        models.get(&id).or_else(|| models.get(without_date(&id)?))
    }
}

/// Removes the suffix of a dated snapshot, such as `-20251001` or `-2025-08-07`.
fn without_date(id: &str) -> Option<&str> {
    let (name, date) = id.rsplit_once("-20").filter(|(_, date)| matches!(date.len(), 6 | 8))?;
    date.chars().all(|c| c.is_ascii_digit() || c == '-').then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{Models, Reach, Vendor};

    fn dollars(model: &str, usage: Usage, fast: Option<bool>) -> Option<f64> {
        Models::built_in().find(model, Reach::Any).unwrap().cost(usage, fast).map(Usd::dollars)
    }

    #[test]
    fn cache_long_prompts_and_the_fast_tier_have_their_own_rates() {
        let usage = |input| Usage { input, output: 10_000, ..Usage::default() };
        let cached = Usage { cache_read: 80_000, cache_write: 10_000, ..usage(100_000) };
        for (model, usage, fast, expected) in [
            ("anthropic/claude-sonnet-5-6", cached, None, Some(0.153)),
            ("anthropic/claude-haiku-4-5-20251001", usage(0), None, Some(0.05)),
            ("claude-cli/claude-opus-5-5", usage(0), Some(true), Some(0.4)),
            ("openai/gpt-6.1-terra", usage(272_000), None, Some(0.322)),
            ("openai/gpt-6.1-terra", usage(300_000), None, Some(0.675)),
            ("openai/gpt-6.1-terra", usage(100_000), Some(true), Some(0.3)),
            ("openai/gpt-9-unheard-of", usage(1), None, None),
            ("ollama/qwen3", usage(1), None, Some(0.0)),
            ("ollama/gpt-oss:120b-cloud", usage(1), None, None),
        ] {
            assert_eq!(dollars(model, usage, fast), expected, "{model}");
        }
    }

    #[test]
    fn the_speech_model_of_every_vendor_has_a_price() {
        for (name, vendor) in Vendor::all() {
            let model = vendor.speech.as_ref().map(|speech| format!("{name}/{speech}"));
            let price = model.map(|model| dollars(&model, Usage::default(), None));
            assert_ne!(price, Some(None), "{name}");
        }
    }

    #[test]
    fn the_default_model_of_every_vendor_with_a_price_list_has_a_price() {
        for name in PRICES.vendors.keys().chain(PRICES.like.keys()) {
            let model =
                format!("{name}/{}", Vendor::named(name).unwrap().default.as_ref().unwrap());
            assert!(dollars(&model, Usage::default(), None).is_some(), "{model}");
        }
    }
}
