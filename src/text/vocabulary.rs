//! The words that people may type in each language, such as `hoch` for `high`.
//!
//! They are one-line terms at the top of each locale file. Only those lines are read, once a word is
//! looked up, so that no file is parsed for this.

use std::sync::LazyLock;

use super::Language;

pub(super) struct Vocabulary {
    pub(super) language: Language,
    /// What the language calls itself.
    pub(super) name: String,
    /// Each word in lower case, with the English word that it stands for.
    pub(super) words: Vec<(String, String)>,
}

/// In the order of [`Language::all`].
pub(super) static VOCABULARIES: LazyLock<Vec<Vocabulary>> =
    LazyLock::new(|| Language::all().map(read).collect());

fn read(language: Language) -> Vocabulary {
    let (source, mut name, mut words) = (language.source(), String::new(), Vec::new());
    for (term, value) in source.lines().filter_map(|line| line.strip_prefix('-')?.split_once(" = "))
    {
        if let Some(english) = term.strip_prefix("typed-") {
            words.extend(value.split(',').map(|word| (word.trim().to_lowercase(), english.into())));
        } else if term == "name" {
            name = value.into();
        }
    }
    Vocabulary { language, name, words }
}

impl Vocabulary {
    pub(super) fn translate(&self, lower_case: &str) -> Option<&str> {
        self.words.iter().find(|(word, _)| word == lower_case).map(|(_, english)| english.as_str())
    }
}

/// The English word that `typed` stands for in any language, or else `typed` itself.
pub fn in_english(typed: &str) -> &str {
    let word = typed.to_lowercase();
    VOCABULARIES.iter().find_map(|vocabulary| vocabulary.translate(&word)).unwrap_or(typed)
}
