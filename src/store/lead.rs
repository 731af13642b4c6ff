//! A role that one replica has at a time.

use tokio_util::sync::{CancellationToken, DropGuard};

/// A role that this replica has. Dropping it gives the role up.
#[derive(Debug)]
pub struct Leadership(DropGuard);

impl Leadership {
    /// The backend cancels `over` to take the role away, and watches it to learn of the drop.
    pub(super) fn until(over: CancellationToken) -> Self {
        Self(over.drop_guard())
    }

    /// Resolves when the role is lost, which is before another replica can get it.
    pub async fn lost(&self) {
        self.0.token().cancelled().await;
    }
}
