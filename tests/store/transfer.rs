//! Export and import.

use thinkd::store::List::{Log, Outbox, Summaries};
use thinkd::store::SessionChange;
use thinkd::store::transfer::{Counts, Export, Import, Imported, PAGE_BYTES, RecordCheck};

use crate::helpers::*;

const SMALL: &str = r#"{"thinkdExport":2}
{"value":{"key":"offset","content":{"json":17}}}
{"value":{"key":"owner","content":{"text":"telegram:7"}}}
{"seen":"telegram:16"}
{"session":{"key":"a","updatedAt":5,"holder":null,"items":2,"content":{"json":{"think":"high"}}}}
{"item":{"list":"log","index":0,"content":{"json":{"user":"a secret"}}}}
{"item":{"list":"log","index":1,"content":{"base64":"/wA="}}}
{"session":{"key":"b","updatedAt":null,"holder":"gone","items":0,"content":{"json":{}}}}
{"end":{"sessions":2,"values":2,"seen":1}}
"#;

pub(crate) async fn an_export_comes_back_the_same(backend: &Backend) {
    let deep = "[".repeat(500) + &"]".repeat(500);
    let wide = "語".repeat(100_000);
    let odd = ["", " 1", "{\n}", "{\"a\": 1.50}", "null", "\"\\ud800\"", "\0", &deep, &wide];
    let mut put: Vec<_> = (0..).zip(odd).map(|(index, it)| (Log, index * 3, it.into())).collect();
    put.extend([(Summaries, 9, random_bytes(400_000)), (Outbox, 1 << 60, vec![0xff])]);
    let sessions = [SessionChange { put, ..listed("a\n\"", 0, 9) }, held("b", 0, "gone")];
    let (from, to) = (Backend::folder(), Backend::folder());
    let (source, middle, last) = (from.open().await, backend.open().await, to.open().await);
    for change in &sessions {
        commit_ok(&*source, with_request_id(&change.key, session(change.clone()))).await;
    }
    commit_ok(&*source, values(odd.map(|it| crate::helpers::put(&format!("v{}", it.len()), it))))
        .await;

    let imported = import(&*middle, exported(&*source).await.as_bytes()).await.unwrap();
    assert_eq!(imported.added, Counts { sessions: 2, values: 9, seen: 2 });
    let (mut pages, mut import) = (Export::default(), Import::default());
    while let Some(page) = pages.page(&*middle).await.unwrap() {
        assert!(page.len() <= PAGE_BYTES);
        import.page(&*last, page.as_bytes()).await.unwrap();
    }
    assert_eq!(import.finish(&*last).await.unwrap(), imported);

    assert!(last.scan("").await == source.scan("").await);
    for (after, change) in ["", "a\n\""].into_iter().zip(sessions) {
        assert_eq!(last.seen(&change.key).await, Ok(true));
        assert!(session_after(&*last, after).await == Some(change));
    }
}

pub(crate) async fn an_import_keeps_what_is_there_and_says_so(backend: &Backend) {
    let store = &*backend.open().await;
    commit_ok(store, session(change("a", 0, "mine"))).await;
    commit_ok(store, values([put("offset", "99"), put("owner", "telegram:7")])).await;
    let differing_keys = vec!["offset".into(), "a".into()];
    let again = Imported { added: Counts::default(), differing: 2, differing_keys };
    let first = Imported { added: Counts { sessions: 1, values: 0, seen: 1 }, ..again.clone() };
    for expected in [first, again] {
        assert_eq!(import(store, SMALL.as_bytes()).await.unwrap(), expected);
    }
    assert_eq!(session_after(store, "").await, Some(change("a", 0, "mine")));
    assert_eq!(store.get("offset").await, Ok(Some("99".into())));
}

pub(crate) async fn imported_unfinished_work_is_reported(backend: &Backend) {
    let store = &*backend.open().await;
    import(store, SMALL.as_bytes()).await.unwrap();
    assert_eq!(with_timeout(store.next_event()).await, abandoned("b", "gone"));
}

/// Its log takes several parts to export and several commits to import.
fn large_session() -> SessionChange {
    let entry = |index: u64| {
        format!("\"{}\"", index.to_string().repeat(if index < 30 { 80_000 } else { 1 }))
    };
    let mut put: Vec<_> = (0..1300).map(|index| (Log, index, entry(index).into())).collect();
    put.push((Outbox, 4, "unsent".into()));
    SessionChange { put, holder: Some("gone".into()), ..listed("large", 0, 5) }
}

pub(crate) async fn a_large_session_moves_in_parts_with_its_attachments(backend: &Backend) {
    let (from, to) = (Backend::folder(), Backend::folder());
    let (source, middle, last) = (from.open().await, backend.open().await, to.open().await);
    commit_ok(&*source, session(large_session())).await;
    commit_ok(&*source, session(change("small", 0, "{}"))).await;
    let mut ids = Vec::new();
    for key in ["large", "small"] {
        ids.push((key, source.attachments().put(key, key.into()).await.unwrap()));
    }
    for (from, to) in [(&source, &middle), (&middle, &last)] {
        let part = from.session_after("", 0).await.unwrap().unwrap();
        assert!(!part.is_last && part.session.put.len() < 20);
        let export = exported(&**from).await;
        for sessions in [2, 0] {
            let imported = import(&**to, export.as_bytes()).await.unwrap();
            assert_eq!((imported.added.sessions, imported.differing), (sessions, 0));
        }
    }
    assert!(session_after(&*last, "").await == Some(large_session()));
    for (key, id) in ids {
        assert_eq!(last.attachments().get(key, id).await, Ok(Some(key.into())));
    }
}

pub(crate) async fn a_session_that_is_cleared_during_an_export_is_exported_as_it_then_is(
    backend: &Backend,
) {
    let store = &*backend.open().await;
    let cleared = SessionChange { put: vec![(Log, 0, "new".into())], ..change("large", 0, "{}") };
    for expected in [Some(cleared.clone()), None] {
        let version = store.load("large").await.unwrap().map_or(0, |record| record.version);
        commit_ok(store, session(SessionChange { version, ..large_session() })).await;
        let mut export = Export::default();
        let start = export.page(store).await.unwrap().unwrap();
        let (version, remove) = (version + 1, [Log, Outbox].map(|list| (list, 0..9999)).into());
        let record = expected.as_ref().and(cleared.record.clone());
        commit_ok(store, session(SessionChange { version, remove, record, ..cleared.clone() }))
            .await;
        let text = start + &finish_export(&mut export, store).await;

        let target = Backend::folder();
        let target = &*target.open().await;
        import(target, text.as_bytes()).await.unwrap();
        assert!(session_after(target, "").await == expected);
    }
}

pub(crate) async fn an_interrupted_import_of_a_large_session_can_be_repeated(backend: &Backend) {
    let from = Backend::folder();
    let (source, store) = (&*from.open().await, &*backend.open().await);
    commit_ok(source, session(large_session())).await;
    let export = exported(source).await;
    let start = &export.as_bytes()[..export.len() - 9000];
    import(store, start).await.unwrap_err();
    assert_eq!(session_after(store, "").await, None);

    Import::default().page(store, start).await.unwrap();
    assert!(store.load("large").await.unwrap().is_some());
    assert!(!exported(store).await.contains("large"));
    assert_eq!(import(store, export.as_bytes()).await.unwrap().added.sessions, 1);
    assert!(session_after(store, "").await == Some(large_session()));
    assert_eq!(with_timeout(store.next_event()).await, abandoned("large", "gone"));
}

#[tokio::test]
async fn a_checked_export_names_what_it_cannot_read_and_can_be_imported() {
    let (from, to) = (Backend::folder(), Backend::folder());
    let (store, target) = (&*from.open().await, &*to.open().await);
    let photo =
        format!(r#"{{"question":{{"images":[{{"mime":"a/b","id":"{:064}","size":1}}]}}}}"#, 0);
    for (key, record, entry) in [
        ("a", "?", r#"{"question":{}}"#),
        ("b", "{}", "?"),
        ("c", r#"{"log":{"end":2}}"#, r#"{"question":{}}"#),
        ("d", r#"{"log":{"end":1}}"#, &photo),
        ("e", r#"{"log":{"end":1}}"#, r#"{"question":{}}"#),
    ] {
        let put = vec![(Log, 0, entry.into())];
        commit_ok(store, session(SessionChange { put, ..change(key, 0, record) })).await;
    }
    let mut export = Export::new(RecordCheck::READABLE);
    let checked = finish_export(&mut export, store).await;
    let losses = [
        "The session a cannot be read.",
        "The session b lacks some of its messages.",
        "The session c lacks some of its messages.",
        "The session d lacks 1 of its attachments.",
    ];
    assert_eq!(export.losses(), losses);
    let import =
        async |text: &str| Import::new(RecordCheck::READABLE).page(target, text.as_bytes()).await;
    assert!(import(&exported(store).await).await.unwrap_err().to_string().starts_with("line 2 "));
    import(&checked).await.unwrap();
    assert_eq!(exported(target).await, checked);
}

#[tokio::test]
async fn format_1_is_read_and_format_2_is_written() {
    let backend = Backend::folder();
    let store = &*backend.open().await;
    let edited = SMALL.trim_end().replace('\n', "\r\n\n").replace("Export\":2", "Export\":1");
    import(store, edited.as_bytes()).await.unwrap();
    assert_eq!(exported(store).await, SMALL);
}

#[tokio::test]
async fn a_truncated_export_is_an_error_and_leaves_no_partial_session() {
    let backend = Backend::folder();
    let store = &*backend.open().await;
    for length in 0..SMALL.len() - 1 {
        let cut = &SMALL[..length];
        let error = import(store, cut.as_bytes()).await.unwrap_err().to_string();
        let whole = cut.matches('\n').count() + usize::from(SMALL[length..].starts_with('\n'));
        assert!(error.starts_with(&format!("line {} ", whole + 1)), "{length}: {error}");
        assert!(error.contains("cut short") || whole == 0, "{length}: {error}");
        let items = store.items("a", Log, 0..9).await.unwrap().len();
        assert_eq!(items, if store.load("a").await.unwrap().is_some() { 2 } else { 0 });
    }
    import(store, SMALL.as_bytes()).await.unwrap();
    assert_eq!(exported(store).await, SMALL);
}

#[tokio::test]
async fn a_bad_line_is_named_and_not_quoted() {
    let backend = Backend::folder();
    let store = &*backend.open().await;
    for (good, bad, line, expected) in [
        ("Export\":2", "Export\":3", 1, "format 3"),
        ("{\"thinkdExport\":2}\n", "", 1, "not how an export"),
        ("\"offset\"", "\"\"", 2, "1 to 512 bytes"),
        ("{\"seen\":\"t", "{seen:\"t", 4, "not JSON"),
        ("\"index\":0", "\"index\":\"a secret\"", 6, "wrong field"),
        ("\"index\":1", "\"index\":0", 7, "out of order"),
        ("/wA=", "a secret", 7, "base64"),
        ("\"items\":2", "\"items\":3", 8, "lacks items"),
        ("\"items\":2", "\"items\":1", 7, "of no session"),
        ("{\"seen\":\"telegram:16\"}\n", "", 8, "counts differ"),
        ("\"seen\":1}}\n", "\"seen\":1}}\n{\"seen\":\"x\"}", 10, "after the export's end"),
    ] {
        let text = SMALL.replace(good, bad);
        let error = import(store, text.as_bytes()).await.unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line} ")) && error.contains(expected), "{error}");
        assert!(!error.contains("secret"), "{error}");
    }
}
