//! `thinkd models`: each model's levels, and what each sends.

use std::{io, path::PathBuf, sync::Arc};

use anyhow::anyhow;
use serde_json::{Value, json};

use super::output::{Format, say, table};
use crate::{
    catalog::{Caveat, Model, Models, NoSuchModel, Offer, Reach, describe},
    daemon,
};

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
    let config = daemon::load(&daemon::load_context(config_file.as_deref())?).await?;
    let Some(name) = &args.model else {
        let models = if args.all { Arc::new(Models::built_in()) } else { config.models };
        let data: Value = models.offered().iter().map(|model| data(model)).collect();
        return args.format.print(&data, |_| list(&models));
    };
    let found = config.models.find(name, Reach::Any).or_else(|error| match error {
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
            default.into(),
            labels.join(" "),
        ]
    };
    table(["MODEL", "ALIAS", "DEFAULT", "LEVELS"], models.offered().iter().map(row))
}

fn show(model: &Model) -> io::Result<()> {
    say(format_args!("{}, with a context of {} tokens\n", model.id, model.context_window))?;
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
        "contextWindow": model.context_window,
        "default": model.profile.default_level(),
        "levels": model.profile.offers().iter().map(level).collect::<Value>(),
        "fast": model.fast_fields(),
    })
}
