use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::split;

#[test]
fn reasoning_is_separated_from_the_answer() {
    let cases = [
        ("a < b, <b>c</b>", "a < b, <b>c</b>", ""),
        ("<think>why</think>\n\nSo.", "So.", "why"),
        ("A <THOUGHT >one</ thought>B<thinking>two", "A B", "one\n\ntwo"),
        ("why</think>So.", "So.", "why"),
        ("<think>add them<final>9</final>", "9", "add them"),
        ("<think>add them<final>9</think>\n", "9", "add them"),
        ("aside <final>9</final> more", "9", ""),
        ("<think>use <final> tags</think>9", "9", "use\n\ntags"),
        ("<think>as <final>x</final></think><final>9</final>", "9", "as\n\nx"),
        ("\n<think>All there is.", "All there is.", ""),
        ("<think>one</think><think>two", "", "one\n\ntwo"),
        ("Use `<think>` or\n```\n</think>\n```", "Use `<think>` or\n```\n</think>\n```", ""),
        ("<think>`</think>` ends it</think>So.", "So.", "`</think>` ends it"),
        ("<think>it`s easy</think>Run `ls`.", "Run `ls`.", "it`s easy"),
        ("<think>it`s</think><final>`ls`</final>", "`ls`", "it`s"),
        ("<think>\n```\nopen</think>So.", "So.", "```\nopen"),
        ("<think>\n```\na</think>So.<think>b</think>", "So.", "```\na\n\nb"),
        ("So. <thi", "So. <thi", ""),
    ];
    for (raw, answer, reasoning) in cases {
        let parts = split(raw, true);
        assert_eq!((&*parts.answer, &*parts.reasoning), (answer, reasoning), "{raw:?}");
        assert_eq!(parts.unpaired_closing_tag, raw.starts_with("why"), "{raw:?}");
    }
}

/// Tags, their halves and code marks in any order. Each `Ж` stands for content.
fn noise() -> impl Strategy<Value = String> {
    let pieces = "<think>|</think>|<Thought >|</ thinking>|<final>|</final>|<|</|<thi|nk>|>|`|\n```\n| |\n\n|Ж|ЖЖ|😀";
    let pieces = select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(pieces, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_prefix_shows_reasoning_or_a_tag(
        blocks in prop::collection::vec(("[a-zé ]{0,6}", "think|thinking|thought", "[0-9€\n]{1,6}"), 1..4),
    ) {
        let raw: String =
            blocks.iter().map(|(text, tag, secret)| format!("{text}<{tag}>{secret}</{tag}>")).collect();
        let visible: String = blocks.iter().map(|(text, ..)| text.as_str()).collect();
        for (end, _) in raw.char_indices() {
            let shown = split(&raw[..end], false).answer;
            prop_assert!(visible.trim_start().starts_with(shown.trim()), "{shown:?}");
        }
        prop_assert_eq!(split(&raw, true).answer, visible.trim());
    }

    #[test]
    fn backticks_in_a_block_never_cost_the_answer(
        secret in "[0-9 \n`~]{0,12}",
        answer in "(a|`b`| |\n```\nc\n```\n){0,4}z",
        wrapped: bool,
    ) {
        let (open, close) = if wrapped { ("<final>", "</final>") } else { ("", "") };
        let parts = split(&format!("<think>{secret}</think>{open}{answer}{close}"), true);
        prop_assert_eq!((&*parts.answer, &*parts.reasoning), (answer.trim(), secret.trim()));
    }

    #[test]
    fn content_is_never_doubled_and_only_a_final_tag_drops_any(raw in noise(), ended: bool) {
        let (parts, content) = (split(&raw, ended), |text: &str| text.matches('Ж').count());
        let kept = content(&parts.answer) + content(&parts.reasoning);
        prop_assert!(kept == content(&raw) || (kept < content(&raw) && raw.contains("<final>")));
    }

    #[test]
    fn tags_in_a_code_block_are_text(code in noise()) {
        let raw = format!("Like this:\n~~~\n{code}\n~~~\nDone.");
        prop_assert_eq!(split(&raw, true).answer, raw);
    }
}
