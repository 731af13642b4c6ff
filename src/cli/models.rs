//! `thinkd models`: each model's levels, and what each sends.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use anyhow::anyhow;
use serde_json::{Value, json};

use super::output::{Format, say, table};
use crate::{
    catalog::{
        Caveat, Learned, Model, Models, NoSuchModel, Offer, Origin, Reach, Rejected, describe,
    },
    config::LoadContext,
    daemon,
    protocol::GetLearnedFacts,
    setup,
};

const DAEMON_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(super) struct ModelsArgs {
    /// Show the request fields for each level of this model (`provider/model`, an alias or an id)
    model: Option<String>,
    /// List the built-in catalog instead of the models that are set up
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(args: ModelsArgs, config_file: Option<PathBuf>) -> anyhow::Result<()> {
    let load_context = daemon::load_context(config_file.as_deref())?;
    let models = match args.all && args.model.is_none() {
        true => Arc::new(Models::built_in()),
        false => configured(&load_context).await?,
    };
    let Some(name) = &args.model else {
        let data: Value = models.offered().iter().map(|model| data(model)).collect();
        return args.format.print(&data, |_| list(&models));
    };
    let found = models.find(name, Reach::Any).or_else(|error| match error {
        NoSuchModel::Unknown => Models::built_in().find(name, Reach::Any),
        ambiguous => Err(ambiguous),
    });
    let model = found.map_err(|error| match error {
        NoSuchModel::Unknown => anyhow!("there is no model {name}; write it as provider/model"),
        NoSuchModel::Ambiguous(ids) => {
            let ids: Vec<_> = ids.iter().map(ToString::to_string).collect();
            anyhow!("several models are called {name}: {}", ids.join(", "))
        }
    })?;
    args.format.print(&data(&model), |_| show(&model))
}

/// The config's models, with what a running daemon has learned. A provider of which it knows
/// nothing is asked directly.
async fn configured(load_context: &LoadContext) -> anyhow::Result<Arc<Models>> {
    let config = daemon::read_config(load_context)?;
    let learned = tokio::time::timeout(DAEMON_TIMEOUT, learned_by_daemon(load_context)).await;
    let config = config.with_learned(&Arc::new(learned.ok().flatten().unwrap_or_default()))?;
    Ok(daemon::with_listings(config, |_| true).await?.models)
}

async fn learned_by_daemon(load_context: &LoadContext) -> Option<Learned> {
    let answer = setup::connect(load_context).await.ok()?.call(GetLearnedFacts {}).await.ok()?;
    serde_json::from_value(answer.facts).ok()
}

fn list(models: &Models) -> io::Result<()> {
    if models.offered().is_empty() {
        return say(
            "No model is set up. `thinkd init` adds one; `thinkd models --all` lists the catalog.",
        );
    }
    let row = |model: &Arc<Model>| {
        let labels: Vec<_> = model.profile.offers().iter().map(Offer::label).collect();
        let default = model.profile.remap(model.profile.default_level()).label();
        [
            model.id.to_string(),
            model.alias.clone().unwrap_or_default(),
            source(model.origin).into(),
            default.into(),
            labels.join(" "),
        ]
    };
    table(["MODEL", "ALIAS", "SOURCE", "DEFAULT", "LEVELS"], models.offered().iter().map(row))
}

fn show(model: &Model) -> io::Result<()> {
    say(format_args!("{}, with a context of {} tokens", model.id, model.context_window))?;
    say(format_args!("Source of its levels: {}", source(model.origin)))?;
    if let Some(rates) = model.price.as_ref().map(|price| price.rates) {
        say(format_args!("Per million tokens: ${} in, ${} out", rates.input, rates.output))?;
    }
    for rejected in &model.rejected {
        say(match rejected {
            Rejected::Level(level) => format!("The provider has rejected the level {level}."),
            Rejected::Field(path) => format!("The provider has rejected the field {path}."),
        })?;
    }
    say("")?;
    let row = |offer: &Offer| {
        let default = (offer.level == model.profile.default_level()).then(|| "default".into());
        let notes: Vec<_> = default.into_iter().chain(offer.caveat.map(note)).collect();
        [offer.label().into(), notes.join(", "), describe(&offer.fields)]
    };
    table(["LEVEL", "NOTE", "SENDS"], model.profile.offers().iter().map(row))?;
    match model.fast_fields() {
        Some(fields) => say(format_args!("\nFast mode sends {}.", describe(&fields))),
        None => say("\nFast mode has no effect."),
    }
}

fn source(origin: Origin) -> &'static str {
    match origin {
        Origin::Config => "config",
        Origin::Plugin => "plugin",
        Origin::Provider => "provider",
        Origin::Catalog => "catalog",
        Origin::Unknown => "unknown",
    }
}

fn note(caveat: Caveat) -> String {
    match caveat {
        Caveat::StillReasons => "still reasons".into(),
        Caveat::NotSent => "no effect".into(),
        Caveat::RunsAs(level) => format!("runs as {level}"),
    }
}

fn data(model: &Model) -> Value {
    let level = |offer: &Offer| json!({ "id": offer.level, "label": offer.label(), "sends": offer.fields, "note": offer.caveat.map(note) });
    json!({
        "model": model.id.to_string(),
        "alias": model.alias,
        "source": source(model.origin),
        "images": model.sees_images,
        "price": model.price,
        "rejected": model.rejected,
        "contextWindow": model.context_window,
        "default": model.profile.default_level(),
        "levels": model.profile.offers().iter().map(level).collect::<Value>(),
        "fast": model.fast_fields(),
    })
}
