use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::{Progress, ReasoningTags, Split};

fn split(raw: &str, ended: bool) -> Split {
    let progress = if ended { Progress::Complete } else { Progress::Streaming };
    super::split(raw, ReasoningTags::Maybe, progress)
}

/// A reply of each family, in which the model thinks `Ж` and answers `42`.
const REPLIES: [&str; 24] = [
    "<seed:think>Ж</seed:think>42",
    "<mm:think>Ж</mm:think>42",
    "<think:opensource>Ж</think:opensource>42",
    "<ifm|think_faster>Ж</ifm|think_faster>42",
    "<|channel|>analysis<|message|>Ж<|end|><|start|>assistant<|channel|>final<|message|>42<|return|>",
    "<|start|>assistant<|channel|>analysis<|message|>Ж<|end|><|channel|>final<|message|>42",
    " to=self<|message|>Ж<|eom|><|start|>assistant to=user<|message|>42<|eot|>",
    "<|think|>Ж<|end|><|begin|>assistant<|content|>42<|end|>",
    "<|channel>thought\nЖ<channel|>42",
    "[THINK]Ж[/THINK]42",
    "◁think▷Ж◁/think▷42",
    "<|open|>think<|sep|>Ж<|close|>think<|sep|><|open|>response<|sep|>42<|close|>response<|sep|>",
    "<|START_THINKING|>Ж<|END_THINKING|><|START_RESPONSE|>42<|END_RESPONSE|>",
    "<|message_model|><|content_thinking|>Ж<|end_message|><|message_model|><|content_text|>42<|end_message|>",
    "<|begin_of_thought|>Ж<|end_of_thought|><|begin_of_solution|>42<|end_of_solution|>",
    "<|inner_prefix|>Ж<|inner_suffix|>42",
    "<|think:start|>Ж<|think:end|>42",
    "<|plamo:begin_think:plamo|>Ж<|plamo:end_think:plamo|>42",
    "[unused16]Ж[unused17]42",
    "<ctrl1>Ж<ctrl2>42",
    "<longcat_think>Ж</longcat_think>42",
    "Here is my thought process: Ж Here is my response: 42",
    "analysisЖassistantfinal42",
    "<think>Ж</think>42",
];

#[test]
fn no_familys_reasoning_or_marker_shows_at_any_point_of_the_stream() {
    for raw in REPLIES {
        let parts = split(raw, true);
        assert_eq!((&*parts.answer, &*parts.reasoning), ("42", "Ж"), "{raw}");
        for (end, _) in raw.char_indices() {
            assert!("42".starts_with(&split(&raw[..end], false).answer), "{}", &raw[..end]);
        }
    }
}

#[test]
fn reasoning_that_was_cut_off_is_not_an_answer() {
    let cut = |raw: &str, model| super::split(raw, model, Progress::Interrupted);
    for raw in REPLIES {
        let parts = cut(&raw[..raw.find('Ж').unwrap() + 'Ж'.len_utf8()], ReasoningTags::Maybe);
        assert_eq!((&*parts.answer, &*parts.reasoning), ("", "Ж"), "{raw}");
    }
    assert_eq!(cut("The prompt opened it", ReasoningTags::Always).answer, "");
    assert_eq!(cut("why</think>Half an ans", ReasoningTags::Always).answer, "Half an ans");
    assert_eq!(cut("Half an ans", ReasoningTags::Maybe).answer, "Half an ans");
}

#[test]
fn words_and_markers_that_an_answer_speaks_of_are_text() {
    for raw in [
        "It reasons after a <think> tag and then answers.",
        "Strip all up to the </think> tag first.",
        "Put it in a <final> tag, then stop.",
        "For Mistral, [THINK] opens a block.",
        "Phi ends a turn with <|end|>.",
        "Use a <think> tag and close it with `</think>`.",
        "Here's my thought process: first add, then divide.",
        "analysis of the data follows",
    ] {
        assert_eq!(split(raw, true), Split { answer: raw.into(), ..Split::default() });
    }
    assert_eq!(
        split("<think>a</think>Use a <think> tag here.", true).answer,
        "Use a <think> tag here."
    );
    assert_eq!(split("So <think> mull this </think> it is.", true).answer, "So  it is.");
}

#[test]
fn from_a_model_that_never_reasons_in_tags_only_closed_blocks_are_hidden() {
    let answer = |raw| super::split(raw, ReasoningTags::Never, Progress::Complete).answer;
    for raw in ["<think>", "The tag: <think>.", "a</think>b", "<final>!", "[/THINK]", REPLIES[21]] {
        assert_eq!(answer(raw), raw);
    }
    for raw in ["<thinking>Ж</thinking>42", "<think>Ж<final>42</final>", REPLIES[4]] {
        assert_eq!(answer(raw), "42");
    }
    assert_eq!(super::split("<thinking>Ж", ReasoningTags::Never, Progress::Streaming).answer, "");
}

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
        ("<think>use <final> tags</think>9", "9", "use <final> tags"),
        ("<think>as <final>x</final></think><final>9</final>", "9", "as\n\nx"),
        ("\n<think>All there is.", "All there is.", ""),
        ("<think>one</think><think>two", "", "one\n\ntwo"),
        ("Use `<think>` or\n```\n</think>\n```", "Use `<think>` or\n```\n</think>\n```", ""),
        ("<think>`</think>` ends it</think>So.", "So.", "`</think>` ends it"),
        ("<think>it`s easy</think>Run `ls`.", "Run `ls`.", "it`s easy"),
        ("<think>it`s</think><final>`ls`</final>", "`ls`", "it`s"),
        ("<think>\n```\nopen</think>So.", "So.", "```\nopen"),
        ("<think>\n```\na</think>So.<think>b</think>", "So.", "```\na\n\nb"),
        ("<think>[/THINK] or <|end|></think>So.", "So.", "[/THINK] or <|end|>"),
        ("why<|end|><|start|>assistant<|channel|>final<|message|>So.", "So.", "why"),
        ("why\n[BEGIN FINAL RESPONSE]\nSo.\n[END FINAL RESPONSE]<|end|>", "So.", "why"),
        ("<think>\nwhy\n</think>\n<answer>\nSo.\n</answer>", "So.", "why"),
        ("<think>why</think>\n\n<answer>So.</answer>", "<answer>So.</answer>", "why"),
        ("<|channel|>analysis<|message|>all there is", "", "all there is"),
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
        secret in "([0-9 \n`~]|\n~~~|\\[/THINK\\]){0,12}",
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
