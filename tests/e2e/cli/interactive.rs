//! A running program whose input and output a test drives.

use std::{
    fs,
    io::Write,
    process::{Child, Command, ExitStatus, Stdio},
};

use tempfile::NamedTempFile;

use crate::harness::*;

pub(crate) struct InteractiveProcess {
    child: Child,
    output: NamedTempFile,
    /// How much of the output has been expected.
    read: usize,
}

impl InteractiveProcess {
    /// Starts `command`, with both of its outputs in one.
    pub(crate) fn new(mut command: Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        let file = || output.as_file().try_clone().unwrap();
        let child = command.stdin(Stdio::piped()).stdout(file()).stderr(file()).spawn().unwrap();
        Self { child, output, read: 0 }
    }

    /// Starts `thinkd` on a terminal, which util-linux's `script` provides.
    pub(crate) fn at_terminal(fixture: &Fixture, arguments: &[&str]) -> Self {
        let words = ["exec", env!("CARGO_BIN_EXE_thinkd")].into_iter();
        let line = shlex::try_join(words.chain(arguments.iter().copied())).unwrap();
        let mut command = fixture.command("script", &["-qefc", &line, "/dev/null"]);
        command.env("TERM", "xterm");
        Self::new(command)
    }

    pub(crate) fn press(&mut self, keys: &str) {
        self.child.stdin.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for `prompt`, and types `keys` and Enter.
    #[track_caller]
    pub(crate) fn answer(&mut self, prompt: &str, keys: &str) {
        self.expect(prompt);
        self.press(&format!("{keys}\r"));
    }

    /// Waits for `part`, and gives the new output up to its end.
    #[track_caller]
    pub(crate) fn expect(&mut self, part: &str) -> String {
        let new = eventually(&format!("{part:?} in the output"), || {
            let all = self.all();
            let length = all.get(self.read..)?.find(part)? + part.len();
            Some(all[self.read..][..length].to_owned())
        });
        self.read += new.len();
        new
    }

    pub(crate) fn all(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.output).unwrap()).into_owned()
    }

    pub(crate) fn close_input(&mut self) {
        self.child.stdin = None;
    }

    #[track_caller]
    pub(crate) fn ended(&mut self) -> ExitStatus {
        eventually("the program to end", || self.child.try_wait().unwrap())
    }
}

impl Drop for InteractiveProcess {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
        if std::thread::panicking() {
            eprintln!("--- the output\n{}", self.all().replace('\x1b', "␛"));
        }
    }
}
