//! The tools that reach the web. Everyone gets them, so they must not expose the daemon's network
//! or carry private text out.

mod address;
mod download;
mod fetch;
mod html;
mod links;
pub(in crate::agent) mod provenance;
mod search;
mod search_service;

pub(super) use fetch::WebFetch;
pub use html::to_markdown as html_to_markdown;
pub use links::mentions as mentions_url;
pub(crate) use provenance::WRITTEN_BY_MODEL;
pub(in crate::agent) use search::SearchPlugin;

const FETCH: &str = "web_fetch";
const SEARCH: &str = "web_search";
/// In a search's result, it separates the sources from the text that a model wrote about them.
const FINDINGS_HEADING: &str = "\n\nFindings:\n";
const USER_AGENT: &str = concat!("thinkd/", env!("CARGO_PKG_VERSION"));
