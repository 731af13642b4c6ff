//! A write-ahead log in front of sled, which makes a batch of commits atomic and durable with one
//! write.
//!
//! A batch is applied to the tree only after it is in the journal. However little of it sled has
//! saved when the process ends, the next process can replay all of it. sled's own batches are not
//! used, because they wake seven threads and wait for the disk several times.
//!
//! The first record is a header: a [`TreeSummary`] and, after a clean stop, the checksum of sled's
//! files. Each later record is a summary and the writes that lead to it. When the file is full,
//! sled is synced and a new generation of records starts at the beginning of the file.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;

use bytes::{Buf, BufMut};

use super::error::damaged;
use super::layout::TreeKey;
use super::sectors::{self, SECTOR_BYTES};
use super::summary::TreeSummary;

/// Keys and their entries, in the order in which they are written. `None` removes the key.
pub(super) type Writes = Vec<(TreeKey, Option<Vec<u8>>)>;

pub(super) const JOURNAL_FILE: &str = "journal";

/// A new generation starts after this many bytes.
const GENERATION_BYTES: u64 = 224 << 10;
/// The file is filled to this size, because a sync is faster when the file does not grow.
const FILE_BYTES: usize = 256 << 10;
/// The length that marks an entry as removed.
const REMOVED: u32 = u32::MAX;

pub(super) struct Journal {
    file: File,
    generation: u64,
    /// How many records this generation has, including the header.
    records: u32,
    end: u64,
    summary: TreeSummary,
}

impl Journal {
    /// Gives the synced tree in `folder` an empty journal, atomically.
    pub(super) fn create(folder: &Path, summary: TreeSummary) -> io::Result<Self> {
        let temporary = folder.join("journal.new");
        let file = File::create(&temporary)?;
        file.write_all_at(&sectors::encode(0, 0, &[]).repeat(FILE_BYTES / SECTOR_BYTES), 0)?;
        let journal = Self::start(file, summary)?;
        fs::rename(temporary, folder.join(JOURNAL_FILE))?;
        folder.ancestors().take(2).try_for_each(|folder| File::open(folder)?.sync_all())?;
        Ok(journal)
    }

    /// Continues a sealed journal, which removes the seal.
    pub(super) fn unseal(folder: &Path, summary: TreeSummary) -> io::Result<Self> {
        Self::start(File::options().write(true).open(folder.join(JOURNAL_FILE))?, summary)
    }

    fn start(file: File, summary: TreeSummary) -> io::Result<Self> {
        let mut journal = Self { file, generation: 0, records: 0, end: 0, summary };
        journal.start_generation(None)?;
        Ok(journal)
    }

    pub(super) fn summary(&self) -> TreeSummary {
        self.summary
    }

    /// Returns once `writes`, which lead to `summary`, are on disk.
    pub(super) fn append(&mut self, summary: TreeSummary, writes: &Writes) -> io::Result<()> {
        let mut body = summary.encode();
        for part in writes.iter().flat_map(|(key, entry)| [Some(key), entry.as_ref()]) {
            body.put_u32(part.map_or(REMOVED, |part| part.len() as u32));
            body.put_slice(part.map_or(&[], Vec::as_slice));
        }
        self.summary = summary;
        self.write_record(&body)
    }

    pub(super) fn is_full(&self) -> bool {
        self.end >= GENERATION_BYTES
    }

    /// Invalidates all records, which must be in the synced tree. `seal` is the checksum of sled's
    /// files, if they are closed.
    pub(super) fn start_generation(&mut self, seal: Option<u32>) -> io::Result<()> {
        (self.generation, self.records, self.end) = (rand::random(), 0, 0);
        let mut header = self.summary.encode();
        header.extend(seal.into_iter().flat_map(u32::to_be_bytes));
        self.write_record(&header)?;
        if self.file.metadata()?.len() > FILE_BYTES as u64 {
            self.file.set_len(FILE_BYTES as u64)?;
        }
        Ok(())
    }

    fn write_record(&mut self, body: &[u8]) -> io::Result<()> {
        let record = sectors::encode(self.generation, self.records, body);
        self.file.write_all_at(&record, self.end)?;
        self.end += record.len() as u64;
        self.records += 1;
        self.file.sync_data()
    }
}

/// All that can be read from a journal's file.
#[derive(Default)]
pub(super) struct JournalContent {
    /// The state after the last record that can be read.
    pub(super) summary: Option<TreeSummary>,
    pub(super) seal: Option<u32>,
    pub(super) writes: Writes,
    pub(super) is_damaged: bool,
}

impl JournalContent {
    pub(super) fn read(folder: &Path) -> io::Result<Self> {
        let bytes = match fs::read(folder.join(JOURNAL_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        let (records, is_damaged) = sectors::decode(&bytes, FILE_BYTES);
        let mut content = Self { is_damaged, ..Self::default() };
        for (number, body) in records {
            let mut body = &body[..];
            content.summary = TreeSummary::decode(&mut body).or(content.summary);
            if number == 0 {
                content.seal = body.try_get_u32().ok();
            } else {
                content.writes.extend(decode_writes(body).unwrap_or_default());
            }
        }
        Ok(content)
    }

    /// Fails unless every record could be read.
    pub(super) fn intact_summary(&self) -> sled::Result<TreeSummary> {
        let summary = self.summary.filter(|_| !self.is_damaged);
        summary.ok_or_else(|| damaged("its file `journal` is cut short or has a wrong checksum"))
    }
}

/// A write is a key and its entry, each preceded by its length.
pub(super) fn decode_writes(mut bytes: &[u8]) -> Option<Writes> {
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
