//! What a turn has used so far.

use crate::{
    conversation::{Usage, estimate_tokens},
    level::Level,
    text::single_line,
};

/// How many of the latest trace lines a turn keeps.
const MAX_TRACE_LINES: usize = 20;
const MAX_TRACE_CHARS: usize = 300;

#[derive(Default)]
pub(super) struct TurnMeter {
    pub(super) usage: Usage,
    /// How many tokens of `usage` are already in the stored counters.
    pub(super) stored_tokens: u64,
    /// How many bytes have streamed in since a model call last reported its usage.
    pub(super) unreported_bytes: usize,
    /// The level that the turn runs at, once that is known.
    pub(super) level: Option<Level>,
    /// The plugins' trace lines.
    pub(super) trace: Vec<String>,
}

impl TurnMeter {
    pub(super) fn record(&mut self, usage: Usage) {
        self.usage += usage;
        self.unreported_bytes = 0;
    }

    /// Estimates a call that was stopped or broke off, since its provider bills it all the same.
    pub(super) fn record_unreported(&mut self, input: u64) {
        if self.unreported_bytes > 0 {
            self.record(Usage {
                input,
                output: estimate_tokens(self.unreported_bytes),
                thinking: 0,
            });
        }
    }

    pub(super) fn push_trace(&mut self, line: &str) {
        if self.trace.len() == MAX_TRACE_LINES {
            self.trace.remove(0);
        }
        self.trace.push(single_line(line, MAX_TRACE_CHARS));
    }
}
