//! The folder of the files that people send.

use std::os::unix::fs::symlink;

use super::*;

fn file(name: &'static str, content: &[u8]) -> UserMessage {
    UserMessage::new("see").with_file(name, "text/plain", content)
}

fn names(fixture: &Fixture, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(fixture.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_file_is_saved_once_under_a_safe_name_and_only_for_someone_with_file_tools() {
    let (fixture, _daemon) = open(json!({}));
    for (user, name, content) in [
        (GUEST, "a.txt", "guest"),
        (OWNER, "a.txt", "one"),
        (OWNER, "a.txt", "one"),
        (OWNER, "../../.my $(list).txt", "three"),
        (OWNER, "a.txt", "two"),
    ] {
        fixture.telegram.direct(user).post(file(name, content.as_bytes()));
        fixture.telegram.direct(user).expect("ok");
    }
    assert_eq!(names(&fixture, "work/inbox"), ["telegram-1"]);
    assert_eq!(
        names(&fixture, "work/inbox/telegram-1"),
        ["a-3fc4ccfe.txt", "a.txt", "my___list_.txt"]
    );
    assert_eq!(fs::read(fixture.path("work/inbox/telegram-1/a.txt")).unwrap(), b"one");
    assert_has(fixture.model.last().question(), "inbox/telegram-1/a-3fc4ccfe.txt");
}

#[test]
fn a_file_that_cannot_be_read_is_saved_without_a_model_call() {
    let (fixture, _daemon) = open(json!({}));
    let chat = fixture.telegram.direct(OWNER);
    chat.post(UserMessage::new("").with_file("a.zip", "application/zip", b"PK\0\x9f"));
    assert_has(chat.next().text, "inbox/telegram-1/a.zip");
    assert_eq!(fixture.model.count(), 0);
}

#[test]
fn a_guest_reaches_neither_another_inbox_nor_the_personal_files() {
    let (fixture, _daemon) = open(json!({"tools": {"allow": ["*"]}}));
    for path in ["inbox/telegram-1/a.txt", "inbox/telegram-70/a.txt", "USER.md", "MEMORY.md"] {
        fixture.write(format!("work/{path}"), "canary");
    }
    for path in ["memory/2027-01-02.md", "HEARTBEAT.md"] {
        fixture.write(format!("work/{path}"), "canary");
    }
    fixture.write("work/inbox/telegram-7/own.txt", "mine");
    symlink("../telegram-1", fixture.path("work/inbox/telegram-7/link")).unwrap();
    symlink("USER.md", fixture.path("work/me")).unwrap();
    let call = |user, name, path| {
        let call =
            tool(name, json!({"path": path, "content": "x", "oldText": "a", "newText": "b"}));
        result_of(&fixture, fixture.telegram.direct(user), call)
    };
    for path in [
        "inbox",
        "inbox/telegram-70/a.txt",
        "INBOX/Telegram-1/a.txt",
        "inbox/telegram-7/../telegram-1/a.txt",
        "inbox/telegram-7/link/a.txt",
        "memory.md",
        "me",
        "memory",
        "memory/2027-01-02.md",
        "HEARTBEAT.md",
    ] {
        for name in ["read", "write", "edit", "send_file"] {
            assert_has(call(GUEST, name, path), "that file is private");
        }
    }
    assert_eq!(call(GUEST, "read", "inbox/telegram-7/own.txt"), "mine");
    assert_eq!(call(OWNER, "read", "inbox/telegram-70/a.txt"), "canary");
}

#[test]
fn a_group_reaches_only_the_files_that_were_sent_there() {
    let (fixture, _daemon) = open(json!({"tools": {"allow": ["read"]}}));
    let (direct, group) = (fixture.telegram.direct(OWNER), fixture.telegram.group(50, OWNER));
    direct.post(file("tax.txt", b"canary"));
    direct.expect("ok");
    let text = format!("{} see", fixture.telegram.mention());
    group.post(UserMessage::new(&text).with_file("menu.txt", "text/plain", b"soup"));
    group.expect("ok");
    let read = |chat, path| result_of(&fixture, chat, tool("read", json!({"path": path})));
    let menu = "inbox/telegram-1/telegram-group-50/menu.txt";
    assert_eq!([read(group, menu), read(direct, menu)], ["soup", "soup"]);
    for path in ["inbox/telegram-1", "inbox/telegram-1/tax.txt"] {
        assert_has(read(group, path), "that file is private");
    }
    assert_has(read(fixture.telegram.group(51, OWNER), menu), "that file is private");
}

#[test]
fn only_a_guests_inbox_has_a_limit() {
    let (fixture, _daemon) = open(json!({"tools": {"allow": ["read"]}}));
    for (user, expected) in [(GUEST, "inbox is full"), (OWNER, "inbox/telegram-1/a.txt")] {
        let old = fixture.write(format!("work/inbox/telegram-{user}/telegram-group-5/old"), "");
        fs::File::options().write(true).open(old).unwrap().set_len(200 << 20).unwrap();
        fixture.telegram.direct(user).post(file("a.txt", b"wombat"));
        fixture.telegram.direct(user).expect("ok");
        assert_has(fixture.model.last().question(), expected);
        assert_has(fixture.model.last().question(), "wombat");
    }
}

#[test]
fn the_request_for_hello_is_small() {
    let (fixture, _daemon) = start(json!({}));
    for (user, limit) in [(GUEST, 4000), (OWNER, 8000)] {
        fixture.telegram.direct(user).ask("hello");
        let request = fixture.model.last();
        assert_eq!(request.tools().contains(&"send_file"), user == OWNER);
        let size = request.body.to_string().len();
        assert!(size < limit, "{size} bytes");
    }
}

#[test]
fn read_gives_the_text_of_a_document() {
    let (fixture, _daemon) = open(json!({}));
    for (name, expected) in
        [("report.docx", "渡轮七点出发"), ("groff.pdf", "A footnote."), ("locked.pdf", "password")]
    {
        fixture.write(format!("work/{name}"), crate::chat::documents::sample(name));
        let read = tool("read", json!({"path": name}));
        assert_has(result_of(&fixture, fixture.telegram.direct(OWNER), read), expected);
    }
}
