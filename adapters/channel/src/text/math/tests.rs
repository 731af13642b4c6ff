use proptest::{prelude::*, test_runner::RngSeed};

use super::symbols::{BLACKBOARD, SUBSCRIPTS, SUPERSCRIPTS};
use crate::{
    Style,
    text::{fenced, styled, unfenced},
};

#[test]
fn simple_formulas_become_unicode_on_both_platforms() {
    for (source, text) in [
        (r"$\le 40$, \(3 \times 4\) and $\|v\|_2$", "≤ 40, 3 × 4 and ‖v‖₂"),
        (r"$5 buys $x^2$ or $6", "$5 buys x² or $6"),
        (r"the $n$th of $a_1 * a_{n+1}$ at $30^\circ$", "the nth of a₁ ∗ aₙ₊₁ at 30°"),
        (r"$$x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}$$", "x = (-b ± √(b² - 4ac))/(2a)"),
        ("So\n\\[\nE\n=\n\\frac{1}{2} m v^2\n\\]\nholds", "So\nE = (1/2) m v²\nholds"),
        (r"$\sqrt{2}x \in \mathbb{R}$, $2\sin\theta$", "(√2)x ∈ ℝ, 2 sin θ"),
        (r"所以$a^2+b^2=c^2$成立", "所以a²+b²=c²成立"),
        (r"$\boxed{1{,}000 \text{ km}}$ or 5$\mu$m", "1,000 km or 5μm"),
    ] {
        assert_eq!(styled(source).text, text);
        assert_eq!(fenced(&unfenced(source)), text);
    }
}

#[test]
fn other_formulas_become_monospace_with_every_character() {
    for latex in [r"e^{i\pi}", r"2\frac{1}{2}", r"x_{b} * y_{c}", r"\unknown{a}", "2^{2^n}", "a}^2"]
    {
        let part = styled(&format!("so ${latex}$."));
        assert_eq!(
            (&part.text[part.spans[0].range.clone()], &part.spans[0].style),
            (latex, &Style::Code)
        );
        assert_eq!(fenced(&unfenced(&format!(r"so \({latex}\)."))), format!("so `{latex}`."));
    }
    let matrix = "\\begin{pmatrix}\na & b \\\\\n- c & d\n\\end{pmatrix}";
    assert_eq!(fenced(&unfenced(&format!("$$\n{matrix}\n$$"))), format!("```\n{matrix}\n```"));
    let quoted = format!("> $$\n> {}\n> $$", matrix.replace('\n', "\n> "));
    assert_eq!(styled(&quoted).text, matrix);
}

#[test]
fn prices_variables_code_and_urls_are_left_alone() {
    for source in [
        "$5 or $6, $5-$10, US$5 to US$7, 5$ or 6$",
        "$5 or 6$",
        "价格是$5，折扣后是4$。",
        "$5/month ($)",
        "rated $$ or $$",
        "$HOME/$USER and ${a}-${b} and $(a)/$(b)",
        "`$x^2$` and\n```\n\\(y\\)\n```",
        "https://a.example/?$a=1$",
        r"\[1\] \(see above\) \$x^2\$",
        r"unfinished $\frac{1}{",
    ] {
        assert_eq!(super::without_latex(source), source);
    }
}

#[test]
fn a_formula_makes_no_markup() {
    assert_eq!(styled("$> 5$ and $[a](b)$").text, "> 5 and [a](b)");
    let table = styled("| a | b |\n|-|-|\n| $|x|$ | $\\|y\\|_q$ |").text;
    assert_eq!(table.lines().last(), Some(r"|x| | \|y\|_q"));
}

#[test]
fn every_letter_of_an_alphabet_has_its_character() {
    for (from, to) in [SUPERSCRIPTS, SUBSCRIPTS, BLACKBOARD] {
        assert_eq!(from.len(), to.chars().count());
    }
}

fn joined(pieces: &'static str) -> impl Strategy<Value = String> {
    let piece = prop::sample::select(pieces.split('¦').collect::<Vec<_>>());
    prop::collection::vec(piece, 1..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_formula_is_converted_whole_or_kept_whole(
        body in joined(r"Ж¦ ¦2¦{¦}¦^¦_¦*¦&¦\frac¦\sqrt¦\le ¦\hat¦\text¦\\¦{Ж}¦\é"),
    ) {
        let latex = format!(r"\pi {body}");
        let part = styled(&format!(r"a \({latex}\) b"));
        if part.spans.is_empty() {
            prop_assert!(!part.text.contains(['\\', '{', '^']), "{part:?}");
            prop_assert_eq!(part.text.matches('Ж').count(), body.matches('Ж').count());
        } else {
            prop_assert_eq!(part.text, format!("a {} b", latex.trim()));
        }
    }

    #[test]
    fn text_with_prices_never_changes(source in joined(" $5¦ $1,200.50¦-$6¦ ($3)¦ or¦/month¦ US$7¦.¦\n¦ **$9**¦，约$4元")) {
        prop_assert_eq!(super::without_latex(&source), source.as_str());
    }
}
