use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{MessagePart, Style};

fn limit(units: usize) -> Limit {
    Limit { units, spans: 8, markup: |_| 0 }
}

fn marked(part: &MessagePart) -> Vec<(&str, Style)> {
    part.spans.iter().map(|span| (&part.text[span.range.clone()], span.style.clone())).collect()
}

fn texts(parts: &[MessagePart]) -> Vec<&str> {
    parts.iter().map(|part| part.text.as_str()).collect()
}

#[test]
fn what_is_not_markup_stays() {
    for text in [
        "2*3_4",
        "2*3*4 and 2**3 + 4**2",
        "(a+b)**2 + (c)**2, (a)*b*(c)",
        "f(**kwargs) g(**options)",
        "call __init__ on snake_case_name",
        "from ~5~ to ~9",
        "one\ntwo\n\nthree",
        "if x:\n  go",
        "7. seven\n7. again\n9) nine",
        "1. a\n\n2. b",
        "42.",
        "a <b>c</b> & d",
        "<div>\nraw\n</div>",
        r"C:\.config and \\host",
        "make \\\nall",
        "**unfinished",
        "[half](http",
        "#",
        "```",
        "see\n\n[1]: https://example.com",
    ] {
        let part = styled(text);
        assert_eq!(part.text.replace("\n\n9)", "\n9)").trim_end(), text);
        assert_eq!(part.spans, [], "{text}");
    }
}

#[test]
fn markup_becomes_spans() {
    let link = Style::Link("https://a.example/x".into());
    for (source, text, spans) in [
        ("# Title\nbody", "Title\n\nbody", vec![("Title", Style::Bold)]),
        ("*a* ~~b~~", "a b", vec![("a", Style::Italic), ("b", Style::Strike)]),
        ("**a `b`**", "a b", vec![("a ", Style::Bold), ("b", Style::Code)]),
        ("[`a`](https://a.example/x)", "a", vec![("a", link)]),
        ("[Al](tg://user?id=7)", "Al (tg://user?id=7)", vec![]),
        ("> a\n> > b\n\nc", "a\n\nb\n\nc", vec![("a\n\nb", Style::Quote)]),
        ("- a\n  - b\n- c\n\nd", "• a\n  • b\n• c\n\nd", vec![]),
        (r"1\. \*a\*", "1. *a*", vec![]),
        ("```rs\n  a\n\nb", "  a\n\nb", vec![("  a\n\nb", Style::Block(Some("rs".into())))]),
    ] {
        let part = styled(source);
        assert_eq!((part.text.as_str(), marked(&part)), (text, spans));
    }
}

#[test]
fn emphasis_works_beside_any_punctuation() {
    for (before, inside, after) in [
        ("", "注意：", "请看"),
        ("这是", "“引用”", "的话"),
        ("これは", "「重要」", "です"),
        ("정답은 ", "100%", "입니다"),
        ("GPT4", "很好", "。"),
        ("هذا ", "مهم؟", "نعم"),
        ("यह", "(सच)", "है"),
    ] {
        for (sign, style) in [("*", Style::Italic), ("**", Style::Bold), ("~~", Style::Strike)] {
            let part = styled(&[before, sign, inside, sign, after].concat().repeat(2));
            assert_eq!(part.text, [before, inside, after].concat().repeat(2));
            assert_eq!(marked(&part), [(inside, style.clone()), (inside, style)]);
        }
    }
    assert_eq!(marked(&styled("**Note:**this")), [("Note:", Style::Bold)]);
}

#[test]
fn a_bad_url_is_spelled_out_and_the_other_styles_stay() {
    for url in ["https://{host}.example", "httpx://a.example", "http://a.example:0", "http://.a"] {
        let part = styled(&format!("**a** [b]({url})"));
        assert_eq!(
            (marked(&part), &part.text),
            (vec![("a", Style::Bold)], &format!("a b ({url})"))
        );
    }
}

#[test]
fn a_table_is_aligned_monospace_with_every_cell() {
    let source = "| name | n |\n|---|--:|\n| **日本** | 100 |\n| x | 2 | extra |";
    let table = "name |   n\n-----+----\n日本 | 100\nx    |   2 | extra";
    assert_eq!(marked(&styled(source)), [(table, Style::Block(None))]);
    assert_eq!(fenced(&unfenced(&format!("{source}\n\nend"))), format!("```\n{table}\n```\n\nend"));
}

#[test]
fn cuts_prefer_paragraphs_then_lines_then_words() {
    for (text, expected) in [
        ("aaaaaa\n\nb\ncccc", ["aaaaaa", "b\ncccc"]),
        ("aaaa\nbb cc dd", ["aaaa", "bb cc dd"]),
        ("aaa bbb cccc", ["aaa bbb ", "cccc"]),
        ("a😀😀😀😀😀", ["a😀😀😀😀", "😀"]),
        ("aaaaaaaaae\u{301}", ["aaaaaaaaa", "e\u{301}"]),
    ] {
        assert_eq!(texts(&split(&MessagePart::plain(text), limit(10))), expected);
    }
    assert_eq!(split(&MessagePart::plain(" \n\n\t"), limit(10)), []);
}

#[test]
fn a_code_block_is_reopened_in_the_next_part() {
    let whole = unfenced("Look:\n~~~py\nfirst = 1\n  second = '```'\n");
    let parts = split(&whole, Limit { markup: fence_units, ..limit(30) });
    assert_eq!(
        parts.iter().map(fenced).collect::<Vec<_>>(),
        ["Look:\n```py\nfirst = 1\n```", "```py\n  second = '``\u{200b}`'\n```"]
    );
}

#[test]
fn a_tail_shows_the_end_with_its_style() {
    let part = tail(&styled("start **0123456789**"), limit(6));
    assert_eq!((part.text.as_str(), marked(&part)), ("…56789", vec![("56789", Style::Bold)]));
    assert_eq!(tail(&MessagePart::plain("short"), limit(6)).text, "short");
}

/// Markdown-like noise, in which each `Ж` stands for content.
fn noise() -> impl Strategy<Value = String> {
    let pieces = vec![
        "Ж",
        "ЖЖ ",
        " Ж",
        "😀",
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "    ",
        "\t",
        "*",
        "**",
        "_",
        "__",
        "~",
        "~~",
        "`",
        "\n```\n",
        "\n```rs\n",
        "\n> ",
        "\n- ",
        "\n12. ",
        "\n# ",
        "[",
        "![",
        "](https://a.example)",
        "](Ж)",
        "|",
        "\n|Ж|Ж|\n|-|-|\n",
        "<b>",
        "\\",
        "2",
        "&amp;",
        "。",
        "$",
        "$$",
        "\\(",
        "\\)",
        "^",
        "\n---\n",
    ];
    prop::collection::vec(prop::sample::select(pieces), 0..80).prop_map(|pieces| pieces.concat())
}

fn content(text: &str) -> usize {
    text.matches('Ж').count()
}

fn assert_nested(part: &MessagePart) {
    for (index, outer) in part.spans.iter().enumerate() {
        assert!(part.text.get(outer.range.clone()).is_some_and(|text| !text.is_empty()));
        for inner in part.spans[index + 1..].iter().filter(|s| s.range.start < outer.range.end) {
            assert!(outer.range.start <= inner.range.start && inner.range.end <= outer.range.end);
            let is_code = |style: &Style| matches!(style, Style::Code | Style::Block(_));
            assert!(!is_code(&outer.style), "{part:?}");
            assert!(!is_code(&inner.style) || outer.style == Style::Quote, "{part:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn styled_parts_fit_nest_and_lose_nothing(source in noise(), most in 8..120_usize) {
        let whole = styled(&source);
        prop_assert_eq!(content(&whole.text), content(&source));
        prop_assert!(!whole.text.contains(emphasis::FILLER));
        let parts = split(&whole, limit(most));
        for part in parts.iter().chain([&tail(&whole, limit(most))]) {
            prop_assert!(units(&part.text) <= most && part.spans.len() <= 8);
            assert_nested(part);
        }
        let ink = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(ink(&texts(&parts).concat()), ink(&whole.text));
        let in_spans = |part: &MessagePart| marked(part).iter().map(|(text, _)| content(text)).sum::<usize>();
        prop_assert_eq!(parts.iter().map(in_spans).sum::<usize>(), in_spans(&whole));
    }

    #[test]
    fn fenced_parts_fit_and_lose_nothing(source in noise(), most in 50..120_usize) {
        let (whole, limit) = (unfenced(&source), Limit { markup: fence_units, ..limit(most) });
        let parts: Vec<_> = split(&whole, limit).iter().map(fenced).collect();
        prop_assert_eq!(content(&parts.concat()), content(&source));
        prop_assert!(parts.iter().chain([&fenced(&tail(&whole, limit))]).all(|part| units(part) <= most));
    }

    #[test]
    fn every_part_of_a_long_block_is_fenced(lines in prop::collection::vec("[a-z` ]{0,70}x", 1..30)) {
        let whole = unfenced(&format!("~~~rs\n{}", lines.join("\n")));
        for part in split(&whole, Limit { markup: fence_units, ..limit(60) }).iter().map(fenced) {
            prop_assert!(part.starts_with("```rs\n") && part.ends_with("\n```"));
            prop_assert_eq!(part.matches("```").count(), 2);
        }
    }
}
