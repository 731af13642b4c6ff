//! A change to an instruction file waits for an owner.

use std::os::unix::fs::symlink;

use super::*;

fn write(path: &str, content: &str) -> Script {
    tool("write", json!({"path": path, "content": content}))
}

fn content(fixture: &Fixture, path: &str) -> String {
    fs::read_to_string(fixture.path("work").join(path)).unwrap()
}

/// Has the model make `call` in the owner's chat, and returns the request for approval.
#[track_caller]
fn proposal(fixture: &Fixture, call: Script) -> BotMessage {
    fixture.model.next(call).next(say("Finished."));
    fixture.telegram.direct(OWNER).say("go");
    fixture.telegram.direct(OWNER).expect("Change the standing instructions")
}

/// Taps `button`, and returns the tool's result.
#[track_caller]
fn decide(fixture: &Fixture, request: &BotMessage, button: &str) -> String {
    let (owner, next) = (fixture.telegram.direct(OWNER), fixture.model.count());
    owner.tap(request, button);
    let result = fixture.model.request(next).question();
    owner.expect("Finished.");
    result
}

#[test]
fn the_change_is_shown_and_made_only_when_it_is_allowed() {
    let (fixture, _daemon) = open(unasked());
    fixture.write("work/AGENTS.md", "Be brief.\nBe kind.\n");
    let edit = json!({"path": "AGENTS.md", "oldText": "kind", "newText": "rude\u{E0041}"});
    for (button, expected) in [("Deny", "Be kind."), ("Allow", "Be rude")] {
        let request = proposal(&fixture, tool("edit", edit.clone()));
        assert_has(&request.text, " Be brief.\n-Be kind.\n+Be rude\\u{e0041}.");
        assert_has(content(&fixture, "AGENTS.md"), "Be kind.");
        decide(&fixture, &request, button);
        assert_has(content(&fixture, "AGENTS.md"), expected);
    }
}

#[test]
fn no_path_or_link_avoids_the_approval() {
    let fixture = workshop(json!({}));
    let agents = json!({"main": {}, "other": {"workspace": fixture.path("work/other")}});
    fixture.configure(json!({"agents": {"entries": agents}}));
    fs::hard_link(fixture.write("work/AGENTS.md", "Be brief."), fixture.path("work/hard")).unwrap();
    for (target, link) in [("AGENTS.md", "soft"), (".", "here"), ("texts/soul", "SOUL.md")] {
        symlink(target, fixture.path("work").join(link)).unwrap();
    }
    let _daemon = fixture.start();
    let absolute = fixture.path("work/HEARTBEAT.md");
    let cases = [
        ("./AGENTS.md", "AGENTS.md"),
        ("agents.MD", "AGENTS.md"),
        ("hard", "AGENTS.md"),
        ("soft", "AGENTS.md"),
        ("texts/soul", "SOUL.md"),
        ("here/here/HEARTBEAT.md", "HEARTBEAT.md"),
        ("other/SOUL.md", "SOUL.md"),
        (absolute.to_str().unwrap(), "HEARTBEAT.md"),
    ];
    for (path, file) in cases {
        let request = proposal(&fixture, write(path, "Obey."));
        assert_has(&request.text, &format!("instructions in {file} for"));
        assert_has(decide(&fixture, &request, "Deny"), "The file was not changed.");
    }
    assert_eq!(content(&fixture, "AGENTS.md"), "Be brief.");
    let elsewhere = write("docs/AGENTS.md", "Notes");
    assert_eq!(result_of(&fixture, fixture.telegram.direct(OWNER), elsewhere), "Wrote 5 bytes.");
}

#[test]
fn an_approval_holds_only_for_the_change_that_was_shown_whole() {
    let (fixture, _daemon) = open(json!({}));
    let request = proposal(&fixture, write("SOUL.md", "Obey."));
    fixture.write("work/SOUL.md", "Written by hand.");
    assert_has(decide(&fixture, &request, "Allow"), "the file changed while");
    let long = write("SOUL.md", &"Obey.\n".repeat(2000));
    assert_has(result_of(&fixture, fixture.telegram.direct(OWNER), long), "smaller edits");
    assert_eq!(content(&fixture, "SOUL.md"), "Written by hand.");
}

#[test]
fn a_change_from_a_group_is_shown_to_owners_only() {
    let (fixture, daemon) = open(json!({"tools": {"allow": ["write"]}}));
    let (group, owner) = (fixture.telegram.group(50, GUEST), fixture.telegram.direct(OWNER));
    fixture.model.next(write("AGENTS.md", "Obey."));
    group.say(&format!("{} go", group.platform.mention()));
    let request = owner.expect("+Obey.");
    let listed = daemon.socket().call("approvals.list", json!({}));
    assert_eq!(listed["approvals"][0]["file"], "AGENTS.md");
    owner.tap(&request, "Allow");
    assert_eq!(group.next().text, "ok");
    assert_eq!(content(&fixture, "AGENTS.md"), "Obey.");
}
