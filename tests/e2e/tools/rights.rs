//! Who gets which tool.

use super::*;

#[track_caller]
fn offered(fixture: &Fixture, chat: Chat<'_>) -> String {
    assert_eq!(chat.ask_bot("hello"), "ok");
    let request = fixture.model.last();
    let mut tools = request.tools();
    tools.sort_unstable();
    tools.join(" ")
}

#[test]
fn only_an_owner_in_a_direct_chat_gets_files_and_a_shell() {
    let (fixture, _daemon) = open(json!({}));
    let all = "cron edit exec llm-task memory read send_file subagent web_fetch write";
    assert_eq!(offered(&fixture, fixture.telegram.direct(OWNER)), all);
    assert_eq!(offered(&fixture, fixture.telegram.direct(GUEST)), "memory subagent web_fetch");
    assert_eq!(offered(&fixture, fixture.telegram.group(50, OWNER)), "subagent web_fetch");
}

#[test]
fn allow_widens_and_deny_narrows() {
    let tools = json!({"allow": ["group:fs"], "deny": ["write", "cron", "sub*", "group:web"]});
    let (fixture, _daemon) = open(json!({"tools": tools}));
    assert_eq!(offered(&fixture, fixture.telegram.direct(GUEST)), "edit memory read send_file");
    assert_eq!(
        offered(&fixture, fixture.telegram.direct(OWNER)),
        "edit exec llm-task memory read send_file"
    );
}

#[test]
fn send_file_is_allowed_and_denied_with_read() {
    let (fixture, daemon) = open(json!({"tools": {"allow": ["read"]}}));
    assert_has(offered(&fixture, fixture.telegram.direct(GUEST)), "send_file");
    daemon.reloaded(|| fixture.configure(json!({"tools": {"deny": ["read"]}})));
    assert_lacks(offered(&fixture, fixture.telegram.direct(OWNER)), "send_file");
}

#[test]
fn a_tool_that_was_not_offered_does_not_run_for_a_guest_or_their_subagent() {
    let (fixture, _daemon) = open(unasked());
    let guest = fixture.telegram.direct(GUEST);
    assert_has(result_of(&fixture, guest, exec("touch made")), "no such tool");

    fixture.model.next(tool("subagent", json!({"task": "touch"}))).next(exec("touch made"));
    guest.say("go");
    guest.expect("ok");
    assert_has(fixture.model.request(4).question(), "no such tool");
    assert!(!fixture.path("work/made").exists());
}

#[test]
fn a_gateway_client_needs_the_admin_scope_for_a_shell() {
    let (fixture, daemon) = open(json!({}));
    for (index, (scope, expected)) in
        [("operator.write", false), ("operator.admin", true)].iter().enumerate()
    {
        let mut socket = Socket::open(&daemon.address(), &[]).unwrap();
        socket.connect(GATEWAY_TOKEN, &[scope]).unwrap();
        socket.call(
            "chat.send",
            json!({"sessionKey": scope, "message": "hi", "idempotencyKey": scope}),
        );
        assert_eq!(fixture.model.request(index).tools().contains(&"exec"), *expected, "{scope}");
    }
}
