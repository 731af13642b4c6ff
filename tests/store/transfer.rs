//! Export and import.

use thinkd::store::List::{Log, Outbox, Summaries};
use thinkd::store::transfer::{Counts, Export, Import, Imported, PAGE_BYTES, export, import};
use thinkd::store::{SessionChange, Store};

use crate::helpers::*;

const SMALL: &str = r#"{"thinkdExport":1}
{"value":{"key":"offset","content":{"json":17}}}
{"value":{"key":"owner","content":{"text":"telegram:7"}}}
{"seen":"telegram:16"}
{"session":{"key":"a","updatedAt":5,"holder":null,"items":2,"content":{"json":{"think":"high"}}}}
{"item":{"list":"log","index":0,"content":{"json":{"user":"a secret"}}}}
{"item":{"list":"log","index":1,"content":{"base64":"/wA="}}}
{"session":{"key":"b","updatedAt":null,"holder":"gone","items":0,"content":{"json":{}}}}
{"end":{"sessions":2,"values":2,"seen":1}}
"#;

async fn exported(store: &dyn Store) -> String {
    let mut text = Vec::new();
    export(store, &mut text).await.unwrap();
    String::from_utf8(text).unwrap()
}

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
        assert!(last.session_after(after).await == Ok(Some(change)));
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
    assert_eq!(store.session_after("").await, Ok(Some(change("a", 0, "mine"))));
    assert_eq!(store.get("offset").await, Ok(Some("99".into())));
}

pub(crate) async fn imported_unfinished_work_is_reported(backend: &Backend) {
    let store = &*backend.open().await;
    import(store, SMALL.as_bytes()).await.unwrap();
    assert_eq!(with_timeout(store.next_event()).await, abandoned("b", "gone"));
}

#[tokio::test]
async fn format_1_is_read_and_written() {
    let backend = Backend::folder();
    let store = &*backend.open().await;
    let edited = SMALL.trim_end().replace('\n', "\r\n\n");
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
        ("Export\":1", "Export\":2", 1, "format 2"),
        ("{\"thinkdExport\":1}\n", "", 1, "not how an export"),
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
