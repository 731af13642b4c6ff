use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::settings::is_word_of;

fn reading(text: &str) -> ParsedMessage {
    parse(source(text, &["@bot".into()]))
}

fn source<'a>(text: &'a str, handles: &'a [String]) -> ParserInput<'a> {
    let is_value = &|setting, value: &str| {
        is_word_of(setting, in_english(value)) || (setting == Setting::Model && value == "a/b:1")
    };
    ParserInput { text, literal: &[], handles, has_more: false, is_value }
}

fn written(directives: &[Directive]) -> String {
    let one = |d: &Directive| format!("{}={}", d.setting, d.value.as_deref().unwrap_or("?"));
    directives.iter().map(one).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_message_of_directives_is_read_however_it_is_typed() {
    for (text, expected) in [
        ("/t high", "think=high"),
        ("  /THINKING:\u{a0}Low. \n", "think=Low"),
        ("／ｔ：ｈｉｇｈ！", "think=high"),
        ("\u{feff}/t\nhigh", "think=high"),
        ("@bot, /think@BOT:extra high", "think=extra high"),
        ("/t think hard /v on", "think=think hard verbose=on"),
        ("/t on /reason", "think=on reasoning=?"),
        ("/think:", "think=?"),
        ("/think\u{a0}: high\u{202f}! /v on …", "think=high verbose=on"),
        ("\u{2066}/t high\u{2069}", "think=high"),
        ("/t /v", "think=? verbose=?"),
        ("/t big @bot", "think=big"),
        ("@bot/t high", "think=high"),
        ("/model a/b:1", "model=a/b:1"),
        ("/model:a/b:1", "model=a/b:1"),
        ("/usage on", "usage=on"),
    ] {
        let ParsedMessage::Directives(found) = reading(text) else {
            panic!("{text:?} was not directives")
        };
        assert_eq!(written(&found), expected, "{text:?}");
    }
}

#[test]
fn an_inline_directive_is_cut_with_one_separator() {
    for (text, left, expected) in [
        ("/t high  why", " why", "think=high"),
        ("a  b /t high c", "a  b c", "think=high"),
        ("a /t high\nb", "a\nb", "think=high"),
        ("a\r\n/t high\r\nb", "a\r\nb", "think=high"),
        ("a\n/t high", "a", "think=high"),
        ("a /t high /v full", "a", "think=high verbose=full"),
        ("/t high, why?", "why?", "think=high"),
        ("/t high: why ?", "why ?", "think=high"),
        ("/t extra high why", "why", "think=extra high"),
        ("/t on\nwhy", "why", "think=on"),
        ("/t low fix:\n```\n  /t high\n```", "fix:\n```\n  /t high\n```", "think=low"),
        ("请证明勾股定理。/t high", "请证明勾股定理。", "think=high"),
        ("/t high请证明", "请证明", "think=high"),
        ("/t high，请证明", "请证明", "think=high"),
        ("/t:extra high、これは何？", "これは何？", "think=extra high"),
        ("先/fast on再/t:low说\n好", "先再说\n好", "fast=on think=low"),
        ("好／ｔ　ｈｉｇｈ\n请", "好\n请", "think=high"),
        ("/t default /think about it", "/think about it", "think=default"),
    ] {
        let ParsedMessage::Text { text: found, inline, .. } = reading(text) else {
            panic!("{text:?} was not text")
        };
        assert_eq!((found.as_str(), written(&inline).as_str()), (left, expected), "{text:?}");
    }
}

#[test]
fn what_only_looks_like_a_directive_is_untouched() {
    for text in [
        "/think about this",
        "/think on this",
        "hello /think world",
        "/thinker high now",
        "/verbose list three rivers",
        "/model the weather",
        "a/t high",
        "@bots/t high",
        "ls /t high/low",
        "`/t high`",
        "```\n/t high",
        "> /t high\nquoted",
        ">>> said\n/t high",
        "code:\n\n    /t high",
        "why /t\nhigh is it",
        "say /think@other high",
        "/help me with this",
        "my /usage on disk",
        "/",
        "打开/tmp/文件",
        "和/t 有关",
        "`请/t high`",
        "/stop是什么意思",
        "/tmp",
        "/net",
        "/thnik about this problem",
    ] {
        let untouched =
            ParsedMessage::Text { text: text.into(), inline: Vec::new(), leading: false };
        assert_eq!(reading(text), untouched);
    }
}

#[test]
fn text_that_the_platform_marks_is_no_directive() {
    let marked = [4..11, 0..1];
    let found = parse(ParserInput { literal: &marked, ..source("see /t high", &[]) });
    assert_eq!(
        found,
        ParsedMessage::Text { text: "see /t high".into(), inline: Vec::new(), leading: false }
    );
}

#[test]
fn a_directive_under_a_photo_is_inline() {
    let ParsedMessage::Text { text, inline, leading } =
        parse(ParserInput { has_more: true, ..source("/t high", &[]) })
    else {
        panic!("the photo would be dropped")
    };
    assert_eq!((text.as_str(), written(&inline).as_str(), leading), ("", "think=high", true));
}

#[test]
fn commands_take_their_argument_and_other_bots_keep_theirs() {
    assert_eq!(reading("/Reset@bot"), ParsedMessage::Command(Command::New, String::new()));
    assert_eq!(
        reading("@bot /retry: extra high!"),
        ParsedMessage::Command(Command::Retry, "extra high".into())
    );
    assert_eq!(reading("/retry /t:high"), ParsedMessage::Command(Command::Retry, "high".into()));
    assert_eq!(reading("/new !"), ParsedMessage::Command(Command::New, String::new()));
    assert_eq!(reading("/start Ab_9"), ParsedMessage::Command(Command::Start, "Ab_9".into()));
    assert_eq!(reading("/think@other high"), ParsedMessage::Foreign);
    assert_eq!(reading("/weather@other"), ParsedMessage::Foreign);
}

#[test]
fn a_translated_value_counts_only_where_it_is_no_part_of_a_sentence() {
    for (text, left, expected) in [
        ("/t hoch Warum?", "Warum?", "think=hoch"),
        ("Warum /t sehr hoch nicht?", "Warum nicht?", "think=sehr hoch"),
        ("@bot /t aus /v an Wie spät?", "@bot Wie spät?", "think=aus verbose=an"),
        ("Wie spät? /t aus", "Wie spät?", "think=aus"),
        ("/t 高 为什么", "为什么", "think=高"),
        ("/t高，为什么", "为什么", "think=高"),
        ("为什么/t：关闭", "为什么", "think=关闭"),
        ("/t高/v开 为什么", "为什么", "think=高 verbose=开"),
    ] {
        let ParsedMessage::Text { text: found, inline, .. } = reading(text) else {
            panic!("{text:?} was not text")
        };
        assert_eq!((&*found, &*written(&inline)), (left, expected), "{text:?}");
    }
    for text in [
        "Ich schalte /verbose aus und warte",
        "/t an wen schreibe ich",
        "/t standard deviation of 3 and 4",
        "/t高中数学怎么学",
        "请问 /t 中国有多大",
        "3000元/t高于去年",
    ] {
        let unchanged =
            ParsedMessage::Text { text: text.into(), inline: Vec::new(), leading: false };
        assert_eq!(reading(text), unchanged);
    }
}

#[test]
fn directives_may_come_before_a_command() {
    let high = vec![Directive::set(Setting::Thinking, "high")];
    let both = |command, argument: &str| {
        ParsedMessage::DirectivesAndCommand(high.clone(), command, argument.into())
    };
    assert_eq!(reading("/t high /status"), both(Command::Status, ""));
    assert_eq!(reading("/t high /stop@bot all"), both(Command::Stop, "all"));
    assert!(matches!(reading("/t high /help me out"), ParsedMessage::Text { .. }));
}

#[test]
fn a_lone_near_miss_gets_a_suggestion() {
    for (typed, meant) in [
        ("/thnik high", "/think high"),
        ("/t high /reasonign on", "/t high /reasoning on"),
        ("/thnik:extra high", "/think extra high"),
        ("@bot /Models", "/model"),
        ("/stats", "/status"),
        ("/resoning on", "/reasoning on"),
        ("/stp", "/stop"),
    ] {
        assert_eq!(reading(typed), ParsedMessage::NearMiss(meant.into()));
    }
}

#[test]
fn every_menu_entry_is_understood() {
    for entry in MENU {
        assert!(reading(&format!("/{}", entry.name)).addresses_bot(), "{}", entry.name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_loses_only_what_its_directives_cover(text in "(/t|/v|／|high|on|:|@bot|`|```|>| |\u{a0}|\r\n|\n|é|文|高|。|x){0,24}") {
        if let ParsedMessage::Text { text: left, inline, .. } = reading(&text) {
            let mut original = text.chars();
            prop_assert!(left.chars().all(|c| original.any(|o| o == c)));
            prop_assert_eq!(left.matches('é').count(), text.matches('é').count());
            prop_assert_eq!(left.matches('文').count(), text.matches('文').count());
            prop_assert_eq!(left == text, inline.is_empty());
        }
    }

    #[test]
    fn a_leading_directive_leaves_the_rest_as_it_was(rest in "[a-z][a-z `>\t\né]{0,40}") {
        let ParsedMessage::Text { text, .. } = reading(&format!("/t high {rest}")) else { panic!("not text") };
        prop_assert_eq!(text, rest);
    }
}
