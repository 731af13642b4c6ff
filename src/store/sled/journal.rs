//! A write-ahead log in front of sled, which makes a batch of commits atomic and durable with one
//! write.
//!
//! A batch is applied to the tree only after it is in the journal. However little of it sled has
//! saved when the process ends, the next process can replay all of it. sled's own batches are not
//! used, because they wake seven threads and wait for the disk several times.
//!
//! A record consists of a checksum, a length and that many bytes of writes. A write is a key and
//! its entry, each preceded by its length. When the file is full, sled is synced and a new
//! generation starts at the beginning of the file. The generation is a random number that is stored
//! in the tree. It is part of every checksum, so records of earlier generations are never replayed.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use bytes::{Buf, BufMut};
use sled::{Db, Tree};

use super::folder::SEGMENT_BYTES;
use super::layout::{self, GENERATION, TreeKey};

/// Keys and their entries, in the order in which they are written. `None` removes the key.
pub(super) type Writes = Vec<(TreeKey, Option<Vec<u8>>)>;

/// A new generation starts after this many bytes.
const GENERATION_BYTES: u64 = 128 << 10;
/// The file is preallocated to this size, because a sync is faster when the file does not grow.
const FILE_BYTES: u64 = 2 * GENERATION_BYTES;
/// The length that marks an entry as removed.
const REMOVED: u32 = u32::MAX;

pub(super) struct Journal {
    file: File,
    /// sled's log, which its `flush` writes but on Linux does not sync.
    log: File,
    /// The number of complete segments in the log when it was last checked.
    segments: u64,
    generation: u64,
    end: u64,
}

impl Journal {
    /// Replays the records in `file` into `db` and starts a new generation.
    pub(super) fn recover(mut file: File, log: File, db: &Db) -> sled::Result<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let padding = vec![0; (FILE_BYTES as usize).saturating_sub(bytes.len())];
        file.write_all_at(&padding, bytes.len() as u64)?;
        // A process that was killed may have left a record that is written but not synced.
        file.sync_data()?;
        let generation = layout::count(db.get(GENERATION)?.map(|generation| generation.to_vec()))?;
        let mut journal = Self { file, log, segments: 0, generation, end: 0 };
        let mut rest = &bytes[..];
        while let Some(writes) = next_record(&mut rest, generation) {
            journal.apply(db, decode(writes).ok_or_else(layout::malformed)?)?;
        }
        journal.start_generation(db)?;
        Ok(journal)
    }

    /// Returns once `writes` are on disk.
    pub(super) fn append(&mut self, writes: &Writes) -> io::Result<()> {
        let record = record(writes, self.generation);
        self.file.write_all_at(&record, self.end)?;
        self.end += record.len() as u64;
        self.file.sync_data()
    }

    /// Applies `writes` to the tree, and syncs the log whenever it has grown by a segment.
    ///
    /// sled overwrites an old segment soon after it has moved that segment's pages. If it moved
    /// them to the end of the file and the new length was not synced, a power cut would lose them,
    /// and the journal has no record of them.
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
        self.end >= GENERATION_BYTES
    }

    /// Syncs `db`, to which every record must have been applied, and invalidates those records.
    pub(super) fn start_generation(&mut self, db: &Db) -> sled::Result<()> {
        (self.generation, self.end) = (rand::random(), 0);
        db.insert(GENERATION, &self.generation.to_be_bytes())?;
        db.flush()?;
        self.log.sync_data()?;
        if self.file.metadata()?.len() > FILE_BYTES {
            self.file.set_len(FILE_BYTES)?;
        }
        Ok(())
    }
}

fn checksum(generation: u64, writes: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&generation.to_be_bytes());
    sum.update(writes);
    sum.finalize()
}

fn record(writes: &Writes, generation: u64) -> Vec<u8> {
    let mut body = Vec::new();
    for part in writes.iter().flat_map(|(key, entry)| [Some(key), entry.as_ref()]) {
        body.put_u32(part.map_or(REMOVED, |part| part.len() as u32));
        body.extend(part.into_iter().flatten());
    }
    [&checksum(generation, &body).to_be_bytes()[..], &(body.len() as u64).to_be_bytes(), &body]
        .concat()
}

/// Takes the next record from `bytes` and returns its writes, if it is complete and of this
/// generation.
fn next_record<'a>(bytes: &mut &'a [u8], generation: u64) -> Option<&'a [u8]> {
    let (sum, length) = (bytes.try_get_u32().ok()?, bytes.try_get_u64().ok()?);
    bytes.split_off(..length.try_into().ok()?).filter(|writes| checksum(generation, writes) == sum)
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

    fn read(mut bytes: &[u8], generation: u64) -> Vec<Writes> {
        std::iter::from_fn(|| next_record(&mut bytes, generation).and_then(decode)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_torn_write_yields_the_complete_records_and_none_from_the_previous_generation(
            groups in vec(vec((vec(any::<u8>(), 0..9), option::of(vec(any::<u8>(), 0..9))), 1..4), 1..5),
        ) {
            let records = |generation| groups.iter().map(move |writes| record(writes, generation));
            let [old, new] = [1, 2].map(|generation| records(generation).collect::<Vec<_>>().concat());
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
