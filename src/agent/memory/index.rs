//! Finds the notes that share words with a text.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
};

/// Words are truncated to this many letters, so that most endings are ignored.
const STEM: usize = 6;
/// How many bytes of a query count.
const QUERY_LIMIT: usize = 4_000;
/// Words that say nothing about a subject. Other languages rely on rare words weighing more.
const STOP_WORDS: [&str; 36] = [
    "am", "an", "and", "are", "as", "at", "be", "but", "by", "can", "do", "does", "for", "has",
    "have", "how", "in", "is", "it", "me", "my", "not", "of", "on", "or", "so", "that", "the",
    "this", "to", "was", "we", "what", "with", "you", "your",
];

/// One person's notes by id, which grows with time.
#[derive(Default)]
pub(super) struct NoteIndex {
    pub(super) notes: BTreeMap<u32, String>,
    /// The ids of the notes that contain each term.
    postings: HashMap<u64, Vec<u32>>,
}

impl NoteIndex {
    pub(super) fn add(&mut self, id: u32, note: String) {
        terms(&note).into_iter().for_each(|term| self.postings.entry(term).or_default().push(id));
        self.notes.insert(id, note);
    }

    pub(super) fn remove(&mut self, id: u32) {
        for term in terms(&self.notes.remove(&id).unwrap_or_default()) {
            self.postings.entry(term).or_default().retain(|note_id| *note_id != id);
        }
    }

    /// The latest notes that fit in `bytes`.
    pub(super) fn latest(&self, mut bytes: usize) -> BTreeMap<u32, String> {
        let fitting = self.notes.iter().rev().map_while(|(id, note)| {
            bytes = bytes.checked_sub(note.len())?;
            Some((*id, note.clone()))
        });
        fitting.collect()
    }

    /// The best `limit` notes for `query`: rare words weigh more, and the newer wins a tie.
    pub(super) fn search(&self, query: &str, limit: usize) -> Vec<(u32, String)> {
        let mut scores = HashMap::<u32, f64>::new();
        let query = terms(&query[..query.floor_char_boundary(QUERY_LIMIT)]);
        for postings in query.iter().filter_map(|term| self.postings.get(term)) {
            let weight = (self.notes.len() as f64 / postings.len() as f64).ln_1p();
            postings.iter().for_each(|id| *scores.entry(*id).or_default() += weight);
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        ranked
            .iter()
            .take(limit)
            .filter_map(|(id, _)| Some((*id, self.notes.get(id)?.clone())))
            .collect()
    }
}

/// The distinct terms of `text`: stems of words or, in scripts without spaces, each pair of
/// characters and each ideograph.
fn terms(text: &str) -> Vec<u64> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() || unspaced(c));
    let words = words.filter(|word| word.len() > 1 && !STOP_WORDS.contains(word));
    let mut terms: Vec<_> = words.map(|word| hash(stem(word))).collect();
    let pairs = text.chars().zip(text.chars().skip(1));
    terms.extend(pairs.filter(|(a, b)| unspaced(*a) && unspaced(*b)).map(hash));
    terms.extend(text.chars().filter(|c| ('\u{3400}'..='\u{9FFF}').contains(c)).map(hash));
    terms.sort_unstable();
    terms.dedup();
    terms
}

fn stem(word: &str) -> &str {
    if word.contains(|c: char| c.is_ascii_digit()) {
        return word;
    }
    let word = word.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(word);
    word.char_indices().nth(STEM).map_or(word, |(end, _)| &word[..end])
}

/// Thai, Lao, kana, ideographs, and Hangul, whose particles cling to the word.
fn unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

fn hash(term: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    term.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::NoteIndex;

    #[test]
    fn notes_are_found_by_their_rarest_words_in_any_script() {
        let mut index = NoteIndex::default();
        let notes = [
            "My cat is called Miso",
            "Allergic to peanuts",
            "The cat sitter comes on Fridays",
            "Живёт в Новосибирске",
            "我的猫叫小白",
            "Locker 12345678",
            "Locker 12345699",
        ];
        (1..).zip(notes).for_each(|(id, note)| index.add(id, note.into()));
        let found = |index: &NoteIndex, query| -> Vec<_> {
            index.search(query, 2).into_iter().map(|(id, _)| id).collect()
        };
        let cases: [(&str, &[u32]); 7] = [
            ("What is my CAT called?", &[1, 3]),
            ("cats", &[3, 1]),
            ("any allergies?", &[2]),
            ("погода, Новосибирск", &[4]),
            ("猫几岁", &[5]),
            ("12345678", &[6]),
            ("what is the time", &[]),
        ];
        for (query, expected) in cases {
            assert_eq!(found(&index, query), expected, "{query}");
        }
        index.remove(3);
        assert_eq!(found(&index, "cat sitter"), [1]);
    }
}
