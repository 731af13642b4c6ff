use std::{collections::BTreeSet, fs, path::Path};

use fluent_bundle::FluentResource;

use super::*;

fn declared() -> impl Iterator<Item = &'static (&'static str, &'static [&'static str])> {
    messages::DECLARED.iter().chain(tool_messages::DECLARED)
}

/// Each message of a locale file with the variables that it uses, sorted by id.
fn worded(source: &str) -> Vec<(&str, BTreeSet<&str>)> {
    let mut messages: Vec<(&str, BTreeSet<&str>)> = Vec::new();
    for line in source.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with(|c: char| c.is_ascii_alphabetic()) {
            messages.push((identifier(line), BTreeSet::new()));
        }
        if let Some((_, variables)) = messages.last_mut() {
            variables
                .extend(line.split('$').skip(1).map(identifier).filter(|name| !name.is_empty()));
        }
    }
    messages.sort();
    messages
}

fn identifier(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}

/// The source files below `path`, without tests and the declarations of the messages.
fn product_code(path: &Path) -> String {
    match fs::read_dir(path) {
        _ if ["text/messages.rs", "tool_messages.rs", "tests.rs"]
            .iter()
            .any(|end| path.ends_with(end)) =>
        {
            String::new()
        }
        Ok(entries) => entries.flatten().map(|entry| product_code(&entry.path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap_or_default(),
    }
}

#[test]
fn every_locale_words_exactly_the_declared_messages_with_their_arguments() {
    let declared = declared().map(|(id, names)| (*id, names.iter().copied().collect()));
    let declared: Vec<(&str, BTreeSet<&str>)> = declared.collect();
    for language in Language::all() {
        let (tag, source) = (language.tag(), language.source());
        let errors = FluentResource::try_new(source.clone()).err().map(|(_, errors)| errors);
        assert_eq!(errors, None, "in {tag}.ftl");
        let worded = worded(&source);
        let missing: Vec<_> = declared.iter().filter(|entry| !worded.contains(entry)).collect();
        let unknown: Vec<_> = worded.iter().filter(|entry| !declared.contains(entry)).collect();
        assert!(missing.is_empty(), "{tag}.ftl lacks {missing:?}");
        assert!(unknown.is_empty(), "{tag}.ftl has the undeclared {unknown:?}");
        assert_eq!(worded.len(), declared.len(), "{tag}.ftl words a message twice");
    }
}

#[test]
fn every_declared_message_is_used() {
    let code = product_code(Path::new("src"));
    let used: BTreeSet<_> = code.split("text::").skip(1).map(identifier).collect();
    let is_used =
        |id: &&str| used.contains(id) || ["digit_groups", "weekday_and_time"].contains(id);
    let unused: Vec<_> = declared().map(|(id, _)| *id).filter(|id| !is_used(id)).collect();
    assert!(unused.is_empty(), "nothing says {unused:?}");
}

#[test]
fn a_message_holds_its_cause_and_adds_no_isolation_marks() {
    let text = job_failed("Backup", stopped(0));
    assert_eq!(text.to_string(), "The scheduled job \"Backup\" failed. Stopped.");
}

#[test]
fn an_argument_is_never_read_as_fluent_syntax() {
    assert_eq!(approved("{ $person } {").to_string(), "{ $person } { is approved.");
}

#[test]
fn counts_are_grouped_in_thousands() {
    let cases = [(0, "0"), (999, "999"), (1000, "1,000"), (12_003_040, "12,003,040")];
    for (number, expected) in cases {
        assert_eq!(Text::count(number).to_string(), expected);
    }
}

#[test]
fn a_client_s_tag_finds_the_nearest_language() {
    for (tag, expected) in [
        ("de-AT", Some("de")),
        ("DE_de", Some("de")),
        ("zh-hans", Some("zh-CN")),
        ("zh-TW", Some("zh-CN")),
        ("en-US", Some("en")),
        ("pt-br", None),
        ("den", None),
        ("", None),
    ] {
        assert_eq!(Language::find(tag).map(Language::tag), expected, "{tag}");
    }
}

#[test]
fn every_value_can_be_typed_as_it_is_shown() {
    let values = "off on minimal low medium high xhigh adaptive max ultra auto full stream";
    for language in Language::all() {
        for value in values.split(' ') {
            assert_eq!(in_english(&value_name(value).render(language)), value, "{language:?}");
        }
        assert_eq!(in_english(&button_default().render(language)), "default");
        assert_eq!(Language::named(language.name()), Some(language));
    }
}

#[test]
fn numbers_plurals_and_times_follow_the_language() {
    let german = Language::find("de").unwrap();
    for (text, expected) in [
        (Text::count(1_234_567), "1.234.567"),
        (dollars(decimal("0", "05")), "0,05 $"),
        (mcp_tools(1), "1 Werkzeug"),
        (mcp_tools(2), "2 Werkzeuge"),
        (Text::time("Tue 2027-01-05 09:30 CET"), "Di. 2027-01-05 09:30 CET"),
    ] {
        assert_eq!(text.render(german), expected);
    }
}
