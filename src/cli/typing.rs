//! Reads the lines that a person types at the terminal while a reply is being shown.

use std::{io, time::Duration};

/// A terminal hands over whole lines of at most this many bytes.
const MAX_LINE_BYTES: usize = 4096;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Waits for a line that is not blank. It polls, because a blocking read could not be cancelled when
/// the reply ends, and would take the next line from the prompt.
pub(super) async fn next_line() -> io::Result<String> {
    let mut buffer = [0; MAX_LINE_BYTES];
    loop {
        while rustix::io::ioctl_fionread(io::stdin())? == 0 {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        let length = rustix::io::read(io::stdin(), &mut buffer)?;
        let line = String::from_utf8_lossy(&buffer[..length]);
        if !line.trim().is_empty() {
            return Ok(line.trim_end().into());
        }
    }
}
