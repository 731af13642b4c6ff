//! Reads a file of questions, with their expected answers if it has any.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, bail, ensure};
use serde_json::{Map, Value};

use crate::encoding;

const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_QUESTIONS: usize = 10_000;
const QUESTION_NAMES: [&str; 4] = ["question", "prompt", "input", "q"];
const ANSWER_NAMES: [&str; 5] = ["expected", "answer", "expected answer", "expected_answer", "a"];

#[derive(Debug, PartialEq)]
pub(super) struct Question {
    pub(super) text: String,
    pub(super) expected: Option<String>,
}

impl Question {
    fn new(text: &str, expected: Option<&str>) -> Self {
        let expected = expected.map(str::trim).filter(|expected| !expected.is_empty());
        Self { text: text.trim().into(), expected: expected.map(String::from) }
    }
}

/// Returns at least one question.
pub(super) fn read(path: &Path) -> anyhow::Result<Vec<Question>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_FILE_BYTES, "the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    parse(&encoding::decode(&bytes).context("the file is not text")?, &extension)
}

fn parse(text: &str, extension: &str) -> anyhow::Result<Vec<Question>> {
    let mut questions = match extension {
        "csv" => from_table(text, b",;\t")?,
        "tsv" => from_table(text, b"\t")?,
        _ if extension.contains("json") || text.trim_start().starts_with("{\"") => from_json(text)?,
        _ => text.split(['\n', '\r']).map(|line| Question::new(line, None)).collect(),
    };
    questions.retain(|question| !question.text.is_empty());
    ensure!(!questions.is_empty(), "the file has no questions");
    ensure!(questions.len() <= MAX_QUESTIONS, "the file has more than {MAX_QUESTIONS} questions");
    Ok(questions)
}

/// Takes JSON Lines, or one array of the same items.
fn from_json(text: &str) -> anyhow::Result<Vec<Question>> {
    let mut items = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        match value.context("it is not valid JSON")? {
            Value::Array(more) => items.extend(more),
            item => items.push(item),
        }
    }
    let read = |(index, item): (usize, &Value)| {
        let question = item.as_str().map(|text| Question::new(text, None));
        let question = question.or_else(|| from_object(item.as_object()?));
        question.with_context(|| format!("item {} has no \"question\"", index + 1))
    };
    items.iter().enumerate().map(read).collect()
}

fn from_object(object: &Map<String, Value>) -> Option<Question> {
    let field = |names: &[&str]| {
        let (_, value) =
            object.iter().find(|(key, value)| is_one_of(key, names) && !value.is_null())?;
        Some(value.as_str().map_or_else(|| value.to_string(), String::from))
    };
    Some(Question::new(&field(&QUESTION_NAMES)?, field(&ANSWER_NAMES).as_deref()))
}

/// The header says which of `delimiters` the table has. Without a header, the first column holds the
/// questions and the second the answers.
fn from_table(text: &str, delimiters: &[u8]) -> anyhow::Result<Vec<Question>> {
    let rows = |delimiter| {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(text.as_bytes())
            .into_records()
    };
    let header = delimiters.iter().find_map(|delimiter| {
        let header = rows(*delimiter).next()?.ok()?;
        let column = |names: &[&str]| header.iter().position(|name| is_one_of(name, names));
        Some((*delimiter, header.len(), column(&QUESTION_NAMES)?, column(&ANSWER_NAMES)))
    });
    let (delimiter, width, question, answer) = header.unwrap_or((delimiters[0], 2, 0, Some(1)));
    let mut questions = Vec::new();
    for row in rows(delimiter).skip(header.is_some().into()) {
        let row = row?;
        if row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            let line = row.position().map_or(0, csv::Position::line);
            bail!(
                "line {line} has more than {width} columns; put a question that has commas in double quotes"
            );
        }
        questions.push(Question::new(
            row.get(question).unwrap_or_default(),
            answer.and_then(|column| row.get(column)),
        ));
    }
    Ok(questions)
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_the_same_questions() {
        let expected = [Question::new("Two, plus two?", Some("4")), Question::new("Why?", None)];
        for (extension, text) in [
            ("jsonl", "{\"question\":\"Two, plus two?\",\"expected\":4}\r\n\n\"Why?\"\n"),
            (
                "txt",
                "{\"prompt\":\"Two, plus two?\",\"answer\":\"4\"}\n{\"q\":\"Why?\",\"a\":null}",
            ),
            ("json", "[{\"Question\":\"Two, plus two?\",\"answer\":\"4\"},\n\"Why?\"]"),
            ("csv", "\"Two, plus two?\", 4\r\nWhy?\r\n,\r\n"),
            ("csv", "Id;Answer; Question\n1;4;Two, plus two?\n2;;Why?"),
            ("tsv", "Two, plus two?\t4\nWhy?"),
        ] {
            assert_eq!(parse(text, extension).unwrap(), expected, "{text}");
        }
        assert_eq!(parse("\n Why? \r\n", "txt").unwrap(), expected[1..]);
    }

    #[test]
    fn an_error_says_where_it_is() {
        for (extension, text, part) in [
            ("csv", "question,answer\nTwo, plus two?,4", "line 2 has more than 2 columns"),
            ("jsonl", "{\"question\":\"a\"}\n{\"text\":\"b\"}", "item 2 has no"),
            ("jsonl", "{\"question\":\"a\"}\n{question}", "line 2"),
            ("txt", " \n", "no questions"),
        ] {
            let error = format!("{:#}", parse(text, extension).unwrap_err());
            assert!(error.contains(part), "{error}");
        }
    }
}
