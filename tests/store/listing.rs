//! Pages of sessions.

use thinkd::store::{MAX_PAGE, SessionChange, SessionQuery, Store};

use crate::helpers::*;

/// The keys on all pages, and the total.
async fn list_all(store: &dyn Store, search: &str, limit: usize) -> (Vec<String>, u64) {
    let mut query = SessionQuery { search: search.into(), cursor: None, limit };
    let mut keys = Vec::new();
    loop {
        let page = store.list(&query).await.unwrap();
        assert!(page.sessions.len() <= limit.min(MAX_PAGE));
        assert!(page.sessions.iter().all(|(key, record)| key.as_bytes() == record.bytes));
        keys.extend(page.sessions.into_iter().map(|(key, _)| key));
        query.cursor = page.cursor;
        if query.cursor.is_none() {
            return (keys, page.total);
        }
    }
}

pub(crate) async fn pages_give_each_session_once_and_the_latest_first(backend: &Backend) {
    let store = &*backend.open().await;
    let sessions = [("z", 1 << 50), ("a", 256), ("a:1", 256), ("b", 256), ("c", 255), ("0", 0)];
    commit_all_ok(store, sessions.iter().map(|(key, time)| session(listed(key, 0, *time)))).await;
    for limit in [1, 2, 4, 6, usize::MAX] {
        assert_eq!(list_all(store, "", limit).await, (sessions.map(|it| it.0.into()).into(), 6));
    }
    assert_eq!(list_all(store, "", 0).await, (vec![], 6));
    let foreign = SessionQuery { cursor: Some("page 2".into()), ..SessionQuery::default() };
    assert!(invalid(store.list(&foreign).await.unwrap_err()).contains("cursor"));
}

pub(crate) async fn the_listing_follows_changes(backend: &Backend) {
    let store = &*backend.open().await;
    for (step, expected) in [
        (listed("a", 0, 1), "a"),
        (listed("b", 0, 2), "ba"),
        (change("c", 0, "c"), "ba"),
        (listed("a", 1, 3), "ab"),
        (listed("a", 2, 3), "ab"),
        (listed("c", 1, 1), "abc"),
        (change("b", 1, "b"), "ac"),
        (removal("a", 3), "c"),
        (removal("never", 0), "c"),
    ] {
        commit_ok(store, session(step)).await;
        let (keys, total) = list_all(store, "", 9).await;
        assert_eq!((keys.concat(), total), (expected.into(), expected.len() as u64));
    }
}

pub(crate) async fn a_search_is_plain_text_in_any_case(backend: &Backend) {
    let store = &*backend.open().await;
    let keys = ["Telegram:1", "telegram:2", "web:100%", "web:Ä"];
    commit_all_ok(store, keys.iter().map(|key| session(listed(key, 0, 1)))).await;
    for (search, expected) in [
        ("TELEG", &keys[..2]),
        ("%", &keys[2..3]),
        ("B:Ä", &keys[3..]),
        ("b:ä", &keys[3..]),
        ("_", &[]),
        ("' OR true", &[]),
    ] {
        let (found, total) = list_all(store, search, 1).await;
        assert_eq!(found, expected, "{search}");
        assert_eq!(total, 4);
    }
}

pub(crate) async fn a_search_finds_names_in_any_script_and_follows_their_changes(
    backend: &Backend,
) {
    let store = &*backend.open().await;
    let named = |key, version, names: &str| {
        session(SessionChange { names: names.into(), ..listed(key, version, 1) })
    };
    let people = [
        ("1", "Jürgen Groß (@jg)", "GROSS"),
        ("2", "ΟΔΥΣΣΕΥΣ", "οδυσσεύς"),
        ("3", "Ирина", "ИРИ"),
        ("4", "王小明", "小明"),
        ("5", "İlkay Işık", "ilkay ISIK"),
        ("6", "Jose\u{301}", "JOSÉ"),
        ("7", "𝓑𝓮𝓵𝓵𝓪", "ｂｅｌｌａ"),
    ];
    commit_all_ok(store, people.iter().map(|(key, names, _)| named(key, 0, names))).await;
    for (key, _, search) in people {
        assert_eq!(list_all(store, search, 9).await.0, [key], "{search}");
    }
    commit_ok(store, named("3", 1, "Мария")).await;
    commit_ok(store, session(removal("4", 1))).await;
    for (search, expected) in [("ири", ""), ("мария", "3"), ("小明", ""), ("3м", "")] {
        assert_eq!(list_all(store, search, 9).await.0.concat(), expected, "{search}");
    }
}

pub(crate) async fn a_search_reaches_the_oldest_of_many(backend: &Backend) {
    let store = &*backend.open().await;
    let key = |number| format!("chat:{number}.");
    commit_all_ok(store, (0..4500).map(|number| session(listed(&key(number), 0, number)))).await;
    assert_eq!(list_all(store, ":0.", 5).await, (vec![key(0)], 4500));
    for search in ["", "CHAT"] {
        let (keys, _) = list_all(store, search, usize::MAX).await;
        assert!(keys.into_iter().eq((0..4500).rev().map(key)), "{search}");
    }
    let ninth = (0..450).rev().map(|tens| key(tens * 10 + 9));
    assert!(list_all(store, "9.", 300).await.0.into_iter().eq(ninth));
    let thousands = (1000..2000).chain(100..200).chain(10..20).chain([1]);
    let mut expected: Vec<_> = thousands.collect();
    expected.sort_unstable();
    assert!(
        list_all(store, "T:1", 700).await.0.into_iter().eq(expected.into_iter().rev().map(key))
    );
}
