//! Reads lines from a person, with editing on a terminal.

use std::borrow::Cow;

use rustyline::{
    ColorMode, CompletionType, Config, Context, Editor, ExternalPrinter, Helper,
    completion::Completer,
    error::ReadlineError,
    highlight::{CmdKind, Highlighter},
    hint::Hinter,
    history::DefaultHistory,
    validate::Validator,
};

pub(super) struct Prompt(Editor<Aids, DefaultHistory>);

/// What came instead of a line.
pub(super) enum Input {
    Line(String),
    /// Ctrl-C.
    Interrupted,
    /// Ctrl-D, or the end of a pipe.
    Ended,
}

#[derive(Default)]
struct Aids {
    /// The lines that Tab completes.
    completions: Vec<String>,
    masked: bool,
}

impl Prompt {
    pub(super) fn new() -> anyhow::Result<Self> {
        // The mask is a highlighter, which is off unless colours are on.
        let config = Config::builder().color_mode(ColorMode::Forced);
        let mut editor = Editor::with_config(config.completion_type(CompletionType::List).build())?;
        editor.set_helper(Some(Aids::default()));
        Ok(Self(editor))
    }

    pub(super) fn complete(&mut self, completions: Vec<String>) {
        self.0.set_helper(Some(Aids { completions, masked: false }));
    }

    /// What prints above the line that is being typed, if this is a terminal.
    pub(super) fn printer(&mut self) -> Option<impl ExternalPrinter + Send + use<>> {
        self.0.create_external_printer().ok()
    }

    /// Reads a line, which the arrow keys will bring back.
    pub(super) fn read(&mut self, prompt: &str) -> anyhow::Result<Input> {
        let input = self.read_once(prompt)?;
        if let Input::Line(line) = &input {
            self.0.add_history_entry(line)?;
        }
        Ok(input)
    }

    /// Reads an answer without its outer white space. One that is `secret` shows as stars.
    pub(super) fn ask(&mut self, question: &str, secret: bool) -> anyhow::Result<Option<String>> {
        let aids = self.0.helper_mut().map(std::mem::take);
        self.0.set_helper(Some(Aids { completions: Vec::new(), masked: secret }));
        let input = self.read_once(question);
        self.0.set_helper(aids);
        Ok(match input? {
            Input::Line(line) => Some(line.trim().into()),
            Input::Interrupted | Input::Ended => None,
        })
    }

    fn read_once(&mut self, prompt: &str) -> anyhow::Result<Input> {
        match self.0.readline(prompt) {
            Ok(line) => Ok(Input::Line(line)),
            Err(ReadlineError::Interrupted) => Ok(Input::Interrupted),
            Err(ReadlineError::Eof) => Ok(Input::Ended),
            Err(error) => Err(error.into()),
        }
    }
}

impl Completer for Aids {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..end];
        let start = typed.rfind(' ').map_or(0, |space| space + 1);
        let words = self.completions.iter().filter(|whole| whole.starts_with(typed));
        let words = words.map(|whole| &whole[start..]).filter(|word| !word.contains(' '));
        Ok((start, words.map(String::from).collect()))
    }
}

impl Highlighter for Aids {
    fn highlight<'a>(&self, line: &'a str, _: usize) -> Cow<'a, str> {
        if self.masked { "*".repeat(line.chars().count()).into() } else { line.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
        self.masked
    }
}

impl Hinter for Aids {
    type Hint = String;
}

impl Validator for Aids {}

impl Helper for Aids {}
