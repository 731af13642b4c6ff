//! Decides whether a URL was given to the model or composed by it. A composed URL can carry
//! private text to whoever runs its server.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::{Position, Url};

use super::{
    FETCH, FINDINGS_HEADING, SEARCH,
    links::{self, mentions},
};
use crate::{
    agent::{HEARTBEAT_FILE, Scope, prompt},
    conversation::{
        BACKGROUND_HEADING, Entry, PERSON_QUOTE_HEADING, Question, ToolCall, ToolResult,
    },
};

/// The paragraph of a question's context which says that no person wrote its text.
pub(crate) const WRITTEN_BY_MODEL: &str = "[You wrote the text below yourself, earlier.]";

/// In a summary, it separates the model's text from the links that people had written.
const KEPT_LINKS_HEADING: &str = "\n\n[Links that people wrote]\n";
/// How much of the latest links a summary keeps.
const MAX_KEPT_LINK_BYTES: usize = 2000;

/// Whether a person wrote `url`, or a page, a search or an MCP server supplied it.
pub(super) fn was_given(url: &Url, scope: &Scope<'_>) -> bool {
    let mut scopes: Vec<_> =
        std::iter::successors(Some(scope), |scope| scope.context.parent).collect();
    scopes.reverse();
    let entries = scopes.iter().flat_map(|scope| {
        // A sub-agent's question is its task, which a model wrote.
        let is_subagent = scope.context.depth > 0;
        let all = scope.turn.history.entries.iter().chain(&scope.turn.steps);
        all.filter(move |entry| !(is_subagent && matches!(entry, Entry::Question(_))))
    });
    let workspace = &scope.turn.persona.workspace;
    let rooms = scope.turn.caller.rooms();
    let mut summaries = scopes.iter().filter_map(|scope| scope.turn.history.summary.as_deref());
    was_given_in(entries, url)
        || summaries.any(|summary| mentions(split_summary(summary).1, url))
        || rooms
            .iter()
            .filter_map(|room| room.system_prompt.as_ref())
            .any(|text| mentions(text, url))
        || mentions(&scope.context.agent.prompts.get(workspace, scope.turn.is_owners_own()), url)
        || workspace.join(HEARTBEAT_FILE).is_file()
            && prompt::section(workspace, HEARTBEAT_FILE).is_some_and(|text| mentions(&text, url))
}

/// Once the model has passed `url` to a tool, a result that holds it may be an echo.
fn was_given_in<'a>(entries: impl IntoIterator<Item = &'a Entry>, url: &Url) -> bool {
    let (entries, mut may_be_echo): (Vec<_>, _) = (entries.into_iter().collect(), false);
    entries.iter().enumerate().any(|(index, entry)| match entry {
        Entry::Reply(reply) => {
            may_be_echo |= reply.calls.iter().any(|call| passes_on(call, url, &entries[..index]));
            false
        }
        Entry::Results(_) if may_be_echo => false,
        _ => is_source_of(entry, url),
    })
}

fn is_source_of(entry: &Entry, url: &Url) -> bool {
    match entry {
        Entry::Question(question) => written_by_people(question).any(|text| mentions(text, url)),
        Entry::Reply(_) => false,
        Entry::Results(results) => results.iter().any(|result| supplies(result, url)),
    }
}

fn written_by_people(question: &Question) -> impl Iterator<Item = &String> {
    let is_persons = !question.context.iter().any(|paragraph| paragraph == WRITTEN_BY_MODEL);
    let others = question.context.iter().filter(|paragraph| {
        [BACKGROUND_HEADING, PERSON_QUOTE_HEADING].iter().any(|it| paragraph.starts_with(it))
    });
    others.chain(is_persons.then_some(&question.text))
}

/// The model's text in a stored summary, and the links that [`with_kept_links`] added to it.
pub(in crate::agent) fn split_summary(summary: &str) -> (&str, &str) {
    summary.split_once(KEPT_LINKS_HEADING).unwrap_or((summary, ""))
}

/// Adds to a model's `summary` the `earlier` links and those that people wrote in `entries`, so that
/// they can still be fetched. The model cannot write the heading itself.
pub(in crate::agent) fn with_kept_links(summary: &str, earlier: &str, entries: &[Entry]) -> String {
    let texts = entries.iter().filter_map(Entry::as_question).flat_map(written_by_people);
    let all: Vec<_> =
        earlier.lines().chain(texts.flat_map(|text| links::written_in(text))).collect();
    let (mut kept, mut room) = (Vec::new(), MAX_KEPT_LINK_BYTES);
    for link in all.into_iter().rev() {
        if link.len() < room && !kept.contains(&link) {
            room -= link.len() + 1;
            kept.insert(0, link);
        }
    }
    let summary = summary.replace(KEPT_LINKS_HEADING.trim(), "Links:");
    if kept.is_empty() { summary } else { summary + KEPT_LINKS_HEADING + &kept.join("\n") }
}

/// Whether `call`, which follows the `earlier` entries, may make a tool repeat `url`.
fn passes_on(call: &ToolCall, url: &Url, earlier: &[&Entry]) -> bool {
    fn holds(value: &Value, url: &Url) -> bool {
        match value {
            Value::String(text) => mentions(text, url),
            Value::Array(items) => items.iter().any(|item| holds(item, url)),
            Value::Object(fields) => {
                fields.iter().any(|(name, field)| mentions(name, url) || holds(field, url))
            }
            _ => false,
        }
    }
    let Ok(arguments) = call.arguments.parse() else { return false };
    if call.name != FETCH {
        return holds(&arguments, url);
    }
    // A page can repeat parts of its own URL.
    let fetched = arguments["url"].as_str().and_then(|it| links::parse(it.trim(), "https").ok());
    fetched.is_some_and(|fetched| {
        names_other_host(&fetched, url) && !earlier.iter().any(|it| is_source_of(it, &fetched))
    })
}

/// Whether `link` is on another host than `url`, and the path or query of `url` names that host.
fn names_other_host(url: &Url, link: &Url) -> bool {
    let rest = percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy().to_lowercase();
    link.host_str().is_some_and(|host| url.authority() != link.authority() && rest.contains(host))
}

fn supplies(result: &ToolResult, url: &Url) -> bool {
    let text = result.text();
    match result.name.as_str() {
        _ if result.failed => false,
        SEARCH => text.split(FINDINGS_HEADING).take(1).any(|sources| mentions(sources, url)),
        // The heading ends with the page's own URL, no part of which counts by itself.
        FETCH => text.split_once('\n').is_some_and(|(heading, page)| {
            heading.ends_with(&format!(" {url}")) || mentions(page, url)
        }),
        name => name.contains("__") && mentions(&text, url),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conversation::Reply;

    #[test]
    fn a_result_counts_only_if_it_comes_from_outside_and_is_no_echo() {
        const URL: &str = "https://a.test/x";
        let step = |name: &str, arguments: &str, failed| {
            let call = ToolCall { id: "1".into(), name: name.into(), arguments: arguments.into() };
            let results = Entry::Results(vec![ToolResult::new(&call, URL.into(), failed)]);
            vec![Entry::Reply(Reply { calls: vec![call], ..Reply::default() }), results]
        };
        let asked = |context: &str, text: &str| {
            let (context, text) = (vec![context.into()], text.into());
            vec![Entry::Question(Question { context, text, ..Question::default() })]
        };
        let echo = || step("demo__echo", r#"{"a": ["\u0068ttps://a.test/x"]}"#, false);
        for (entries, expected) in [
            (asked("", URL), true),
            (asked(URL, "hi"), false),
            (asked(WRITTEN_BY_MODEL, URL), false),
            (step("demo__find", "{}", false), true),
            (step("demo__find", "{}", true), false),
            (step("read", "{}", false), false),
            (step("subagent", "{}", false), false),
            (echo(), false),
            ([echo(), asked("", URL)].concat(), true),
        ] {
            assert_eq!(was_given_in(&entries, &URL.parse().unwrap()), expected, "{entries:?}");
        }
    }

    #[test]
    fn a_page_cannot_supply_a_url_that_the_model_put_in_its_address() {
        const LINK: &str = "https://b.test/secret";
        const CARRIER: &str = "https://a.test/?q=https%3A%2F%2FB.test%2Fsecret";
        for (written, fetched, page, expected) in [
            ("", "https://a.test/", LINK, true),
            ("", LINK, "Text.", true),
            ("", "https://a.test/?q=,https://b.test/secret", "Text.", false),
            ("", CARRIER, LINK, false),
            (CARRIER, CARRIER, LINK, true),
        ] {
            let arguments = format!(r#"{{"url": "{fetched}"}}"#).as_str().into();
            let call = ToolCall { id: "1".into(), name: FETCH.into(), arguments };
            let result =
                ToolResult::new(&call, format!("Page 1 of 1 from {fetched}\n\n{page}"), false);
            let entries = [
                Entry::Question(Question { text: written.into(), ..Question::default() }),
                Entry::Reply(Reply { calls: vec![call], ..Reply::default() }),
                Entry::Results(vec![result]),
            ];
            assert_eq!(was_given_in(&entries, &LINK.parse().unwrap()), expected, "{fetched}");
        }
    }
}
