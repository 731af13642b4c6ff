//! Acts on the store's hints: work that a dead process left, and other replicas' changes.

use std::sync::Arc;

use super::{Engine, EventKind, back_off, change::Change};
use crate::{
    session::SessionKey,
    store::{StoreError, StoreEvent},
};

pub(super) async fn follow_hints(engine: Arc<Engine>) {
    loop {
        match engine.store.next_event().await {
            StoreEvent::Abandoned { session, holder } => {
                wake(&engine, SessionKey::stored(session), Some(holder))
            }
            StoreEvent::Session(session) => wake(&engine, SessionKey::stored(session), None),
            StoreEvent::Value(key) => drop(engine.values.send(key)),
            StoreEvent::Missed => {
                let _ = engine.values.send(String::new());
                let keys: Vec<_> = engine.live.lock().keys().cloned().collect();
                keys.into_iter().for_each(|key| wake(&engine, key, None));
            }
        }
    }
}

/// Loads a session afresh, and takes it over if it is still held by the replica `gone`.
fn wake(engine: &Arc<Engine>, key: SessionKey, gone: Option<String>) {
    let engine = engine.clone();
    tokio::spawn(async move {
        for failures in 0..10 {
            let Err(fault) = look_at(&engine, &key, gone.as_deref()).await else { return };
            tracing::error!(session = %key, "a session cannot be taken up: {fault}");
            if !engine.pause(back_off(failures)).await {
                return;
            }
        }
    });
}

async fn look_at(
    engine: &Arc<Engine>,
    key: &SessionKey,
    gone: Option<&str>,
) -> Result<(), StoreError> {
    let live = engine.session(key);
    live.refresh().await?;
    let take_over = |change: &mut Change| {
        let session = &mut change.session;
        if gone.is_some() && session.holder.as_deref() == gone {
            session.holder = Some(engine.store.replica().into());
            session.head.takeovers += u32::from(!session.queue.is_empty());
        }
    };
    live.update(None, take_over).await?;
    engine.emit(key, None, || EventKind::Changed);
    Ok(())
}
