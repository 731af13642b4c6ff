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

pub(super) struct LinePrompt(Editor<PromptHelper, DefaultHistory>);

/// The result of reading a line.
pub(super) enum LineInput {
    Line(String),
    /// Ctrl-C.
    Interrupted,
    /// Ctrl-D, or the end of a pipe.
    Ended,
}

#[derive(Default)]
struct PromptHelper {
    /// The lines that Tab completes.
    completions: Vec<String>,
    masked: bool,
}

impl LinePrompt {
    pub(super) fn new() -> anyhow::Result<Self> {
        // Masking uses the highlighter, which runs only if colours are on.
        let config = Config::builder().color_mode(ColorMode::Forced);
        let mut editor = Editor::with_config(config.completion_type(CompletionType::List).build())?;
        editor.set_helper(Some(PromptHelper::default()));
        Ok(Self(editor))
    }

    pub(super) fn complete(&mut self, completions: Vec<String>) {
        self.0.set_helper(Some(PromptHelper { completions, masked: false }));
    }

    /// A printer that writes above the line being typed, if this is a terminal.
    pub(super) fn printer(&mut self) -> Option<impl ExternalPrinter + Send + use<>> {
        self.0.create_external_printer().ok()
    }

    /// Reads a line and adds it to the history.
    pub(super) fn read(&mut self, prompt: &str) -> anyhow::Result<LineInput> {
        let input = self.read_once(prompt)?;
        if let LineInput::Line(line) = &input {
            self.0.add_history_entry(line)?;
        }
        Ok(input)
    }

    /// Reads an answer and trims it. A `secret` one is shown as asterisks.
    pub(super) fn ask(&mut self, question: &str, secret: bool) -> anyhow::Result<Option<String>> {
        let helper = self.0.helper_mut().map(std::mem::take);
        self.0.set_helper(Some(PromptHelper { completions: Vec::new(), masked: secret }));
        let input = self.read_once(question);
        self.0.set_helper(helper);
        Ok(match input? {
            LineInput::Line(line) => Some(line.trim().into()),
            LineInput::Interrupted | LineInput::Ended => None,
        })
    }

    fn read_once(&mut self, prompt: &str) -> anyhow::Result<LineInput> {
        match self.0.readline(prompt) {
            Ok(line) => Ok(LineInput::Line(line)),
            Err(ReadlineError::Interrupted) => Ok(LineInput::Interrupted),
            Err(ReadlineError::Eof) => Ok(LineInput::Ended),
            Err(error) => Err(error.into()),
        }
    }
}

impl Completer for PromptHelper {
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

impl Highlighter for PromptHelper {
    fn highlight<'a>(&self, line: &'a str, _: usize) -> Cow<'a, str> {
        if self.masked { "*".repeat(line.chars().count()).into() } else { line.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
        self.masked
    }
}

impl Hinter for PromptHelper {
    type Hint = String;
}

impl Validator for PromptHelper {}

impl Helper for PromptHelper {}
