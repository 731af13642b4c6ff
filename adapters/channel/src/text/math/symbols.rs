//! The Unicode characters for LaTeX's symbols.

/// Each word is the name of a command, followed by its character.
const OPERATORS: &str = "times× cdot· div÷ pm± mp∓ ast∗ star⋆ circ∘ bullet∙ oplus⊕ otimes⊗ \
    le≤ leq≤ leqslant≤ ge≥ geq≥ geqslant≥ ne≠ neq≠ lt< gt> ll≪ gg≫ approx≈ equiv≡ sim∼ simeq≃ \
    cong≅ propto∝ perp⊥ parallel∥ mid∣ nmid∤ in∈ notin∉ ni∋ subset⊂ subseteq⊆ supset⊃ supseteq⊇ \
    cup∪ cap∩ setminus∖ land∧ wedge∧ lor∨ vee∨ to→ rightarrow→ leftarrow← gets← leftrightarrow↔ \
    Rightarrow⇒ Leftarrow⇐ Leftrightarrow⇔ longrightarrow⟶ Longrightarrow⟹ implies⟹ iff⟺ mapsto↦ \
    rightleftharpoons⇌ uparrow↑ downarrow↓ vdash⊢ models⊨ therefore∴ because∵ colon:";

/// In the same form as [`OPERATORS`].
const OTHERS: &str = "alphaα betaβ gammaγ deltaδ epsilonϵ varepsilonε zetaζ etaη thetaθ varthetaϑ \
    iotaι kappaκ lambdaλ muμ nuν xiξ piπ rhoρ sigmaσ tauτ upsilonυ phiϕ varphiφ chiχ psiψ omegaω \
    GammaΓ DeltaΔ ThetaΘ LambdaΛ XiΞ PiΠ SigmaΣ UpsilonΥ PhiΦ PsiΨ OmegaΩ \
    infty∞ partial∂ nabla∇ sum∑ prod∏ int∫ iint∬ oint∮ forall∀ exists∃ neg¬ lnot¬ emptyset∅ \
    varnothing∅ alephℵ hbarℏ ellℓ angle∠ triangle△ square□ blacksquare■ checkmark✓ degree° prime′ \
    dagger† top⊤ bot⊥ dots… ldots… cdots⋯ langle⟨ rangle⟩ lfloor⌊ rfloor⌋ lceil⌈ rceil⌉ \
    vert| lvert| rvert| Vert‖ lVert‖ rVert‖ |‖";

/// Commands that stand for their own name.
pub(super) const FUNCTIONS: &str = "sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh \
    log ln lg exp lim max min sup inf det dim gcd deg arg ker Pr";

/// Some characters, and what each of them becomes.
pub(super) type Alphabet = (&'static str, &'static str);

pub(super) const SUPERSCRIPTS: Alphabet =
    ("0123456789+-=()abcdefghijklmnoprstuvwxyzT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ");
pub(super) const SUBSCRIPTS: Alphabet =
    ("0123456789+-=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ");
pub(super) const BLACKBOARD: Alphabet = ("CEFHNPQRZ", "ℂ𝔼𝔽ℍℕℙℚℝℤ");

pub(super) fn named(name: &str) -> Option<char> {
    find(OPERATORS, name).or_else(|| find(OTHERS, name))
}

pub(super) fn is_operator(name: &str) -> bool {
    find(OPERATORS, name).is_some()
}

fn find(table: &str, name: &str) -> Option<char> {
    table.split(' ').find_map(|word| {
        let mut characters = word.chars();
        characters.next_back().filter(|_| characters.as_str() == name)
    })
}

/// `text` without its spaces, if `alphabet` has all of its characters.
pub(super) fn mapped(text: &str, (from, to): Alphabet) -> Option<String> {
    text.chars().filter(|c| *c != ' ').map(|c| to.chars().nth(from.find(c)?)).collect()
}

pub(super) fn is_script(c: char) -> bool {
    SUPERSCRIPTS.1.contains(c) || SUBSCRIPTS.1.contains(c)
}

/// Bold letters name vectors. A bold number means the same as a plain one.
pub(super) fn bold(c: char) -> Option<char> {
    match c {
        'A'..='Z' => char::from_u32('𝐀' as u32 + c as u32 - 'A' as u32),
        'a'..='z' => char::from_u32('𝐚' as u32 + c as u32 - 'a' as u32),
        _ => (!c.is_alphabetic()).then_some(c),
    }
}
