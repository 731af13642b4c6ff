//! Arguments that can be read from standard input.

use std::io::{self, Read};

use anyhow::{Context, ensure};

use crate::{encoding, protocol::MAX_PAYLOAD};

/// Returns `argument`, or all of standard input if it is `-`.
pub(super) fn text_or_input(argument: String) -> anyhow::Result<String> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_PAYLOAD, "the input is larger than {} MiB", MAX_PAYLOAD >> 20);
    encoding::decode(&bytes).context("the input is not text")
}
