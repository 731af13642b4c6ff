//! Divides the journal's records into sectors, so that an interrupted write can be told from damage.
//!
//! A disk writes a sector completely or not at all, and each sector has its own checksum. After an
//! interrupted write, every sector is therefore still valid, though some belong to an earlier
//! generation. A sector that is not valid has been damaged.
//!
//! A sector consists of the checksum, the generation, the record's number, the record's length and
//! a part of the record.

use std::collections::BTreeMap;

use bytes::{Buf, BufMut};

pub(super) const SECTOR_BYTES: usize = 512;
const PART_BYTES: usize = SECTOR_BYTES - 20;

pub(super) fn encode(generation: u64, number: u32, record: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0; record.len().div_ceil(PART_BYTES).max(1) * SECTOR_BYTES];
    let mut parts = record.chunks(PART_BYTES);
    for sector in bytes.chunks_exact_mut(SECTOR_BYTES) {
        let (checksum, content) = sector.split_at_mut(4);
        let mut rest = &mut *content;
        rest.put_u64(generation);
        rest.put_u32(number);
        rest.put_u32(record.len() as u32);
        rest.put_slice(parts.next().unwrap_or_default());
        checksum.copy_from_slice(&crc32fast::hash(content).to_be_bytes());
    }
    bytes
}

/// Returns the complete records of the latest generation by number, and whether the file is
/// damaged. The first `filled_bytes` of the file have always been written.
pub(super) fn decode(file: &[u8], filled_bytes: usize) -> (BTreeMap<u32, Vec<u8>>, bool) {
    let mut is_damaged = file.len() < filled_bytes;
    let (mut latest, mut records) = (None, BTreeMap::<u32, (usize, Vec<u8>)>::new());
    for (index, mut sector) in file.chunks_exact(SECTOR_BYTES).enumerate() {
        if index * SECTOR_BYTES >= filled_bytes && sector.iter().all(|byte| *byte == 0) {
            continue;
        }
        if sector.get_u32() != crc32fast::hash(sector) {
            is_damaged = true;
            continue;
        }
        let (generation, number, length) = (sector.get_u64(), sector.get_u32(), sector.get_u32());
        if generation == *latest.get_or_insert(generation) {
            let (_, parts) = records.entry(number).or_insert((length as usize, Vec::new()));
            parts.extend_from_slice(sector);
        }
    }
    let last = records.keys().next_back().copied().unwrap_or_default();
    let complete = records.into_iter().filter_map(|(number, (length, mut parts))| {
        parts.truncate(length);
        (parts.len() == length).then_some((number, parts))
    });
    let complete: BTreeMap<_, _> = complete.collect();
    // Each record is synced before the next is written, so only the last can be incomplete.
    is_damaged |= (0..last).any(|number| !complete.contains_key(&number));
    (complete, is_damaged)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;

    fn file(generation: u64, records: &[Vec<u8>]) -> Vec<u8> {
        (0..).zip(records).flat_map(|(number, it)| encode(generation, number, it)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_last_record_that_lacks_a_sector_is_dropped_and_is_no_damage(
            records in vec(vec(any::<u8>(), 0..1500), 2..5), unwritten: Index,
        ) {
            let (old, mut new) = (file(1, &records), file(2, &records));
            let read = |file: &[u8]| {
                let (records, is_damaged) = decode(file, file.len());
                (records.into_values().collect::<Vec<_>>(), is_damaged)
            };
            prop_assert_eq!(read(&new), (records.clone(), false));
            let earlier = &records[..records.len() - 1];
            let start = file(2, earlier).len();
            let at = start + unwritten.index((new.len() - start) / SECTOR_BYTES) * SECTOR_BYTES;
            new[at..at + SECTOR_BYTES].copy_from_slice(&old[at..at + SECTOR_BYTES]);
            prop_assert_eq!(read(&new), (earlier.to_vec(), false));
        }

        #[test]
        fn any_flipped_bit_is_damage(records in vec(vec(any::<u8>(), 0..1500), 1..5), bit: Index) {
            let mut file = file(1, &records);
            let bit = bit.index(file.len() * 8);
            file[bit / 8] ^= 1 << (bit % 8);
            prop_assert!(decode(&file, file.len()).1);
        }
    }
}
