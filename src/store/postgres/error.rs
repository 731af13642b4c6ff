//! Converts the errors of PostgreSQL and of the pool to [`StoreError`]s.

use std::error::Error;
use std::io;

use deadpool_postgres::{HookError, PoolError};
use tokio_postgres::types::{WasNull, WrongType};

use crate::store::StoreError;

/// One of the variants of [`StoreError`].
type Variant = fn(String) -> StoreError;

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        match (error.as_db_error(), error.source()) {
            // The detail field is left out, because it may quote a row.
            (Some(error), _) => from_sqlstate(error.code().code(), error.message()),
            (None, Some(cause)) => {
                classify_cause(cause)(format!("PostgreSQL is out of reach: {error}: {cause}"))
            }
            (None, None) => Self::Unavailable(format!("PostgreSQL is out of reach: {error}")),
        }
    }
}

impl From<PoolError> for StoreError {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)) => {
                error.into()
            }
            PoolError::Closed => Self::closed(),
            other => Self::Unavailable(format!("PostgreSQL is out of reach: {other}")),
        }
    }
}

/// Classifies an error that the server reported. The codes are listed in appendix A of the
/// PostgreSQL manual, and the first two characters of a code are its class.
fn from_sqlstate(code: &str, message: &str) -> StoreError {
    let variant: Variant = match (code.get(..2).unwrap_or(code), code) {
        // Damaged data or indexes, and rows that violate our own constraints.
        (_, "XX001" | "XX002") | ("23", _) => StoreError::Corrupt,
        // A table, column or function that a migration created is missing.
        (_, "42P01" | "42703" | "42883") => StoreError::Corrupt,
        // Bad credentials, an unknown database or schema, or a missing privilege.
        ("28" | "3D" | "3F" | "42", _) => StoreError::Invalid,
        // An unsupported feature, a bad argument, or an argument that exceeds a fixed limit.
        ("0A" | "22" | "54", _) => StoreError::Invalid,
        // `1.sql` raises this with the same code as a late lease renewal, which is transient.
        (_, "P0001") if message == "the value is no counter" => StoreError::Invalid,
        // Lost connections, deadlocks, lock timeouts, a full disk, a shutdown, a read-only
        // standby, and anything unknown.
        _ => StoreError::Unavailable,
    };
    variant(format!("PostgreSQL refuses: {message}"))
}

/// Classifies an error that arose in the client. tokio-postgres keeps the kind of an error
/// private, so this goes by the type of its cause.
fn classify_cause(cause: &(dyn Error + 'static)) -> Variant {
    if let Some(error) = cause.downcast_ref::<io::Error>() {
        match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(_)) => StoreError::Invalid,
            _ => StoreError::Unavailable,
        }
    } else if cause.is::<WrongType>() || cause.is::<WasNull>() {
        StoreError::Corrupt
    } else {
        // For example, the URL has no password, or it requires TLS and the server has none.
        StoreError::Invalid
    }
}

#[cfg(test)]
mod tests {
    use tokio_postgres::error::SqlState;

    use super::*;

    #[test]
    fn a_sqlstate_tells_an_outage_from_corruption_and_from_wrong_settings() {
        let cases: [(Variant, &[SqlState]); 3] = [
            (
                StoreError::Unavailable,
                &[
                    SqlState::CONNECTION_FAILURE,
                    SqlState::READ_ONLY_SQL_TRANSACTION,
                    SqlState::T_R_DEADLOCK_DETECTED,
                    SqlState::DISK_FULL,
                    SqlState::TOO_MANY_CONNECTIONS,
                    SqlState::LOCK_NOT_AVAILABLE,
                    SqlState::CANNOT_CONNECT_NOW,
                    SqlState::IO_ERROR,
                    SqlState::RAISE_EXCEPTION,
                    SqlState::INTERNAL_ERROR,
                ],
            ),
            (
                StoreError::Corrupt,
                &[
                    SqlState::DATA_CORRUPTED,
                    SqlState::INDEX_CORRUPTED,
                    SqlState::UNIQUE_VIOLATION,
                    SqlState::UNDEFINED_TABLE,
                    SqlState::UNDEFINED_COLUMN,
                    SqlState::UNDEFINED_FUNCTION,
                ],
            ),
            (
                StoreError::Invalid,
                &[
                    SqlState::INVALID_PASSWORD,
                    SqlState::INVALID_CATALOG_NAME,
                    SqlState::INVALID_SCHEMA_NAME,
                    SqlState::INSUFFICIENT_PRIVILEGE,
                    SqlState::FEATURE_NOT_SUPPORTED,
                    SqlState::CHARACTER_NOT_IN_REPERTOIRE,
                    SqlState::PROGRAM_LIMIT_EXCEEDED,
                ],
            ),
        ];
        for (variant, states) in cases {
            for code in states.iter().map(SqlState::code) {
                let expected = variant("PostgreSQL refuses: why".into());
                assert_eq!(from_sqlstate(code, "why"), expected, "{code}");
            }
        }
    }
}
