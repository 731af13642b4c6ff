//! Attachments.

use bytes::Bytes;
use thinkd::conversation::AttachmentId;

use crate::helpers::*;

pub(crate) async fn an_attachment_is_stored_once_and_survives_reopening(backend: &Backend) {
    let (store, photo) = (backend.open().await, Bytes::from(random_bytes(300_000)));
    let id = store.attachments().put("a/../b", photo.clone()).await.unwrap();
    assert_eq!(
        store.attachments().put("a/../b", photo.clone()).await,
        Ok(AttachmentId::of(&photo))
    );
    store.close().await;
    drop(store);

    let store = backend.open().await;
    assert_eq!(store.attachments().list("a/../b").await, Ok(vec![id]));
    assert_eq!(store.attachments().get("a/../b", id).await, Ok(Some(photo)));
    assert_eq!(store.attachments().get("b", id).await, Ok(None));
}

pub(crate) async fn removing_attachments_leaves_those_of_other_sessions(backend: &Backend) {
    let store = backend.open().await;
    let attachments = store.attachments();
    let cat = attachments.put("a", "cat".into()).await.unwrap();
    let dog = attachments.put("a", "dog".into()).await.unwrap();
    attachments.put("b", "cat".into()).await.unwrap();
    assert_eq!(attachments.list("a").await, Ok(vec![cat.min(dog), cat.max(dog)]));

    attachments.retain("a", &[dog]).await.unwrap();
    assert_eq!(attachments.list("a").await, Ok(vec![dog]));
    for _ in 0..2 {
        attachments.retain("a", &[]).await.unwrap();
        assert_eq!(attachments.list("a").await, Ok(vec![]));
    }
    assert_eq!(attachments.get("b", cat).await, Ok(Some("cat".into())));
}

pub(crate) async fn a_damaged_attachment_is_reported_until_it_is_stored_again(backend: &Backend) {
    let store = backend.open().await;
    let id = store.attachments().put("a", "cat".into()).await.unwrap();
    match backend {
        Backend::Folder(folder) => {
            let file = format!("attachments/{}/{id}", AttachmentId::of(b"a"));
            std::fs::write(folder.path().join(file), "cot").unwrap();
        }
        Backend::Database(server) => {
            server.sql("UPDATE thinkd_attachments SET content = 'cot'");
        }
    }
    assert!(corrupt(store.attachments().get("a", id).await.unwrap_err()).contains("damaged"));
    store.attachments().put("a", "cat".into()).await.unwrap();
    assert_eq!(store.attachments().get("a", id).await, Ok(Some("cat".into())));
}
