//! `read`, `write` and `edit`.

use std::{fs, os::unix::fs::symlink};

use super::*;

#[test]
fn a_file_is_written_edited_and_read_in_the_order_of_the_calls() {
    let (stage, _daemon) = open(json!({}));
    let calls = tool("write", json!({"path": "new/plan.md", "content": "tea\r\nat four\r\n"}))
        .tool("edit", json!({"path": "new/plan.md", "oldText": "tea\nat", "newText": "cake\nat"}))
        .tool("read", json!({"path": stage.path("work/new/plan.md")}));
    assert_eq!(result_of(&stage, stage.telegram.direct(OWNER), calls), "cake\r\nat four\r\n");
}

#[test]
fn no_path_or_symlink_leads_out_of_the_workspace() {
    let (stage, _daemon) = open(json!({}));
    let chat = stage.telegram.direct(OWNER);
    let outside = stage.write("work-not/diary", "private");
    symlink(&outside, stage.path("work/absolute")).unwrap();
    symlink("../work-not/diary", stage.path("work/relative")).unwrap();
    symlink("../work-not", stage.path("work/folder")).unwrap();
    symlink("../work-not/fresh", stage.path("work/dangling")).unwrap();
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
        let result = result_of(&stage, chat, tool(name, arguments));
        assert!(result.starts_with("Error: the path is outside"), "{name} {path}: {result}");
    }
    assert_eq!(fs::read_to_string(&outside).unwrap(), "private");
    assert_eq!(fs::read_dir(stage.path("work-not")).unwrap().count(), 1);
}

#[test]
fn a_symlink_within_the_workspace_is_followed() {
    let (stage, _daemon) = open(json!({}));
    symlink("list.txt", stage.path("work/link")).unwrap();
    let edit = tool("edit", json!({"path": "link", "oldText": "oat", "newText": "soy"}));
    result_of(&stage, stage.telegram.direct(OWNER), edit);
    assert_eq!(fs::read_to_string(stage.path("work/list.txt")).unwrap(), "soy milk");
}

#[test]
fn a_huge_or_binary_file_comes_with_a_note() {
    let (stage, _daemon) = open(json!({}));
    let read = |arguments| result_of(&stage, stage.telegram.direct(OWNER), tool("read", arguments));
    stage.write("work/photo", b"\x89PNG\0\0");
    assert_has(read(json!({"path": "photo"})), "binary file of 6 bytes");

    stage.write("work/long", (1..=50_000).map(|n| format!("é{n}\n")).collect::<String>());
    let page = read(json!({"path": "long"}));
    let next = page.rsplit(' ').next().unwrap().trim_end_matches(".]").parse::<u32>().unwrap();
    assert_has(&page, &format!("é{}\n[Cut after", next - 1));
    assert!(read(json!({"path": "long", "offset": next})).starts_with(&format!("é{next}\n")));
}

#[test]
fn standing_instructions_come_from_the_workspace() {
    let (stage, _daemon) = open(json!({}));
    stage.write("work/AGENTS.md", "Answer in rhyme.");
    stage.telegram.direct(GUEST).ask("hello");
    assert_has(stage.model.last().messages()[0].to_string(), "Answer in rhyme.");
}
