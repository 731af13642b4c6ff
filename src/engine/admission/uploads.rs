//! Admits a request whose files come with it, and not from a platform.

use bytes::Bytes;

use super::Admission;
use crate::{
    engine::{Request, RequestOutcome},
    store::StoreError,
};

impl Admission {
    /// Stores `uploads` as attachments of the session, and then submits `request`, which refers to
    /// them. They are removed again if it is certain that the request was not queued.
    pub(super) async fn submit_after_uploads(
        &self,
        request: Request,
        uploads: Vec<Bytes>,
    ) -> Result<RequestOutcome, StoreError> {
        let session = self.0.sessions.open(&request.session);
        let (store, key) = (self.0.sessions.store().attachments(), session.key.as_str());
        let _locked = session.attachment_lock.lock().await;
        let earlier = store.list(key).await?;
        let (mut outcome, mut may_be_queued) = (Ok(RequestOutcome::Ignored), false);
        for content in &uploads {
            if let Err(error) = store.put(key, content.clone()).await {
                outcome = Err(error);
                break;
            }
        }
        if outcome.is_ok() {
            outcome = self.submit_in_this_task(request).await;
            // A commit that reports an error may have been applied.
            may_be_queued = matches!(outcome, Ok(RequestOutcome::Queued) | Err(_));
        }
        // The lock does not reach another replica, which may be adding or removing attachments.
        let record = session.current();
        let is_held_elsewhere = record.holder.is_some() && !session.is_holder(&record);
        match (may_be_queued, is_held_elsewhere) {
            (true, true) => {
                for content in uploads {
                    store.put(key, content).await?;
                }
            }
            (false, false) => store.retain(key, &earlier).await?,
            _ => {}
        }
        outcome
    }
}
