//! `web_fetch`: the text of a URL, in pages.

use async_trait::async_trait;
use encoding_rs::Encoding;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::{sync::Semaphore, time::timeout};
use url::Url;

use super::{
    FETCH,
    download::{self, Download, Redirects, failed},
    html, provenance,
};
use crate::{
    agent::{
        ApprovalRequest, Label, Privilege, Scope, Tool, ToolError, read_arguments, tool_spec,
        tools::{approval, label_argument},
    },
    config::{tools::ToolsConfig, web::AllowedHost},
    documents, encoding,
    provider::ToolSpec,
    text,
};

/// With its heading, a page stays under the limit on a tool's output.
const PAGE_BYTES: usize = 24_000;

/// Fetched documents are read one at a time, which leaves a parser free for the files that people send.
static DOCUMENTS: Semaphore = Semaphore::const_new(1);

pub(in crate::agent::tools) struct WebFetch {
    spec: ToolSpec,
    allowed_hosts: Vec<AllowedHost>,
}

#[derive(Deserialize, JsonSchema)]
struct FetchArguments<'a> {
    url: &'a str,
    page: Option<u32>,
}

impl WebFetch {
    pub(in crate::agent::tools) fn new(config: &ToolsConfig) -> Self {
        let about = "Read a web page or a PDF. Copy the URL exactly from a person's message or a result. \
            Link to the pages that you use.";
        let spec = tool_spec::<FetchArguments>(FETCH, about);
        Self { spec, allowed_hosts: config.web.fetch.allow_hosts.clone() }
    }
}

#[async_trait]
impl Tool for WebFetch {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn label(&self, arguments: &Value) -> Label {
        Label::new("🌐", text::title_web_fetch(), label_argument(arguments, "url"))
    }

    async fn run(&self, arguments: &Value, scope: &Scope<'_>) -> Result<String, ToolError> {
        let FetchArguments { url, page } = read_arguments(arguments)?;
        let mut url = super::links::parse(url.trim(), "https")
            .map_err(|error| ToolError::bad_arguments(format!("url: {error}")))?;
        url.set_fragment(None);
        download::check(&url, &self.allowed_hosts)?;
        // This comes before the lookup of the host, whose name can carry text too.
        let redirects = authorise(&url, scope).await?;
        let download = download::download(url, &self.allowed_hosts, redirects).await?;
        let number = page.unwrap_or(1).max(1) as usize;
        if documents::may_be_document(&download.body) {
            let busy = |_| failed("Other documents are being read. Try again later.");
            let _permit = timeout(download::TIMEOUT, DOCUMENTS.acquire()).await.map_err(busy)?;
            let text = documents::extract_text(&download.body).await.map_err(failed)?;
            return select_page(&download.url, &text, number);
        }
        let read = move || select_page(&download.url, &text_of(&download)?, number);
        tokio::task::spawn_blocking(read).await.map_err(failed)?
    }
}

/// Returns once `url` may be fetched, and says where it may lead.
async fn authorise(url: &Url, scope: &Scope<'_>) -> Result<Redirects, ToolError> {
    if provenance::was_given(url, scope) {
        return Ok(Redirects::Anywhere);
    }
    // Where an owner has a guest's tools, a guest's text may have steered the model. The owner
    // must then see each URL, even on a host that is always allowed.
    let asks_each_time = scope.turn.privilege != Privilege::Owner;
    if asks_each_time && !scope.turn.caller.owner {
        let advice = "Use a URL exactly as a person wrote it or a result gave it, or ask the \
            person to send this one.";
        return Err(ToolError::new(text::url_not_given(), advice));
    }
    let host = Some(url.authority());
    let request = ApprovalRequest { text: url.as_str(), file: None, host, asks_each_time };
    approval::ask(request, scope.context.host, "The page was not fetched.").await?;
    Ok(Redirects::SameHost)
}

fn text_of(Download { url, content_type, body, .. }: &Download) -> Result<String, ToolError> {
    let mut parameters = content_type.split(';').map(str::trim);
    let kind = parameters.next().unwrap_or_default();
    let charset = parameters.find_map(|parameter| parameter.strip_prefix("charset="));
    let is_text = kind.is_empty()
        || kind.starts_with("text/")
        || ["json", "xml", "javascript", "yaml"].iter().any(|end| kind.ends_with(end));
    let text = match charset.and_then(|name| Encoding::for_label(name.trim_matches('"').as_bytes()))
    {
        _ if !is_text => None,
        Some(encoding) => Some(encoding.decode(body).0.into_owned()),
        None => encoding::decode(body),
    };
    let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| failed("It is not text."))?;
    let is_html = kind.contains("html") || kind.is_empty() && text.trim_start().starts_with('<');
    Ok(if is_html { html::to_markdown(&text, url) } else { text })
}

fn select_page(url: &Url, text: &str, number: usize) -> Result<String, ToolError> {
    if text.trim().is_empty() {
        return Err(failed("It has no text. It may need JavaScript, which is not run."));
    }
    let pages = split_pages(text);
    let count = pages.len();
    let page = pages
        .get(number - 1)
        .ok_or_else(|| ToolError::bad_arguments(format!("page: the last one is {count}")))?;
    Ok(format!("Page {number} of {count} from {url}\n\n{page}"))
}

/// Splits after white space where it can, so that no link is cut in two.
fn split_pages(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while text.len() > PAGE_BYTES {
        let most = text.floor_char_boundary(PAGE_BYTES);
        let gap = |c: char| text[..most].rfind(c).filter(|at| *at > PAGE_BYTES / 2);
        let (page, rest) = text.split_at(gap('\n').or_else(|| gap(' ')).map_or(most, |at| at + 1));
        pages.push(page);
        text = rest;
    }
    pages.push(text);
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_bounded_and_lose_nothing() {
        for (piece, end) in [("a line\n", "\n"), ("thé ", " "), ("€€x", "")] {
            let text = piece.repeat(12_001);
            let pages = split_pages(&text);
            assert_eq!(pages.concat(), text);
            assert!(pages.iter().all(|page| page.len() <= PAGE_BYTES && page.ends_with(end)));
        }
    }
}
