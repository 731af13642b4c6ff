//! Separates reasoning in inline tags from the answer.

/// A model's text, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// What may be shown as the answer.
    pub answer: String,
    /// What is reasoning.
    pub reasoning: String,
    /// Whether a closing tag came without an opening one.
    pub orphan_close: bool,
}

/// Takes `raw` apart.
pub fn split(raw: &str, _ended: bool) -> Split {
    Split { answer: raw.into(), ..Split::default() }
}
