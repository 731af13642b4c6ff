//! A short file in front of sled, which makes a group of commits atomic and durable in one write.
//!
//! A group reaches the tree only once it is here, so whatever part of it sled has when the process
//! ends, the next one can write all of it again. sled's own batches wake seven threads and wait for
//! the disk several times.
//!
//! A record is a checksum, a length and that many bytes of writes. A write is a key and its entry,
//! each after its length. When the file is full, sled is synced and a new round starts at the top.
//! The round, a random number in the tree, is part of each checksum, so no old record passes.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use bytes::{Buf, BufMut};
use sled::{Db, Tree};

use super::folder::SEGMENT_BYTES;
use super::layout::{self, Key, ROUND};

/// Entries by key, in the order of their writing; `None` removes.
pub(super) type Writes = Vec<(Key, Option<Vec<u8>>)>;

/// After so many bytes a round is over.
const ROUND_BYTES: u64 = 128 << 10;
/// The usual size of the file. A sync is quicker while it does not grow.
const FILE_BYTES: u64 = 2 * ROUND_BYTES;
/// Stands for the length of an entry that is removed.
const REMOVED: u32 = u32::MAX;

pub(super) struct Journal {
    file: File,
    /// sled's log, which its `flush` writes but on Linux does not sync.
    log: File,
    /// How many whole segments the log had at the last look.
    segments: u64,
    round: u64,
    end: u64,
}

impl Journal {
    /// Brings `db` up to date with `file`, and starts a round.
    pub(super) fn recover(mut file: File, log: File, db: &Db) -> sled::Result<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let filling = vec![0; (FILE_BYTES as usize).saturating_sub(bytes.len())];
        file.write_all_at(&filling, bytes.len() as u64)?;
        // A process that was killed may have left a record that is written but not synced.
        file.sync_data()?;
        let round = layout::count(db.get(ROUND)?.map(|round| round.to_vec()))?;
        let mut journal = Self { file, log, segments: 0, round, end: 0 };
        let mut rest = &bytes[..];
        while let Some(writes) = next_record(&mut rest, round) {
            journal.apply(db, decode(writes).ok_or_else(layout::malformed)?)?;
        }
        journal.start_round(db)?;
        Ok(journal)
    }

    /// Returns once `writes` are on disk.
    pub(super) fn append(&mut self, writes: &Writes) -> io::Result<()> {
        let record = record(writes, self.round);
        self.file.write_all_at(&record, self.end)?;
        self.end += record.len() as u64;
        self.file.sync_data()
    }

    /// Gives `writes` to the tree, and syncs the log whenever it has grown by a segment.
    ///
    /// sled writes over an old segment soon after it has moved its pages. If they went to the end of
    /// the file, a power cut would take them with its unsynced length, and no record has them.
    pub(super) fn apply(&mut self, tree: &Tree, writes: Writes) -> sled::Result<()> {
        for (key, entry) in writes {
            match entry {
                Some(entry) => tree.insert(key, entry)?,
                None => tree.remove(key)?,
            };
            let segments = self.log.metadata()?.len() / SEGMENT_BYTES as u64;
            if std::mem::replace(&mut self.segments, segments) < segments {
                self.log.sync_data()?;
            }
        }
        Ok(())
    }

    pub(super) fn is_full(&self) -> bool {
        self.end >= ROUND_BYTES
    }

    /// Leaves all records so far to `db`, which must have them.
    pub(super) fn start_round(&mut self, db: &Db) -> sled::Result<()> {
        (self.round, self.end) = (rand::random(), 0);
        db.insert(ROUND, &self.round.to_be_bytes())?;
        db.flush()?;
        self.log.sync_data()?;
        if self.file.metadata()?.len() > FILE_BYTES {
            self.file.set_len(FILE_BYTES)?;
        }
        Ok(())
    }
}

fn checksum(round: u64, writes: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&round.to_be_bytes());
    sum.update(writes);
    sum.finalize()
}

fn record(writes: &Writes, round: u64) -> Vec<u8> {
    let mut body = Vec::new();
    for part in writes.iter().flat_map(|(key, entry)| [Some(key), entry.as_ref()]) {
        body.put_u32(part.map_or(REMOVED, |part| part.len() as u32));
        body.extend(part.into_iter().flatten());
    }
    [&checksum(round, &body).to_be_bytes()[..], &(body.len() as u64).to_be_bytes(), &body].concat()
}

/// The writes of the record that `bytes` start with, if it is whole and of this round.
fn next_record<'a>(bytes: &mut &'a [u8], round: u64) -> Option<&'a [u8]> {
    let (sum, length) = (bytes.try_get_u32().ok()?, bytes.try_get_u64().ok()?);
    bytes.split_off(..length.try_into().ok()?).filter(|writes| checksum(round, writes) == sum)
}

fn decode(mut bytes: &[u8]) -> Option<Writes> {
    let part = |bytes: &mut &[u8]| match bytes.try_get_u32().ok()? {
        REMOVED => Some(None),
        length => Some(Some(bytes.split_off(..length as usize)?.to_vec())),
    };
    let mut writes = Writes::new();
    while !bytes.is_empty() {
        writes.push((part(&mut bytes)??, part(&mut bytes)?));
    }
    Some(writes)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

    use super::*;

    fn read(mut bytes: &[u8], round: u64) -> Vec<Writes> {
        std::iter::from_fn(|| next_record(&mut bytes, round).and_then(decode)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_round_that_is_cut_anywhere_gives_its_whole_records_and_none_of_the_round_before(
            groups in vec(vec((vec(any::<u8>(), 0..9), option::of(vec(any::<u8>(), 0..9))), 1..4), 1..5),
        ) {
            let records = |round| groups.iter().map(move |writes| record(writes, round));
            let [old, new] = [1, 2].map(|round| records(round).collect::<Vec<_>>().concat());
            for cut in 0..=new.len() {
                let file = [&new[..cut], &old[cut..]].concat();
                let mut rest = &file[..];
                let whole = records(2).take_while(|it| rest.split_off(..it.len()) == Some(it)).count();
                prop_assert_eq!(read(&file, 2), &groups[..whole]);
            }
            prop_assert_eq!(read(&new, 2), groups);
        }
    }
}
