//! Leader election: a role that only one replica has at a time.

use tokio_util::sync::{CancellationToken, DropGuard};

/// A role that this replica has. Dropping it gives the role up.
#[derive(Debug)]
pub struct Leadership(DropGuard);

impl Leadership {
    /// The backend cancels `revoked` to take the role away. Dropping the role also cancels it.
    pub(super) fn until(revoked: CancellationToken) -> Self {
        Self(revoked.drop_guard())
    }

    /// Resolves when the role is lost, which is before another replica can get it.
    pub async fn lost(&self) {
        self.0.token().cancelled().await;
    }
}
