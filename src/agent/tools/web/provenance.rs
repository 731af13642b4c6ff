//! Decides whether a URL was given to the model or composed by it. A composed URL can carry
//! private text to whoever runs its server.

use serde_json::Value;
use url::{Position, Url};

use super::{FETCH, FINDINGS_HEADING, SEARCH};
use crate::{
    agent::{HEARTBEAT_FILE, Scope, prompt},
    conversation::{BACKGROUND_HEADING, Entry, ToolCall, ToolResult},
};

/// The paragraph of a question's context which says that no person wrote its text.
pub(crate) const WRITTEN_BY_MODEL: &str = "[You wrote the text below yourself, earlier.]";

/// How many punctuation marks after a URL may belong to the sentence around it.
const MAX_TRAILING_MARKS: usize = 4;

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
    was_given_in(entries, url)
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
    let mut may_be_echo = false;
    entries.into_iter().any(|entry| match entry {
        Entry::Question(question) => {
            let mut paragraphs = question.context.iter();
            !paragraphs.clone().any(|paragraph| paragraph == WRITTEN_BY_MODEL)
                && mentions(&question.text, url)
                || paragraphs.any(|it| it.starts_with(BACKGROUND_HEADING) && mentions(it, url))
        }
        Entry::Reply(reply) => {
            may_be_echo |= reply.calls.iter().any(|call| passes_on(call, url));
            false
        }
        Entry::Results(results) => {
            !may_be_echo && results.iter().any(|result| supplies(result, url))
        }
    })
}

fn passes_on(call: &ToolCall, url: &Url) -> bool {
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
    call.name != FETCH && call.arguments.parse().is_ok_and(|arguments| holds(&arguments, url))
}

fn supplies(result: &ToolResult, url: &Url) -> bool {
    let text = result.text();
    match result.name.as_str() {
        _ if result.failed => false,
        SEARCH => text.split(FINDINGS_HEADING).take(1).any(|sources| mentions(sources, url)),
        name => (name == FETCH || name.contains("__")) && mentions(&text, url),
    }
}

/// Whether `text` holds the whole of `url`. The fragment is ignored, since it is never sent, and
/// the scheme may be left out.
pub fn mentions(text: &str, url: &Url) -> bool {
    let is_separator = |c: char| c.is_whitespace() || "<>\"`\\，。、；！？（）「」“”".contains(c);
    let words = text.split(is_separator).flat_map(|word| word.split("]("));
    words.filter(|word| word.contains(['.', ':'])).any(|word| {
        let start = ["http://", "https://"].iter().filter_map(|scheme| word.find(scheme)).min();
        let word = match start {
            Some(start) => &word[start..],
            None => word.trim_start_matches(|c: char| !c.is_alphanumeric()),
        };
        let mut candidate = before_unmatched_parenthesis(word);
        for _ in 0..=MAX_TRAILING_MARKS {
            if parse(candidate, url.scheme()).is_ok_and(|written| is_same(&written, url)) {
                return true;
            }
            match candidate.strip_suffix(|c: char| ".,;:!?')]}*_»".contains(c)) {
                Some(shorter) => candidate = shorter,
                None => break,
            }
        }
        false
    })
}

/// Reads a URL that may lack its scheme.
pub(super) fn parse(text: &str, default_scheme: &str) -> Result<Url, url::ParseError> {
    match text.split_once("://") {
        Some((scheme, _)) if scheme.chars().all(|c| c.is_ascii_alphabetic()) => Url::parse(text),
        _ => Url::parse(&format!("{default_scheme}://{text}")),
    }
}

fn is_same(a: &Url, b: &Url) -> bool {
    a[..Position::AfterQuery] == b[..Position::AfterQuery]
}

fn before_unmatched_parenthesis(word: &str) -> &str {
    let mut depth = 0_isize;
    let end = word.find(|c: char| {
        depth += isize::from(c == '(') - isize::from(c == ')');
        depth < 0
    });
    &word[..end.unwrap_or(word.len())]
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;
    use crate::conversation::{Question, Reply};

    #[test]
    fn a_url_is_found_in_prose_but_never_a_part_or_an_extension_of_it() {
        for (text, url, expected) in [
            ("See https://a.test/x.", "https://a.test/x", true),
            ("(https://A.test/x?q=1#top)!", "https://a.test/x?q=1#end", true),
            ("[a](https://a.test/x)[b](https://b.test)c", "https://b.test/", true),
            ("[a](https://a.test/x)[b](https://b.test)c", "https://a.test/x", true),
            ("https://a.test/Tea_(meal), yes", "https://a.test/Tea_(meal)", true),
            ("what is on *a.test/thé*?", "https://a.test/th%C3%A9", true),
            ("请看https://a.test/x，谢谢", "https://a.test/x", true),
            (r#"{"url":"https://a.test/x"}"#, "https://a.test/x", true),
            ("https://a.test/x", "https://a.test/x?secret", false),
            ("https://a.test/x", "https://secret.a.test/x", false),
            ("https://a.test/x", "https://a.test:8/x", false),
            ("https://a.test/x", "http://a.test/x", false),
            ("https://a.test/xy", "https://a.test/x", false),
            ("https://a.test.example", "https://a.test", false),
            ("me@a.test", "https://a.test", false),
        ] {
            assert_eq!(mentions(text, &url.parse().unwrap()), expected, "{text} {url}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_written_url_is_found_but_no_url_that_adds_to_it(
            (host, path) in ("[a-z]{1,8}\\.test", "(/[a-zé0-9_.~-]{0,5}[a-z]){0,3}(\\?[a-z]=[a-z0-9]{1,4})?"),
            (before, after) in select(&[
                ("", ""), ("see ", "."), ("(", ")!"), ("[a](", ")"), ("<", ">"), ("**", "**,"),
                ("看", "。"), ("\"", "\""), ("`", "`"),
            ][..]),
            secret in "[a-z0-9]{1,8}",
        ) {
            let text = format!("{before}https://{host}{path}{after}");
            let is_found = |url: String| mentions(&text, &url.parse().unwrap());
            let written = format!("https://{host}{path}");
            prop_assert!(is_found(written.clone()));
            for composed in [
                format!("{written}{secret}"),
                format!("{written}/{secret}"),
                format!("{written}?{secret}"),
                format!("https://{secret}.{host}{path}"),
                format!("https://{secret}@{host}{path}"),
            ] {
                prop_assert!(!is_found(composed));
            }
        }
    }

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
}
