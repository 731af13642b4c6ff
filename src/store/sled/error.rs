//! Converts sled's errors to [`StoreError`]s that say what to do about them.
//!
//! The backend reports its own errors as sled's: [`damaged`] for stored data that is not valid,
//! and [`sled::Error::Unsupported`] for a request that cannot be carried out.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::store::StoreError;

pub(super) fn damaged(reason: &str) -> sled::Error {
    io::Error::new(ErrorKind::InvalidData, reason).into()
}

/// Whether another process has the store open. sled has no error kind for this.
pub(super) fn is_locked(error: &sled::Error) -> bool {
    let sled::Error::Io(error) = error else { return false };
    error.kind() == ErrorKind::WouldBlock || error.to_string().contains("could not acquire lock")
}

pub(super) fn store_error(folder: &Path, error: &sled::Error) -> StoreError {
    let describe = |problem: &str| format!("the store in {} {problem}", folder.display());
    let corrupt = |reason: &dyn Display| {
        StoreError::Corrupt(describe(&format!(
            "is damaged ({reason}); restore a backup, or run `thinkd store salvage FILE`"
        )))
    };
    let inaccessible = |error: &io::Error| {
        describe(&format!("cannot be read or written: {error}; check the folder and its disk"))
    };
    match error {
        _ if is_locked(error) => {
            StoreError::Unavailable(describe("is locked; most likely another thinkd is running"))
        }
        sled::Error::Io(error) => match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                let problem = "cannot be written, because the disk is full; free some space";
                StoreError::Unavailable(describe(problem))
            }
            ErrorKind::InvalidData | ErrorKind::UnexpectedEof => corrupt(error),
            // The configured path is not a folder that this user can use.
            ErrorKind::AlreadyExists
            | ErrorKind::NotADirectory
            | ErrorKind::InvalidFilename
            | ErrorKind::PermissionDenied => StoreError::Invalid(inaccessible(error)),
            _ => StoreError::Unavailable(inaccessible(error)),
        },
        sled::Error::Unsupported(reason) => {
            StoreError::Invalid(describe(&format!("cannot do this: {reason}")))
        }
        _ => corrupt(&"a checksum or a link is wrong"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_or_failing_disk_is_an_outage_and_bad_data_is_corruption() {
        let classify = |error: sled::Error| store_error(Path::new("store"), &error);
        let of_kind = |kind: ErrorKind| classify(io::Error::from(kind).into());
        for kind in [ErrorKind::StorageFull, ErrorKind::ReadOnlyFilesystem, ErrorKind::Other] {
            assert!(matches!(of_kind(kind), StoreError::Unavailable(_)), "{kind}");
        }
        assert!(matches!(of_kind(ErrorKind::PermissionDenied), StoreError::Invalid(_)));
        assert!(matches!(of_kind(ErrorKind::UnexpectedEof), StoreError::Corrupt(_)));
        let checksum = sled::Error::Corruption { at: None, bt: () };
        assert!(matches!(classify(checksum), StoreError::Corrupt(_)));
        assert!(matches!(classify(super::super::layout::malformed()), StoreError::Corrupt(_)));
    }
}
