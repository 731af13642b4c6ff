//! `thinkd init`.

use anyhow::{Context, ensure};

use super::{
    bot_flags::{BotFlags, BotOptions},
    output::{remark, say},
    prompt::LinePrompt,
    target::ConfigTarget,
};
use crate::{
    catalog::{Vendor, keyed_vendors},
    config::{LoadContext, Platform},
    setup::{InitialBot, InitialConfig},
};

#[derive(clap::Args)]
pub(super) struct InitArgs {
    /// The model, as `provider/model`, or a provider's name for its default model
    #[arg(long)]
    model: Option<String>,
    /// The provider's base URL, required if the provider is not built in
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The provider's API key [default: the provider's environment variable]
    #[arg(long, value_name = "KEY", requires = "model")]
    api_key: Option<String>,
    #[command(flatten)]
    bots: BotFlags,
    /// Do not ask questions; use only the flags and the environment
    #[arg(long, short)]
    yes: bool,
    /// Do not test the API key and the bot tokens
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    target: ConfigTarget,
}

pub(super) async fn run(args: InitArgs, load_context: &LoadContext) -> anyhow::Result<()> {
    let path = ConfigTarget::path(load_context)?;
    args.target.check(&path)?;
    let prompt = (!args.yes).then(LinePrompt::new).transpose()?;
    let mut interview = Interview { prompt, check: !args.no_check, load_context };
    let given = InitialConfig {
        model: args.model,
        base_url: args.base_url,
        api_key: args.api_key,
        bots: Vec::new(),
    };
    let mut initial = interview.model(given).await?;
    for platform in &load_context.platforms {
        let BotOptions { token, api_root } = args.bots.of(platform);
        initial.bots.extend(interview.bot(*platform, token, api_root).await?);
    }
    initial.config(load_context).await?;
    args.target.write(&path, &initial.text())?;
    Ok(say(format_args!("Wrote {}. `thinkd` starts the daemon.", path.display()))?)
}

struct Interview<'a> {
    /// `None` under `--yes`.
    prompt: Option<LinePrompt>,
    check: bool,
    load_context: &'a LoadContext,
}

impl Interview<'_> {
    /// Chooses the model. Asks again until the model responds.
    async fn model(&mut self, mut given: InitialConfig) -> anyhow::Result<InitialConfig> {
        loop {
            let Some(mut initial) = self.fill_model(std::mem::take(&mut given))? else {
                remark(
                    "No model was chosen. To get one, set a provider's API key variable or start Ollama.",
                );
                return Ok(InitialConfig::default());
            };
            loop {
                let alone = self.alone(None);
                let tried = match self.check {
                    true => {
                        initial.check_model(&alone).await.inspect(|()| remark("The model answers."))
                    }
                    false => initial.config(&alone).await.map(drop),
                };
                if self.accept(tried)? {
                    return Ok(initial);
                }
                // Providers report a wrong key in many ways, and the next thing that a person pastes
                // is likely another key. So after any failure, the next question is a hidden one.
                if !initial.takes_key() {
                    break;
                }
                remark("Enter the key again, or nothing to choose another provider or model.");
                initial.api_key = self.ask(None, "API key", None, true)?;
                if initial.api_key.is_none() {
                    break;
                }
            }
        }
    }

    fn fill_model(&mut self, mut initial: InitialConfig) -> anyhow::Result<Option<InitialConfig>> {
        let environment = &self.load_context.environment;
        if initial.model.is_none() && self.prompt.is_some() {
            let names: Vec<_> = Vendor::all().map(|(name, _)| name).collect();
            remark(format_args!("Built-in providers: {}.", names.join(", ")));
            remark("Enter any other name to use your own OpenAI-compatible server.");
        }
        let named =
            self.value(initial.model.take(), "Provider", keyed_vendors(environment).next())?;
        let Some(named) = named else { return Ok(None) };
        let (provider, id) = named.split_once('/').map_or((&*named, None), |(a, b)| (a, Some(b)));
        let vendor = Vendor::named(&provider.to_lowercase());
        let usual = vendor.and_then(|vendor| vendor.default.as_deref());
        let id = self.value(id.map(String::from), "Model", usual)?;
        initial.model = Some(format!("{provider}/{}", id.unwrap_or_default()));
        let url_variable = vendor.and_then(|vendor| vendor.url_variable.as_ref());
        let has_url = url_variable.is_some_and(|name| environment.contains_key(name));
        if vendor.is_none_or(Vendor::needs_url) && !has_url {
            let question = "Its address, such as http://127.0.0.1:8080/v1";
            let is_wrong = |url: &String| !url.contains("://") && !url.contains("${");
            initial.base_url = self.value(initial.base_url, question, None)?;
            while self.prompt.is_some() && initial.base_url.as_ref().is_some_and(is_wrong) {
                remark("The address must start with http:// or https://.");
                initial.base_url = self.value(None, question, None)?;
            }
        }
        if initial.takes_key() {
            let variables = vendor.iter().flat_map(|vendor| &vendor.keys).map(String::as_str);
            initial.api_key = self.secret(initial.api_key, "API key", variables)?;
        }
        Ok(Some(initial))
    }

    /// Sets up a platform's bot. Asks again until the platform accepts the token.
    async fn bot(
        &mut self,
        platform: Platform,
        mut given: Option<String>,
        api_root: Option<String>,
    ) -> anyhow::Result<Option<InitialBot>> {
        let question = format!("The {} bot's token", platform.name);
        while let Some(token) = self.secret(given.take(), &question, [platform.token_variable])? {
            let bots = vec![InitialBot { platform, token, api_root: api_root.clone() }];
            let (mut initial, alone) =
                (InitialConfig { bots, ..InitialConfig::default() }, self.alone(Some(platform)));
            let tried = match self.check {
                true => initial.check_bot(platform.name, &alone).await.map(|examined| {
                    remark(format_args!("The token belongs to {}.", examined.identity.name));
                    examined.warnings.iter().for_each(remark);
                }),
                false => initial.config(&alone).await.map(drop),
            };
            if self.accept(tried)? {
                return Ok(initial.bots.pop());
            }
        }
        Ok(None)
    }

    /// A load context with at most one platform, so that each answer is checked on its own.
    fn alone(&self, platform: Option<Platform>) -> LoadContext {
        LoadContext { platforms: platform.into_iter().collect(), ..self.load_context.clone() }
    }

    /// Returns whether the check passed. Under `--yes` a failure is an error, because nobody can be
    /// asked again.
    fn accept(&self, tried: anyhow::Result<()>) -> anyhow::Result<bool> {
        let Err(error) = tried else { return Ok(true) };
        ensure!(self.prompt.is_some(), "{error:#}\nNothing was written.");
        remark(format_args!("{error:#}"));
        Ok(false)
    }

    fn value(
        &mut self,
        given: Option<String>,
        question: &str,
        usual: Option<&str>,
    ) -> anyhow::Result<Option<String>> {
        self.ask(given, question, usual.map(String::from), false)
    }

    /// If one of `variables` is set, the default is a reference to it, so the secret is not copied.
    fn secret<'a>(
        &mut self,
        given: Option<String>,
        question: &str,
        variables: impl IntoIterator<Item = &'a str>,
    ) -> anyhow::Result<Option<String>> {
        let is_set = |name: &&str| {
            self.load_context.environment.get(*name).is_some_and(|text| !text.trim().is_empty())
        };
        let usual = variables.into_iter().find(is_set).map(|name| format!("${{{name}}}"));
        self.ask(given, question, usual, true)
    }

    fn ask(
        &mut self,
        given: Option<String>,
        question: &str,
        usual: Option<String>,
        secret: bool,
    ) -> anyhow::Result<Option<String>> {
        let Some(prompt) = self.prompt.as_mut().filter(|_| given.is_none()) else {
            return Ok(given.or(usual));
        };
        let question = format!("{question} [{}]: ", usual.as_deref().unwrap_or("none"));
        let answer = prompt
            .ask(&question, secret)?
            .context("nothing was written; use --yes to run without questions")?;
        Ok(if answer.is_empty() { usual } else { Some(answer) })
    }
}
