//! `web_search`: sources from a search service, or findings from a provider's own search tool.

use std::{collections::HashSet, sync::Arc};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{FINDINGS_HEADING, SEARCH, download::MAX_URL_BYTES, html::link_target, search_service};
use crate::{
    agent::{
        Label, Plugin, Scope, Tool, ToolError, Turn, compaction::estimated_input, read_arguments,
        tool_spec, tools::label_argument,
    },
    catalog::Model,
    config::web::SearchService,
    conversation::{Entry, Question},
    level::Level,
    provider::{Findings, ModelRequest, SearchSource, SearchTool, StreamDelta, ToolSpec},
    text::{self, single_line},
    usage::{CallStart, Purpose},
};

const MAX_QUERY_CHARS: usize = 400;
const MAX_SOURCES: usize = 10;
const SEARCHER_PROMPT: &str = "Search the web for the query. Report briefly what the sources say, \
with their dates and figures.";

/// Offers `web_search` in the turns that have a way to search.
pub(in crate::agent) struct SearchPlugin(Arc<WebSearch>);

struct WebSearch(ToolSpec);

#[derive(Deserialize, JsonSchema)]
struct SearchArguments<'a> {
    query: &'a str,
}

enum Backend<'a> {
    Service(&'a SearchService),
    Model(&'a Arc<Model>, SearchTool),
}

impl SearchPlugin {
    pub(in crate::agent) fn new() -> Self {
        let about = "Search the web. In your answer, link to the sources that you use.";
        Self(Arc::new(WebSearch(tool_spec::<SearchArguments>(SEARCH, about))))
    }
}

#[async_trait]
impl Plugin for SearchPlugin {
    async fn tools(&self, scope: &Scope<'_>) -> Vec<Arc<dyn Tool>> {
        if backend(scope.turn).is_some() { vec![self.0.clone()] } else { Vec::new() }
    }
}

/// A local model's queries go elsewhere only if the config file says so.
fn backend(turn: &Turn) -> Option<Backend<'_>> {
    let (service, stays_local) = (turn.caller.config.search.as_ref(), turn.model.may_be_local());
    if let Some(service) = service.filter(|service| service.is_in_file || !stays_local) {
        return Some(Backend::Service(service));
    }
    let others = if stays_local { &[] } else { turn.models.offered() };
    let others = others.iter().filter(|model| model.profile.fits(turn.ceiling));
    let mut models = std::iter::once(&turn.model).chain(others);
    models.find_map(|model| Some(Backend::Model(model, SearchTool::of(model)?)))
}

#[async_trait]
impl Tool for WebSearch {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("🔎", text::title_web_search(), label_argument(arguments, "query"))
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let query = read_arguments::<SearchArguments>(arguments)?.query.trim();
        if !(1..=MAX_QUERY_CHARS).contains(&query.chars().count()) {
            let rule = format!("query: must have 1 to {MAX_QUERY_CHARS} characters");
            return Err(ToolError::bad_arguments(rule));
        }
        match backend(scope.turn) {
            Some(Backend::Service(service)) => ask_service(service, query, scope).await,
            Some(Backend::Model(model, tool)) => ask_model(model, tool, query, scope).await,
            None => Err(failed("This model cannot search. An owner can set tools.web.search.")),
        }
    }
}

async fn ask_service(
    service: &SearchService,
    query: &str,
    scope: &Scope<'_>,
) -> Result<String, ToolError> {
    let (model, level) = (scope.turn.model.clone(), Level::Off);
    let start = CallStart { model, level, fast: None, purpose: Purpose::Search, input: 0 };
    let call = scope.context.host.start_call(start).await?.for_service(service.provider.word());
    match search_service::search(service, query).await {
        Ok(sources) => {
            call.with_fee(search_service::fee(service.provider))
                .complete(Default::default(), &Default::default());
            Ok(listed(&sources))
        }
        Err(cause) => {
            call.fail();
            Err(failed(cause))
        }
    }
}

async fn ask_model(
    model: &Arc<Model>,
    tool: SearchTool,
    query: &str,
    scope: &Scope<'_>,
) -> Result<String, ToolError> {
    let question = Entry::Question(Question { text: query.into(), ..Question::default() });
    let mut request = ModelRequest::standalone(model, SEARCHER_PROMPT);
    request.entries.push(&question);
    // OpenAI's search tool does not work at the minimal effort.
    if tool == SearchTool::OpenAi && request.level == Level::Minimal {
        request.level = model.profile.remap_within(Level::Low, scope.turn.ceiling).level;
    }
    let (level, input) = (request.level, estimated_input(&request));
    let start =
        CallStart { model: model.clone(), level, fast: None, purpose: Purpose::Search, input };
    let call = scope.context.host.start_call(start).await?;
    let count = |delta: StreamDelta<'_>| call.count(delta);
    let outcome = scope.context.agent.providers.search(&request, tool, &count).await;
    match outcome {
        Ok(Findings { completion, sources, fee }) => {
            call.with_fee(fee).complete(completion.usage, &completion.reply);
            Ok(format!("{}{FINDINGS_HEADING}{}", listed(&sources), completion.reply.text.trim()))
        }
        Err(error) => {
            call.fail();
            Err(failed(error))
        }
    }
}

fn listed(sources: &[SearchSource]) -> String {
    let mut seen = HashSet::new();
    let items = sources.iter().filter_map(|source| {
        let url = Url::parse(&source.url).ok().filter(|url| url.as_str().len() <= MAX_URL_BYTES)?;
        let (title, excerpt) = (single_line(&source.title, 150), single_line(&source.excerpt, 500));
        let item = format!("- [{title}]({}) {excerpt}", link_target(&url));
        seen.insert(url).then(|| item.trim_end().to_owned())
    });
    let items: Vec<_> = items.take(MAX_SOURCES).collect();
    if items.is_empty() { "No sources were found.".into() } else { items.join("\n") }
}

fn failed(detail: impl ToString) -> ToolError {
    ToolError::new(text::search_failed(), detail)
}
