//! `read`, `write` and `edit`.

use std::{fs, os::unix::fs::symlink};

use super::*;

#[test]
fn a_file_is_written_edited_and_read_in_the_order_of_the_calls() {
    let (fixture, _daemon) = open(json!({}));
    let calls = tool("write", json!({"path": "new/plan.md", "content": "tea\r\nat four\r\n"}))
        .tool("edit", json!({"path": "new/plan.md", "oldText": "tea\nat", "newText": "cake\nat"}))
        .tool("read", json!({"path": fixture.path("work/new/plan.md")}));
    assert_eq!(result_of(&fixture, fixture.telegram.direct(OWNER), calls), "cake\r\nat four\r\n");
}

#[test]
fn an_edit_keeps_the_encoding_of_its_file() {
    let (fixture, _daemon) = open(json!({}));
    let edit = |new: &str| {
        let call = tool("edit", json!({"path": "a.txt", "oldText": "é", "newText": new}));
        result_of(&fixture, fixture.telegram.direct(OWNER), call)
    };
    for (before, after) in [
        (&b"\xff\xfe\xe9\0!\0"[..], &b"\xff\xfe\xe8\0!\0"[..]),
        (b"un caf\xe9 \xe0 la maison", b"un caf\xe8 \xe0 la maison"),
    ] {
        let file = fixture.write("work/a.txt", before);
        edit("è");
        assert_eq!(fs::read(file).unwrap(), after);
    }
    fixture.write("work/a.txt", b"un caf\xe9 \xe0 la maison");
    assert_has(edit("🙂"), "encoding lacks");
}

#[test]
fn no_path_or_symlink_leads_out_of_the_workspace() {
    let (fixture, _daemon) = open(json!({}));
    let chat = fixture.telegram.direct(OWNER);
    let outside = fixture.write("work-not/diary", "private");
    symlink(&outside, fixture.path("work/absolute")).unwrap();
    symlink("../work-not/diary", fixture.path("work/relative")).unwrap();
    symlink("../work-not", fixture.path("work/folder")).unwrap();
    symlink("../work-not/fresh", fixture.path("work/dangling")).unwrap();
    let paths = [
        "../work-not/diary",
        "folder/../../work-not/diary",
        outside.to_str().unwrap(),
        "absolute",
        "relative",
        "folder/diary",
        "folder/more/fresh",
        "dangling",
    ];
    for (path, name) in paths.iter().flat_map(|path| ["read", "write", "edit"].map(|it| (path, it)))
    {
        let arguments = json!({"path": path, "content": "x", "oldText": "private", "newText": "x"});
        let result = result_of(&fixture, chat, tool(name, arguments));
        assert!(result.starts_with("Error: the path is outside"), "{name} {path}: {result}");
    }
    assert_eq!(fs::read_to_string(&outside).unwrap(), "private");
    assert_eq!(fs::read_dir(fixture.path("work-not")).unwrap().count(), 1);
}

#[test]
fn a_symlink_within_the_workspace_is_followed() {
    let (fixture, _daemon) = open(json!({}));
    symlink("list.txt", fixture.path("work/link")).unwrap();
    let edit = tool("edit", json!({"path": "link", "oldText": "oat", "newText": "soy"}));
    result_of(&fixture, fixture.telegram.direct(OWNER), edit);
    assert_eq!(fs::read_to_string(fixture.path("work/list.txt")).unwrap(), "soy milk");
}

#[test]
fn a_huge_or_binary_file_comes_with_a_note() {
    let (fixture, _daemon) = open(json!({}));
    let read =
        |arguments| result_of(&fixture, fixture.telegram.direct(OWNER), tool("read", arguments));
    fixture.write("work/photo", b"\x89PNG\0\0");
    assert_has(read(json!({"path": "photo"})), "binary file of 6 bytes");

    fixture.write("work/long", (1..=50_000).map(|n| format!("é{n}\n")).collect::<String>());
    let page = read(json!({"path": "long"}));
    let next = page.rsplit(' ').next().unwrap().trim_end_matches(".]").parse::<u32>().unwrap();
    assert_has(&page, &format!("é{}\n[Cut after", next - 1));
    assert!(read(json!({"path": "long", "offset": next})).starts_with(&format!("é{next}\n")));
}

#[test]
fn standing_instructions_come_from_the_workspace() {
    let (fixture, _daemon) = open(json!({}));
    fixture.write("work/AGENTS.md", "Answer in rhyme.");
    fixture.telegram.direct(GUEST).ask("hello");
    assert_has(fixture.model.last().messages()[0].to_string(), "Answer in rhyme.");
}
