//! The process that scales one image.

use std::{
    io::{self, Read, Write},
    process::ExitCode,
};

use super::{ImageError, scale};
use crate::parser_process;

/// The argument that makes the program call [`run_child`].
pub(crate) const CHILD_ARGUMENT: &str = "--scale-image";
/// The exit status for [`ImageError::TooManyPixels`].
pub(super) const TOO_MANY_PIXELS: u8 = 3;
const MAX_MEMORY_BYTES: u64 = 192 << 20;

/// Reads an image from standard input. Writes the scaled one, or nothing if it needs no change.
pub(crate) fn run_child() -> ExitCode {
    parser_process::limit_self(MAX_MEMORY_BYTES);
    let mut content = Vec::new();
    let read = io::stdin().read_to_end(&mut content).map_err(|_| ImageError::Undecodable);
    let write = |bytes: &[u8]| io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
    match read.and_then(|_| scale::fit(&content)) {
        Ok(changed) if write(changed.as_deref().unwrap_or_default()).is_ok() => ExitCode::SUCCESS,
        Err(ImageError::TooManyPixels) => TOO_MANY_PIXELS.into(),
        _ => ExitCode::FAILURE,
    }
}
