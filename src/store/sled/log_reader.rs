//! Reads sled's log without sled, which gives up at the first damaged message.
//!
//! The layout is that of sled 0.34.7 (`pagecache/logger.rs` and `serialization.rs`). A segment has a
//! header and then messages. A message is a checksum, a kind, three numbers (its body's length, the
//! segment's number and a page's id) and the body.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use bytes::Buf;

use super::database::SEGMENT_BYTES;

const SEGMENT_HEADER_BYTES: usize = 20;

/// The kinds of message that matter here. No kind is higher than `LAST_KIND`.
const PADDING: u8 = 2;
pub(super) const FREED_PAGE: u8 = 4;
pub(super) const WHOLE_PAGE: u8 = 8;
pub(super) const PAGE_CHANGE: u8 = 10;
const LAST_KIND: u8 = 11;

pub(super) struct LogMessage {
    pub(super) kind: u8,
    pub(super) page: u64,
    /// The segment's number. Numbers rise with time, whereas offsets are reused.
    pub(super) segment: u64,
    /// Where the body is in the file.
    pub(super) body: Range<u64>,
    /// Whether unreadable bytes come directly before it.
    pub(super) follows_gap: bool,
}

/// Whether the log in `folder` has unreadable bytes before a message.
pub(super) fn has_gaps(folder: &Path) -> io::Result<bool> {
    let mut found = false;
    read_messages(&File::open(folder.join("db"))?, |message| found |= message.follows_gap)?;
    Ok(found)
}

/// Visits every message with a valid checksum, in the order of the file.
pub(super) fn read_messages(mut log: &File, mut visit: impl FnMut(LogMessage)) -> io::Result<()> {
    let mut bytes = Vec::new();
    for start in (0..log.metadata()?.len()).step_by(SEGMENT_BYTES) {
        bytes.clear();
        log.seek(SeekFrom::Start(start))?;
        log.take(SEGMENT_BYTES as u64).read_to_end(&mut bytes)?;
        let mut segment = segment_number(&bytes);
        let (mut at, mut follows_gap) = (SEGMENT_HEADER_BYTES, segment.is_none());
        // sled fills what it has not used, or no longer uses, with zeros.
        let end = bytes.iter().rposition(|byte| *byte != 0).unwrap_or_default();
        while at < end {
            let Some(message) = message(&bytes[at..], start + at as u64, segment) else {
                (at, follows_gap) = (at + 1, true);
                continue;
            };
            if message.kind == PADDING {
                break;
            }
            (at, segment) = ((message.body.end - start) as usize, Some(message.segment));
            visit(LogMessage { follows_gap: std::mem::take(&mut follows_gap), ..message });
        }
    }
    Ok(())
}

fn segment_number(segment: &[u8]) -> Option<u64> {
    let mut header = segment.get(..SEGMENT_HEADER_BYTES)?;
    let is_valid = header.get_u32_le() == !crc32fast::hash(header);
    is_valid.then(|| (header.get_u64_le() ^ i64::MAX as u64) / SEGMENT_BYTES as u64)
}

/// The message at the start of `bytes`, unless it is left over from an earlier use of the segment.
fn message(bytes: &[u8], offset: u64, expected_segment: Option<u64>) -> Option<LogMessage> {
    let kind = *bytes.get(4).filter(|kind| matches!(**kind, 1..=LAST_KIND))?;
    let mut rest = &bytes[5..];
    let (length, segment, page) = (number(&mut rest)?, number(&mut rest)?, number(&mut rest)?);
    if expected_segment.is_some_and(|expected| expected != segment) {
        return None;
    }
    let header_bytes = bytes.len() - rest.len();
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(rest.get(..length.try_into().ok()?)?);
    checksum.update(&bytes[4..header_bytes]);
    let start = offset + header_bytes as u64;
    let message =
        LogMessage { kind, page, segment, body: start..start + length, follows_gap: false };
    (bytes[..4] == (!checksum.finalize()).to_le_bytes()).then_some(message)
}

/// Takes a number in sled's variable-length encoding.
pub(super) fn number(bytes: &mut &[u8]) -> Option<u64> {
    let first = u64::from(bytes.try_get_u8().ok()?);
    match first {
        0..=240 => Ok(first),
        241..=248 => bytes.try_get_uint(1).map(|low| 240 + 256 * (first - 241) + low),
        249 => bytes.try_get_uint(2).map(|rest| 2288 + rest),
        _ => bytes.try_get_uint_le(first as usize - 247),
    }
    .ok()
}

/// Takes a string of bytes that is preceded by its length.
pub(super) fn byte_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = number(bytes)?.try_into().ok()?;
    bytes.split_off(..length)
}
